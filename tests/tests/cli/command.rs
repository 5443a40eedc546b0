//! Runs a command of `parlor` as a user would, and checks how it ends.

use std::process::Stdio;

use parlor_tests::{PATIENCE, parlor, within};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdout, Command};

pub struct Running {
    pub child: Child,
    stdout: Option<BufReader<ChildStdout>>,
    seen: String,
}

#[derive(Debug)]
pub struct Ended {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

pub async fn run(args: &[&str]) -> Ended {
    start(args).end().await
}

pub fn start(args: &[&str]) -> Running {
    start_with(args, &[])
}

pub fn start_with(args: &[&str], environment: &[(&str, &str)]) -> Running {
    let mut command = Command::from(parlor());
    command.args(args).envs(environment.iter().copied()).env_remove("CLICOLOR_FORCE").kill_on_drop(true);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    Running { stdout: child.stdout.take().map(BufReader::new), child, seen: String::new() }
}

impl Running {
    /// Gives it all of its input.
    pub fn typing(mut self, input: impl Into<Vec<u8>>) -> Self {
        let (mut stdin, input) = (self.child.stdin.take().unwrap(), input.into());
        // The command may end before it has read everything.
        tokio::spawn(async move { stdin.write_all(&input).await.ok() });
        self
    }

    /// Reads on to a line that holds `text`, and gives the rest of that line.
    pub async fn after(&mut self, text: &str) -> String {
        loop {
            let mut line = String::new();
            let read = within(text, self.stdout.as_mut().unwrap().read_line(&mut line)).await.unwrap();
            assert!(read > 0, "the output ended without {text:?}:\n{}", self.seen);
            self.seen += &line;
            if let Some((_, rest)) = line.split_once(text) {
                return rest.trim().to_owned();
            }
        }
    }

    pub fn close_stdout(&mut self) {
        self.stdout = None;
    }

    pub async fn end(mut self) -> Ended {
        let rest = async {
            if let Some(stdout) = &mut self.stdout {
                stdout.read_to_string(&mut self.seen).await.unwrap();
            }
        };
        // Whole matches take many calls, each of which may be slow on a busy machine.
        let ended = tokio::time::timeout(5 * PATIENCE, async { tokio::join!(self.child.wait_with_output(), rest).0 });
        let output = ended.await.expect("the command ends").unwrap();
        Ended { code: output.status.code(), stdout: self.seen, stderr: String::from_utf8(output.stderr).unwrap() }
    }
}

impl Ended {
    /// Its output.
    #[track_caller]
    pub fn succeeds(self) -> String {
        assert_eq!(self.code, Some(0), "{}\n{}", self.stdout, self.stderr);
        self.stdout
    }

    /// What it wrote to stderr.
    pub fn log(&self) -> &str {
        &self.stderr
    }

    /// It fails with one line, which holds `text`.
    #[track_caller]
    pub fn fails_with(self, text: &str) {
        let lines: Vec<_> = self.stderr.lines().filter(|line| !line.starts_with("measuring")).collect();
        assert!(matches!(self.code, Some(1 | 2)), "{self:?}");
        assert!(
            matches!(lines[..], [line] if line.starts_with("error: ") && line.contains(text)),
            "no {text:?} in {self:?}"
        );
    }
}
