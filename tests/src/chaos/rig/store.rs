//! The Redis of a run, in any set-up, with a link before each node.

use parlor_testbed::{Cluster, Options, Redis, Sentinel};

use super::replicas::{self, REPLICAS};
use crate::chaos::Setup;

const PASSWORD: &str = "chaos";

pub(super) enum Store {
    Single(Box<Redis>),
    Sentinel(Sentinel),
    Cluster(Cluster),
}

/// A primary, with its replica.
pub(super) type Shard<'a> = (&'a Redis, Option<&'a Redis>);

impl Store {
    pub async fn start(setup: Setup) -> Self {
        let users = (0..REPLICAS).map(|number| format!("user {} on >{PASSWORD} ~* &* +@all", replicas::user(number)));
        let options = users.fold(Options::default().durable().linked(), Options::config);
        match setup {
            Setup::Single => Self::Single(Box::new(Redis::start_with(options).await)),
            Setup::Sentinel => Self::Sentinel(Sentinel::start_with(options, 1).await),
            Setup::Cluster => Self::Cluster(Cluster::start_with(options, 1).await),
        }
    }

    pub fn url_for(&self, user: &str) -> String {
        let url = match self {
            Self::Single(redis) => redis.url(),
            Self::Sentinel(sentinel) => sentinel.url(),
            Self::Cluster(cluster) => cluster.url(),
        };
        url.replacen("://", &format!("://{user}:{PASSWORD}@"), 1)
    }

    /// The nodes that hold data.
    pub fn nodes(&self) -> &[Redis] {
        match self {
            Self::Single(redis) => std::slice::from_ref(redis),
            Self::Sentinel(sentinel) => sentinel.nodes(),
            Self::Cluster(cluster) => cluster.nodes(),
        }
    }

    pub async fn shards(&self) -> Vec<Shard<'_>> {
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
    pub async fn serves(&self) -> bool {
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

    /// Waits until it is ready for the next failover.
    pub async fn settle(&self) {
        match self {
            Self::Single(_) => {}
            Self::Sentinel(sentinel) => sentinel.settle().await,
            Self::Cluster(cluster) => cluster.settle().await,
        }
    }

    /// The end of each log.
    pub fn logs(&self) -> String {
        let sentinels = if let Self::Sentinel(sentinel) = self { sentinel.sentinels() } else { &[] };
        let log = |node: &Redis| format!("--- Redis at {}\n{}\n", node.port(), node.log());
        self.nodes().iter().chain(sentinels).map(log).collect()
    }
}
