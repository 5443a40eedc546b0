//! The harness for black-box tests: real `parlor serve` processes, and players on the bare generated stubs.
//!
//! ```no_run
//! use parlor_proto::v1::ErrorReason;
//! use parlor_tests::{Refused, Service, table};
//!
//! # async fn example() {
//! let service = Service::redis(2).await;
//! let (id, players) = service.running(table("pachisi", 2)).await;
//! let stranger = service.guest("Eve").await;
//! stranger.resign(&id).await.refused(ErrorReason::NotSeated);
//! let finished = parlor_tests::play_out(&id, &players, 7).await;
//! # }
//! ```
//!
//! Nothing here retries a call, so a test sees exactly what the server answered. A step that is only set-up panics
//! when it fails; a call that a test may want refused returns a `Result`.

mod admin;
mod archive;
pub mod chaos;
pub mod churn;
mod feed;
pub mod fixture;
mod methods;
mod play;
mod play_stream;
mod player;
mod program;
mod receiver;
mod refusal;
mod server;
mod service;
mod tables;
mod wait;

pub use admin::{Admin, pairing};
pub use archive::with_archive;
pub use feed::Feed;
pub use methods::{admin_methods, player_methods};
pub use nix::sys::signal::Signal;
pub use play::{RandomPlay, is_over, legal_moves, play_out, seats_to_move};
pub use play_stream::PlayStream;
pub use player::{Answer, Authorized, Player};
pub use program::{binary, parlor};
pub use receiver::{Hook, Mood, Receiver};
pub use refusal::{Refused, code_of, field_of, reason_of};
pub use server::{Launch, Server};
pub use service::{Service, Store};
pub use tables::{GAMES, clock, table, table_with};
pub use wait::{PATIENCE, eventually, within};
