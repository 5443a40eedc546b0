//! Shows what a game logs under test. Many games log too much to read, so of those only the last lines are shown.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use parlor_custom::Console;

use crate::terminal::{plain, say};

const LAST_LINES: usize = 20;

#[derive(Clone, Default)]
pub struct Logs(Arc<Mutex<Kept>>);

#[derive(Default)]
struct Kept {
    lines: VecDeque<String>,
    left_out: u64,
}

impl Logs {
    /// Shows `every` line at once, or else keeps the last different ones.
    pub fn console(&self, every: bool) -> Console {
        let logs = self.clone();
        Arc::new(move |line| if every { _ = show(line) } else { logs.keep(line) })
    }

    fn keep(&self, line: &str) {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let oldest = (kept.lines.len() == LAST_LINES).then_some(0);
        if let Some(at) = kept.lines.iter().position(|earlier| earlier == line).or(oldest) {
            kept.lines.remove(at);
            kept.left_out += 1;
        }
        kept.lines.push_back(line.into());
    }

    /// Shows the lines that were kept.
    pub fn show(&self) -> anyhow::Result<()> {
        let kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if kept.left_out > 0 {
            say(format_args!("({} earlier or repeated log lines are left out; --games 1 shows all)", kept.left_out))?;
        }
        kept.lines.iter().try_for_each(|line| show(line))
    }
}

fn show(logged: &str) -> anyhow::Result<()> {
    logged.split('\n').try_for_each(|line| say(format_args!("log: {}", plain(line))))
}
