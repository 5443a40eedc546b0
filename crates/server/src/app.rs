//! The one place where the features are assembled, and their timed work is registered.

use std::sync::Arc;

use parlor_store::Store;

use crate::admin::Admin;
use crate::base::clock::millis;
use crate::base::error::{Cause, Error};
use crate::base::ids::Kind;
use crate::edge::Services;
use crate::games::Games;
use crate::jobs::{Jobs, Scheduler, Uptime};
use crate::lobby::{self, Lobby};
use crate::matches::{self, Matches};
use crate::players::{self, DeletionListener, Players, Revocations};
use crate::webhooks::{self, Backlog, Dispatcher, MatchAnnouncer, Sender};

/// The settings of the features.
pub(crate) struct Features {
    pub players: players::Settings,
    pub matches: matches::Settings,
    pub lobby: lobby::Settings,
    pub webhooks: Option<webhooks::Config>,
}

/// All that a replica does without being called.
pub(crate) struct Work {
    scheduler: Scheduler,
    revocations: Arc<Revocations>,
    dispatcher: Option<Dispatcher>,
    pub webhooks: Arc<Sender>,
}

impl Work {
    /// Works until it is dropped.
    pub async fn run(self) {
        let dispatching = futures_util::future::OptionFuture::from(self.dispatcher.map(Dispatcher::run));
        tokio::join!(self.scheduler.run(), self.revocations.follow(), dispatching);
    }
}

pub(crate) async fn assemble(
    store: Arc<dyn Store>,
    games: Arc<Games>,
    settings: Features,
) -> Result<(Services, Work), Error> {
    let (interests, deletions) = settings.webhooks.as_ref().map(|on| (on.interests, on.deletions)).unwrap_or_default();
    let sender = Arc::new(Sender::new(store.clone(), settings.webhooks));

    let listener = deletions.then(|| sender.clone() as Arc<dyn DeletionListener>);
    let players = Players::open(store.clone(), settings.players, listener).await;
    let players = Arc::new(players.map_err(|error| Cause::Settings(error.to_string()))?);
    // Before the first call, so that a new replica lets no banned player in.
    players.revocations.refresh().await;

    let uptime = Uptime::open(store.clone()).await;
    let announcer = Arc::new(MatchAnnouncer { sender: sender.clone(), players: players.clone() });
    let matches = Arc::new(Matches::new(&store, &games, &players, &uptime, &settings.matches, interests, announcer));
    let lobby = Lobby::new(&store, &games, &players, &matches, &settings.lobby);
    let admin = Admin::new(&store, &games, &players, &matches, Backlog::new(sender.clone()));

    let mut jobs = Jobs::default();
    players.register(&mut jobs, matches.eraser.clone());
    jobs.retention(Kind::PLAYER, "guest", millis(players.guest_retention()));
    matches.register(&mut jobs, lobby.quick_match.clone());
    lobby.register(&mut jobs);
    sender.register(&mut jobs);
    admin.register(&mut jobs);

    let work = Work {
        scheduler: Scheduler::new(store.clone(), uptime, jobs),
        revocations: players.revocations.clone(),
        dispatcher: Dispatcher::new(&sender, matches.repository.clone()),
        webhooks: sender,
    };
    Ok((Services { store, games, players, matches, lobby, admin }, work))
}
