//! A match's seats, and the people who have sat in them.

use bytes::Bytes;
use parlor_engine::Seat;
use parlor_proto::v1 as pb;

use crate::base::clock::Millis;
use crate::base::ids::PlayerId;
use crate::players::Skill;

/// How events refer to a participant, so that deleting a player rewrites no event. It is random and never zero, so
/// that an event from a lost history names nobody in this one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ParticipantId(pub u32);

/// A player who sits at the table, or once did.
#[derive(Clone, PartialEq)]
pub(crate) struct Participant {
    pub id: ParticipantId,
    pub player: PlayerId,
    /// `None` once the player is deleted.
    pub name: Option<String>,
    /// On sitting down; only at rated and quick tables.
    pub skill: Option<Skill>,
    /// The one seat that the player has held since the start.
    pub seat: Option<Seat>,
    /// How often the player has left or lost a seat here.
    pub departures: u32,
    /// The host has invited the player back since it last sat here.
    pub invited_back: bool,
}

/// Who is in a seat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Occupant {
    /// Nobody, before the start.
    #[default]
    Empty,
    /// Nobody, but it is kept for a player of the previous match. Events do not say for whom.
    Reserved(Option<PlayerId>),
    Bot(pb::BotLevel),
    /// A bot, in a running match, until someone joins.
    StandIn,
    Person {
        id: ParticipantId,
        host: bool,
        forfeited: bool,
    },
}

impl Occupant {
    pub fn person(self) -> Option<ParticipantId> {
        if let Self::Person { id, .. } = self { Some(id) } else { None }
    }

    pub fn bot(self) -> Option<pb::BotLevel> {
        match self {
            Self::Bot(level) => Some(level),
            Self::StandIn => Some(pb::BotLevel::Medium),
            _ => None,
        }
    }

    /// Whether anyone whom the table admits may take the seat.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Empty | Self::StandIn)
    }

    /// Whether neither a person nor a bot sits here.
    pub fn is_vacant(self) -> bool {
        matches!(self, Self::Empty | Self::Reserved(_))
    }

    pub fn is_host(self) -> bool {
        matches!(self, Self::Person { host: true, .. })
    }

    pub fn has_forfeited(self) -> bool {
        matches!(self, Self::Person { forfeited: true, .. })
    }

    /// Whether it is a person who is still in the game.
    pub fn is_playing(self) -> bool {
        matches!(self, Self::Person { forfeited: false, .. })
    }
}

/// One seat of a match.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct SeatState {
    pub occupant: Occupant,
    /// What its player gave towards the match's chance.
    pub entropy: Bytes,
    /// Set while it is to move.
    pub turn: Option<Turn>,
    /// The sequence number of its last move; 0 before the first.
    pub last_move: u32,
    /// How many turns running it has timed out on.
    pub timeouts: u32,
    /// At a waiting quick table or rematch, when its player last showed interest.
    pub last_seen: Option<Millis>,
    /// Set from the start, at a table with time banks.
    pub bank: Option<Bank>,
}

/// A seat's time for the whole match. It runs while a person has to move there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Bank {
    pub left: Millis,
    /// The time of the match's last event, or the end of a later outage. It is the same for all seats.
    pub as_of: Millis,
}

/// A decision that a seat has to make.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Turn {
    /// The sequence number of the event with which it began.
    pub since: u32,
    /// By the table's `turn_timeout`.
    pub deadline: Option<Millis>,
    /// The person has timed out, and a bot is finishing the turn.
    pub timed_out: bool,
    pub reminder: Reminder,
}

/// How far the one reminder of a person's turn has got.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Reminder {
    /// Nobody asked for one when the decision began.
    #[default]
    None,
    WaitingSince(Millis),
    Sent,
}

impl SeatState {
    pub fn new(occupant: Occupant) -> Self {
        Self { occupant, ..Self::default() }
    }

    /// The decision that a bot has to make here.
    pub fn bot_turn(&self) -> Option<Turn> {
        self.turn.filter(|turn| turn.timed_out || self.occupant.person().is_none())
    }

    /// The decision that a person has to make here.
    pub fn person_turn(&self) -> Option<Turn> {
        self.turn.filter(|_| self.bot_turn().is_none())
    }

    /// When its person will have been to move for `delay`, unless this turn has had its reminder.
    pub fn reminder_time(&self, delay: Option<Millis>) -> Option<Millis> {
        if let Reminder::WaitingSince(time) = self.person_turn()?.reminder {
            Some(time.saturating_add(delay?))
        } else {
            None
        }
    }

    /// When its time runs out: that for the decision or that in its bank, whichever comes first.
    pub fn deadline(&self) -> Option<Millis> {
        let empty = self.person_turn().and(self.bank).map(|bank| bank.as_of.saturating_add(bank.left));
        self.turn?.deadline.into_iter().chain(empty).min()
    }
}
