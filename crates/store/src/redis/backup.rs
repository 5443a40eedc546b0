//! Backups of Redis, which has no snapshot to read from, and what a restore needs of it.
//!
//! The keys are copied one by one, and the [`Journal`] adds every commit that is made meanwhile. A commit is written
//! before a key's copy only if it was also made before, so replaying both gives the store as it was at the end.

use async_trait::async_trait;
use bytes::Bytes;
use futures_util::future::try_join_all;
use futures_util::{TryStreamExt, stream};
use redis::cmd;

use super::journal::Journal;
use super::keys::Contents;
use super::scan::Found;
use super::{Redis, byte_strings, parse};
use crate::backup::Error;
use crate::backup::item::{Item, RecordCopy};
use crate::backup::restore::Target;
use crate::backup::sink::Sink;
use crate::{Key, Partition, layout};

const AT_ONCE: usize = 32;
/// The most log entries or members in one reply.
const PAGE: usize = 1_000;

impl Redis {
    pub(super) async fn dump(&self, sink: Sink) -> Result<(), Error> {
        let mut journal = Journal::open(&self.context, &self.routes).await?;
        let mut scan = self.scan()?;
        while let Some(found) = scan.next().await? {
            stream::iter(found.into_iter().map(Ok))
                .try_for_each_concurrent(AT_ONCE, |key| self.copy(key, &sink))
                .await?;
            journal.drain(&sink).await?;
        }
        journal.close(&self.routes, &sink).await
    }

    async fn copy(&self, Found { partition, contents, .. }: Found, sink: &Sink) -> Result<(), Error> {
        match contents {
            Contents::Record(name) => self.copy_record(Key { partition, name }, sink).await,
            Contents::Index(index) => self.copy_index(partition, &index, sink).await,
            // A due time goes with its record.
            Contents::Due | Contents::Layout | Contents::Unknown(_) => Ok(()),
        }
    }

    /// A log only grows, and its last page is read along with the record. So the copy is whole.
    async fn copy_record(&self, key: Key, sink: &Sink) -> Result<(), Error> {
        let (list, mut copy) = (self.context.keys.record(&key), RecordCopy::new(key.clone()));
        let mut from = 0;
        let last = loop {
            let range = || cmd("LRANGE").arg(&list).arg(from).arg(from + PAGE).take();
            let mut page = byte_strings(self.query(key.partition, &key.name, range).await?);
            let (is_last, last) = (page.len() <= PAGE, page.pop());
            for item in page.into_iter().filter_map(|entry| copy.push(entry)) {
                sink.send(item).await?;
            }
            if is_last {
                break last;
            }
            from += PAGE;
        };
        let item = match last {
            // The due time is read second: a commit between the two reads is replayed, and sets it again.
            Some(stored) => Some(copy.finish(layout::unpack(&key, stored.into())?, self.due_time(&key).await?)),
            None => copy.abandon(),
        };
        if let Some(item) = item { sink.send(item).await } else { Ok(()) }
    }

    async fn due_time(&self, key: &Key) -> crate::Result<Option<u64>> {
        let score = || cmd("ZSCORE").arg(self.context.keys.due(key.partition)).arg(&key.name).take();
        let score: Option<f64> = parse(&key.name, self.query(key.partition, &key.name, score).await?)?;
        Ok(score.map(|time| time as u64))
    }

    async fn copy_index(&self, partition: Partition, index: &str, sink: &Sink) -> Result<(), Error> {
        let mut after = Some(Bytes::new());
        while let Some(last) = after {
            let page = self.members(partition, index, &last, PAGE).await?;
            after = page.get(PAGE - 1).cloned();
            sink.send(Item::members(partition, index, page)).await?;
        }
        Ok(())
    }
}

#[async_trait]
impl Target for Redis {
    async fn marker(&self) -> crate::Result<Vec<u8>> {
        Ok(self.find_marker().await?.unwrap_or_default())
    }

    async fn set_marker(&self, marker: String) -> crate::Result<()> {
        let (partition, key) = self.context.keys.layout();
        self.query(partition, &key, || cmd("SET").arg(&key).arg(&marker).take()).await.map(drop)
    }

    async fn is_empty(&self) -> crate::Result<bool> {
        let mut scan = self.scan()?;
        while let Some(found) = scan.next().await? {
            if !found.is_empty() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    async fn clear(&self) -> crate::Result<()> {
        let mut scan = self.scan()?;
        while let Some(found) = scan.next().await? {
            try_join_all(
                found.iter().map(|one| self.query(one.partition, "a key", || cmd("DEL").arg(&one.key).take())),
            )
            .await?;
        }
        Ok(())
    }
}
