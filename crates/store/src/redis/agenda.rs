//! When each partition's due-time queue next has work, as far as this process knows. It spares Redis most polls.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

use crate::Partition;

/// How often every queue is read, for what other processes have put there. Work that they begin under a lease is due
/// no sooner than this, so it is never found late.
const SURVEY_EVERY: u64 = 2_900;

const NEVER: u64 = u64::MAX;

pub(super) struct Agenda {
    /// By partition. It may be too early, as when a due time has been put off since.
    earliest: [AtomicU64; Partition::COUNT as usize],
    surveyed: AtomicU64,
}

impl Agenda {
    pub fn new() -> Self {
        Self { earliest: [NEVER; _].map(AtomicU64::new), surveyed: AtomicU64::new(0) }
    }

    /// Whether it is time to read every queue. If so, the caller is taken to do that.
    pub fn wants_survey(&self, now: u64) -> bool {
        self.surveyed.try_update(SeqCst, SeqCst, |last| (now.abs_diff(last) >= SURVEY_EVERY).then_some(now)).is_ok()
    }

    /// Call it once Redis has the due time, or may have.
    pub fn note(&self, partition: Partition, due: u64) {
        self.of(partition).fetch_min(due, SeqCst);
    }

    /// Forgets the partitions that have work at `now`, and gives them. The caller notes what it then finds there.
    pub fn take_due(&self, now: u64) -> Vec<Partition> {
        let take = |earliest| (earliest <= now).then_some(NEVER);
        Partition::all().filter(|&partition| self.of(partition).try_update(SeqCst, SeqCst, take).is_ok()).collect()
    }

    fn of(&self, partition: Partition) -> &AtomicU64 {
        &self.earliest[usize::from(partition.number())]
    }
}
