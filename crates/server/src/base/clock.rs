//! Wall-clock time, in the milliseconds since the Unix epoch that records and the store use.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use prost_types::Timestamp;

pub(crate) type Millis = u64;

pub(crate) fn now() -> Millis {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, millis)
}

pub(crate) fn now_micros() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_micros() as u64)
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
