//! What a studio's backend and staff can do, with an admin key. The changes themselves belong to the features below;
//! this one checks the key's rights, and keeps the audit log.

mod audit;
mod backup;
mod deliveries;
mod export;
mod keys;
mod matches;
mod overview;
mod players;
mod reports;
mod search;
mod settings;
mod stored;

use std::sync::Arc;

use parlor_store::Store;

use self::audit::Audit;
use self::backup::Backups;
use self::deliveries::DeliveryAdmin;
use self::export::PlayerExports;
pub(crate) use self::keys::{AdminKey, Keys};
use self::matches::MatchAdmin;
pub(crate) use self::overview::Overview;
use self::players::PlayerAdmin;
use self::reports::ReportAdmin;
use self::search::Search;
pub(crate) use self::settings::Settings;
use crate::games::Games;
use crate::jobs::Jobs;
use crate::lobby::Lobby;
use crate::matches::Matches;
use crate::players::Players;
use crate::reports::Reports;
use crate::webhooks::Backlog;

pub(crate) struct Admin {
    pub players: PlayerAdmin,
    pub matches: MatchAdmin,
    pub reports: ReportAdmin,
    pub deliveries: DeliveryAdmin,
    pub backups: Backups,
    pub audit: Arc<Audit>,
    pub overview: Arc<Overview>,
}

impl Admin {
    pub fn new(
        store: &Arc<dyn Store>,
        games: &Arc<Games>,
        players: &Arc<Players>,
        matches: &Arc<Matches>,
        lobby: &Lobby,
        reports: &Arc<Reports>,
        backlog: Backlog,
    ) -> Self {
        let (store, games, players, matches) =
            (|| store.clone(), || games.clone(), || players.clone(), || matches.clone());
        let (audit, backlog) = (Arc::new(Audit(store())), Arc::new(backlog));
        let search = Arc::new(Search { store: store(), games: games(), repository: matches().repository.clone() });
        Self {
            players: PlayerAdmin {
                players: players(),
                matches: matches(),
                exports: PlayerExports {
                    players: players(),
                    open_matches: matches().open_matches.clone(),
                    search: search.clone(),
                    transcripts: reports.transcripts.clone(),
                    reports: reports.clone(),
                },
                audit: audit.clone(),
            },
            matches: MatchAdmin {
                games: games(),
                players: players(),
                matches: matches(),
                keys: lobby.keys.clone(),
                search,
                audit: audit.clone(),
            },
            reports: ReportAdmin { reports: reports.clone(), audit: audit.clone() },
            deliveries: DeliveryAdmin { backlog: backlog.clone(), audit: audit.clone() },
            backups: Backups::new(store(), audit.clone()),
            overview: Arc::new(Overview::new(store(), games(), reports.clone(), backlog, matches().archiver.clone())),
            audit,
        }
    }

    /// Entries expire on every replica, whether it serves the admin API or not.
    pub fn register(&self, jobs: &mut Jobs) {
        self.audit.register(jobs);
    }
}
