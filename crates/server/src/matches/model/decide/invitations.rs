//! Whom the host wants at the table: inviting, taking that back, and removing a player.

use parlor_proto::v1::ErrorReason;

use super::draft::Draft;
use super::joining::MAX_PEOPLE;
use crate::base::ids::PlayerId;
use crate::base::refusal::{Refusal, Result};
use crate::matches::model::announcement::Topic;
use crate::matches::model::involvement::Role;
use crate::matches::model::state::{Match, Origin};

impl Draft<'_> {
    pub fn invite(&mut self, by: PlayerId, whom: PlayerId) -> Result<()> {
        self.require_host(by)?;
        let is_invited = |table: &Match| table.involvement(whom).role == Some(Role::Invited);
        let was_invited = is_invited(&self.table);
        if !self.table.invited.contains(&whom) {
            self.require_not_over()?;
            if self.table.invited.len() >= MAX_PEOPLE {
                let sentence = format!("{MAX_PEOPLE} players are invited, which is the limit; share the invite code");
                return Err(Refusal::new(ErrorReason::LimitReached, sentence));
            }
            self.table.invited.push(whom);
        }
        let away = self.table.seat_of(whom).is_none();
        if let Some(participant) = self.participant_mut(whom) {
            participant.invited_back = away;
        }
        if is_invited(&self.table) && !was_invited {
            self.announce(Topic::Invited(whom));
        }
        Ok(())
    }

    pub fn withdraw_invitation(&mut self, by: PlayerId, whom: PlayerId) -> Result<()> {
        self.require_host(by)?;
        self.drop_invitation(whom);
        Ok(())
    }

    pub fn drop_invitation(&mut self, player: PlayerId) {
        if let Some(seat) = self.table.seat_reserved_for(player).filter(|_| self.table.is_waiting()) {
            self.vacate(seat);
        }
        self.table.invited.retain(|&invited| invited != player);
    }

    pub fn remove(&mut self, by: PlayerId, whom: PlayerId) -> Result<()> {
        self.require_host(by)?;
        if self.table.removed.contains(&whom) {
            self.drop_invitation(whom);
            return Ok(());
        }
        if by == whom {
            return Err(Refusal::bad_field("player_id", "is the caller's own; call LeaveMatch to go"));
        }
        if self.table.origin == Origin::Quick {
            return Err(Refusal::new(ErrorReason::NotHost, "at a quick table, not even the host chooses who sits"));
        }
        self.require_not_over()?;
        if !self.table.is_waiting() {
            return Err(Refusal::new(ErrorReason::MatchStarted, "the match has started, so its players stay"));
        }
        if self.table.participant(whom).is_none() {
            return Err(Refusal::new(ErrorReason::PlayerNotFound, "no player with this id has sat at this table"));
        }
        self.leave(whom)?;
        self.drop_invitation(whom);
        self.table.removed.push(whom);
        Ok(())
    }
}
