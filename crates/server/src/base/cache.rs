//! Reads that many callers ask for alike. While few ask, each gets a fresh read; when many do, they share one.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::refusal::Result;

/// How old a listing may be.
pub(crate) const LISTING_TTL: Duration = Duration::from_secs(2);

/// How many reads in quick succession go to the store, before the rate limit of one per TTL applies.
const BURST: u32 = 3;

/// One cached value. Callers who come while it is being read wait for that read.
pub(crate) struct Cached<V>(tokio::sync::Mutex<Option<Entry<V>>>);

struct Entry<V> {
    value: V,
    generation: Option<u64>,
    read_at: Instant,
    /// Each read moves this a TTL further on. Once it has passed, a whole burst is allowed again.
    rested: Instant,
}

impl<V> Entry<V> {
    fn will_do(&self, now: Instant, ttl: Duration, generation: Option<u64>) -> bool {
        let unchanged = generation.is_some() && generation == self.generation;
        (unchanged && now < self.read_at + ttl) || self.rested > now + ttl * (BURST - 1)
    }
}

impl<V> Default for Cached<V> {
    fn default() -> Self {
        Self(tokio::sync::Mutex::default())
    }
}

impl<V: Clone> Cached<V> {
    /// Gives a value that is at most `ttl` old. A failed read is not cached.
    ///
    /// A `generation` spares a dear read: while it stays the same, no change is known, and no burst is spent.
    pub async fn get(
        &self,
        ttl: Duration,
        generation: Option<u64>,
        read: impl Future<Output = Result<V>>,
    ) -> Result<V> {
        let mut entry = self.0.lock().await;
        let now = Instant::now();
        if let Some(entry) = entry.as_ref().filter(|entry| entry.will_do(now, ttl, generation)) {
            return Ok(entry.value.clone());
        }
        let rested = entry.as_ref().map_or(now, |entry| entry.rested.max(now)) + ttl;
        Ok(entry.insert(Entry { value: read.await?, generation, read_at: now, rested }).value.clone())
    }
}

/// A [`Cached`] value per key, with [`LISTING_TTL`].
pub(crate) struct Cache<K, V> {
    entries: Mutex<HashMap<K, Arc<Cached<V>>>>,
    capacity: usize,
}

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    pub fn new(capacity: usize) -> Self {
        Self { entries: Mutex::default(), capacity }
    }

    pub async fn get(&self, key: K, read: impl Future<Output = Result<V>>) -> Result<V> {
        self.entry(key).get(LISTING_TTL, None, read).await
    }

    /// What [`Self::get`] would give at `now` without waiting, if anything.
    pub fn peek(&self, key: &K, now: Instant) -> Option<V> {
        let entries = self.entries.lock();
        let entry = entries.get(key)?.0.try_lock().ok()?;
        entry.as_ref().filter(|entry| entry.will_do(now, LISTING_TTL, None)).map(|entry| entry.value.clone())
    }

    pub fn entry(&self, key: K) -> Arc<Cached<V>> {
        let mut entries = self.entries.lock();
        // Values live for seconds, so starting afresh loses little.
        if entries.len() >= self.capacity && !entries.contains_key(&key) {
            entries.clear();
        }
        entries.entry(key).or_default().clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_few_callers_read_afresh_and_a_crowd_shares_one_read_per_ttl() {
        let (cached, ttl) = (Cached::default(), Duration::from_secs(3600));
        let get = async |stored: u32| cached.get(ttl, None, async { Ok(stored) }).await.unwrap();
        assert_eq!([get(1).await, get(2).await, get(3).await, get(4).await], [1, 2, 3, 3]);
        cached.0.lock().await.as_mut().unwrap().rested -= ttl;
        assert_eq!([get(5).await, get(6).await], [5, 5]);
    }

    #[tokio::test]
    async fn a_dear_read_is_repeated_only_after_a_known_change() {
        let (cached, ttl) = (Cached::default(), Duration::from_secs(3600));
        let get =
            async |generation, stored: u32| cached.get(ttl, Some(generation), async { Ok(stored) }).await.unwrap();
        assert_eq!([get(7, 1).await, get(7, 2).await, get(8, 3).await], [1, 1, 3]);
    }

    #[tokio::test]
    async fn the_number_of_keys_is_bounded() {
        let cache = Cache::new(10);
        for key in 0..25 {
            assert_eq!(cache.get(key, async { Ok(key) }).await, Ok(key));
            assert!(cache.entries.lock().len() <= 10);
        }
    }
}
