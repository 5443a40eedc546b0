//! The only code that writes a quick-match queue. All who want one game meet in one record, so the changes that wait for
//! it on this replica share a commit.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use parlor_store::{Commit, Due, Key, Outcome, Store};

use super::stored::Queue;
use crate::base::clock::{self, Millis};
use crate::base::locks::KeyLocks;
use crate::base::records::{Attempts, Loaded};
use crate::base::refusal::Result;

pub(super) struct Queues {
    store: Arc<dyn Store>,
    batches: KeyLocks<HashMap<Key, Batch>>,
}

/// A queue with changes that are not stored yet.
struct Batch {
    loaded: Loaded<Queue>,
    queue: Queue,
    is_changed: bool,
    /// Those who share the batch hold this too. It stays unset if the caller that commits is dropped.
    outcome: Arc<OnceLock<Result<Outcome>>>,
}

impl Queues {
    pub fn new(store: Arc<dyn Store>) -> Self {
        Self { store, batches: KeyLocks::new() }
    }

    /// Answers once the change is stored. `change` may run again, and must change nothing if it gives an error.
    pub async fn change<T, E>(
        &self,
        key: &Key,
        mut change: impl FnMut(&mut Queue, Millis) -> std::result::Result<T, E>,
    ) -> Result<std::result::Result<T, E>> {
        let mut attempts = Attempts::default();
        loop {
            let mut batches = self.batches.lock(key).await;
            // A batch whose callers have all been dropped is nobody's wish.
            batches.retain(|_, batch| Arc::strong_count(&batch.outcome) > 1);
            let mut batch = match batches.remove(key) {
                Some(batch) => batch,
                None => self.read(key).await?,
            };
            let now = clock::now();
            batch.queue.drop_lapsed(now);
            let (answer, outcome) = (change(&mut batch.queue, now), batch.outcome.clone());
            batch.is_changed |= answer.is_ok();
            batches.insert(key.clone(), batch);
            drop(batches);

            // The lock is fair, so all who were waiting for it add their changes first.
            let mut batches = self.batches.lock(key).await;
            if batches.get(key).is_some_and(|batch| Arc::ptr_eq(&batch.outcome, &outcome))
                && let Some(batch) = batches.remove(key).filter(|batch| batch.is_changed)
            {
                let _ = outcome.set(self.commit(batch).await);
            }
            drop(batches);
            if answer.is_err() || outcome.get().cloned().transpose()? == Some(Outcome::Committed) {
                return Ok(answer);
            }
            attempts.after_conflict().await?;
        }
    }

    async fn read(&self, key: &Key) -> Result<Batch> {
        let mut loaded = Loaded::<Queue>::read(&*self.store, key.clone()).await?;
        Ok(Batch { queue: loaded.value.take().unwrap_or_default(), loaded, is_changed: false, outcome: Arc::default() })
    }

    async fn commit(&self, Batch { loaded, queue, .. }: Batch) -> Result<Outcome> {
        let commit = match queue.tables.iter().map(|table| table.offered_until).max() {
            Some(last) => Commit { due: Due::At(last), ..loaded.put(&queue) },
            None => loaded.delete(),
        };
        Ok(self.store.commit(commit).await?)
    }
}
