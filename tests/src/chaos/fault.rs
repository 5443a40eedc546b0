//! The faults, the set-ups to which each can happen, and which of them may overlap.

use std::time::Duration;

/// Where the data is kept. Every Redis runs with `appendfsync always`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Setup {
    /// One Redis.
    Single,
    /// A primary, a replica and three sentinels.
    Sentinel,
    /// Three primaries with a replica each.
    Cluster,
}

/// Something that goes wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Fault {
    /// SIGKILL to a Parlor replica.
    KillParlor,
    /// SIGTERM to a Parlor replica.
    DrainParlor,
    /// A Parlor replica stands still for longer than its leases last, and then wakes.
    FreezeParlor,
    /// One Parlor replica is silently cut off from Redis. What it sent meanwhile arrives afterwards.
    IsolateParlor,
    /// One Parlor replica has every connection to Redis closed on it, old or new.
    ShutOutParlor,
    /// SIGKILL to PostgreSQL, which stays away for a while, and then to a Parlor replica as it works off the backlog.
    KillPostgres,
    /// SIGKILL to any Redis, which starts again at once.
    RestartRedis,
    /// A primary stands still for long enough to be given up, and then wakes.
    FreezeRedis,
    /// SCRIPT FLUSH on every primary.
    FlushScripts,
    /// Every connection from Parlor to a primary closes.
    CutConnections,
    /// Commits are stored, and their connections close in place of the reply.
    DropReplies,
    /// The connections that carry notifications stay open and carry nothing.
    MuteSubscribers,
    /// SIGKILL to a primary, which comes back only when its replica has taken over.
    CrashPrimary,
    /// A primary is cut off from its replica alone, so nothing takes over from it.
    SplitReplica,
    /// A primary is cut off from every other Redis but not from Parlor, until after its replica has taken over.
    SplitPrimary,
    /// A replica is ordered to take over from a primary that still runs.
    OrderFailover,
    /// Populated slots move to another primary.
    MoveSlots,
}

impl Setup {
    /// Every fault that can happen to it.
    pub fn faults(self) -> Vec<Fault> {
        let last = match self {
            Self::Single => Fault::MuteSubscribers,
            Self::Sentinel => Fault::OrderFailover,
            Self::Cluster => Fault::MoveSlots,
        };
        <Fault as clap::ValueEnum>::value_variants().iter().copied().filter(|fault| *fault <= last).collect()
    }
}

impl Fault {
    /// How long Parlor may take to notice it, if nothing comes back after it.
    pub fn time_to_notice(self) -> Duration {
        if self == Self::MuteSubscribers { Duration::from_millis(2500) } else { Duration::ZERO }
    }

    /// Whether `second` may begin during this one, which must last long enough for that.
    ///
    /// At most one of the two strikes Redis. A second would mostly hit connections that are dead already, or take the
    /// replica or the majority without which Redis cannot fail over.
    pub(super) fn admits(self, second: Self) -> bool {
        let lasts = matches!(self, Self::FreezeRedis | Self::CrashPrimary | Self::SplitReplica | Self::SplitPrimary);
        self.strikes_parlor() || (lasts && second.strikes_parlor())
    }

    pub(super) fn strikes_parlor(self) -> bool {
        self <= Self::KillPostgres
    }

    /// Whether its Parlor replica stays down until play has resumed without it.
    pub(super) fn ends_parlor(self) -> bool {
        matches!(self, Self::KillParlor | Self::DrainParlor | Self::KillPostgres)
    }
}
