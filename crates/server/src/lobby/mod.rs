//! How players come to a table: opening one, listings, quick match, rematch, and notices of what waits for them.

mod forget;
mod listing;
mod notices;
mod open;
mod queue;
mod quick;
mod rematch;
mod ticket;

use std::sync::Arc;

use parlor_store::{Partition, Store};
use tokio::sync::Mutex;

use crate::matches::Matches;

pub(crate) struct Lobby {
    matches: Arc<Matches>,
    /// Lets this replica's callers at a queue take turns, where they would otherwise all conflict with each other.
    /// Nothing relies on it for being right.
    turnstiles: [Mutex<()>; Partition::COUNT as usize],
}

impl Lobby {
    pub fn new(matches: Arc<Matches>) -> Arc<Self> {
        Arc::new(Self { matches, turnstiles: std::array::from_fn(|_| Mutex::default()) })
    }

    fn store(&self) -> &dyn Store {
        &*self.matches.store
    }
}
