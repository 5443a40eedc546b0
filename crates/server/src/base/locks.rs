//! Lets this replica's writers of one busy record take turns, where they would otherwise all conflict with each other.
//! It saves work, and nothing relies on it for being right.

use std::hash::{BuildHasher, RandomState};

use parlor_store::{Key, Partition};
use tokio::sync::{Mutex, MutexGuard};

/// Records share a lock only within a partition, so that one which is away holds up no other.
const PER_PARTITION: usize = 16;

/// A striped lock over record keys, which is granted in the order of asking. The keys of a stripe share one `T`.
pub(crate) struct KeyLocks<T = ()> {
    locks: Vec<Mutex<T>>,
    hasher: RandomState,
}

impl<T: Default> KeyLocks<T> {
    pub fn new() -> Self {
        let locks = (0..usize::from(Partition::COUNT) * PER_PARTITION).map(|_| Mutex::default()).collect();
        Self { locks, hasher: RandomState::new() }
    }

    /// Take no second lock of this set while you hold one: two keys may share a stripe.
    pub async fn lock(&self, key: &Key) -> MutexGuard<'_, T> {
        let within = self.hasher.hash_one(&key.name) as usize % PER_PARTITION;
        self.locks[usize::from(key.partition.number()) * PER_PARTITION + within].lock().await
    }
}
