//! The commands of the README's first move and of docs/json.md print what those pages show.

use parlor_tests::{Launch, within};
use tokio::process::Command;

const README: &str = include_str!("../../../../README.md");
const JSON_PAGE: &str = include_str!("../../../../docs/json.md");

/// Runs, in one shell, each block of commands that a block of output follows.
async fn assert_prints_what_it_shows(page: &str) {
    let blocks: Vec<_> = page.split("```").skip(1).step_by(2).collect();
    let examples =
        blocks.windows(2).filter_map(|it| Some((it[0].strip_prefix("sh\n")?, it[1].strip_prefix("text\n")?)));
    let (commands, shown): (String, String) = examples.unzip();
    assert!(commands.contains("curl"));

    let server = Launch::new().start().await;
    let mut shell = Command::new("sh");
    shell.args(["-ec", &commands.replace("127.0.0.1:50051", server.address())]).current_dir(server.folder());
    let output =
        within("the commands", shell.env("no_proxy", "*").env_remove("TOKEN").kill_on_drop(true).output()).await;
    let output = output.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(String::from_utf8(output.stdout).unwrap(), shown);
}

#[tokio::test]
async fn the_readmes_first_move_prints_what_it_shows() {
    assert_prints_what_it_shows(README).await;
}

#[tokio::test]
async fn the_json_pages_commands_print_what_it_shows() {
    assert_prints_what_it_shows(JSON_PAGE).await;
}
