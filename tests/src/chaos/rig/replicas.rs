//! The Parlor replicas of a run: their builds, settings and clocks, at each stage of an upgrade.

use std::path::PathBuf;
use std::time::SystemTime;

use parlor_testbed::{Port, Postgres};
use tokio::sync::Mutex;
use tonic::transport::Channel;

use super::skew;
use super::store::Store;
use crate::chaos::{Plan, Setup};
use crate::{Launch, Receiver, Server};

pub(in crate::chaos) const REPLICAS: usize = 3;

/// How far a replica has come in an upgrade. Every replica reaches a stage before any goes on to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::chaos) enum Stage {
    Release,
    /// This build, with the release's settings.
    Upgraded,
    /// With script games, webhooks and the archive. No match moves yet, as some replicas could not find it.
    Equipped,
    /// Each match moves to the archive as soon as it is over.
    Complete,
}

pub(super) struct Replica {
    pub server: Mutex<Server>,
    pub channel: Channel,
    pub stage: Stage,
    settings: Settings,
    _port: Port,
}

struct Settings {
    plain: Launch,
    equipped: Launch,
    release: Option<PathBuf>,
    /// How many seconds its clock is ahead.
    skew: i32,
}

/// Each replica logs in to Redis under its own name, by which a link tells them apart.
pub(super) fn user(number: usize) -> String {
    format!("parlor-{number}")
}

impl Replica {
    pub async fn start(number: usize, plan: &Plan, store: &Store, archive: &Postgres, receiver: &Receiver) -> Self {
        let port = Port::reserve();
        let plain = Launch::new()
            .flag("--listen", format!("127.0.0.1:{}", port.number()))
            .flag("--redis-url", store.url_for(&user(number)))
            .flag("--redis-min-replicas", if plan.setup == Setup::Single { 0 } else { plan.min_replicas })
            // With no heartbeat to fall back on, a notification that is lost unnoticed stalls its match.
            .flag("--heartbeat", "5m")
            // The audit at the end uses the tokens of the first players too.
            .flag("--access-token-ttl", "1d");
        let equipped = receiver
            .hearing(plain.clone().archive(archive))
            .flag("--webhook-timeout", "1s")
            .flag("--games-dir", concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/games"));
        let skew = [0, 1, -1][number] * i32::from(plan.skew);
        let settings = Settings { plain, equipped, release: plan.release.clone(), skew };
        let stage = if plan.release.is_some() { Stage::Release } else { Stage::Complete };
        let since = SystemTime::now();
        let server = settings.launch(stage).start().await;
        settings.confirm(stage, &server, since).await;
        Self { channel: server.channel(), server: Mutex::new(server), stage, settings, _port: port }
    }

    /// Starts it again, at the stage that it now has.
    pub async fn restart(&mut self) {
        let (server, since) = (self.server.get_mut(), SystemTime::now());
        server.restart_with(|_| self.settings.launch(self.stage)).await;
        self.settings.confirm(self.stage, server, since).await;
    }
}

impl Settings {
    fn launch(&self, stage: Stage) -> Launch {
        let launch = match stage {
            Stage::Release => self.plain.clone().binary(self.release.as_ref().expect("the plan names a release")),
            Stage::Upgraded => self.plain.clone(),
            Stage::Equipped => self.equipped.clone().flag("--archive-after", "1d"),
            // A shorter retention repeats the background scan at once. That finds the matches which ended on a
            // replica without the archive, ten minutes before the second scan would.
            Stage::Complete => self.equipped.clone().flag("--ended-retention", "29d"),
        };
        if self.is_skewed(stage) { skew::skewed(launch, self.skew) } else { launch }
    }

    async fn confirm(&self, stage: Stage, server: &Server, since: SystemTime) {
        if self.is_skewed(stage) {
            skew::confirm(server, self.skew, since).await;
        }
    }

    /// The release goes by its own clock, and asks that it be right.
    fn is_skewed(&self, stage: Stage) -> bool {
        self.skew != 0 && stage != Stage::Release
    }
}
