//! How players come to a table: opening one, listings, quick match, rematch, and notices of what waits for them.

mod friends_tables;
mod idempotency;
mod listing;
mod notices;
mod queue;
mod quick_match;
mod stored;
mod tables;

use std::sync::Arc;

use parlor_store::Store;

use self::idempotency::IdempotencyKeys;
use self::listing::Listings;
use self::notices::Notices;
use self::quick_match::QuickMatch;
use self::tables::Tables;
use crate::base::locks::KeyLocks;
use crate::games::Games;
use crate::jobs::Jobs;
use crate::matches::Matches;
use crate::players::Players;

pub(crate) struct Lobby {
    pub tables: Tables,
    pub quick_match: Arc<QuickMatch>,
    pub listings: Listings,
    pub notices: Arc<Notices>,
}

impl Lobby {
    pub fn new(store: &Arc<dyn Store>, games: &Arc<Games>, players: &Arc<Players>, matches: &Arc<Matches>) -> Self {
        let (store, games, matches) = (|| store.clone(), || games.clone(), || matches.clone());
        let keys = Arc::new(IdempotencyKeys { store: store(), repository: matches().repository.clone() });
        Self {
            tables: Tables { games: games(), matches: matches(), keys: keys.clone() },
            quick_match: Arc::new(QuickMatch {
                store: store(),
                games: games(),
                matches: matches(),
                keys,
                locks: KeyLocks::new(),
            }),
            listings: Listings::new(store(), games(), matches()),
            notices: Arc::new(Notices { store: store(), players: players.clone(), matches: matches() }),
        }
    }

    pub fn register(&self, jobs: &mut Jobs) {
        self.quick_match.register(jobs);
        self.quick_match.keys.register(jobs);
    }
}
