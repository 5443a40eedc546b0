//! The refusals that several parts give.

use parlor_proto::v1::ErrorReason;

use crate::base::clock::{self, Millis};
use crate::base::refusal::Refusal;

pub(super) fn invalid_token(sentence: impl std::fmt::Display) -> Refusal {
    Refusal::new(ErrorReason::TokenInvalid, sentence)
}

pub(super) fn deleted() -> Refusal {
    invalid_token("the token's player has been deleted; start a new session")
}

/// It does not give the ban's reason, which is for staff.
pub(super) fn banned(until: Millis) -> Refusal {
    let end = if until == Millis::MAX { "for good".into() } else { format!("until {}", clock::timestamp(until)) };
    Refusal::new(ErrorReason::PlayerBanned, format!("this player is banned {end}"))
}

pub(crate) fn not_found() -> Refusal {
    Refusal::new(ErrorReason::PlayerNotFound, "no player has this id; GetPlayer finds the id for a username")
}

pub(crate) fn own_id() -> Refusal {
    Refusal::bad_field("player_id", "is the caller's own; name another player")
}
