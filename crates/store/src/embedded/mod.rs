//! The embedded store: one redb file, for one process. Short reads run on the caller's thread, long ones on blocking
//! threads, and writes on a thread of its own.

mod backoff;
mod backup;
mod file;
mod startup;
mod tables;
mod writer;

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use redb::{ReadTransaction, WriteTransaction};

use self::file::File;
use self::writer::Writer;
use crate::backup::restore::Target;
use crate::layout::Purpose;
use crate::listeners::Listeners;
use crate::telemetry::{count_conflict, measured};
use crate::{
    Claim, Commit, DuePage, Error, Key, Listener, OpenError, Outcome, Partition, Record, Result, Store, Subscription,
    layout,
};

pub(crate) struct Embedded {
    file: Arc<File>,
    writer: Writer,
    listeners: Arc<Listeners>,
}

impl Embedded {
    pub async fn open(dir: PathBuf, purpose: Purpose) -> std::result::Result<Self, OpenError> {
        let failed = |error: &dyn std::fmt::Display| OpenError(format!("cannot start the embedded store: {error}"));
        let opening = tokio::task::spawn_blocking(move || File::open(&dir, purpose));
        let file = Arc::new(opening.await.map_err(|error| failed(&error))??);
        let listeners = Arc::<Listeners>::default();
        let writer = Writer::start(file.clone(), listeners.clone()).map_err(|error| failed(&error))?;
        Ok(Self { file, writer, listeners })
    }

    pub async fn inventory(&self) -> Result<Vec<String>> {
        self.view(tables::inventory).await
    }

    async fn view<T: Send + 'static>(
        &self,
        look: impl Fn(&ReadTransaction) -> tables::Result<T> + Send + 'static,
    ) -> Result<T> {
        let file = self.file.clone();
        tokio::task::spawn_blocking(move || file.read(look)).await.map_err(Error::unavailable)?
    }

    /// For a read of a few pages, which takes a fraction of what waking a thread would.
    async fn glance<T: Send + 'static>(
        &self,
        look: impl Fn(&ReadTransaction) -> tables::Result<T> + Send + 'static,
    ) -> Result<T> {
        tokio::task::coop::consume_budget().await;
        match self.file.try_read(&look) {
            Some(answer) => answer,
            None => self.view(look).await,
        }
    }

    async fn rewrite(
        &self,
        change: impl FnOnce(&WriteTransaction) -> tables::Result<()> + Send + 'static,
    ) -> Result<()> {
        let file = self.file.clone();
        tokio::task::spawn_blocking(move || file.rewrite(change)).await.map_err(Error::unavailable)?
    }

    async fn claim(&self, now: u64, lease_until: u64, limit: usize) -> Result<Vec<Claim>> {
        // Looking first keeps an idle poll from writing to the disk.
        if !self.glance(move |view| tables::any_due(view, now)).await? {
            return Ok(Vec::new());
        }
        self.writer.claim(now, lease_until, limit).await
    }
}

#[async_trait]
impl Store for Embedded {
    async fn read(&self, key: &Key) -> Result<Option<Record>> {
        let owned = key.clone();
        let stored = measured!("read", self.glance(move |view| tables::record(view, &owned)))?;
        stored.map(|stored| layout::unpack(key, stored)).transpose()
    }

    async fn read_log(&self, key: &Key, from: u32, limit: u32) -> Result<Vec<Bytes>> {
        let key = key.clone();
        measured!("read_log", self.glance(move |view| tables::log(view, &key, from, limit)))
    }

    async fn commit(&self, commit: Commit) -> Result<Outcome> {
        measured!("commit", self.writer.commit(commit)).inspect(count_conflict)
    }

    async fn range(&self, partition: Partition, index: &str, after: &[u8], limit: usize) -> Result<Vec<Bytes>> {
        let (indexes, after) = ([index.to_owned()], after.to_vec());
        measured!("range", self.glance(move |view| tables::range(view, [partition], &indexes, &after, limit)))
    }

    async fn range_everywhere(&self, indexes: &[String], after: &[u8], limit: usize) -> Result<Vec<Bytes>> {
        let (indexes, after) = (indexes.to_vec(), after.to_vec());
        let range = self.view(move |view| tables::range(view, Partition::all(), &indexes, &after, limit));
        measured!("range_everywhere", range)
    }

    async fn count_everywhere(&self, index: &str) -> Result<u64> {
        let index = index.to_owned();
        measured!("count_everywhere", self.view(move |view| tables::count(view, &index, None)))
    }

    async fn count_up_to(&self, index: &str, last: &[u8]) -> Result<u64> {
        let (index, last) = (index.to_owned(), last.to_vec());
        measured!("count_up_to", self.view(move |view| tables::count(view, &index, Some(&last))))
    }

    async fn claim_due(&self, now: u64, lease_until: u64, limit: usize) -> Result<Vec<Claim>> {
        measured!("claim_due", self.claim(now, lease_until, limit))
    }

    async fn scan_due(&self, partition: Partition, cursor: &[u8], limit: usize) -> Result<DuePage> {
        let from = String::from_utf8_lossy(cursor).into_owned();
        measured!("scan_due", self.view(move |view| tables::scan_due(view, partition, &from, limit)))
    }

    async fn subscribe(&self, key: &Key, listener: Arc<dyn Listener>) -> Result<Subscription> {
        Ok(self.listeners.add(key, listener, drop))
    }

    async fn backup(&self, out: Box<dyn Write + Send>) -> std::result::Result<(), crate::backup::Error> {
        crate::backup::sink::write(out, |sink| backup::dump(self.file.clone(), sink)).await
    }

    async fn ping(&self) -> Result<()> {
        measured!("ping", self.writer.ping())
    }

    async fn failed(&self) -> OpenError {
        self.file.failure.wait().await.clone()
    }
}

#[async_trait]
impl Target for Embedded {
    async fn marker(&self) -> Result<Vec<u8>> {
        self.view(backup::marker).await
    }

    async fn set_marker(&self, marker: String) -> Result<()> {
        self.rewrite(move |transaction| tables::set_marker(transaction, marker.as_bytes())).await
    }

    async fn is_empty(&self) -> Result<bool> {
        self.view(backup::is_empty).await
    }

    async fn clear(&self) -> Result<()> {
        self.rewrite(backup::clear).await
    }
}
