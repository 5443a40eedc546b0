//! One replica's rounds: it mends a store that has fallen behind, moves the matches that are due, and deletes those
//! that are past their retention.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::try_join_all;
use futures_util::{TryStreamExt, stream};
use parlor_store::{Partition, Store};
use rand::seq::SliceRandom;

use super::mover::{Mover, Queued};
use super::progress;
use crate::archive::Archive;
use crate::base::clock::{self, Millis};
use crate::base::ids::{Kind, MatchId};
use crate::base::refusal::{Result, skip_unreadable};
use crate::base::telemetry::background_error;
use crate::matches::index::{self, FOR_ARCHIVE};
use crate::matches::stored::Archiving;

/// The pause between rounds is `--archive-after`, within these bounds.
const SHORTEST_PAUSE: Millis = 250;
const LONGEST_PAUSE: Millis = 60_000;

/// How much of a partition's queue is read at once.
const PAGE: usize = 32;
/// How many matches share a statement, and how many such batches are under way.
const BATCH: usize = 64;
const BATCHES_AT_ONCE: usize = 2;

pub(crate) struct Archiver {
    store: Arc<dyn Store>,
    archive: Arc<Archive>,
    mover: Mover,
}

impl Archiver {
    pub(in crate::matches) fn new(mover: Mover) -> Self {
        Self { store: mover.store.clone(), archive: mover.archive.clone(), mover }
    }

    /// Call it before serving, so that nobody plays on in a match that the archive knows to be over.
    pub async fn prepare(&self) {
        let prepared = self.progress().await.and(self.catch_up(0).await);
        prepared.unwrap_or_else(|refusal| background_error("archive", refusal));
    }

    /// Works until it is dropped.
    pub async fn run(&self) {
        let rounds = async {
            loop {
                self.round().await.unwrap_or_else(|refusal| background_error("archive", refusal));
                let pause = self.archive.after.clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
                tokio::time::sleep(Duration::from_millis(pause)).await;
            }
        };
        tokio::join!(rounds, self.archive.watch());
    }

    /// How many matches are due for the archive, in the whole service, and for how long the first has been.
    pub async fn backlog(&self) -> Result<(u64, Millis)> {
        let (since, ended_by) = (self.progress().await?.since, self.due_if_ended_by());
        if since > ended_by {
            return Ok((0, 0));
        }
        let count = self.store.count_up_to(FOR_ARCHIVE, &(ended_by + 1).to_be_bytes()).await?;
        let first = self.store.range_everywhere(&[FOR_ARCHIVE.into()], &[], 1).await?;
        Ok((count, first.first().map_or(0, |first| ended_by.saturating_sub(index::ended_at(first).max(since)))))
    }

    async fn progress(&self) -> Result<Archiving> {
        let progress = progress::advance(&*self.store, 0).await?;
        self.mover.repository.archiving_since.store(progress.since, Relaxed);
        Ok(progress)
    }

    fn due_if_ended_by(&self) -> Millis {
        clock::now().saturating_sub(self.archive.after)
    }

    async fn round(&self) -> Result<()> {
        let (since, ended_by) = (self.progress().await?.since, self.due_if_ended_by());
        let mut cursors: Vec<_> = Partition::all().filter(|_| since <= ended_by).map(|p| (p, Bytes::new())).collect();
        loop {
            // Replicas that work at the same time then seldom meet.
            cursors.shuffle(&mut rand::rng());
            let due = self.next_due(&mut cursors, ended_by).await?;
            self.catch_up(due.iter().map(|queued| index::ended_at(&queued.member)).max().unwrap_or(0)).await?;
            let batches: Vec<_> = due.chunks(BATCH).map(|batch| Ok(self.mover.move_all(batch))).collect();
            stream::iter(batches).try_buffer_unordered(BATCHES_AT_ONCE).try_collect::<()>().await?;
            let expired_by = clock::now().saturating_sub(self.mover.repository.policy.ended_retention);
            if !self.archive.expire(expired_by).await? && cursors.is_empty() {
                return Ok(());
            }
        }
    }

    /// Reads on in each partition's queue, and drops the cursors that have come to their end.
    async fn next_due(&self, cursors: &mut Vec<(Partition, Bytes)>, ended_by: Millis) -> Result<Vec<Queued>> {
        let pages = cursors.iter().map(|(partition, after)| self.store.range(*partition, FOR_ARCHIVE, after, PAGE));
        let (pages, mut due) = (try_join_all(pages).await?, Vec::new());
        for ((partition, _), mut page) in std::mem::take(cursors).into_iter().zip(pages) {
            page.retain(|member| index::ended_at(member) <= ended_by);
            cursors.extend(page.get(PAGE - 1).map(|last| (partition, last.clone())));
            due.extend(page.into_iter().filter_map(|member| Some(Queued { id: index::match_at(&member)?, member })));
        }
        Ok(due)
    }

    /// Mends the store if the archive has a match that it knows nothing of, and notes that those which ended up to
    /// `next_end` may now move.
    async fn catch_up(&self, next_end: Millis) -> Result<()> {
        // In this order, as the note is written before the matches that it speaks of.
        let last_end = self.archive.last_end().await?;
        let noted = self.progress().await?.last_end;
        if last_end > noted {
            tracing::warn!("the store is older than its archive; taking the archive's word for the matches in both");
            for partition in Partition::all() {
                self.mend(partition).await?;
            }
        }
        if last_end.max(next_end) > noted {
            progress::advance(&*self.store, last_end.max(next_end)).await?;
        }
        Ok(())
    }

    /// Every match has a due time, also one from a version that kept no index of it.
    async fn mend(&self, partition: Partition) -> Result<()> {
        let mut cursor = Some(Bytes::new());
        while let Some(from) = cursor {
            let page = self.store.scan_due(partition, &from, 256).await?;
            let matches = page.keys.iter().filter_map(Kind::of).filter(|(kind, _)| *kind == Kind::MATCH);
            let matches: Vec<_> = matches.map(|(_, id)| MatchId(id)).collect();
            for id in self.archive.which_of(&matches).await? {
                skip_unreadable(self.mover.reconcile(id).await)?;
            }
            cursor = page.next;
        }
        Ok(())
    }
}
