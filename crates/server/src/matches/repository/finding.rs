//! Reading a match. The store's copy is the truth while there is one, and the archive's after that. A match enters the
//! archive before it leaves the store, so one that is looked for in that order is never missed.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use bytes::Bytes;
use parlor_proto::v1::ErrorReason;
use parlor_store::{Partition, Record};

use super::{Repository, not_found};
use crate::base::clock;
use crate::base::format;
use crate::base::ids::MatchId;
use crate::base::refusal::{Refusal, Result};
use crate::matches::last_commit::Versioned;
use crate::matches::model::{InviteCode, Match};
use crate::matches::{index, log, mapping, stored};

/// How long play waits for an archive that has fallen silent.
const BRIEFLY: Duration = Duration::from_secs(2);

impl Repository {
    pub async fn find(&self, id: MatchId) -> Result<Option<Arc<Match>>> {
        let found = match self.read(id).await? {
            None if self.archive.is_some() => Box::pin(self.read_archived(id)).await?,
            found => found,
        };
        Ok(unexpired(found))
    }

    pub async fn load(&self, id: MatchId) -> Result<Arc<Match>> {
        self.find(id).await?.ok_or_else(not_found)
    }

    /// The match as it was left by the commit whose last log entry this is, if this replica made it and still has it.
    pub fn committed_here(&self, id: MatchId, entry: &Bytes) -> Option<Arc<Match>> {
        let table = self.last_commits.table(id).filter(|table| !table.expired)?;
        log::decode(&id.key(), entry).is_ok_and(|event| event.id == table.head).then_some(table)
    }

    /// For a caller to whom a match that is over is as good as none.
    pub async fn find_stored(&self, id: MatchId) -> Result<Option<Arc<Match>>> {
        self.read(id).await.map(unexpired)
    }

    /// For play, which must go on while the archive is away: it is then taken not to have the match.
    pub async fn find_if_reachable(&self, id: MatchId) -> Result<Option<Arc<Match>>> {
        match self.read(id).await? {
            None => Box::pin(self.archived_if_reachable(id)).await,
            found => Ok(unexpired(found)),
        }
    }

    /// Whether the match has left the store for the archive, as far as that can be told now.
    pub async fn has_moved(&self, id: MatchId) -> Result<bool> {
        Ok(self.archive.is_some() && self.read(id).await?.is_none() && self.archived_if_reachable(id).await?.is_some())
    }

    async fn archived_if_reachable(&self, id: MatchId) -> Result<Option<Arc<Match>>> {
        match tokio::time::timeout(BRIEFLY, self.read_archived(id)).await.unwrap_or(Ok(None)) {
            Err(refusal) if refusal.reason == ErrorReason::ArchiveUnavailable => Ok(None),
            found => found.map(unexpired),
        }
    }

    /// Reads a match from the store, even one that is about to be deleted.
    pub(in crate::matches) async fn read(&self, id: MatchId) -> Result<Option<Versioned>> {
        let Some(record) = self.store.read(&id.key()).await? else { return Ok(None) };
        self.decode(id, &record).await.map(Some)
    }

    pub(super) async fn decode(&self, id: MatchId, found: &Record) -> Result<Versioned> {
        let key = id.key();
        let (record, unknown) = format::decode_record::<stored::Match>(&key, &found.value)?;
        let (scheduled, indexed_as) = (record.scheduled, record.indexed_as());
        let game = self.games.get(&record.game_id, &record.game_version).await?;
        let game = game.ok_or_else(|| format::newer(format!("this replica lacks the game of match {id}")))?;
        let mut table = mapping::read_match(id, game, record).ok_or_else(|| Refusal::corrupt(&key))?;
        self.generation.fetch_max(table.active, Relaxed);
        table.extend_clocks(&self.uptime.outages(clock::now()));
        Ok(Versioned { table: Arc::new(table), version: Some(found.version), scheduled, indexed_as, unknown })
    }

    pub(in crate::matches) async fn find_code(&self, code: InviteCode) -> Result<Option<MatchId>> {
        let found = self.store.range(Partition::of(code.partition()), index::CODES, &code.to_bytes(), 1).await?;
        let found = found.first().and_then(|member| MatchId::from_bytes(member.strip_prefix(&code.to_bytes())?));
        match &self.archive {
            Some(archive) if found.is_none() => archive.find_code(code.to_bytes()).await,
            _ => Ok(found),
        }
    }
}

fn unexpired(found: Option<Versioned>) -> Option<Arc<Match>> {
    found.map(|found| found.table).filter(|table| !table.expired)
}
