//! Moves a match. Each step is safe to repeat, and the match's place in the queue goes last, so a crash loses nothing:
//!
//! 1. The row is committed in the archive.
//! 2. The record leaves the store, unless it has changed since it was read. The row is then replaced in a later round.
//! 3. The players' entries for the match go, and then its place in the queue.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::future::try_join_all;
use parlor_store::{Commit, IndexEntry, Partition, Store, Version};

use crate::archive::Archive;
use crate::base::ids::MatchId;
use crate::base::records::Attempts;
use crate::base::refusal::{Result, skip_unreadable};
use crate::matches::follow_ups::Attachment;
use crate::matches::index::{FOR_ARCHIVE, Index};
use crate::matches::model::Match;
use crate::matches::repository::{Packing, Repository};
use crate::players::Players;

pub(in crate::matches) struct Mover {
    pub store: Arc<dyn Store>,
    pub archive: Arc<Archive>,
    pub repository: Arc<Repository>,
    pub players: Arc<Players>,
    pub attachment: Arc<dyn Attachment>,
}

/// A member of [`FOR_ARCHIVE`].
pub(super) struct Queued {
    pub id: MatchId,
    pub member: Bytes,
}

/// How far a queued match has come.
#[derive(Default)]
enum Step {
    #[default]
    Stays,
    /// It is not in the store. It is in the archive, unless it is nowhere.
    Left(Option<Arc<Match>>),
}

impl Mover {
    pub(super) async fn move_all(&self, batch: &[Queued]) -> Result<()> {
        let pack = async |queued: &Queued| skip_unreadable(self.repository.pack(queued.id).await.map(Some));
        let packed = try_join_all(batch.iter().map(pack)).await?;
        let rows =
            packed.iter().filter_map(|one| if let Some(Packing::Ready(_, row)) = one { Some(&**row) } else { None });
        let rows: Vec<_> = rows.collect();
        let new = self.archive.insert(&rows).await?;
        let finish = async |(queued, packed): (&Queued, &Option<Packing>)| {
            skip_unreadable(match packed {
                Some(Packing::Ready(table, row)) => {
                    self.release(table, row.record.version, new.contains(&table.id)).await
                }
                Some(Packing::Gone) => self.take_up(queued.id).await,
                Some(Packing::NotYet) | None => Ok(Step::Stays),
            })
        };
        let (mut moved, mut done) = (Vec::new(), Vec::new());
        for (queued, step) in batch.iter().zip(try_join_all(batch.iter().zip(&packed).map(finish)).await?) {
            let Step::Left(table) = step else { continue };
            moved.extend(table);
            done.push((queued.id.partition(), IndexEntry { index: FOR_ARCHIVE.into(), member: queued.member.clone() }));
        }
        self.tidy(&moved).await?;
        self.unindex(done).await
    }

    /// Settles a match that is in both places. Gives its version if the two agree.
    pub(super) async fn reconcile(&self, id: MatchId) -> Result<Option<Version>> {
        let mut attempts = Attempts::default();
        loop {
            // In this order, so that the store's copy is never the earlier read.
            let archived = self.repository.read_archived(id).await?;
            let Some((archived, stored)) = archived.zip(self.repository.read(id).await?) else { return Ok(None) };
            let Some(version) = archived.version.filter(|_| archived.version != stored.version) else {
                return Ok(stored.version);
            };
            // With the same history, the store has the later names and links. A table that never started has none to lose.
            if archived.table.head == stored.table.head || archived.table.game().is_none() {
                return self.archive.discard(id, version).await.map(|()| None);
            }
            if self.repository.adopt(&self.archive, stored, archived).await? {
                return Ok(None);
            }
            attempts.after_conflict().await?;
        }
    }

    async fn release(&self, table: &Arc<Match>, version: Version, is_new: bool) -> Result<Step> {
        if !is_new && self.reconcile(table.id).await? != Some(version) {
            return Ok(Step::Stays);
        }
        skip_unreadable(self.attachment.follow(table.id).await)?;
        if !self.repository.let_go(table, version).await? {
            return Ok(Step::Stays);
        }
        metrics::counter!("parlor_archived_matches_total").increment(1);
        Ok(Step::Left(Some(table.clone())))
    }

    /// For a move that was cut off, or a place in the queue that no ended match stands behind.
    async fn take_up(&self, id: MatchId) -> Result<Step> {
        let is_stored = self.repository.read(id).await?.is_some();
        let archived = if is_stored { None } else { self.repository.read_archived(id).await? };
        Ok(Step::Left(archived.map(|found| found.table)))
    }

    /// Takes matches that have moved out of their players' indexes, and drops the notes that they were counted.
    async fn tidy(&self, tables: &[Arc<Match>]) -> Result<()> {
        let (mut entries, mut notes) = (Vec::new(), Vec::new());
        for table in tables {
            for player in table.participants.iter().map(|participant| participant.player) {
                entries.extend(
                    [Index::Mine(player), Index::Left(player)].map(|own| (player.partition(), own.entry(table))),
                );
                notes.extend(table.settings.rated.then_some((player, table.id)));
            }
        }
        let forget = async |(player, id)| skip_unreadable(self.players.forget_result(player, id).await);
        tokio::try_join!(self.unindex(entries), try_join_all(notes.into_iter().map(forget))).map(drop)
    }

    /// With one commit for each partition.
    async fn unindex(&self, entries: Vec<(Partition, IndexEntry)>) -> Result<()> {
        let mut commits = BTreeMap::new();
        for (partition, entry) in entries {
            commits.entry(partition).or_insert_with(|| Commit::of_indexes(partition)).unindex.push(entry);
        }
        Ok(try_join_all(commits.into_values().map(|commit| self.store.commit(commit))).await.map(drop)?)
    }
}
