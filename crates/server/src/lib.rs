//! The Parlor game server, as a library.

mod app;
mod clock;
mod grpc;
mod ids;
mod jobs;
mod lobby;
mod matches;
mod paging;
mod players;
mod records;
mod refusal;
mod settings;
mod stored;
mod web;
