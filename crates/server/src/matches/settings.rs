//! The operator's settings for matches.

use std::num::NonZeroUsize;
use std::time::Duration;

use super::model::{Interests, Policy};
use crate::base::clock::millis;
use crate::base::flags::{period, period_or_never};
use crate::jobs::LEASE;

/// The operator's settings for matches.
#[derive(Clone, Debug, clap::Args)]
#[group(id = "matches")]
#[command(next_help_heading = "Matches")]
#[non_exhaustive]
pub struct Settings {
    /// How long a stream is silent before it gets a heartbeat. Lower it to stay under a proxy's idle timeout;
    /// clients may take a longer silence than the default for a dead connection
    #[arg(long, env = "PARLOR_HEARTBEAT", value_name = "DURATION", default_value = "15s", value_parser = period)]
    pub(super) heartbeat: Duration,

    /// The most matches that are not over in which one player may sit
    #[arg(long, env = "PARLOR_MAX_OPEN_MATCHES", value_name = "N", default_value_t = 100)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=10_000))]
    pub(super) max_open_matches: u32,

    /// The number of events at which a match ends with MOVE_LIMIT
    #[arg(long, env = "PARLOR_MAX_EVENTS", value_name = "N", default_value_t = 20_000)]
    #[arg(value_parser = clap::value_parser!(u32).range(10..=20_000))]
    pub(super) max_events: u32,

    /// How long a table may wait for its start before it is abandoned
    #[arg(long, env = "PARLOR_WAITING_RETENTION", value_name = "DURATION", default_value = "1d", value_parser = period)]
    pub(super) waiting_retention: Duration,

    /// How long a running match may go without a move. Then it is abandoned or, if it is rated, the seat that is to
    /// move forfeits
    #[arg(long, env = "PARLOR_IDLE_RETENTION", value_name = "DURATION", default_value = "30d", value_parser = period)]
    pub(super) idle_retention: Duration,

    /// How long a match is kept after it has ended, in the store or the archive. With `never`, none is deleted
    #[arg(long, env = "PARLOR_ENDED_RETENTION", value_name = "DURATION", default_value = "30d")]
    #[arg(value_parser = period_or_never)]
    pub(super) ended_retention: Duration,

    /// How long a player who neither streams nor reads a waiting quick table keeps the seat. After half of it, the
    /// table is no longer offered. A rematch offer lapses when its sender has been offline for as long
    #[arg(long, env = "PARLOR_QUICK_PATIENCE", value_name = "DURATION", default_value = "60s", value_parser = period)]
    pub(super) quick_patience: Duration,

    /// The most bots that think at once [default: half the cores]
    #[arg(long, env = "PARLOR_BOT_THREADS", value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=256))]
    bot_threads: Option<u16>,
}

impl Settings {
    pub(super) fn bot_threads(&self) -> usize {
        let half_the_cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get).div_ceil(2);
        self.bot_threads.map_or_else(half_the_cores, usize::from)
    }

    pub(super) fn policy(&self, interests: Interests) -> Policy {
        Policy {
            max_events: self.max_events,
            waiting_retention: millis(self.waiting_retention),
            idle_retention: millis(self.idle_retention),
            ended_retention: millis(self.ended_retention),
            quick_patience: millis(self.quick_patience),
            lease: LEASE,
            interests,
        }
    }
}
