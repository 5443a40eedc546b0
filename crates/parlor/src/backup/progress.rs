//! Shows how far a backup or a restore has come. Only a terminal gets the bar, and standard output gets nothing.

use std::io::Write;
use std::time::Duration;

use indicatif::{HumanBytes, ProgressBar, ProgressStyle};

pub struct Progress {
    pub bar: ProgressBar,
}

impl Progress {
    pub fn start(doing: &'static str, length: Option<u64>) -> Self {
        let (bar, template) = match length {
            Some(length) => (ProgressBar::new(length), "{msg} {wide_bar} {bytes} of {total_bytes}, {eta} left"),
            None => (ProgressBar::new_spinner(), "{spinner} {msg}: {bytes} in {elapsed}"),
        };
        let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner());
        let bar = bar.with_style(style).with_message(doing);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        Self { bar }
    }

    pub fn finish(self, done: &str) {
        self.bar.finish_and_clear();
        let (bytes, seconds) = (HumanBytes(self.bar.position()), self.bar.elapsed().as_secs_f64());
        writeln!(std::io::stderr(), "{done} {bytes} in {seconds:.1} s").ok();
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
