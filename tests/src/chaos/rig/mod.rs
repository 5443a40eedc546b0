//! Three replicas on a durable Redis set-up with an archive, and the faults that can be done to them.

use std::ops::Range;
use std::time::{Duration, Instant, SystemTime};

use parlor_testbed::{Cluster, Options, Port, Postgres, Redis, Sentinel, until};
use rand::RngExt;
use rand::rngs::StdRng;
use tokio::time::sleep;

use crate::{Launch, PATIENCE, Player, Server, Signal};

/// Where the data is kept. Every Redis runs with `appendfsync always`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Setup {
    /// One Redis.
    Single,
    /// A primary, a replica and three sentinels.
    Sentinel,
    /// Three primaries with a replica each.
    Cluster,
}

/// Something that goes wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Fault {
    /// SIGKILL to a Parlor replica.
    KillParlor,
    /// SIGTERM to a Parlor replica.
    DrainParlor,
    /// A Parlor replica stands still for longer than its leases last.
    FreezeParlor,
    /// SIGKILL to PostgreSQL, which stays away for a while, and then to a Parlor replica as it works off the backlog.
    KillPostgres,
    /// SIGKILL to any Redis, which starts again at once.
    RestartRedis,
    /// A primary stands still for long enough to be given up, and then goes on.
    FreezeRedis,
    /// SCRIPT FLUSH on every primary.
    FlushScripts,
    /// Every connection from Parlor to a primary closes.
    CutConnections,
    /// Commits are stored, and their connections close in place of the reply.
    DropReplies,
    /// The connections that carry notifications stay open and carry nothing.
    MuteSubscribers,
    /// SIGKILL to a primary, which comes back only when its replica has taken over.
    CrashPrimary,
    /// A replica is ordered to take over from a primary that still runs.
    OrderFailover,
    /// Populated slots move to another primary.
    MoveSlots,
}

impl Setup {
    /// Every fault that can happen to it.
    pub fn faults(self) -> Vec<Fault> {
        let last = match self {
            Self::Single => Fault::MuteSubscribers,
            Self::Sentinel => Fault::OrderFailover,
            Self::Cluster => Fault::MoveSlots,
        };
        <Fault as clap::ValueEnum>::value_variants().iter().copied().filter(|fault| *fault <= last).collect()
    }
}

enum Store {
    Single(Box<Redis>),
    Sentinel(Sentinel),
    Cluster(Cluster),
}

pub(super) struct Rig {
    replicas: Vec<(Server, Port)>,
    store: Store,
    archive: Postgres,
}

/// What a fault has done.
pub(super) struct Broken {
    /// The Parlor replica that it has left down, if any.
    replica: Option<usize>,
    /// When the whole service was away, if that was long enough to count as an outage.
    pub outage: Option<Range<SystemTime>>,
}

impl Rig {
    pub async fn start(setup: Setup, min_replicas: u32, launch: Launch) -> Self {
        let options = Options::default().durable().linked();
        let store = match setup {
            Setup::Single => Store::Single(Box::new(Redis::start_with(options).await)),
            Setup::Sentinel => Store::Sentinel(Sentinel::start_with(options, 1).await),
            Setup::Cluster => Store::Cluster(Cluster::start_with(options, 1).await),
        };
        let (url, min_replicas) = match &store {
            Store::Single(redis) => (redis.url(), 0),
            Store::Sentinel(sentinel) => (sentinel.url(), min_replicas),
            Store::Cluster(cluster) => (cluster.url(), min_replicas),
        };
        let archive = Postgres::start().await;
        let launch = launch.archive(&archive);
        // With no heartbeat to fall back on, a notification that is lost unnoticed stalls its match.
        let launch =
            launch.flag("--redis-url", url).flag("--redis-min-replicas", min_replicas).flag("--heartbeat", "5m");
        let mut replicas = Vec::new();
        for port in [(); 3].map(|()| Port::reserve()) {
            replicas
                .push((launch.clone().flag("--listen", format!("127.0.0.1:{}", port.number())).start().await, port));
        }
        Self { replicas, store, archive }
    }

    pub fn anonymous(&self) -> Player {
        Player::anonymous(self.replicas.iter().map(|(server, _)| server.channel()))
    }

    /// Does a fault, and returns as soon as the store could serve again.
    pub async fn inflict(&mut self, fault: Fault, random: &mut StdRng) -> Broken {
        let number = random.random_range(0..self.replicas.len());
        let (server, store) = (&mut self.replicas[number].0, &self.store);
        let shards = store.shards().await;
        let (primary, replica) = shards[random.random_range(0..shards.len())];
        let mut outage = None;
        match (fault, store) {
            (Fault::KillParlor, _) => server.kill(),
            (Fault::DrainParlor, _) => assert!(server.stop().await.success(), "a drained replica exits with 0"),
            (Fault::FreezeParlor, _) => {
                server.signal(Signal::SIGSTOP);
                sleep(Duration::from_millis(3500)).await;
                server.signal(Signal::SIGCONT);
            }
            (Fault::KillPostgres, _) => {
                self.archive.kill().await;
                sleep(Duration::from_millis(random.random_range(500..3000))).await;
                self.archive.restart().await;
                sleep(Duration::from_millis(random.random_range(0..600))).await;
                server.kill();
            }
            (Fault::RestartRedis, _) => replica.filter(|_| random.random()).unwrap_or(primary).restart().await,
            (Fault::FreezeRedis, _) => {
                primary.pause();
                match replica {
                    Some(replica) => promoted(replica).await,
                    None => {
                        let start = SystemTime::now();
                        sleep(Duration::from_millis(3500)).await;
                        outage = Some(start..SystemTime::now());
                    }
                }
                primary.resume();
            }
            (Fault::FlushScripts, _) => {
                for (primary, _) in &shards {
                    primary.command::<()>(&["SCRIPT", "FLUSH"]).await;
                }
            }
            (Fault::CutConnections, _) => primary.link().cut(),
            (Fault::DropReplies, _) => {
                primary.link().drop_commit_replies(5);
                until("the replies are dropped", || async { primary.link().replies_to_drop() == 0 }).await;
            }
            (Fault::MuteSubscribers, _) => primary.link().mute_subscribers(),
            (Fault::CrashPrimary, Store::Sentinel(_) | Store::Cluster(_)) => {
                primary.kill();
                promoted(replica.expect("a replica")).await;
                primary.restart().await;
            }
            (Fault::OrderFailover, Store::Sentinel(sentinel)) => sentinel.fail_over().await,
            (Fault::OrderFailover, Store::Cluster(cluster)) => cluster.fail_over(primary).await,
            (Fault::MoveSlots, Store::Cluster(cluster)) => {
                for (primary, _) in &shards {
                    let key: String = primary.command(&["RANDOMKEY"]).await;
                    cluster.move_slot(cluster.slot_of(&key).await).await;
                }
            }
            _ => panic!("{fault:?} cannot happen to this set-up"),
        }
        until("the store can serve", || store.serves()).await;
        let is_down = matches!(fault, Fault::KillParlor | Fault::DrainParlor | Fault::KillPostgres);
        Broken { replica: is_down.then_some(number), outage }
    }

    /// Brings everything back, so that faults come one at a time.
    pub async fn mend(&mut self, broken: Broken) {
        if let Some(number) = broken.replica {
            self.replicas[number].0.restart().await;
        }
        match &self.store {
            Store::Single(_) => {}
            Store::Sentinel(sentinel) => sentinel.settle().await,
            Store::Cluster(cluster) => cluster.settle().await,
        }
    }

    /// Waits until these matches, and no others, are in the archive and none is in the store. Says what is amiss otherwise.
    pub async fn await_archive(&self, matches: usize) -> Option<String> {
        let began = Instant::now();
        loop {
            let (archived, mut left) = (self.archive.sql("SELECT FROM parlor.matches").await.len(), Vec::new());
            for (primary, _) in self.store.shards().await {
                for pattern in ["*:r:[mc]:*", "*:i:chat:*", "*:i:codes", "*:i:for-archive", "*:i:state*"] {
                    left.extend(primary.command::<Vec<String>>(&["KEYS", pattern]).await);
                }
            }
            if archived == matches && left.is_empty() {
                return None;
            } else if began.elapsed() > PATIENCE {
                return Some(format!(
                    "Unarchived: {archived} of {matches} matches have moved, and Redis still has {left:?}"
                ));
            }
            sleep(Duration::from_millis(100)).await;
        }
    }

    /// A line for each replica that has died or panicked by itself.
    pub fn casualties(&mut self) -> Vec<String> {
        let casualty = |(server, _): &mut (Server, Port)| {
            let harmed = !server.is_running() || server.logs().contains("panicked");
            harmed.then(|| format!("the replica at {} has died or panicked", server.address()))
        };
        self.replicas.iter_mut().filter_map(casualty).collect()
    }

    /// The logs of the replicas, and the ends of those of Redis.
    pub fn logs(&self) -> String {
        let nodes: Vec<&Redis> = match &self.store {
            Store::Single(redis) => vec![redis],
            Store::Sentinel(sentinel) => sentinel.nodes().iter().chain(sentinel.sentinels()).collect(),
            Store::Cluster(cluster) => cluster.nodes().iter().collect(),
        };
        let parlor =
            self.replicas.iter().map(|(server, _)| format!("--- Parlor at {}\n{}", server.address(), server.logs()));
        parlor.chain(nodes.iter().map(|node| format!("--- Redis at {}\n{}\n", node.port(), node.log()))).collect()
    }
}

async fn promoted(replica: &Redis) {
    until("the replica has taken over", || async { replica.info("role").await == "master" }).await;
}

impl Store {
    /// Each primary, with its replica.
    async fn shards(&self) -> Vec<(&Redis, Option<&Redis>)> {
        match self {
            Self::Single(redis) => vec![(redis, None)],
            Self::Sentinel(sentinel) => {
                let primary = sentinel.primary().await;
                vec![(primary, sentinel.nodes().iter().find(|node| node.port() != primary.port()))]
            }
            Self::Cluster(cluster) => {
                cluster.primaries().await.into_iter().map(|primary| (primary, cluster.peers(primary).pop())).collect()
            }
        }
    }

    /// Whether each primary is open for commands and has its replica, without which no commit is acknowledged.
    async fn serves(&self) -> bool {
        for (primary, replica) in self.shards().await {
            let down =
                primary.try_command::<String>(&["CLUSTER", "INFO"]).await.is_ok_and(|info| info.contains("state:fail"));
            if down {
                return false;
            }
            if let Some(replica) = replica
                && !replica.follows(primary).await
            {
                return false;
            }
        }
        true
    }
}
