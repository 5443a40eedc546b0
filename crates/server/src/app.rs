//! The one place where the features are assembled, and their timed work is registered.

use std::sync::Arc;

use parlor_store::Store;

use crate::base::clock::millis;
use crate::base::error::{Cause, Error};
use crate::base::ids::Kind;
use crate::edge::Services;
use crate::games::Games;
use crate::jobs::{Jobs, Scheduler, Uptime};
use crate::lobby::Lobby;
use crate::matches::{self, Matches};
use crate::players::{self, Players};

pub(crate) async fn assemble(
    store: Arc<dyn Store>,
    games: Arc<Games>,
    players: players::Settings,
    matches: &matches::Settings,
) -> Result<(Services, Scheduler), Error> {
    let players = Players::open(store.clone(), players).await.map_err(|error| Cause::Players(error.to_string()))?;
    let (players, uptime) = (Arc::new(players), Uptime::open(store.clone()).await);
    let matches = Arc::new(Matches::new(&store, &games, &players, &uptime, matches));
    let lobby = Lobby::new(&store, &games, &players, &matches);

    let mut jobs = Jobs::default();
    players.register(&mut jobs, matches.eraser.clone());
    jobs.retention(Kind::PLAYER, "guest", millis(players.guest_retention()));
    matches.register(&mut jobs, lobby.quick_match.clone());
    lobby.register(&mut jobs);

    let scheduler = Scheduler::new(store.clone(), uptime, jobs);
    Ok((Services { store, games, players, matches, lobby }, scheduler))
}
