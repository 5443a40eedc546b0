//! What a run counts, its progress on stderr, and its result on stdout.

use std::cell::{Cell, RefCell};
use std::convert::Infallible;
use std::io::{self, Write};
use std::time::Duration;

use anyhow::Result;
use hdrhistogram::Histogram;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tokio::time::{Instant, sleep};

use super::{Args, LONGEST};
use crate::terminal::{plain, say};

const REDRAW: Duration = Duration::from_millis(250);

pub struct Tally {
    /// In microseconds.
    latencies: RefCell<Histogram<u64>>,
    matches: Cell<u64>,
    spectator_events: Cell<u64>,
    bot_moves: Cell<u64>,
    faults: Cell<u64>,
}

impl Tally {
    pub fn new() -> Result<Self> {
        let latencies = Histogram::new_with_max(LONGEST.as_micros() as u64, 3)?.into();
        Ok(Self { latencies, matches: 0.into(), spectator_events: 0.into(), bot_moves: 0.into(), faults: 0.into() })
    }

    pub fn count_move(&self, latency: Duration) {
        self.latencies.borrow_mut().saturating_record(latency.as_micros() as u64);
    }

    pub fn count_match(&self) {
        self.matches.update(|count| count + 1);
    }

    pub fn count_spectator_event(&self) {
        self.spectator_events.update(|count| count + 1);
    }

    pub fn count_bot_move(&self) {
        self.bot_moves.update(|count| count + 1);
    }

    pub fn count_fault(&self) {
        self.faults.update(|count| count + 1);
    }

    pub fn faults(&self) -> u64 {
        self.faults.get()
    }

    pub fn moves(&self) -> u64 {
        self.latencies.borrow().len()
    }

    pub fn print(&self, args: &Args, game_id: &str, took: Duration) -> Result<()> {
        let ms = |quantile| self.latencies.borrow().value_at_quantile(quantile) as f64 / 1000.0;
        let [p50, p90, p99, p999, max] = [0.5, 0.9, 0.99, 0.999, 1.0].map(ms);
        let (moves, matches, seconds) = (self.moves(), self.matches.get(), took.as_secs_f64());
        let rate = moves as f64 / seconds;
        if args.json {
            return say(serde_json::json!({
                "game": game_id, "seconds": seconds, "moves": moves, "moves_per_second": rate, "matches": matches,
                "p50_ms": p50, "p90_ms": p90, "p99_ms": p99, "p999_ms": p999, "max_ms": max,
                "spectator_events": self.spectator_events.get(), "bot_moves": self.bot_moves.get(),
                "game_faults": self.faults(),
            }));
        }
        let game_id = plain(game_id);
        say(format_args!("{moves} moves in {matches} matches of {game_id} in {seconds:.1} s: {rate:.0} moves/s"))?;
        if moves > 0 {
            say(format_args!(
                "ms to the opponent: p50 {p50:.2}, p90 {p90:.2}, p99 {p99:.2}, p99.9 {p999:.2}, max {max:.2}"
            ))?;
        }
        let extras = [
            (self.spectator_events.get(), "events reached spectators"),
            (self.bot_moves.get(), "moves by HARD bots"),
            (args.idle_players.into(), "idle players stayed connected"),
            (self.faults(), "calls failed with GAME_FAULT; `parlor game test` on the game's file looks for the cause"),
        ];
        extras.iter().filter(|(count, _)| *count > 0).try_for_each(|(count, what)| say(format_args!("{count} {what}")))
    }
}

/// Writes a line to stderr. That nobody reads it is no reason to fail.
pub fn note(line: &str) {
    writeln!(io::stderr(), "{line}").ok();
}

/// A bar on a terminal. Elsewhere, one line when the set-up is done, which tells a script when to start measuring.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn setting_up(tables: u32) -> Self {
        let style = ProgressStyle::with_template("{bar:30} {msg}").unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::new(tables.into()).with_style(style).with_finish(ProgressFinish::AndClear);
        bar.set_message("setting up");
        Self(bar)
    }

    pub fn advance(&self) {
        self.0.inc(1);
    }

    pub fn measuring(&self, length: Duration) {
        self.0.set_length(length.as_millis() as u64);
        if self.0.is_hidden() {
            note(&format!("measuring for {length:?}"));
        }
    }

    pub async fn show(&self, tally: &Tally, began: Instant) -> Infallible {
        loop {
            sleep(REDRAW).await;
            let (moves, elapsed) = (tally.moves(), began.elapsed());
            self.0.set_position(elapsed.as_millis() as u64);
            self.0.set_message(format!("{moves} moves, {:.0} a second", moves as f64 / elapsed.as_secs_f64()));
        }
    }
}
