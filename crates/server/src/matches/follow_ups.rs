//! Works off a match's outbox: its players' open matches and ratings, the link to a rematch, its announcements, and its
//! own deletion.
//!
//! These are in other partitions, so the match's commit cannot write them. It records them instead, and the match stays
//! due until they are done. Each step is idempotent, so it does not matter which replica dies.

use std::sync::Arc;

use futures_util::future::{join_all, try_join_all};
use parlor_engine::Seat;
use parlor_proto::v1::ErrorReason;

use super::model::{Announcement, Command, FollowedUp, Involvement, Match, Origin, Role};
use super::open_matches::OpenMatches;
use super::repository::{Executed, Repository};
use crate::base::clock;
use crate::base::ids::{MatchId, PlayerId};
use crate::base::refusal::{Result, skip_unreadable};
use crate::base::telemetry::background_error;
use crate::players::Players;

/// Takes over the duty to pass an announcement on. It may be given the same one twice, and must wait for no receiver.
#[async_trait::async_trait]
pub(crate) trait Announcer: Send + Sync {
    async fn announce(&self, table: &Match, announcement: Announcement) -> Result<()>;
}

/// What another feature keeps beside a match. Each call is repeated until it succeeds.
#[async_trait::async_trait]
pub(crate) trait Attachment: Send + Sync {
    /// Erases what it holds of a deleted player.
    async fn forget(&self, id: MatchId, player: PlayerId) -> Result<()>;
    /// Deletes all of it, as the match is about to go.
    async fn delete(&self, id: MatchId) -> Result<()>;
    /// Has it follow the match, which is about to leave the store for the archive.
    async fn follow(&self, id: MatchId) -> Result<()>;
}

#[derive(Clone)]
pub(super) struct FollowUps {
    pub repository: Arc<Repository>,
    pub open_matches: Arc<OpenMatches>,
    pub players: Arc<Players>,
    pub announcer: Arc<dyn Announcer>,
    pub attachment: Arc<dyn Attachment>,
}

impl FollowUps {
    /// What fails is tried again when the match comes due.
    pub async fn run(&self, executed: &Executed) {
        if !executed.table.outbox.is_empty() || executed.table.expired {
            let done = unless_lost(Box::pin(self.work_off(executed)).await);
            done.unwrap_or_else(|refusal| background_error("follow_up", refusal));
        }
    }

    async fn work_off(&self, Executed { table, announcements: own, .. }: &Executed) -> Result<()> {
        let synced = join_all(table.outbox.players.iter().map(|&player| self.sync(player, table.id))).await;
        if let (Origin::RematchOf(previous), true) = (table.origin, table.outbox.link_rematch) {
            let link = Command::LinkRematch { next: table.id, lapsed: table.is_over() && table.game().is_none() };
            unless_lost(self.repository.execute(previous, None, &link).await.map(drop))?;
        }
        let mut changes =
            synced.into_iter().filter_map(|one| unless_lost(one).transpose()).collect::<Result<Vec<_>>>()?;
        changes.sort_unstable();
        let rating_changes: Vec<_> = match changes.len() == table.seats.len() {
            true => changes.into_iter().map(|(_, points)| points).collect(),
            false => table.rating_changes.clone(),
        };

        // The command that made an announcement has it to itself for a lease, so that it is seldom sent twice.
        let overdue = clock::now().saturating_sub(self.repository.policy.lease);
        let mut announced = table.outbox.announcements.clone();
        announced.retain(|announcement| own.contains(announcement) || announcement.time <= overdue);
        if !announced.is_empty() {
            let counted = Match { rating_changes: rating_changes.clone(), ..Match::clone(table) };
            try_join_all(announced.iter().map(|&one| self.announcer.announce(&counted, one))).await?;
        }

        let done = FollowedUp { round: table.outbox.round, rating_changes, announced };
        self.repository.execute(table.id, None, &Command::ClearOutbox(done)).await?;
        if table.expired {
            unless_lost(self.attachment.delete(table.id).await)?;
            self.repository.delete(table.id).await?;
        }
        Ok(())
    }

    /// Gives the player's seat and the change of its rating, if the match counts.
    async fn sync(&self, player: PlayerId, id: MatchId) -> Result<Option<(Seat, i32)>> {
        let Some(table) = self.open_matches.sync(player, id).await? else { return Ok(None) };
        let involvement = table.involvement(player);
        if table.expired && table.settings.rated {
            self.players.forget_result(player, id).await?;
        }
        let change = if involvement.rated { self.count_result(player, &table).await? } else { None };
        if involvement != Involvement::default()
            && let Some(command) = self.missed_by_race(player, involvement, &table).await?
        {
            let after = self.repository.execute(id, None, &command).await?.table;
            self.erase_if_deleted(player, &after).await?;
        } else {
            self.erase_if_deleted(player, &table).await?;
        }
        Ok(change)
    }

    /// A deletion, a ban or a block may have gone through the player's matches before this was one of them.
    async fn missed_by_race(&self, player: PlayerId, part: Involvement, table: &Match) -> Result<Option<Command>> {
        let Some(profile) = self.players.profile(player).await? else { return Ok(Some(Command::Forget(player))) };
        Ok(match part.role {
            Some(Role::Playing) => profile.refuse_if_banned().is_err().then_some(Command::Leave(player)),
            Some(Role::Invited | Role::OfferedRematch) => {
                let unwanted = table.host().is_some_and(|host| profile.blocks(host.player));
                unwanted.then_some(Command::DeclineInvitation(player))
            }
            None => None,
        })
    }

    async fn erase_if_deleted(&self, player: PlayerId, table: &Match) -> Result<()> {
        match table.participant(player) {
            Some(participant) if participant.name.is_none() => self.attachment.forget(table.id, player).await,
            _ => Ok(()),
        }
    }

    async fn count_result(&self, player: PlayerId, table: &Match) -> Result<Option<(Seat, i32)>> {
        let Some((seat, outcome)) = table.seat_of(player).zip(table.outcome()) else { return Ok(None) };
        let skills = table.seats.iter().map(|state| table.person(state.occupant)?.skill);
        let results: Vec<_> = skills.zip(&outcome.places).filter_map(|(skill, &place)| Some((skill?, place))).collect();
        if results.len() != table.seats.len() {
            return Ok(None);
        }
        let points = self.players.count_result(player, table.id, table.rules.id(), &results, seat.index()).await?;
        Ok(points.map(|points| (seat, points)))
    }
}

/// Passes over a record that is gone or damaged, as trying again would not help. One in a newer format is different:
/// its step stays in the outbox, for a newer replica.
pub(super) fn unless_lost<T: Default>(result: Result<T>) -> Result<T> {
    match result.as_ref().map_err(|refusal| refusal.reason) {
        Err(ErrorReason::MatchNotFound) => Ok(T::default()),
        Err(ErrorReason::CorruptData) => skip_unreadable(result),
        _ => result,
    }
}
