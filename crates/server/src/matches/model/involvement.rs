//! What a match is to one player: whether it admits the player, and what the player's own records must say of it.

use parlor_proto::v1 as pb;

use super::seat::Occupant;
use super::state::{Match, Phase};
use crate::base::ids::PlayerId;

/// Whether a table admits a caller who has no invite code.
pub(crate) enum Admission {
    Yes,
    No,
    IfFriendOf(PlayerId),
}

/// What a match that is not over wants of a player.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Playing,
    Invited,
    OfferedRematch,
}

/// A player's part in a match. The default is none at all.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Involvement {
    pub role: Option<Role>,
    pub hosts_for_friends: bool,
    /// It is among the player's own matches.
    pub mine: bool,
    /// It holds the player's name.
    pub named: bool,
    /// Its result counts towards the player's rating.
    pub rated: bool,
}

impl Match {
    pub fn admits(&self, caller: Option<PlayerId>) -> Admission {
        match (self.settings.access(), caller, self.host()) {
            (pb::Access::Everyone, ..) => Admission::Yes,
            (_, Some(caller), _) if self.shuts_out(caller) => Admission::No,
            (_, Some(caller), _) if self.participant(caller).is_some() || self.expects(caller) => Admission::Yes,
            (pb::Access::Friends, Some(_), Some(host)) => Admission::IfFriendOf(host.player),
            _ => Admission::No,
        }
    }

    /// Whether the host has removed the player, and no invitation stands against that.
    pub fn shuts_out(&self, player: PlayerId) -> bool {
        self.removed.contains(&player) && !self.invited.contains(&player)
    }

    /// Whether the player is invited, or has a seat kept.
    pub fn expects(&self, player: PlayerId) -> bool {
        self.invited.contains(&player) || self.seat_reserved_for(player).is_some()
    }

    pub fn involvement(&self, player: PlayerId) -> Involvement {
        if self.expired || !self.is_opened() {
            return Involvement::default();
        }
        let occupant = self.seat_of(player).map(|seat| self.seat(seat).occupant);
        let named = self.participant(player).is_some_and(|participant| participant.name.is_some());
        let role = match occupant {
            _ if self.is_over() => None,
            Some(occupant) => occupant.is_playing().then_some(Role::Playing),
            None if self.seat_reserved_for(player).is_some() => Some(Role::OfferedRematch),
            None => self.has_invitation_for(player).then_some(Role::Invited),
        };
        let merged = matches!(self.phase, Phase::Closed { merged_into: Some(_), .. });
        Involvement {
            role,
            hosts_for_friends: self.settings.access() == pb::Access::Friends && occupant.is_some_and(Occupant::is_host),
            mine: occupant.is_some() && named && !merged,
            named,
            rated: self.settings.rated && occupant.is_some() && self.state() == pb::MatchState::Finished,
        }
    }

    /// Whether the player has an invitation that it has not taken up, to a seat that is open or can still open.
    fn has_invitation_for(&self, player: PlayerId) -> bool {
        let participant = self.participant(player);
        let seats_can_open = self.is_waiting() || self.settings.on_timeout() == pb::OnTimeout::StandIn;
        let has_chance = self.numbered_seats().any(|(seat, state)| {
            let allowed = participant.and_then(|participant| participant.seat).is_none_or(|own| own == seat);
            allowed && (state.occupant.is_open() || (seats_can_open && state.occupant.is_playing()))
        });
        has_chance && self.invited.contains(&player) && participant.is_none_or(|participant| participant.invited_back)
    }

    /// Puts into the outbox each player whose involvement is not what it was in `before`.
    pub fn note_changes(&mut self, before: &Self) {
        let mut changed: Vec<_> = before.concerned().chain(self.concerned()).collect();
        changed.sort_unstable();
        changed.dedup();
        changed.retain(|&player| before.involvement(player) != self.involvement(player));
        for player in changed {
            self.outbox.round = self.outbox.round.wrapping_add(1);
            if !self.outbox.players.contains(&player) {
                self.outbox.players.push(player);
            }
        }
    }

    fn concerned(&self) -> impl Iterator<Item = PlayerId> {
        let reserved = self.seats.iter().filter_map(|state| match state.occupant {
            Occupant::Reserved(player) => player,
            _ => None,
        });
        self.participants.iter().map(|participant| participant.player).chain(reserved).chain(self.invited.clone())
    }
}
