//! Writing to the terminal: text from elsewhere stays text, and a reader that has left is no failure.

use std::fmt::Display;
use std::io::{self, Write};

/// Nobody reads the output any more, as after `| head`.
#[derive(Debug, thiserror::Error)]
#[error("the output was closed")]
pub struct Closed;

/// Writes a line to stdout.
pub fn say(line: impl Display) -> anyhow::Result<()> {
    show(format_args!("{line}\n"))
}

/// Writes to stdout at once.
pub fn show(text: impl Display) -> anyhow::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(text.to_string().as_bytes()).and_then(|()| out.flush()).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Closed.into(),
        _ => anyhow::anyhow!("cannot write the output: {error}"),
    })
}

/// The rows and columns of the terminal, if stdout is one.
pub fn window() -> Option<(usize, usize)> {
    console::Term::stdout().size_checked().map(|(rows, columns)| (rows.into(), columns.into()))
}

/// Text from a server, a file or another player, without the characters that steer a terminal or reorder a line.
pub fn plain(text: &str) -> String {
    let steers = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if steers(c) { char::REPLACEMENT_CHARACTER } else { c }).collect()
}

/// Runs a client command on this thread, and makes its error one line of plain text.
pub fn run(command: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    match tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(command) {
        Err(error) if !error.is::<Closed>() => Err(anyhow::anyhow!(plain(&format!("{error:#}")))),
        _ => Ok(()),
    }
}

/// A number with its noun.
pub fn counted(count: impl TryInto<u64>, thing: &str, things: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{count} {}", if count == 1 { thing } else { things })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_steer_the_terminal() {
        assert_eq!(plain("a\x1b[2Jb\r\n\u{9b}\u{202e}c"), "a\u{fffd}[2Jb\u{fffd}\u{fffd}\u{fffd}\u{fffd}c");
        assert_eq!(plain("Zoë 李 مريم"), "Zoë 李 مريم");
    }
}
