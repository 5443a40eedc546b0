//! How players come to a table: opening one, listings, quick match and rematch.

mod candidates;
mod friends_tables;
mod idempotency;
mod keeping_apart;
mod listed;
mod listing;
mod queue;
mod queues;
mod quick_match;
mod rematch;
mod settings;
mod stored;
mod tables;

use std::sync::Arc;

use parlor_store::Store;

pub(crate) use self::idempotency::{IdempotencyKeys, RequestId};
use self::listing::Listings;
use self::queues::Queues;
use self::quick_match::QuickMatch;
use self::rematch::Rematches;
use self::settings::ClientTables;
pub(crate) use self::settings::Settings;
use self::tables::Tables;
pub(crate) use self::tables::table_spec;
use crate::games::Games;
use crate::jobs::Jobs;
use crate::matches::Matches;
use crate::players::Players;
use crate::presence::Presence;

pub(crate) struct Lobby {
    pub client_tables: ClientTables,
    pub keys: Arc<IdempotencyKeys>,
    pub tables: Tables,
    pub quick_match: Arc<QuickMatch>,
    pub listings: Listings,
    pub rematches: Arc<Rematches>,
}

impl Lobby {
    pub fn new(
        store: &Arc<dyn Store>,
        games: &Arc<Games>,
        players: &Arc<Players>,
        matches: &Arc<Matches>,
        presence: &Arc<Presence>,
        &Settings { client_tables }: &Settings,
    ) -> Self {
        let (store, games, matches) = (|| store.clone(), || games.clone(), || matches.clone());
        let keys = Arc::new(IdempotencyKeys { store: store(), repository: matches().repository.clone() });
        Self {
            client_tables,
            keys: keys.clone(),
            tables: Tables { games: games(), matches: matches(), keys: keys.clone(), client_tables },
            quick_match: Arc::new(QuickMatch {
                queues: Queues::new(store()),
                games: games(),
                players: players.clone(),
                matches: matches(),
                keys,
                client_tables,
            }),
            listings: Listings::new(store(), games(), players.clone(), matches()),
            rematches: Arc::new(Rematches {
                games: games(),
                players: players.clone(),
                matches: matches(),
                presence: presence.clone(),
                client_tables,
            }),
        }
    }

    pub fn register(&self, jobs: &mut Jobs) {
        self.quick_match.register(jobs);
        self.keys.register(jobs);
    }
}
