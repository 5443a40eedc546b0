//! What a run came to.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use super::Fault;

/// The counts and times of a run, and all that was wrong in it.
#[derive(Debug, Default)]
pub struct Report {
    /// Matches played to their end and checked.
    pub matches: u64,
    /// Those of them whose ratings were checked.
    pub rated_matches: u64,
    /// Those of them that were of a script game.
    pub script_matches: u64,
    /// Acknowledged moves by players.
    pub moves: u64,
    /// Those of them that went by `Play`.
    pub streamed_moves: u64,
    /// Moves by bots and stand-ins.
    pub automatic_moves: u64,
    /// Seats forfeited by the clock.
    pub timeouts: u64,
    /// Events that streams brought.
    pub deliveries: u64,
    /// How often a time bank was running through an outage, and was not charged for it.
    pub banks_in_outages: u64,
    /// Offers of a draw, and answers to them.
    pub draw_events: u64,
    /// Chat messages that were acknowledged, and found once each.
    pub chat_messages: u64,
    /// Webhooks that the receiver accepted.
    pub webhooks: usize,
    /// Tries that it refused or kept waiting.
    pub refused_webhooks: usize,
    /// Acknowledged moves until the last replica of the release had gone.
    pub moves_with_release: u64,
    /// The faults, in their order.
    pub rounds: Vec<Round>,
    /// One line for each.
    pub violations: Vec<String>,
    /// The replicas' logs, if there was a violation.
    pub logs: String,
}

/// One fault or two, and the recovery from them.
#[derive(Debug)]
pub struct Round {
    /// In the order in which they began.
    pub faults: Vec<Fault>,
    /// Whether the second began before the first was mended.
    pub overlapped: bool,
    /// How long after the store could serve again every match had moved on.
    pub resume: Duration,
}

impl Report {
    /// How many faults there were.
    pub fn faults(&self) -> usize {
        self.rounds.iter().map(|round| round.faults.len()).sum()
    }

    /// How many of them began before another was mended.
    pub fn overlaps(&self) -> usize {
        self.rounds.iter().filter(|round| round.overlapped).count()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { matches, rated_matches, script_matches, moves, automatic_moves, timeouts, deliveries, .. } = self;
        writeln!(f, "{matches} matches ({rated_matches} rated, {script_matches} of script games)")?;
        writeln!(f, "{moves} acknowledged moves ({} by Play), {deliveries} events streamed", self.streamed_moves)?;
        if self.moves_with_release > 0 {
            writeln!(f, "{} of those moves came while a replica ran the release", self.moves_with_release)?;
        }
        writeln!(f, "{automatic_moves} moves by bots and stand-ins, {timeouts} forfeits on time")?;
        let Self { banks_in_outages, draw_events, chat_messages, .. } = self;
        writeln!(
            f,
            "{banks_in_outages} banks ran through outages, {draw_events} draw events, {chat_messages} chat messages"
        )?;
        writeln!(f, "{} webhooks accepted, {} refused or kept waiting", self.webhooks, self.refused_webhooks)?;
        let mut by_fault = BTreeMap::<_, Vec<_>>::new();
        for Round { faults, resume, .. } in &self.rounds {
            for fault in faults {
                by_fault.entry(format!("{fault:?}")).or_default().push(resume.as_secs_f64());
            }
        }
        writeln!(f, "{:<16} {:>5} {:>14} {:>8}", "fault", "count", "median resume", "worst")?;
        for (fault, mut times) in by_fault {
            times.sort_by(f64::total_cmp);
            let (median, worst) = (times[times.len() / 2], times[times.len() - 1]);
            writeln!(f, "{fault:<16} {:>5} {median:>12.2} s {worst:>6.2} s", times.len())?;
        }
        let (faults, overlaps, violations) = (self.faults(), self.overlaps(), self.violations.len());
        write!(f, "{faults} faults ({overlaps} began during another), {violations} violations")?;
        self.violations.iter().try_for_each(|violation| write!(f, "\n  {violation}"))
    }
}
