//! A match that is only in the archive: reading it, listing it, and the few changes that an ended match can have.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::future::try_join_all;
use parlor_proto::v1::MatchState;

use super::{Executed, Repository, not_found};
use crate::archive::OfPlayer;
use crate::base::clock::{self, Millis};
use crate::base::format;
use crate::base::ids::{Kind, MatchId, PlayerId};
use crate::base::records::{Attempts, Loaded};
use crate::base::refusal::{Refusal, Result};
use crate::matches::last_commit::Versioned;
use crate::matches::model::{Command, Decision, Outbox};
use crate::matches::{mapping, stored};

/// A deleted player who has yet to be erased from the archive. Until then, its name is hidden at each read.
pub(in crate::matches) const ERASURE: Kind = Kind('x');

impl Repository {
    /// Reads a match from the archive. One that is past its retention counts as expired, though it is still there.
    pub(in crate::matches) async fn read_archived(&self, id: MatchId) -> Result<Option<Versioned>> {
        let Some(archive) = &self.archive else { return Ok(None) };
        let Some(record) = archive.record(id).await? else { return Ok(None) };
        let mut found = self.decode(id, &record).await?;
        let table = Arc::make_mut(&mut found.table);
        table.expired = self.expiry(table) <= clock::now();
        let erasures = try_join_all(table.participants.iter().map(|one| self.erased_until(one.player))).await?;
        for (participant, until) in table.participants.iter_mut().zip(erasures) {
            participant.name.take_if(|_| table.active <= until);
        }
        Ok(Some(found))
    }

    /// The matches that had ended by this time are to lose the player's name. For most players it is 0.
    async fn erased_until(&self, player: PlayerId) -> Result<Millis> {
        let erasure = Loaded::<stored::Erasure>::read(&*self.store, ERASURE.key(player.0)).await?;
        Ok(erasure.value.map_or(0, |erasure| erasure.ended_by))
    }

    /// The cursors of a player's archived matches. Read the store's index first, so that one on the move is not missed.
    pub async fn archived_of(&self, of: OfPlayer<'_>, after: &[u8], limit: usize) -> Result<Vec<Bytes>> {
        let Some(archive) = &self.archive else { return Ok(Vec::new()) };
        archive.of_player(of, self.erased_until(of.player).await?, after, limit).await
    }

    /// Like [`Self::archived_of`], for the matches of all players that are in one of these states.
    pub async fn archived_in(
        &self,
        states: &[MatchState],
        games: &[Arc<str>],
        after: &[u8],
        limit: usize,
    ) -> Result<Vec<Bytes>> {
        let Some(archive) = &self.archive else { return Ok(Vec::new()) };
        archive.in_states(states, games, after, limit).await
    }

    /// Like [`Self::execute`]. A match that is over takes no more events, and its players' records no longer refer to it.
    pub(super) async fn execute_archived(&self, id: MatchId, command: &Command) -> Result<Executed> {
        let (archive, mut attempts) = (self.archive.as_ref().ok_or_else(not_found)?, Attempts::default());
        loop {
            let before = self.read_archived(id).await?.filter(|found| !found.table.expired).ok_or_else(not_found)?;
            if let Some(events) = self.log.done_before(&before.table, command, Vec::new()).await? {
                return Ok(Executed::without_commit(before.table, events));
            }
            let Decision { mut table, events } = self.try_out(&before.table, command).await?;
            let (Some(version), []) = (before.version, &events[..]) else { return Err(Refusal::corrupt(id.key())) };
            table.outbox = Outbox { round: before.table.outbox.round, ..Outbox::default() };
            // A name that is hidden at each read only seems to be gone.
            let unchanged = table == *before.table && !matches!(command, Command::Forget(_));
            let value = || format::encode(&mapping::store_match(&table, before.scheduled), &before.unknown);
            if unchanged || archive.update(id, version, &value()).await? {
                return Ok(Executed { committed: !unchanged, ..Executed::without_commit(Arc::new(table), events) });
            }
            attempts.after_conflict().await?;
        }
    }
}
