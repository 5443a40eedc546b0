//! Who is online, and at which table.
//!
//! Every replica holds the whole answer in memory: its own players, and a copy of each other replica's roster. So asking
//! costs no trip to the store, however many friends a player has, and an idle player costs nothing at all.

mod local;
mod mark;
mod remote;
mod roster;
mod stored;
mod tracker;
mod watchers;

pub(crate) use local::Hold;
pub(crate) use mark::Mark;
pub(crate) use tracker::Presence;
pub(crate) use watchers::Watch;
