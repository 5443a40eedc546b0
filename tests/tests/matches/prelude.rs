//! The names that most of these tests use.

pub use std::time::Duration;

pub use futures_util::future::join_all;
pub use parlor_proto::v1::ErrorReason::*;
pub use parlor_proto::v1::{
    self, Access, BotLevel, CreateMatchRequest, EndReason, Event, JoinMatchRequest, Listing, Match, MatchState, Move,
    OnTimeout, Seat, TableSettings,
};
pub use parlor_tests::*;

pub use crate::moves::*;
pub use crate::reading::*;
