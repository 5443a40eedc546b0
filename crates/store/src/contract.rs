//! What every store promises.

use std::io::Write;
use std::sync::Arc;
use std::time::SystemTime;

use async_trait::async_trait;
use bytes::Bytes;

use crate::{Commit, Error, Key, OpenError, Outcome, Partition, Result, Version, backup};

/// A place to keep records. Times are milliseconds since the Unix epoch, by the caller's clock.
///
/// Whatever a call returns or a listener hears is as durable as the store is set up to make it, reads included, so
/// a caller may show it to anyone. A call rides out a brief fault by itself, and otherwise fails fast. Dropping a
/// call's future is safe: a commit then happens whole or not at all, and if it happens its listeners hear of it.
#[async_trait]
pub trait Store: Send + Sync + 'static {
    /// Reads a record.
    async fn read(&self, key: &Key) -> Result<Option<Record>>;

    /// Reads up to `limit` entries of a record's log, from position `from`. The first entry is at 0.
    async fn read_log(&self, key: &Key, from: u32, limit: u32) -> Result<Vec<Bytes>>;

    /// Applies a commit atomically.
    async fn commit(&self, commit: Commit) -> Result<Outcome>;

    /// Reads, in order, the first `limit` members of an index that sort after `after`. An empty `after` is the start.
    async fn range(&self, partition: Partition, index: &str, after: &[u8], limit: usize) -> Result<Vec<Bytes>>;

    /// Like [`Self::range`], over the union of these indexes in every partition. Its cost does not grow with them.
    async fn range_everywhere(&self, indexes: &[String], after: &[u8], limit: usize) -> Result<Vec<Bytes>>;

    /// Counts the members of an index in every partition. The default reads them all.
    async fn count_everywhere(&self, index: &str) -> Result<u64> {
        let mut count = 0;
        for partition in Partition::all() {
            let mut page = self.range(partition, index, &[], 1_000).await?;
            while let Some(last) = page.last() {
                count += page.len() as u64;
                page = self.range(partition, index, last, 1_000).await?;
            }
        }
        Ok(count)
    }

    /// Counts the members of an index in every partition that do not sort after `last`. The default reads them all.
    async fn count_up_to(&self, index: &str, last: &[u8]) -> Result<u64> {
        let (index, mut count, mut after) = ([index.to_owned()], 0, Bytes::new());
        loop {
            let page = self.range_everywhere(&index, &after, 1_000).await?;
            count += page.partition_point(|member| member <= last) as u64;
            match page.last() {
                Some(end) if end < last => after = end.clone(),
                _ => return Ok(count),
            }
        }
    }

    /// Takes up to `limit` records that are due at `now`, fairly from all partitions, and moves their due time to
    /// `lease_until`: they come due again then, unless a commit has set another time. No two callers get the same
    /// claim. It works on a full store, and with the partitions that can be reached.
    async fn claim_due(&self, now: u64, lease_until: u64, limit: usize) -> Result<Vec<Claim>>;

    /// Like [`Self::claim_due`], for a caller that asks many times a second. It finds the due times that were set
    /// through this handle at once, but may take until 3 s after its commit to find one that was set through another.
    async fn poll_due(&self, now: u64, lease_until: u64, limit: usize) -> Result<Vec<Claim>> {
        self.claim_due(now, lease_until, limit).await
    }

    /// Lists about `limit` of a partition's records that have any due time, and changes nothing. An empty `cursor` is
    /// the start. A record that has a due time throughout a scan is listed at least once, even if that time changes.
    /// It works on a full store.
    async fn scan_due(&self, partition: Partition, cursor: &[u8], limit: usize) -> Result<DuePage> {
        let _ = (partition, cursor, limit);
        Err(Error::unavailable("listing due times is not supported by this store"))
    }

    /// Has `listener` hear of every notifying commit to `key` that begins after this returns, until the subscription
    /// is dropped. Listeners to one key share one subscription in the store.
    async fn subscribe(&self, key: &Key, listener: Arc<dyn Listener>) -> Result<Subscription>;

    /// Writes a backup to `out`, while commits go on. It has every commit that was acknowledged before this call.
    async fn backup(&self, out: Box<dyn Write + Send>) -> std::result::Result<(), backup::Error> {
        drop(out);
        Err(backup::Error::new("backups are not supported by this store"))
    }

    /// Checks that the store can take commits now, for readiness.
    async fn ping(&self) -> Result<()>;

    /// The time on the store's own clock at some moment during this call, if it has one apart from the caller's.
    async fn time(&self) -> Result<Option<SystemTime>> {
        Ok(None)
    }

    /// Completes if the store fails for good, as when its file turns out to be damaged. The process should then stop.
    async fn failed(&self) -> OpenError {
        std::future::pending().await
    }
}

/// A stored value and its version.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// To be named by the commit that changes it.
    pub version: Version,
    /// What was put.
    pub value: Bytes,
}

/// A record whose time has come.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    /// Which record.
    pub key: Key,
    /// When it came due.
    pub due: u64,
}

/// One step of [`Store::scan_due`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DuePage {
    /// Records that have a due time. There may be none before the scan's end.
    pub keys: Vec<Key>,
    /// The cursor of the next step, or `None` at the end.
    pub next: Option<Bytes>,
}

impl DuePage {
    /// A page of `keys`, after which the scan goes on at `next`.
    pub fn new(keys: Vec<Key>, next: Option<Bytes>) -> Self {
        Self { keys, next }
    }
}

/// Hears of commits to a record.
pub trait Listener: Send + Sync + 'static {
    /// Called on the store's own tasks, so it must be quick, and must not call the store or drop a subscription.
    fn hear(&self, signal: Signal<'_>);
}

/// News of a record. The log is the truth: signals may come twice or out of order.
#[derive(Clone, Copy, Debug)]
pub enum Signal<'a> {
    /// A commit appended these entries, which may be none.
    Committed(&'a [Bytes]),
    /// The record may have changed or rolled back unheard, so read it again. It follows every break in the
    /// subscription, once that is mended, and comes again and again while the store refuses a subscription.
    Missed,
}

/// Keeps a listener subscribed until it is dropped.
#[must_use]
pub struct Subscription(Option<Box<dyn FnOnce() + Send + Sync>>);

impl Subscription {
    /// A subscription that runs `end` when it is dropped.
    pub fn new(end: impl FnOnce() + Send + Sync + 'static) -> Self {
        Self(Some(Box::new(end)))
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        if let Some(end) = self.0.take() {
            end();
        }
    }
}
