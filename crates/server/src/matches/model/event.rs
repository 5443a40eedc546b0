//! The entries of a match's log.

use bytes::Bytes;
use parlor_engine::{Seat, SeatSet};
use parlor_proto::v1 as pb;

use super::seat::{Occupant, ParticipantId};
use crate::base::clock::Millis;
use crate::base::ids::MatchId;

/// Names an event, and with it the history that led there. The default is the point before the first event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct EventId {
    pub sequence: u32,
    /// The version of the commit that stored it.
    pub tag: u32,
}

/// An event with its secrets, whole enough to be shown without replaying anything.
#[derive(Clone, PartialEq)]
pub(crate) struct Event {
    pub id: EventId,
    /// By this a reader knows that it is not splicing two histories.
    pub previous_tag: u32,
    pub time: Millis,
    pub kind: EventKind,
    /// The person in each seat afterwards.
    pub people: Vec<Option<ParticipantId>>,
    /// The earliest deadline afterwards.
    pub deadline: Option<Millis>,
    /// What each seat's time bank held afterwards; empty without banks.
    pub banks: Vec<Millis>,
    /// The packed game afterwards, once it has started.
    pub game: Option<Bytes>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum EventKind {
    SeatChanged {
        seat: Seat,
        occupant: Occupant,
    },
    Started(Vec<Occupant>),
    Moved {
        seat: Seat,
        made: pb::Move,
        effect: pb::GameEffect,
        automatic: bool,
        /// The game said that only the mover may see it.
        secret: bool,
    },
    Forfeited {
        seat: Seat,
        timed_out: bool,
    },
    DrawOffersChanged {
        seat: Seat,
        change: pb::DrawChange,
        agreed: SeatSet,
    },
    Ended {
        outcome: pb::Outcome,
        merged_into: Option<MatchId>,
    },
    /// A kind that a newer version wrote.
    Unknown,
}

impl Event {
    /// Whether this is the very next event of the history that ends at `last`.
    pub fn follows(&self, last: EventId) -> bool {
        self.id.sequence.checked_sub(1) == Some(last.sequence) && self.previous_tag == last.tag
    }

    pub fn is_move(&self) -> bool {
        matches!(self.kind, EventKind::Moved { .. })
    }

    /// Such a commit changes nobody's part in the match, and is by far the most frequent.
    pub fn is_one_move(events: &[Self]) -> bool {
        matches!(events, [event] if event.is_move())
    }

    pub fn is_end(&self) -> bool {
        matches!(self.kind, EventKind::Ended { .. })
    }
}
