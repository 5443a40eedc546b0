//! The names that most of these tests use.

pub use std::time::Duration;

pub use futures_util::future::join_all;
pub use parlor_proto::admin::v1 as admin_api;
pub use parlor_proto::v1::ErrorReason::*;
pub use parlor_proto::v1::{self, Access, Friendship, Listing, Match, MatchState, TableSettings};
pub use parlor_tests::*;

pub use crate::calls::*;
pub use crate::notice_stream::Notices;
pub use crate::site::Site;
