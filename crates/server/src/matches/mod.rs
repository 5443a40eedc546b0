//! Matches. Every change is a command, and takes one way: load, decide (pure), commit (atomic), then answer and wake
//! the streams. Start at `repository/mod.rs`.

mod access;
mod archiving;
mod assembly;
mod bots;
mod commands;
mod erasure;
mod export;
mod feed;
mod follow_ups;
pub(crate) mod index;
mod inspection;
mod invitations;
mod last_commit;
mod log;
mod mapping;
pub(crate) mod model;
mod open_matches;
mod repository;
mod seat_presence;
mod settings;
mod stored;
mod stream;
#[cfg(test)]
mod tests;
pub(crate) mod views;

pub(crate) use access::{Lookup, match_id};
pub(crate) use archiving::{Archiver, has_had_an_archive};
pub(crate) use assembly::{Hooks, Matches, TableKeeper};
pub(crate) use commands::{StoredMove, joiner};
pub(crate) use follow_ups::{Announcer, Attachment};
pub(crate) use open_matches::{OpenMatch, OpenMatches};
pub(crate) use repository::Repository;
pub use settings::Settings;
pub(crate) use stream::{EventStream, Step};
