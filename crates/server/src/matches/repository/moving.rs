//! The store's side of a move to the archive, and of the way back for a store that has fallen behind.

use std::sync::Arc;

use parlor_store::{Change, Commit, Due, Outcome, Version};

use super::Repository;
use crate::archive::{Archive, Chunk, MatchRow};
use crate::base::clock;
use crate::base::ids::MatchId;
use crate::base::refusal::{Refusal, Result};
use crate::matches::last_commit::Versioned;
use crate::matches::model::Match;
use crate::matches::{index, mapping};

/// The most events that are read, and held unpacked, at once.
const PAGE: u32 = 1_024;

/// What the store has of a match that is due for the archive.
pub(in crate::matches) enum Packing {
    Ready(Arc<Match>, Box<MatchRow>),
    /// It has follow-ups to do, or has just changed.
    NotYet,
    Gone,
}

impl Repository {
    pub(in crate::matches) async fn pack(&self, id: MatchId) -> Result<Packing> {
        let Some(record) = self.store.read(&id.key()).await? else { return Ok(Packing::Gone) };
        let table = self.decode(id, &record).await?.table;
        if !table.is_over() {
            return Ok(Packing::Gone);
        } else if table.expired || !table.outbox.is_empty() {
            return Ok(Packing::NotYet);
        }
        let mut log = Vec::new();
        for first in (0..table.head.sequence).step_by(PAGE as usize) {
            let wanted = PAGE.min(table.head.sequence - first);
            let entries = self.store.read_log(&id.key(), first, wanted).await?;
            if entries.len() != wanted as usize {
                let is_same = self.store.read(&id.key()).await? == Some(record);
                return if is_same { Err(Refusal::corrupt(id.key())) } else { Ok(Packing::NotYet) };
            }
            log.extend(Chunk::pack(first, entries).map_err(|_| Refusal::corrupt(id.key()))?);
        }
        let row = mapping::archive_row(&table, record, index::cursor(table.created, id), log);
        Ok(Packing::Ready(table, Box::new(row)))
    }

    /// Deletes a match from the store, if it is still the version that the archive has. False if it is not.
    pub(in crate::matches) async fn let_go(&self, table: &Match, archived: Version) -> Result<bool> {
        let unindex = index::last_entries(table).collect();
        let commit = Commit { unindex, ..Commit::new(table.id.key(), Some(archived), Change::Delete) };
        Ok(self.store.commit(commit).await? == Outcome::Committed)
    }

    /// Replaces the store's copy of a match with the archive's, whose follow-ups are then done again. False is a conflict.
    pub(in crate::matches) async fn adopt(
        &self,
        archive: &Archive,
        mut stale: Versioned,
        archived: Versioned,
    ) -> Result<bool> {
        let (id, mut table) = (stale.table.id, Arc::unwrap_or_clone(archived.table));
        let mut log = archive.log(id, 0, table.head.sequence).await?;
        let last = stale.table.head.sequence.saturating_sub(1);
        if self.store.read_log(&id.key(), last, 1).await?.first() == log.get(last as usize) {
            log.drain(..stale.table.head.sequence.min(log.len() as u32) as usize);
        } else if self.store.commit(Commit::new(id.key(), stale.version.take(), Change::Delete)).await?
            == Outcome::Conflict
        {
            return Ok(false);
        }
        (table.expired, table.outbox) = (false, stale.table.outbox.clone());
        table.note_changes(&stale.table);
        let (version, now) = (Version::random(), clock::now());
        let after = Versioned { table: Arc::new(table), scheduled: now, ..archived };
        let commit =
            Commit { append: log, due: Due::At(now), notify: true, ..self.commit_of(&stale, &after, version, &[]) };
        Ok(self.store.commit(commit).await? == Outcome::Committed)
    }
}
