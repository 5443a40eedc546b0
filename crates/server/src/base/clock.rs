//! Wall-clock time, in the milliseconds since the Unix epoch that records and the store use.
//!
//! It is the system's clock, corrected to the store's, so that replicas agree on it even if their machines do not.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use prost_types::Timestamp;

pub(crate) type Millis = u64;

/// The microseconds that are added to the system's clock.
static CORRECTION: AtomicI64 = AtomicI64::new(0);

pub(crate) fn now() -> Millis {
    now_micros() / 1000
}

pub(crate) fn now_micros() -> u64 {
    micros(SystemTime::now()).saturating_add(correction()).try_into().unwrap_or(0)
}

pub(crate) fn correction() -> i64 {
    CORRECTION.load(Relaxed)
}

pub(crate) fn set_correction(micros: i64) {
    CORRECTION.store(micros, Relaxed);
}

pub(crate) fn micros(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |time| time.as_micros().try_into().unwrap_or(i64::MAX))
}

pub(crate) fn millis(duration: Duration) -> Millis {
    duration.as_millis().try_into().unwrap_or(Millis::MAX)
}

pub(crate) fn timestamp(time: Millis) -> Timestamp {
    Timestamp { seconds: (time / 1000) as i64, nanos: (time % 1000) as i32 * 1_000_000 }
}

pub(crate) fn duration(time: Millis) -> prost_types::Duration {
    prost_types::Duration { seconds: (time / 1000) as i64, nanos: (time % 1000) as i32 * 1_000_000 }
}
