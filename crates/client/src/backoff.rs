//! How long to wait between attempts, and when to give up.

use std::time::Duration;

use tokio::time::Instant;

const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

/// One run of failures.
pub(crate) struct Backoff {
    began: Instant,
    patience: Duration,
    pause: Duration,
}

impl Backoff {
    pub fn new(patience: Duration) -> Self {
        Self { began: Instant::now(), patience, pause: FIRST_PAUSE }
    }

    /// The pause before the next attempt, which is at least what the server `asked` for; `None` to give up.
    /// It is partly random, so that the clients of a lost replica do not all come back at once.
    pub fn next_pause(&mut self, asked: Option<Duration>) -> Option<Duration> {
        let pause = self.pause.mul_f64(rand::random_range(0.5..1.0)).saturating_add(asked.unwrap_or_default());
        self.pause = LONGEST_PAUSE.min(self.pause * 2);
        (self.began.elapsed().saturating_add(pause) <= self.patience).then_some(pause)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_grow_to_a_ceiling() {
        let mut backoff = Backoff::new(Duration::MAX);
        let pauses: Vec<_> = (0..12).map(|_| backoff.next_pause(None).unwrap()).collect();
        assert!(pauses[0] <= FIRST_PAUSE);
        assert!((LONGEST_PAUSE / 2..=LONGEST_PAUSE).contains(&pauses[11]));
    }

    #[test]
    fn the_servers_wish_is_honoured_unless_it_outlasts_patience() {
        let minute = Duration::from_secs(60);
        assert!(Backoff::new(60 * minute).next_pause(Some(minute)).unwrap() >= minute);
        assert_eq!(Backoff::new(minute).next_pause(Some(2 * minute)), None);
    }
}
