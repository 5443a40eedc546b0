//! Reads and writes players' records.
//!
//! A thousand calls may want one popular player at once. So within a replica they share their trips to the store:
//! those that arrive during a read share the next one, and those that arrive during a write make the next commit
//! together (a group commit). Between replicas, each commit is a compare-and-set.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared, WeakShared};
use parking_lot::Mutex;
use parlor_store::{Outcome, Store};
use tokio::sync::{OnceCell, OwnedMutexGuard, watch};

use super::draft::Draft;
use super::errors;
use super::profile::Profile;
use super::stored::PlayerRecord;
use crate::base::clock::{self, Millis};
use crate::base::ids::PlayerId;
use crate::base::records::{Attempts, Loaded};
use crate::base::refusal::Result;

type Read = BoxFuture<'static, Result<Arc<PlayerRecord>>>;

pub(super) struct Repository {
    store: Arc<dyn Store>,
    guest_retention: Millis,
    queues: Mutex<HashMap<PlayerId, Weak<Queue>>>,
}

/// What this replica is doing with one record.
#[derive(Default)]
struct Queue {
    read: Mutex<Option<WeakShared<Read>>>,
    /// Held by a batch from its read to its commit.
    turn: Arc<tokio::sync::Mutex<()>>,
    /// The batch that waits for its turn, and can still be joined.
    next: Mutex<Weak<Batch>>,
}

/// Changes that go into one commit. Any member does the next step for all, so any may be dropped.
#[derive(Default)]
struct Batch {
    /// Each member holds a receiver until it has made its change.
    editing: watch::Sender<()>,
    turn: Mutex<Option<OwnedMutexGuard<()>>>,
    draft: OnceCell<Result<Mutex<Draft>>>,
    outcome: OnceCell<Result<Outcome>>,
}

impl Repository {
    pub fn new(store: Arc<dyn Store>, guest_retention: Duration) -> Self {
        Self { store, guest_retention: clock::millis(guest_retention), queues: Mutex::default() }
    }

    pub fn store(&self) -> &dyn Store {
        &*self.store
    }

    /// `None` for an unknown or deleted player.
    pub async fn profile(&self, id: PlayerId) -> Result<Option<Profile>> {
        let record = self.read(id).await?;
        Ok(record.exists().then(|| Profile::new(id, record)))
    }

    pub async fn caller(&self, id: PlayerId) -> Result<Profile> {
        let record = self.read(id).await?;
        record.refuse_if_banned()?;
        record.exists().then(|| Profile::new(id, record)).ok_or_else(errors::deleted)
    }

    /// The record as it is at some time during this call; empty if there is none.
    pub async fn read(&self, id: PlayerId) -> Result<Arc<PlayerRecord>> {
        let queue = self.queue(id);
        let under_way = |read: &Option<WeakShared<Read>>| read.as_ref()?.upgrade().filter(|read| read.peek().is_none());
        // A read that began before this call may miss a commit that the caller knows of.
        let earlier = under_way(&queue.read.lock());
        if let Some(earlier) = earlier {
            earlier.await.ok();
        }
        let read = {
            let mut slot = queue.read.lock();
            let read = under_way(&slot).unwrap_or_else(|| self.start_read(id));
            *slot = read.downgrade();
            read
        };
        read.await
    }

    fn start_read(&self, id: PlayerId) -> Shared<Read> {
        let store = self.store.clone();
        async move { Ok(Arc::new(Loaded::read(&*store, id.key()).await?.value.unwrap_or_default())) }.boxed().shared()
    }

    /// Has `edit` change the record, and again after a conflict.
    ///
    /// The draft is shared with other calls, so `edit` must refuse before it changes anything. A commit whose reply
    /// was lost can come back as a conflict, so it must also be right when it meets its own effect.
    pub async fn update<T>(&self, id: PlayerId, mut edit: impl FnMut(&mut Draft) -> Result<T>) -> Result<T> {
        self.update_with(id, || async { Ok(()) }, |draft, ()| edit(draft)).await
    }

    /// Like [`Self::update`], with what `fetch` gives. That runs after the record is read, and must update no player.
    pub async fn update_with<T, V, F: Future<Output = Result<V>>>(
        &self,
        id: PlayerId,
        fetch: impl Fn() -> F,
        mut edit: impl FnMut(&mut Draft, V) -> Result<T>,
    ) -> Result<T> {
        let (queue, mut attempts) = (self.queue(id), Attempts::default());
        loop {
            let (batch, editing) = queue.join();
            let draft = batch.draft.get_or_init(|| self.begin(id, &queue, &batch)).await;
            let draft = draft.as_ref().map_err(Clone::clone)?;
            let fetched = fetch().await?;
            let answer = edit(&mut draft.lock(), fetched);
            drop(editing);
            if batch.outcome.get_or_init(|| self.commit(&batch, draft)).await.clone()? == Outcome::Committed {
                return answer;
            }
            attempts.after_conflict().await?;
        }
    }

    async fn begin(&self, id: PlayerId, queue: &Queue, batch: &Batch) -> Result<Mutex<Draft>> {
        let turn = queue.turn.clone().lock_owned().await;
        // Nobody joins after the read has begun.
        *queue.next.lock() = Weak::new();
        let loaded = Loaded::read(self.store(), id.key()).await?;
        *batch.turn.lock() = Some(turn);
        Ok(Mutex::new(Draft::new(loaded, self.guest_retention)))
    }

    async fn commit(&self, batch: &Batch, draft: &Mutex<Draft>) -> Result<Outcome> {
        batch.editing.closed().await;
        let (_turn, commit) = (batch.turn.lock().take(), draft.lock().commit());
        let Some(commit) = commit else { return Ok(Outcome::Committed) };
        Ok(self.store.commit(commit).await?)
    }

    fn queue(&self, id: PlayerId) -> Arc<Queue> {
        let mut queues = self.queues.lock();
        if queues.len() == queues.capacity() {
            queues.retain(|_, queue| queue.strong_count() > 0);
            let in_use = queues.len();
            queues.reserve(in_use);
        }
        upgrade_or_new(queues.entry(id).or_default())
    }
}

impl Queue {
    fn join(&self) -> (Arc<Batch>, watch::Receiver<()>) {
        let mut next = self.next.lock();
        let batch = upgrade_or_new(&mut next);
        let editing = batch.editing.subscribe();
        (batch, editing)
    }
}

fn upgrade_or_new<T: Default>(slot: &mut Weak<T>) -> Arc<T> {
    let value = slot.upgrade().unwrap_or_default();
    *slot = Arc::downgrade(&value);
    value
}
