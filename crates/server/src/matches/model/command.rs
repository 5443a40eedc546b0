//! What can be asked of a match.

use bytes::Bytes;
use parlor_engine::Seat;
use parlor_proto::v1::{self as pb, ErrorReason};

use super::announcement::Announcement;
use super::event::EventId;
use crate::base::ids::{MatchId, PlayerId};
use crate::base::refusal::{Refusal, Result};
use crate::players::Skill;

/// The only way to change a match. Each is idempotent, or is recognised by its tag when it is tried again.
#[derive(Clone)]
pub(crate) enum Command {
    /// Seats all of these, or none.
    Join(Vec<Joiner>),
    AddBot {
        by: PlayerId,
        level: pb::BotLevel,
        seat: Option<u32>,
    },
    Start {
        by: PlayerId,
    },
    Invite {
        by: PlayerId,
        whom: PlayerId,
    },
    /// These two end a rematch offer as well.
    DeclineInvitation(PlayerId),
    WithdrawInvitation {
        by: PlayerId,
        whom: PlayerId,
    },
    Remove {
        by: PlayerId,
        whom: PlayerId,
    },
    Leave(PlayerId),
    Resign(PlayerId),
    Move(Submission),
    /// `seen` is the sequence of the position that the player was looking at, or 0.
    OfferDraw {
        by: PlayerId,
        seen: u32,
    },
    DeclineDraw {
        by: PlayerId,
        seen: u32,
    },
    /// Takes the lease on the next bot move, unless another replica has it.
    LeaseBotMove,
    /// A bot's answer to the decision that began with event `since`: the first of `choices` that the game can make.
    BotMove {
        seat: Seat,
        since: u32,
        choices: Vec<pb::Move>,
    },
    /// Does whatever has come due.
    Tick,
    /// Notes that a player still waits at a quick table or a rematch.
    KeepSeat(PlayerId),
    /// Closes a quick table to newcomers while its players move to another, or with `None` opens it again.
    MergeInto(Option<MatchId>),
    /// Ends a quick table whose players now sit at the other.
    FinishMerge,
    /// Points to the rematch, or stops doing so once that has `lapsed`.
    LinkRematch {
        next: MatchId,
        lapsed: bool,
    },
    /// Takes a deleted player's seat and name away.
    Forget(PlayerId),
    /// Seats these at a table that is being opened, and starts it.
    Arrange(Vec<(Seat, Joiner)>),
    /// Ends the match on the operator's word, with these places or none.
    End(Vec<u32>),
    ClearOutbox(FollowedUp),
}

/// The follow-ups that have been done.
#[derive(Clone)]
pub(crate) struct FollowedUp {
    /// Those for players and the rematch, as they were in this round of the outbox.
    pub round: u32,
    /// By seat; empty unless every seat has been counted.
    pub rating_changes: Vec<i32>,
    pub announced: Vec<Announcement>,
}

impl Command {
    /// Whether deciding it can run a game's code.
    pub fn may_ask_the_game(&self) -> bool {
        use Command::*;
        !matches!(
            self,
            Invite { .. }
                | DeclineInvitation(_)
                | WithdrawInvitation { .. }
                | LeaseBotMove
                | KeepSeat(_)
                | MergeInto(_)
                | FinishMerge
                | LinkRematch { .. }
                | End(_)
                | ClearOutbox(_)
        )
    }
}

/// A player who asks for a seat, and has been admitted to the table.
#[derive(Clone)]
pub(crate) struct Joiner {
    pub player: PlayerId,
    pub name: String,
    pub guest: bool,
    pub skill: Skill,
    pub seat: Option<u32>,
    pub entropy: Bytes,
    /// The player wants a game from its start, and would not take a seat over.
    pub only_waiting: bool,
}

impl Joiner {
    pub fn require_account(&self, settings: &pb::TableSettings) -> Result<()> {
        if settings.rated && self.guest {
            let sentence = "a rated table takes only accounts; call CreateAccount with your guest token first, or link an \
                            account at your sign-in provider";
            return Err(Refusal::new(ErrorReason::AccountRequired, sentence));
        }
        Ok(())
    }
}

/// A person's move.
#[derive(Clone)]
pub(crate) struct Submission {
    pub player: PlayerId,
    pub chosen: pb::Move,
    /// The position that it was chosen from, as the request gives it: zeroes skip their checks.
    pub expected: EventId,
}

impl Submission {
    /// Whether nothing says that the move was chosen from another position than the one after `event`.
    pub fn is_from(&self, event: EventId) -> bool {
        let EventId { sequence, tag } = self.expected;
        sequence == 0 || (sequence == event.sequence && (tag == 0 || tag == event.tag))
    }
}
