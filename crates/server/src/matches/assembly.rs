//! Puts the parts of this module together.

use std::sync::Arc;
use std::time::Duration;

use parlor_store::Store;

use super::access::Access;
use super::archiving::{Archiver, Erasures, Mover};
use super::bots::Bots;
use super::commands::Commands;
use super::erasure::Eraser;
use super::export::Exports;
use super::follow_ups::{Announcer, Attachment, FollowUps};
use super::inspection::Inspections;
use super::invitations::Invitations;
use super::model::{Command, Interests, Match, Origin};
use super::open_matches::OpenMatches;
use super::repository::Repository;
use super::settings::Settings;
use super::stream::Streams;
use crate::archive::Archive;
use crate::base::clock::Millis;
use crate::base::ids::{Kind, MatchId};
use crate::base::refusal::Result;
use crate::games::Games;
use crate::jobs::{Jobs, Uptime};
use crate::players::Players;
use crate::presence::Presence;

/// Looks after a waiting table each time that it comes due.
#[async_trait::async_trait]
pub(crate) trait TableKeeper: Send + Sync {
    async fn attend(&self, table: &Match) -> Result<()>;
}

/// What becomes of a match elsewhere: what the features above this one take from its follow-ups, and its archive.
pub(crate) struct Hooks {
    pub archive: Option<Arc<Archive>>,
    pub interests: Interests,
    pub announcer: Arc<dyn Announcer>,
    pub attachment: Arc<dyn Attachment>,
}

pub(crate) struct Matches {
    pub repository: Arc<Repository>,
    pub open_matches: Arc<OpenMatches>,
    pub access: Arc<Access>,
    pub commands: Arc<Commands>,
    pub invitations: Invitations,
    pub streams: Streams,
    pub exports: Exports,
    pub inspections: Inspections,
    pub eraser: Arc<Eraser>,
    pub archiver: Option<Arc<Archiver>>,
    pub heartbeat: Duration,
    erasures: Option<Arc<Erasures>>,
}

impl Matches {
    pub fn new(
        store: &Arc<dyn Store>,
        games: &Arc<Games>,
        players: &Arc<Players>,
        uptime: &Arc<Uptime>,
        presence: &Arc<Presence>,
        settings: &Settings,
        Hooks { archive, interests, announcer, attachment }: Hooks,
    ) -> Self {
        let repository = Arc::new(Repository::new(
            store.clone(),
            archive.clone(),
            games.clone(),
            uptime.clone(),
            settings.policy(interests),
        ));
        let open_matches = Arc::new(OpenMatches::new(store.clone(), repository.clone(), settings.max_open_matches));
        let access = Arc::new(Access { repository: repository.clone(), players: players.clone() });
        let follow_ups = FollowUps {
            repository: repository.clone(),
            open_matches: open_matches.clone(),
            players: players.clone(),
            announcer,
            attachment: attachment.clone(),
        };
        let bots = Arc::new(Bots::new(repository.clone(), follow_ups.clone(), settings.bot_threads()));
        let commands = Arc::new(Commands::new(access.clone(), follow_ups, bots));
        let erasures = archive.clone().map(|archive| {
            Arc::new(Erasures {
                store: store.clone(),
                archive,
                commands: commands.clone(),
                attachment: attachment.clone(),
            })
        });
        let archiver = archive.map(|archive| {
            let (store, repository, players) = (store.clone(), repository.clone(), players.clone());
            Arc::new(Archiver::new(Mover { store, archive, repository, players, attachment }))
        });
        let eraser =
            Eraser::new(store.clone(), games.clone(), open_matches.clone(), commands.clone(), erasures.clone());
        Self {
            invitations: Invitations {
                access: access.clone(),
                commands: commands.clone(),
                open_matches: open_matches.clone(),
            },
            streams: Streams::new(store.clone(), access.clone(), presence.clone(), settings.heartbeat),
            exports: Exports::new(repository.clone()),
            inspections: Inspections::new(repository.clone()),
            eraser: Arc::new(eraser),
            heartbeat: settings.heartbeat,
            archiver,
            erasures,
            repository,
            open_matches,
            access,
            commands,
        }
    }

    pub fn register(&self, jobs: &mut Jobs, queues: Arc<dyn TableKeeper>, rematches: Arc<dyn TableKeeper>) {
        jobs.on(Kind::MATCH, "match", &Arc::new((self.commands.clone(), queues, rematches)), |owners, id| async move {
            let table = owners.0.run(MatchId(id), &Command::Tick).await?;
            match table.origin {
                Origin::Quick if table.is_waiting() => owners.1.attend(&table).await,
                Origin::RematchOf(_) if table.seats_need_keeping() => owners.2.attend(&table).await,
                _ => Ok(()),
            }
        });
        let policy = &self.repository.policy;
        jobs.retention(Kind::MATCH, "waiting", policy.waiting_retention);
        jobs.retention(Kind::MATCH, "idle", policy.idle_retention);
        jobs.retention(Kind::MATCH, "ended", policy.ended_retention);
        // Turning the archive on thus has every match ticked, which queues those that ended before.
        jobs.retention(Kind::MATCH, "archive", if self.archiver.is_some() { 0 } else { Millis::MAX });
        self.open_matches.register(jobs);
        self.erasures.iter().for_each(|erasures| erasures.register(jobs));
    }
}
