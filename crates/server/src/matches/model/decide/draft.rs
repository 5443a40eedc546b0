//! A decision in the making: recording events, and ending the match.

use parlor_engine::Seat;
use parlor_proto::v1::{self as pb, ErrorReason};

use crate::base::clock::Millis;
use crate::base::ids::{MatchId, PlayerId};
use crate::base::outages::Outages;
use crate::base::refusal::{Refusal, Result};
use crate::matches::model::announcement::{Announcement, Topic};
use crate::matches::model::command::FollowedUp;
use crate::matches::model::draw_offers::DrawOffers;
use crate::matches::model::event::{Event, EventId, EventKind};
use crate::matches::model::policy::Policy;
use crate::matches::model::seat::{Occupant, Participant, SeatState};
use crate::matches::model::state::{Match, Origin, Phase};

/// All that a decision takes from the outside world.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub now: Millis,
    /// The version of the commit that will store the decision.
    pub tag: u32,
    pub policy: &'a Policy,
    pub outages: &'a Outages,
}

pub(super) struct Draft<'a> {
    pub table: Match,
    pub events: Vec<Event>,
    pub context: Context<'a>,
}

impl Draft<'_> {
    pub fn seat_mut(&mut self, seat: Seat) -> &mut SeatState {
        &mut self.table.seats[seat.index()]
    }

    pub fn participant_mut(&mut self, player: PlayerId) -> Option<&mut Participant> {
        self.table.participants.iter_mut().find(|participant| participant.player == player)
    }

    pub fn seat_of(&self, player: PlayerId) -> Result<Seat> {
        self.table.seat_of(player).ok_or_else(not_seated)
    }

    pub fn next_sequence(&self) -> u32 {
        self.table.head.sequence + 1
    }

    /// Records an event that led to the table as it now stands.
    pub fn emit(&mut self, kind: EventKind) {
        let id = EventId { sequence: self.next_sequence(), tag: self.context.tag };
        self.events.push(Event {
            id,
            previous_tag: std::mem::replace(&mut self.table.head, id).tag,
            time: self.context.now,
            kind,
            people: self.table.seats.iter().map(|state| state.occupant.person()).collect(),
            deadline: self.table.deadline(),
            banks: self.table.banks(),
            game: self.table.game().cloned(),
        });
    }

    /// Records who is in a seat now.
    pub fn emit_seat(&mut self, seat: Seat) {
        self.emit(EventKind::SeatChanged { seat, occupant: self.table.seat(seat).occupant });
    }

    /// Puts it into the outbox, if the backend wants to hear of it.
    pub fn announce(&mut self, topic: Topic) {
        if self.context.policy.interests.include(topic) {
            self.table.outbox.announcements.push(Announcement { topic, time: self.context.now });
        }
    }

    pub fn end(&mut self, outcome: pb::Outcome, merged_into: Option<MatchId>) {
        let table = &mut self.table;
        table.phase = match table.game().cloned() {
            Some(game) => Phase::Ended { game, outcome: outcome.clone(), rematch: None },
            None => Phase::Closed { outcome: outcome.clone(), merged_into },
        };
        (table.active, table.bot_lease) = (self.context.now, None);
        table.seats.iter_mut().for_each(|state| state.turn = None);
        table.draw_offers = table.draw_offers.map(|_| DrawOffers::default());
        if table.game().is_none() && matches!(table.origin, Origin::RematchOf(_)) {
            (table.outbox.link_rematch, table.outbox.round) = (true, table.outbox.round.wrapping_add(1));
        }
        self.emit(EventKind::Ended { outcome, merged_into });
        if self.table.game().is_some() {
            self.announce(Topic::Ended);
        }
    }

    pub fn abort(&mut self, reason: pb::EndReason) {
        self.end(aborted(reason), None);
    }

    /// Ends a match that has no person left, or room for only one more event.
    pub fn end_if_hopeless(&mut self) {
        if self.table.is_over() || self.events.is_empty() {
            return;
        }
        if self.table.find_seat(Occupant::is_playing).is_none() {
            self.abort(pb::EndReason::Abandoned);
        } else if self.next_sequence() >= self.context.policy.max_events {
            self.abort(pb::EndReason::MoveLimit);
        }
    }

    pub fn clear_outbox(&mut self, done: &FollowedUp) {
        let outbox = &mut self.table.outbox;
        if outbox.round == done.round {
            (outbox.players, outbox.link_rematch) = (Vec::new(), false);
        }
        outbox.announcements.retain(|announcement| !done.announced.contains(announcement));
        if self.table.rating_changes.is_empty() && self.table.is_over() {
            self.table.rating_changes.clone_from(&done.rating_changes);
        }
    }

    pub fn require_not_over(&self) -> Result<()> {
        if self.table.is_over() {
            return Err(Refusal::new(ErrorReason::MatchOver, "the match is over; open a new one"));
        }
        Ok(())
    }
}

pub(super) fn aborted(reason: pb::EndReason) -> pb::Outcome {
    pb::Outcome { reason: reason.into(), ..pb::Outcome::default() }
}

pub(super) fn not_seated() -> Refusal {
    Refusal::new(ErrorReason::NotSeated, "you hold no seat in this match; take one with JoinMatch")
}
