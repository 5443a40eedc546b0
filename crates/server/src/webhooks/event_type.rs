//! The types of webhook.

use clap::ValueEnum;
use clap::builder::PossibleValue;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum EventType {
    MatchStarted,
    MatchEnded,
    TurnWaiting,
    InvitationCreated,
    PlayerDeleted,
    PlayerReported,
}

impl EventType {
    /// As flags, bodies and stored deliveries spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::MatchStarted => "match.started",
            Self::MatchEnded => "match.ended",
            Self::TurnWaiting => "turn.waiting",
            Self::InvitationCreated => "invitation.created",
            Self::PlayerDeleted => "player.deleted",
            Self::PlayerReported => "player.reported",
        }
    }
}

impl ValueEnum for EventType {
    fn value_variants<'a>() -> &'a [Self] {
        &[
            Self::MatchStarted,
            Self::MatchEnded,
            Self::TurnWaiting,
            Self::InvitationCreated,
            Self::PlayerDeleted,
            Self::PlayerReported,
        ]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
    }
}
