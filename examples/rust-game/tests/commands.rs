//! The program's commands know Pig.

use std::io::Write;
use std::process::{Command, Stdio};

/// Runs the program with this input, and gives its output.
fn pig(arguments: &str, input: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pig"));
    let mut child =
        command.args(arguments.split(' ')).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("it starts");
    child.stdin.take().expect("a pipe").write_all(input.as_bytes()).expect("it takes the input");
    let output = child.wait_with_output().expect("it ends");
    let shown = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{shown}");
    shown
}

#[test]
fn a_bot_beats_a_player_who_only_rolls_and_the_match_is_verified() {
    let shown = pig("play pig --options goal=10", &"1\n".repeat(2_000));
    assert!(shown.contains("verified: Pig") && shown.contains("places [2, 1]"), "{shown}");
}

#[test]
fn the_kit_finds_the_game_by_its_id() {
    let report = pig("game test pig --games 1", "");
    assert!(report.contains("4 seats: 1 game") && report.contains("No fault found."), "{report}");
}
