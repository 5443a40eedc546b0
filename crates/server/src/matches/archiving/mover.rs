//! Moves a match. Each step is safe to repeat, and the match's place in the queue goes last, so a crash loses nothing:
//!
//! 1. The row is committed in the archive.
//! 2. The record leaves the store, unless it has changed since it was read. The row is then replaced in a later round.
//! 3. The players' entries for the match go, and then its place in the queue.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::future::try_join_all;
use parlor_store::{Commit, IndexEntry, Store, Version};

use crate::archive::Archive;
use crate::base::ids::{MatchId, PlayerId};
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

impl Mover {
    pub(super) async fn move_all(&self, batch: &[Queued]) -> Result<()> {
        let pack = async |queued: &Queued| skip_unreadable(self.repository.pack(queued.id).await.map(Some));
        let packed = try_join_all(batch.iter().map(pack)).await?;
        let rows =
            packed.iter().filter_map(|one| if let Some(Packing::Ready(_, row)) = one { Some(&**row) } else { None });
        let rows: Vec<_> = rows.collect();
        let new = if rows.is_empty() { Default::default() } else { self.archive.insert(&rows).await? };
        let finish = async |(queued, packed): (&Queued, &Option<Packing>)| {
            skip_unreadable(match packed {
                Some(Packing::Ready(table, row)) => {
                    let is_archived =
                        new.contains(&table.id) || self.reconcile(table.id).await? == Some(row.record.version);
                    if is_archived { self.release(table, row.record.version, queued).await } else { Ok(()) }
                }
                Some(Packing::Gone) => self.take_up(queued).await,
                Some(Packing::NotYet) | None => Ok(()),
            })
        };
        try_join_all(batch.iter().zip(&packed).map(finish)).await.map(drop)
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

    async fn release(&self, table: &Match, version: Version, queued: &Queued) -> Result<()> {
        skip_unreadable(self.attachment.follow(table.id).await)?;
        if self.repository.let_go(table, version).await? {
            metrics::counter!("parlor_archived_matches_total").increment(1);
            self.tidy(table).await?;
            self.dequeue(queued).await?;
        }
        Ok(())
    }

    /// Finishes a move that was cut off, or drops a place in the queue that no ended match stands behind.
    async fn take_up(&self, queued: &Queued) -> Result<()> {
        if self.repository.read(queued.id).await?.is_none()
            && let Some(archived) = self.repository.read_archived(queued.id).await?
        {
            self.tidy(&archived.table).await?;
        }
        self.dequeue(queued).await
    }

    async fn tidy(&self, table: &Match) -> Result<()> {
        let tidy = async |player: PlayerId| {
            let unindex = [Index::Mine(player), Index::Left(player)].map(|index| index.entry(table)).into();
            let _ = self.store.commit(Commit { unindex, ..Commit::of_indexes(player.partition()) }).await?;
            if table.settings.rated {
                skip_unreadable(self.players.forget_result(player, table.id).await)
            } else {
                Ok(())
            }
        };
        let players: Vec<_> = table.participants.iter().map(|participant| participant.player).collect();
        try_join_all(players.into_iter().map(tidy)).await.map(drop)
    }

    async fn dequeue(&self, Queued { id, member }: &Queued) -> Result<()> {
        let unindex = vec![IndexEntry { index: FOR_ARCHIVE.into(), member: member.clone() }];
        Ok(self.store.commit(Commit { unindex, ..Commit::of_indexes(id.partition()) }).await.map(drop)?)
    }
}
