//! The archive: ended matches and their chat, in PostgreSQL. This module has the connections and all the SQL. To it a
//! match is bytes and a few columns; `matches/archiving` decides what moves, and when.

mod chats;
mod chunks;
mod database;
mod failure;
mod listings;
mod matches;
mod schema;
mod settings;
mod tls;
mod url;

pub(crate) use chats::ChatRow;
pub(crate) use chunks::Chunk;
pub(crate) use database::Archive;
pub(crate) use listings::OfPlayer;
pub(crate) use matches::{MatchRow, SeatRow};
pub(crate) use settings::Settings;
