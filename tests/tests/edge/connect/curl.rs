//! Calls by curl itself, and the pieces of their bodies.

use std::io::Write;
use std::process::Stdio;

use flate2::Compression;
use flate2::write::GzEncoder;
use parlor_tests::{Server, within};
use serde_json::Value;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

pub const JSON: &str = "content-type: application/json";
pub const PROTO: &str = "content-type: application/proto";
pub const JSON_STREAM: &str = "content-type: application/connect+json";
pub const HTTP_VERSIONS: [&str; 2] = ["--http1.1", "--http2-prior-knowledge"];

pub const CREATE_GUEST: &str = "/parlor.v1.PlayerService/CreateGuest";
pub const STREAM_EVENTS: &str = "/parlor.v1.MatchService/StreamEvents";

pub struct Answer {
    pub status: u16,
    head: String,
    pub body: Vec<u8>,
}

/// Posts `body`. Each of `options` is a header, or else a flag of curl's.
pub async fn curl(server: &Server, path: &str, options: &[&str], body: impl AsRef<[u8]>) -> Answer {
    let mut command = Command::new("curl");
    command.args(["--disable", "--silent", "--show-error", "--include", "--noproxy", "*", "-H", "expect:"]);
    for option in options {
        command.args((!option.starts_with('-')).then_some("-H")).arg(option);
    }
    command.args(["--data-binary", "@-", &format!("{}{path}", server.url())]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    let mut child = command.spawn().expect("curl is on PATH; `make test` installs it");
    child.stdin.take().unwrap().write_all(body.as_ref()).await.unwrap();
    let output = within("curl", child.wait_with_output()).await.unwrap();
    assert!(output.status.success(), "{path}: {}", String::from_utf8_lossy(&output.stderr));

    let (head, body) = output.stdout.split_at(output.stdout.windows(4).position(|it| it == b"\r\n\r\n").unwrap());
    let head = String::from_utf8(head.to_vec()).unwrap();
    Answer { status: head.split(' ').nth(1).unwrap().parse().unwrap(), head, body: body[4..].to_vec() }
}

impl Answer {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    pub fn json(&self) -> Value {
        assert_eq!(self.header("content-type"), Some("application/json"));
        serde_json::from_slice(&self.body).unwrap()
    }

    /// Checks a unary call's refusal, and gives its sentence.
    #[track_caller]
    pub fn refused(&self, status: u16, reason: &str) -> String {
        let error = self.json();
        assert_eq!((self.status, self.header("parlor-reason")), (status, Some(reason)), "{error}");
        error["message"].as_str().unwrap().to_owned()
    }

    /// The messages of a stream in JSON, and its end.
    pub fn envelopes(&self) -> (Vec<Value>, Value) {
        assert_eq!((self.status, self.header("content-type")), (200, Some("application/connect+json")));
        let (mut messages, mut rest) = (Vec::new(), &self.body[..]);
        loop {
            let (&[flags, length @ ..], after) = rest.split_first_chunk::<5>().unwrap();
            let (message, after) = after.split_at(u32::from_be_bytes(length) as usize);
            let message = serde_json::from_slice(message).unwrap();
            assert_eq!(flags, if after.is_empty() { 2 } else { 0 });
            if after.is_empty() {
                return (messages, message);
            }
            messages.push(message);
            rest = after;
        }
    }
}

pub fn envelope(flags: u8, message: impl AsRef<[u8]>) -> Vec<u8> {
    [&[flags][..], &(message.as_ref().len() as u32).to_be_bytes(), message.as_ref()].concat()
}

pub fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}
