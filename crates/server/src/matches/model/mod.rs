//! The match as typed values, and [`decide`], the one function that changes it.
//!
//! All of this is pure: it knows no store, no stored protobuf, no settings parser, no clock and no randomness.

mod announcement;
mod command;
mod decide;
mod draw_offers;
mod event;
mod invite_code;
mod involvement;
mod policy;
mod schedule;
mod seat;
mod spec;
mod state;

pub(crate) use announcement::{Announcement, Interests, Topic};
pub(crate) use command::{Command, FollowedUp, Joiner, Submission};
pub(crate) use decide::{Context, Decision, decide};
pub(crate) use draw_offers::DrawOffers;
pub(crate) use event::{Event, EventId, EventKind};
pub(crate) use invite_code::InviteCode;
pub(crate) use involvement::{Admission, Involvement, Role};
pub(crate) use policy::{Policy, QUEUE_PERIOD};
pub(crate) use schedule::{expiry, next_due, queue_period};
pub(crate) use seat::{Bank, Occupant, Participant, ParticipantId, Reminder, SeatState, Turn};
pub(crate) use spec::{TableSpec, has_default_clock};
pub(crate) use state::{Match, Origin, Outbox, Phase};
