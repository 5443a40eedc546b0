//! The Parlor game server, as a library: give [`Server::bind`] its [`Settings`], then [`Server::run`] it.

mod admin;
mod app;
mod archive;
mod base;
mod chat;
mod edge;
mod games;
mod jobs;
mod lobby;
mod matches;
mod notices;
mod players;
mod presence;
mod reports;
mod server;
mod settings;
mod storage;
mod webhooks;

pub use base::error::Error;
pub use base::telemetry::Telemetry;
pub use server::{Server, Stop};
pub use settings::Settings;
pub use storage::Storage;
