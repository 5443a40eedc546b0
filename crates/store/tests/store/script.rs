//! The words that the tests are written in.

use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;
use parlor_store::{
    Change, Commit, Config, IndexEntry, Key, Listener, Outcome, Partition, RedisConfig, Signal, Store, Subscription,
    Version,
};
use parlor_testbed::until;

pub fn key(partition: u8, name: &str) -> Key {
    Key { partition: Partition::of(partition), name: name.to_owned() }
}

pub fn bytes(text: &str) -> Bytes {
    Bytes::copy_from_slice(text.as_bytes())
}

pub fn entry(index: &str, member: &[u8]) -> IndexEntry {
    IndexEntry { index: index.to_owned(), member: Bytes::copy_from_slice(member) }
}

pub fn put(key: &Key, expected: Option<Version>, value: &str) -> Commit {
    Commit::new(key.clone(), expected, Change::Put { version: Version::random(), value: bytes(value) })
}

/// A notifying commit that puts `text` and appends it.
pub fn step(key: &Key, expected: Option<Version>, text: &str) -> Commit {
    Commit { append: vec![bytes(text)], notify: true, ..put(key, expected, text) }
}

/// Commits, expects that to work, and returns the new version.
pub async fn stored(store: &dyn Store, commit: Commit) -> Option<Version> {
    let version = if let Change::Put { version, .. } = commit.change { Some(version) } else { None };
    assert_eq!(store.commit(commit).await.unwrap(), Outcome::Committed);
    version
}

/// Sends the same commit until the store takes it.
pub async fn insist(store: &dyn Store, commit: Commit) -> Option<Version> {
    until("the store takes a commit", || async {
        matches!(store.commit(commit.clone()).await, Ok(Outcome::Committed))
    })
    .await;
    if let Change::Put { version, .. } = commit.change { Some(version) } else { None }
}

pub async fn log(store: &dyn Store, key: &Key) -> Vec<Bytes> {
    until("the store answers", || async { store.read(key).await.is_ok() }).await;
    store.read_log(key, 0, u32::MAX).await.unwrap()
}

pub async fn open(config: RedisConfig) -> Arc<dyn Store> {
    parlor_store::open(Config::Redis(config)).await.unwrap()
}

/// Two stores on one Redis, like two replicas of the server.
pub async fn pair(config: RedisConfig) -> (Arc<dyn Store>, Arc<dyn Store>) {
    (open(config.clone()).await, open(config).await)
}

/// Remembers signals. `None` stands for [`Signal::Missed`].
#[derive(Default)]
pub struct Ear(Mutex<Vec<Option<Vec<Bytes>>>>);

impl Listener for Ear {
    fn hear(&self, signal: Signal<'_>) {
        self.0.lock().push(if let Signal::Committed(entries) = signal { Some(entries.to_vec()) } else { None });
    }
}

impl Ear {
    pub async fn on(store: &dyn Store, key: &Key) -> (Arc<Self>, Subscription) {
        let ear = Arc::<Self>::default();
        (ear.clone(), store.subscribe(key, ear).await.unwrap())
    }

    pub fn take(&self) -> Vec<Option<Vec<Bytes>>> {
        std::mem::take(&mut self.0.lock())
    }

    pub fn entries(&self) -> Vec<Bytes> {
        self.0.lock().iter().flatten().flatten().cloned().collect()
    }

    /// Waits to be told that something was missed, and forgets all so far.
    pub async fn missed(&self) {
        until("the listener is told to read again", || async { self.take().contains(&None) }).await;
    }

    /// Waits until a listener that obeys its signals would know of the entry `text`.
    pub async fn learns(&self, store: &dyn Store, key: &Key, text: &str) {
        until(&format!("the listener learns of {text}"), || async {
            let signals = self.take();
            signals.iter().flatten().flatten().any(|entry| entry == text)
                || (signals.contains(&None) && log(store, key).await.iter().any(|entry| entry == text))
        })
        .await;
    }
}
