//! What a match has to tell the studio's backend. It is stored in the outbox, by the commit that causes it.

use parlor_engine::Seat;

use crate::base::clock::Millis;
use crate::base::ids::PlayerId;

/// Something that happened at a table. No two of one match are equal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Announcement {
    pub topic: Topic,
    pub time: Millis,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Topic {
    Started,
    /// Only of a match that had started.
    Ended,
    Invited(PlayerId),
    /// A person has yet to make the decision that began with event `since`.
    TurnWaiting {
        seat: Seat,
        since: u32,
    },
}

/// What the backend wants to hear of. The default is nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Interests {
    pub starts: bool,
    pub ends: bool,
    pub invitations: bool,
    /// How long a person may be to move before that is announced.
    pub turn_reminder: Option<Millis>,
}

impl Interests {
    pub(super) fn include(&self, topic: Topic) -> bool {
        match topic {
            Topic::Started => self.starts,
            Topic::Ended => self.ends,
            Topic::Invited(_) => self.invitations,
            Topic::TurnWaiting { .. } => self.turn_reminder.is_some(),
        }
    }
}
