//! Puts the parts of this module together.

use std::sync::Arc;
use std::time::Duration;

use parlor_store::Store;

use super::access::Access;
use super::bots::Bots;
use super::commands::Commands;
use super::erasure::Eraser;
use super::export::Exports;
use super::follow_ups::{Announcer, FollowUps};
use super::inspection::Inspections;
use super::model::{Command, Interests, Match};
use super::open_matches::OpenMatches;
use super::repository::Repository;
use super::settings::Settings;
use super::stream::Streams;
use crate::base::ids::{Kind, MatchId};
use crate::base::refusal::Result;
use crate::games::Games;
use crate::jobs::{Jobs, Uptime};
use crate::players::Players;

/// Looks after a waiting quick table each time that it comes due.
#[async_trait::async_trait]
pub(crate) trait QueueKeeper: Send + Sync {
    async fn renew(&self, table: &Match) -> Result<()>;
}

pub(crate) struct Matches {
    pub repository: Arc<Repository>,
    pub open_matches: Arc<OpenMatches>,
    pub access: Arc<Access>,
    pub commands: Arc<Commands>,
    pub streams: Streams,
    pub exports: Exports,
    pub inspections: Inspections,
    pub eraser: Arc<Eraser>,
    pub heartbeat: Duration,
}

impl Matches {
    pub fn new(
        store: &Arc<dyn Store>,
        games: &Arc<Games>,
        players: &Arc<Players>,
        uptime: &Arc<Uptime>,
        settings: &Settings,
        interests: Interests,
        announcer: Arc<dyn Announcer>,
    ) -> Self {
        let repository =
            Arc::new(Repository::new(store.clone(), games.clone(), uptime.clone(), settings.policy(interests)));
        let open_matches = Arc::new(OpenMatches::new(store.clone(), repository.clone(), settings.max_open_matches));
        let access = Arc::new(Access { repository: repository.clone(), players: players.clone() });
        let follow_ups = FollowUps {
            repository: repository.clone(),
            open_matches: open_matches.clone(),
            players: players.clone(),
            announcer,
        };
        let bots = Arc::new(Bots::new(repository.clone(), follow_ups.clone(), settings.bot_threads()));
        let commands = Arc::new(Commands::new(access.clone(), follow_ups, bots));
        let eraser = Eraser::new(store.clone(), games.clone(), open_matches.clone(), commands.clone());
        Self {
            streams: Streams::new(store.clone(), access.clone(), settings.heartbeat),
            exports: Exports::new(repository.clone()),
            inspections: Inspections::new(repository.clone()),
            eraser: Arc::new(eraser),
            heartbeat: settings.heartbeat,
            repository,
            open_matches,
            access,
            commands,
        }
    }

    pub fn register(&self, jobs: &mut Jobs, queues: Arc<dyn QueueKeeper>) {
        jobs.on(Kind::MATCH, "match", &Arc::new((self.commands.clone(), queues)), |owners, id| async move {
            let table = owners.0.run(MatchId(id), &Command::Tick).await?;
            if table.is_queued() { owners.1.renew(&table).await } else { Ok(()) }
        });
        let policy = &self.repository.policy;
        jobs.retention(Kind::MATCH, "waiting", policy.waiting_retention);
        jobs.retention(Kind::MATCH, "idle", policy.idle_retention);
        jobs.retention(Kind::MATCH, "ended", policy.ended_retention);
        self.open_matches.register(jobs);
    }
}
