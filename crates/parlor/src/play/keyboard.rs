//! Lines from standard input, on a thread that the command does not wait for when it ends.

use std::io::{self, BufRead, IsTerminal, Read};

use tokio::sync::mpsc;

use crate::terminal::show;

/// A longer line counts as several.
const LONGEST_LINE: u64 = 64 * 1024;

pub struct Keyboard {
    lines: mpsc::Receiver<String>,
    /// A person types whenever they like, but a script's lines are meant for its turns.
    pub is_person: bool,
}

impl Keyboard {
    pub fn open() -> Self {
        let (sender, lines) = mpsc::channel(1);
        std::thread::spawn(move || {
            let mut line = Vec::new();
            while io::stdin().lock().take(LONGEST_LINE).read_until(b'\n', &mut line).is_ok_and(|read| read > 0) {
                let text = String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').trim().to_owned();
                if sender.blocking_send(text).is_err() {
                    break;
                }
                line.clear();
            }
        });
        Self { lines, is_person: io::stdin().is_terminal() }
    }

    /// The next line, trimmed; `None` at the end of the input.
    pub async fn line(&mut self) -> Option<String> {
        let line = self.lines.recv().await;
        if !self.is_person || line.is_none() {
            // Ends the prompt's line as a terminal's echo would. The next write reports a closed output.
            show(format_args!("{}\n", crate::terminal::plain(line.as_deref().unwrap_or_default()))).ok();
        }
        line
    }
}
