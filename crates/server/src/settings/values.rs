//! The kinds of value that flags take.

use std::time::Duration;

/// Far enough off to mean "never", and near enough to be added to any clock.
const LONGEST: Duration = Duration::from_secs(100 * 366 * 24 * 60 * 60);

/// A feature that is on or off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Switch {
    #[value(aliases = ["true", "yes", "1"])]
    On,
    #[value(aliases = ["false", "no", "0"])]
    Off,
}

impl Switch {
    pub fn is_on(self) -> bool {
        self == Self::On
    }
}

/// Reads a duration such as `500ms`, `15s` or `30d`. Zero is one too.
pub(crate) fn duration(typed: &str) -> Result<Duration, String> {
    match humantime::parse_duration(typed.trim()) {
        Ok(duration) if duration <= LONGEST => Ok(duration),
        Ok(_) => Err("the most is 100 years".into()),
        Err(_) => Err("give a number and a unit, such as 500ms, 15s, 5m, 2h or 30d".into()),
    }
}

/// Reads a duration that is above zero.
pub(crate) fn period(typed: &str) -> Result<Duration, String> {
    Some(duration(typed)?).filter(|period| !period.is_zero()).ok_or_else(|| "it must be above zero".into())
}
