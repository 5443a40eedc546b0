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

use parlor_store::Store;

use crate::matches::Matches;

pub(crate) struct Lobby {
    matches: Arc<Matches>,
}

impl Lobby {
    pub fn new(matches: Arc<Matches>) -> Arc<Self> {
        Arc::new(Self { matches })
    }

    fn store(&self) -> &dyn Store {
        &*self.matches.store
    }
}
