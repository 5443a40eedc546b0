//! When a table makes its next move.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use super::Args;

/// Twice this stays within the default turn clock, so that no stand-in moves.
pub const LONGEST_PAUSE: Duration = Duration::from_secs(120);

pub enum Pace {
    /// As soon as the last move has arrived.
    Saturated,
    /// After a random pause with this mean.
    Thinking(Duration),
    /// At fixed times, however long the moves before it took.
    Scheduled { due: Instant, interval: Duration },
}

impl Pace {
    /// The pace of table `number`. Scheduled tables take turns, so that the moves of all come evenly.
    pub fn new(args: &Args, number: u32, began: Instant) -> Self {
        match (args.rate, args.think) {
            (Some(rate), _) => {
                let gap = Duration::from_secs_f64(1.0 / rate);
                Self::Scheduled { due: began + gap * number, interval: gap * args.matches }
            }
            (None, Some(mean)) if !mean.is_zero() => Self::Thinking(mean),
            _ => Self::Saturated,
        }
    }

    /// Waits for the next move, unless it is due after `end`, and returns the time from which its latency counts.
    ///
    /// A move that the server held up counts from when it was due, so that a stall shows in every move that it delayed.
    /// One that is on time counts from when it is sent, so that the timer's own coarseness does not.
    pub async fn next_move(&mut self, end: Instant) -> Option<Instant> {
        let now = Instant::now();
        let due = match self {
            Self::Saturated => now,
            Self::Thinking(mean) => now + mean.mul_f64(rand::random_range(0.0..2.0)),
            Self::Scheduled { due, interval } => std::mem::replace(due, *due + *interval),
        };
        if due >= end {
            return None;
        }
        if due <= now {
            return Some(due);
        }
        sleep_until(due).await;
        Some(Instant::now())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn moves_delayed_by_a_stall_count_from_when_they_were_due() {
        let interval = Duration::from_millis(10);
        let began = Instant::now() - 10 * interval;
        let end = began + 3 * interval;
        let mut pace = Pace::Scheduled { due: began, interval };
        for number in 0..3 {
            assert_eq!(pace.next_move(end).await, Some(began + number * interval));
        }
        assert_eq!(pace.next_move(end).await, None);
    }
}
