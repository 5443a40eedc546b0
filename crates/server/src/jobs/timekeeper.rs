//! Keeps this replica on the store's clock.
//!
//! One replica begins a turn, and another ends it or times it out. Each second between their clocks would be taken from
//! a player or given to one, and a larger difference would pass for an outage or hide one.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use parlor_store::Store;

use crate::base::clock;
use crate::base::telemetry::background_error;

const COMPARE_EVERY: Duration = Duration::from_secs(1);
/// A replica that is starting is busy, so one round trip may be a slow one.
const FIRST_COMPARISONS: usize = 5;

// In microseconds.
const SECOND: i64 = 1_000_000;
/// A smaller difference is left alone.
const TOLERANCE: i64 = 5_000;
/// A store whose own clock is far off must not expire every match and token.
const MAX_CORRECTION: i64 = 30 * SECOND;

pub(crate) struct Timekeeper(Arc<dyn Store>);

impl Timekeeper {
    /// Sets the clock, which must come before anything reads it.
    pub async fn open(store: Arc<dyn Store>) -> Self {
        let this = Self(store);
        for _ in 0..FIRST_COMPARISONS {
            this.compare().await;
        }
        this
    }

    /// It never returns.
    pub async fn follow(&self) -> ! {
        loop {
            tokio::time::sleep(COMPARE_EVERY).await;
            self.compare().await;
        }
    }

    async fn compare(&self) {
        let asked = clock::micros(SystemTime::now());
        let told = self.0.time().await.inspect_err(|error| background_error("clock", error));
        let Ok(Some(told)) = told else { return };
        let old = clock::correction();
        let new = corrected(old, clock::micros(told), asked..clock::micros(SystemTime::now()));
        clock::set_correction(new);
        let seconds = new as f64 / SECOND as f64;
        metrics::gauge!("parlor_clock_correction_seconds").set(seconds);
        if new.abs() >= SECOND && old.abs() < SECOND {
            tracing::warn!(seconds, "this machine's clock differs from Redis's, which Parlor follows; run NTP on both");
        }
    }
}

/// The least change to a correction by which the store's time falls into the round trip that brought it. So a slow
/// round trip changes nothing, and the error shrinks to that of the quickest.
fn corrected(old: i64, told: i64, trip: Range<i64>) -> i64 {
    let (least, most) = (told - trip.end - TOLERANCE, (told - trip.start).saturating_add(TOLERANCE));
    old.max(least).min(most).clamp(-MAX_CORRECTION, MAX_CORRECTION)
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: i64 = 1_000_000 * SECOND;

    #[test]
    fn a_clock_that_is_ahead_or_behind_is_corrected_up_to_a_limit() {
        let by = |seconds| corrected(0, NOW + seconds * SECOND, NOW..NOW);
        assert_eq!([by(3), by(-3)], [3 * SECOND - TOLERANCE, TOLERANCE - 3 * SECOND]);
        assert_eq!([by(3_600), by(-3_600)], [MAX_CORRECTION, -MAX_CORRECTION]);
    }

    #[test]
    fn a_slow_round_trip_changes_nothing() {
        for old in [0, 3 * SECOND, -3 * SECOND] {
            for answered in [NOW, NOW + 10 * SECOND] {
                assert_eq!(corrected(old, answered + old, NOW..NOW + 10 * SECOND), old);
            }
        }
    }
}
