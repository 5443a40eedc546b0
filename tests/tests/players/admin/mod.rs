//! The admin API.

mod bans;
mod keys;
mod matches;
mod players;
