//! `parlor game`, and the tutorial that teaches it.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{env, fs};

use parlor_tests::{PATIENCE, parlor, within};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

const TUTORIAL: &str = include_str!("../../../docs/adding-a-game.md");
const USUAL_ADDRESS: &str = "127.0.0.1:50051";

/// A shell in an empty folder, with `parlor` on its path.
struct Shell {
    _home: TempDir,
    folder: PathBuf,
}

impl Shell {
    fn new() -> Self {
        let home = TempDir::new().unwrap();
        Self { folder: home.path().into(), _home: home }
    }

    fn command(&self, line: &str) -> Command {
        let (parlor, mut shell) = (parlor(), Command::new("sh"));
        for (name, _) in parlor.get_envs() {
            shell.env_remove(name);
        }
        let path =
            format!("{}:{}", Path::new(parlor.get_program()).parent().unwrap().display(), env::var("PATH").unwrap());
        shell.args(["-c", line]).current_dir(&self.folder).env("PATH", path).env_remove("CLICOLOR_FORCE");
        shell.env("PARLOR_LISTEN", "127.0.0.1:0").env("PARLOR_METRICS_LISTEN", "127.0.0.1:0");
        shell.stdin(Stdio::null()).kill_on_drop(true);
        shell
    }

    /// The exit status, and stdout followed by stderr.
    async fn run(&self, line: &str) -> (i32, String) {
        let output = tokio::time::timeout(5 * PATIENCE, self.command(line).output()).await.unwrap().unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }

    async fn succeeds(&self, line: &str) -> String {
        let (status, output) = self.run(line).await;
        assert_eq!(status, 0, "{line}\n{output}");
        output
    }

    async fn fails_with(&self, line: &str, words: &str) -> String {
        let (status, output) = self.run(line).await;
        assert!(status == 1 && output.contains(words), "{line} gave {status}\n{output}");
        output
    }

    /// Gives the server, and its first line.
    async fn serve(&self, line: &str) -> (Child, String) {
        let mut command = self.command(&format!("exec {line}"));
        let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut first = String::new();
        within("the server", BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut first)).await.unwrap();
        (server, first)
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.folder.join(file)).unwrap()
    }

    fn edit(&self, file: &str, old: &str, new: &str) {
        let text = self.read(file);
        assert_eq!(text.matches(old).count(), 1, "{old}");
        fs::write(self.folder.join(file), text.replace(old, new)).unwrap();
    }
}

/// In `expected`, `…` stands for any text, and the output may go on after it.
#[track_caller]
fn assert_reads(output: &str, expected: &str) {
    let mut rest = output;
    for (nth, part) in expected.trim_end().split('…').enumerate() {
        let at = rest.find(part).filter(|&at| nth > 0 || at == 0);
        rest = &rest[at.unwrap_or_else(|| panic!("no {part:?} in\n{output}")) + part.len()..];
    }
}

#[tokio::test]
async fn the_tutorials_commands_and_edits_do_what_it_says() {
    let (mut shell, mut server, mut commands) = (Shell::new(), None::<(Child, String)>, 0);
    for block in TUTORIAL.split("```").skip(1).step_by(2) {
        let (kind, text) = block.split_once('\n').unwrap();
        if kind == "diff" {
            let side = |sign| text.lines().filter_map(|line| line.strip_prefix(sign)).collect::<Vec<_>>().join("\n");
            shell.edit("stones.js", &side('-'), &side('+'));
            continue;
        }
        assert_eq!(kind, "console");
        for step in format!("\n{text}").split("\n$ ").skip(1) {
            let (line, expected) = step.split_once('\n').unwrap_or((step, ""));
            commands += 1;
            if line.starts_with("parlor serve") {
                let (child, first) = shell.serve(line).await;
                let address = first.split_once("http://").unwrap().1.split(' ').next().unwrap().to_owned();
                assert_reads(&first, &expected.replace(USUAL_ADDRESS, &address));
                server = Some((child, address));
            } else if line.starts_with("parlor play") {
                let own_address = || server.as_ref().expect("the page has started a server").1.as_str();
                let line =
                    if line.contains(USUAL_ADDRESS) { line.replace(USUAL_ADDRESS, own_address()) } else { line.into() };
                assert_reads(&shell.succeeds(&format!("yes 1 | {line}")).await, expected);
            } else {
                let (status, output) = shell.run(line).await;
                assert_eq!(status, i32::from(expected.contains("error: ")), "{line}\n{output}");
                assert_reads(&output, expected);
                shell.folder.extend(line.split_once("&& cd ").map(|(_, folder)| folder));
            }
        }
    }
    assert_eq!(commands, TUTORIAL.matches("\n$ ").count());
}

#[tokio::test]
async fn every_example_passes_the_test() {
    let mut shell = Shell::new();
    shell.folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/games");
    let names = fs::read_dir(&shell.folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let games: Vec<_> = names.filter(|name| name.ends_with(".js")).collect();
    assert!(games.len() >= 3, "{games:?}");
    for game in games {
        let output = shell.succeeds(&format!("parlor game test {game} --games 2")).await;
        assert!(output.ends_with("with a forfeit\nNo fault found.\n") && !output.contains("untested"), "{output}");
    }
}

#[tokio::test]
async fn a_new_game_has_its_id_and_overwrites_nothing() {
    let shell = Shell::new();
    shell.succeeds("parlor game new lucky-7").await;
    assert!(shell.read("lucky-7.js").contains("id: \"lucky-7\",\n  title: \"Lucky 7\","));
    shell.succeeds("parlor game test lucky-7.js --games 2").await;

    shell.succeeds("echo mine > lucky-7.js; echo mine > parlor.d.ts").await;
    shell.fails_with("parlor game new lucky-7", "lucky-7.js is there already").await;
    assert!(shell.succeeds("parlor game new other").await.contains("was kept"));
    assert_eq!([shell.read("lucky-7.js"), shell.read("parlor.d.ts")], ["mine\n"; 2]);
}

#[tokio::test]
async fn a_bad_id_writes_no_file() {
    let shell = Shell::new();
    for (id, words) in [("a/b", "lower-case"), ("Big", "lower-case"), ("x.js", "lower-case"), ("pachisi", "built-in")] {
        shell.fails_with(&format!("parlor game new {id}"), words).await;
    }
    assert_eq!(fs::read_dir(&shell.folder).unwrap().count(), 0);
}

#[tokio::test]
async fn the_command_that_a_failure_prints_repeats_it() {
    let shell = Shell::new();
    shell.succeeds("parlor game new late && mv late.js 'it is.js'").await;
    shell.edit("it is.js", "state.stones -= move.take;", "state.stones -= state.stones === 20 ? move.a.b : move.take;");
    let first =
        shell.fails_with(r#"parlor game test 'it is.js' --options '{"stones": 30}'"#, "error: it is.js:47: ").await;
    let repeat = first.lines().find_map(|line| line.strip_prefix("To repeat it: ")).unwrap();
    assert!(first.contains(r#"    1. seat "#), "{first}");
    assert_eq!(shell.run(repeat).await, (1, first.clone()));
}

#[tokio::test]
async fn logs_are_plain_text_and_do_not_drown_the_result() {
    let shell = Shell::new();
    shell.succeeds("parlor game new loud").await;
    shell.edit("loud.js", "state.stones -= move.take;", r#"console.log("\x1b[2J", --state.stones);"#);
    let test = r#"parlor game test loud.js --seats 2 --options '{"stones": 50}' --games"#;
    let logs = |output: &str| output.lines().filter(|line| line.starts_with("log: \u{fffd}[2J ")).count();
    assert_eq!(logs(&shell.succeeds(&format!("{test} 1")).await), 50);
    let output = shell.succeeds(&format!("{test} 3")).await;
    assert!(logs(&output) == 20 && output.contains("--games 1 shows all"), "{output}");
}

#[tokio::test]
async fn a_file_or_a_flag_that_does_not_fit_is_named() {
    let shell = Shell::new();
    shell.succeeds("parlor game new fine && printf '\\nexport default {' > cut.js").await;
    shell.fails_with("parlor game test none.js", "none.js: cannot be read").await;
    shell.fails_with("parlor game test cut.js", "cut.js:2: SyntaxError").await;
    shell.fails_with("parlor game test fine.js --seats 9", "give 2 to 4 seats").await;
    shell.fails_with("parlor game test fine.js --options '{'", "is not JSON").await;
    shell.fails_with(r#"parlor game test fine.js --options '{"stones": 0}'"#, "from 1 to 100").await;
}
