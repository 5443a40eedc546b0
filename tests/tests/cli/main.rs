//! The commands that are clients, and the Rust client under them.

#![allow(clippy::unwrap_used, reason = "a test's helpers may panic as the test may")]

mod bench;
mod client;
mod command;
mod demo;
mod game;
mod health;
mod own_games;
mod play;
mod recovery;
mod relay;
mod verify;
