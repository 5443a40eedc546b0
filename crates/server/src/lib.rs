//! The Parlor game server, as a library: give [`Server::bind`] its [`Settings`], then [`Server::run`] it.

mod app;
mod clock;
mod error;
mod grpc;
mod ids;
mod jobs;
mod lobby;
mod matches;
mod net;
mod paging;
mod players;
mod records;
mod refusal;
mod server;
mod settings;
mod stored;
mod telemetry;
mod turnstiles;
mod web;

pub use error::Error;
pub use server::{Server, Stop};
pub use settings::Settings;
pub use telemetry::Telemetry;
