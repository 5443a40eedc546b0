//! The one place where the features are assembled, and their timed work is registered.

use std::sync::Arc;

use futures_util::future::OptionFuture;
use parlor_store::Store;

use crate::admin::Admin;
use crate::archive::Archive;
use crate::base::clock::millis;
use crate::base::error::{Cause, Error};
use crate::base::ids::Kind;
use crate::chat::{self, Chat, Transcripts};
use crate::edge::Services;
use crate::games::Games;
use crate::jobs::{Jobs, Scheduler, Timekeeper, Uptime};
use crate::lobby::{self, Lobby};
use crate::matches::{self, Archiver, Hooks, Matches};
use crate::notices::Notices;
use crate::players::{self, DeletionListener, Players, Revocations};
use crate::presence::Presence;
use crate::reports::{self, ReportListener, Reports};
use crate::webhooks::{self, Backlog, Dispatcher, MatchAnnouncer, ReportAnnouncer, Sender};

/// The settings of the features.
pub(crate) struct Features {
    pub players: players::Settings,
    pub matches: matches::Settings,
    pub lobby: lobby::Settings,
    pub chat: chat::Settings,
    pub webhooks: Option<webhooks::Config>,
}

/// All that a replica does without being called.
pub(crate) struct Work {
    timekeeper: Timekeeper,
    scheduler: Scheduler,
    revocations: Arc<Revocations>,
    presence: Arc<Presence>,
    dispatcher: Option<Dispatcher>,
    archiver: Option<Arc<Archiver>>,
    pub webhooks: Arc<Sender>,
}

impl Work {
    /// Works until it is dropped.
    pub async fn run(self) {
        let dispatching = OptionFuture::from(self.dispatcher.map(Dispatcher::run));
        let archiving = OptionFuture::from(self.archiver.as_deref().map(Archiver::run));
        tokio::join!(
            self.timekeeper.follow(),
            self.scheduler.run(),
            self.revocations.follow(),
            self.presence.follow(),
            dispatching,
            archiving
        );
    }
}

pub(crate) async fn assemble(
    store: Arc<dyn Store>,
    archive: Option<Arc<Archive>>,
    games: Arc<Games>,
    settings: Features,
) -> Result<(Services, Work), Error> {
    let timekeeper = Timekeeper::open(store.clone()).await;
    let wanted = settings.webhooks.as_ref().map(|on| (on.interests, on.deletions, on.reports));
    let (interests, announce_deletions, announce_reports) = wanted.unwrap_or_default();
    let sender = Arc::new(Sender::new(store.clone(), settings.webhooks));
    // These two hold players' words, so the features below them must reach them to erase those.
    let (transcripts, filed) =
        (Arc::new(Transcripts::new(store.clone(), archive.clone())), Arc::new(reports::Repository(store.clone())));

    let mut listeners: Vec<Arc<dyn DeletionListener>> = vec![filed.clone()];
    listeners.extend(announce_deletions.then(|| sender.clone() as _));
    let players = Players::open(store.clone(), settings.players, listeners).await;
    let players = Arc::new(players.map_err(|error| Cause::Settings(error.to_string()))?);
    // Before the first call, so that a new replica lets no banned player in.
    players.revocations.refresh().await;

    let (uptime, presence) = (Uptime::open(store.clone()).await, Arc::new(Presence::new(store.clone())));
    let announcer = Arc::new(MatchAnnouncer { sender: sender.clone(), players: players.clone() });
    let hooks = Hooks { archive, interests, announcer, attachment: transcripts.clone() };
    let matches = Arc::new(Matches::new(&store, &games, &players, &uptime, &presence, &settings.matches, hooks));
    match &matches.archiver {
        Some(archiver) => archiver.prepare().await,
        None if matches::has_had_an_archive(&*store).await => {
            tracing::warn!(
                "this store has an archive; without --archive-url, its matches are neither found nor erased"
            );
        }
        None => {}
    }
    let chat = Arc::new(Chat::new(&store, transcripts.clone(), &players, &matches, &settings.chat));
    let lobby = Lobby::new(&store, &games, &players, &matches, &presence, &settings.lobby);
    let notices = Arc::new(Notices {
        store: store.clone(),
        presence: presence.clone(),
        players: players.clone(),
        matches: matches.clone(),
        chat: chat.clone(),
    });
    let announcer =
        ReportAnnouncer { sender: sender.clone(), players: players.clone(), matches: matches.repository.clone() };
    let listener = announce_reports.then(|| Arc::new(announcer) as Arc<dyn ReportListener>);
    let reports = Arc::new(Reports {
        repository: filed,
        players: players.clone(),
        matches: matches.clone(),
        transcripts,
        listener,
    });
    let admin = Admin::new(&store, &games, &players, &matches, &lobby, &reports, Backlog::new(sender.clone()));

    let mut jobs = Jobs::default();
    presence.register(&mut jobs);
    players.register(&mut jobs, matches.eraser.clone());
    jobs.retention(Kind::PLAYER, "guest", millis(players.guest_retention()));
    matches.register(&mut jobs, lobby.quick_match.clone(), lobby.rematches.clone());
    chat.register(&mut jobs);
    lobby.register(&mut jobs);
    reports.register(&mut jobs);
    sender.register(&mut jobs);
    admin.register(&mut jobs);

    let work = Work {
        timekeeper,
        scheduler: Scheduler::new(store.clone(), uptime, jobs),
        revocations: players.revocations.clone(),
        presence: presence.clone(),
        dispatcher: Dispatcher::new(&sender, matches.repository.clone()),
        archiver: matches.archiver.clone(),
        webhooks: sender,
    };
    Ok((Services { store, games, players, matches, presence, chat, reports, notices, lobby, admin }, work))
}
