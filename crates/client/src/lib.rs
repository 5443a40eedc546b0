//! The Rust client for Parlor.
//!
//! A [`Client`] is one player. It renews its session, sends a failed call again wherever that is safe, and moves on to
//! the next server when one goes away. Its streams resume by themselves. This plays a match against a bot, knowing no
//! rules:
//!
//! ```no_run
//! use parlor_client::{Client, v1};
//!
//! # async fn play() -> parlor_client::Result<()> {
//! let client = Client::new("localhost:50051")?;
//! client.create_guest("Ada").await?;
//! let table = client.create_match(v1::CreateMatchRequest { game_id: "pachisi".into(), ..Default::default() }).await?;
//! client.add_bot(&table.id, v1::BotLevel::Easy, Some(1)).await?;
//!
//! let mut live = client.follow(&table.id).await?;
//! while live.next().await?.is_some() {
//!     if let Some(chosen) = live.legal_moves().first().cloned() {
//!         live.submit(chosen).await?;
//!     }
//! }
//! println!("{:?}", live.current().outcome);
//! # Ok(())
//! # }
//! ```
//!
//! A studio's own game speaks JSON. [`JsonMessage`], [`LiveMatch::view_as`], [`LiveMatch::legal_moves_as`] and
//! [`LiveMatch::submit_value`] take and give `serde_json::Value`, or any serde type.

mod address;
mod backoff;
mod call;
mod client;
mod error;
mod events;
mod json;
mod live;
mod matches;
mod notices;
mod play;
mod players;
mod resuming;
mod servers;
mod table;

pub use address::Address;
pub use client::{Builder, Client};
pub use error::{Error, Result};
pub use events::{EventStream, Update};
pub use json::JsonMessage;
pub use live::LiveMatch;
pub use notices::{Notice, NoticeStream};
pub use parlor_proto::{games, v1};
pub use tonic::Code;

#[cfg(test)]
#[test]
fn calls_and_streams_can_move_between_threads() {
    fn movable(_: impl Send) {}
    let client = Client::new("localhost").unwrap();
    movable(async move {
        let mut live = client.follow("").await?;
        live.next().await?;
        live.submit(v1::Move::default()).await?;
        live.submit_value(&[1, 2]).await?;
        client.stream_notices().await?.next().await
    });
}
