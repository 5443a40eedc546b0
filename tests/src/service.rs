//! A whole Parlor service: a store, and the replicas on it.

use std::path::Path;

use parlor_proto::v1::CreateMatchRequest;
use parlor_testbed::{Cluster, Postgres, Redis};

use crate::{Admin, Launch, Player, Server};

/// Where a service keeps its data.
pub enum Store {
    /// In the folder of its one server.
    Embedded,
    /// In one Redis process.
    Redis(Redis),
    /// In a Redis Cluster.
    Cluster(Cluster),
}

impl Store {
    /// Starts one Redis process.
    pub async fn redis() -> Self {
        Self::Redis(Redis::start().await)
    }

    /// Starts a Redis Cluster.
    pub async fn cluster() -> Self {
        Self::Cluster(Cluster::start().await)
    }

    /// What `--redis-url` takes, unless the store is embedded.
    pub fn url(&self) -> Option<String> {
        match self {
            Self::Embedded => None,
            Self::Redis(redis) => Some(redis.url()),
            Self::Cluster(cluster) => Some(cluster.url()),
        }
    }

    /// The flag that names it. An embedded one is `parlor-data` in `folder`.
    pub fn flag(&self, folder: &Path) -> String {
        let embedded = || format!("--data-dir={}", folder.join("parlor-data").display());
        self.url().map_or_else(embedded, |url| format!("--redis-url={url}"))
    }
}

/// A store and its replicas, all of which end when it is dropped. Its players switch replica at each call.
pub struct Service {
    /// The server processes.
    pub replicas: Vec<Server>,
    /// Their store.
    pub store: Store,
    /// Their archive, if they have one.
    pub archive: Option<Postgres>,
}

impl Service {
    /// One server on the embedded store.
    pub async fn embedded() -> Self {
        Self::start(Store::Embedded, 1, Launch::new()).await
    }

    /// Replicas on one Redis.
    pub async fn redis(replicas: usize) -> Self {
        Self::start(Store::redis().await, replicas, Launch::new()).await
    }

    /// Replicas on a Redis Cluster.
    pub async fn cluster(replicas: usize) -> Self {
        Self::start(Store::cluster().await, replicas, Launch::new()).await
    }

    /// Replicas on any store, with any settings.
    pub async fn start(store: Store, replicas: usize, launch: Launch) -> Self {
        let mut service = Self::on(store);
        service.launch(replicas, launch).await;
        service
    }

    /// Like [`Self::start`], with an archive that takes each match as soon as it is over.
    pub async fn archiving(store: Store, replicas: usize, launch: Launch) -> Self {
        let archive = Postgres::start().await;
        let service = Self::start(store, replicas, launch.archive(&archive)).await;
        Self { archive: Some(archive), ..service }
    }

    /// A service with no replica yet.
    pub fn on(store: Store) -> Self {
        Self { replicas: Vec::new(), store, archive: None }
    }

    /// Ends the replicas, and starts new ones. Under [`with_archive`](crate::with_archive), they get a new archive.
    pub async fn launch(&mut self, replicas: usize, mut launch: Launch) {
        self.replicas.clear();
        if crate::archive::is_wanted() {
            launch = launch.archive(self.archive.insert(Postgres::start().await));
        }
        let launch = match self.store.url() {
            Some(url) => launch.flag("--redis-url", url),
            None => {
                assert_eq!(replicas, 1, "the embedded store serves one process");
                launch
            }
        };
        self.replicas = futures_util::future::join_all((0..replicas).map(|_| launch.start())).await;
    }

    /// A caller without a token.
    pub fn anonymous(&self) -> Player {
        Player::anonymous(self.replicas.iter().map(Server::channel))
    }

    /// The holder of the full key, where the launch has [`Launch::admin`].
    pub fn admin(&self) -> Admin {
        let caller = Player::anonymous(self.replicas.iter().map(Server::admin_channel)).with_token(Admin::FULL);
        Admin { caller, anonymous: self.anonymous() }
    }

    /// A new guest.
    pub async fn guest(&self, name: &str) -> Player {
        self.anonymous().new_guest(name).await
    }

    /// New guests, as in `let [ann, bob] = service.guests().await`.
    pub async fn guests<const N: usize>(&self) -> [Player; N] {
        self.crowd(N).await.try_into().expect("as many guests as asked for")
    }

    /// This many new guests.
    pub async fn crowd(&self, count: usize) -> Vec<Player> {
        let mut guests = Vec::new();
        for number in 0..count {
            guests.push(self.guest(&format!("Player {number}")).await);
        }
        guests
    }

    /// A new account, with the password [`Player::PASSWORD`].
    pub async fn account(&self, username: &str) -> Player {
        self.anonymous().new_account(username).await
    }

    /// Opens the table and fills it with new guests. Gives the match's id, and its players by seat.
    pub async fn running(&self, table: CreateMatchRequest) -> (String, Vec<Player>) {
        let host = self.guest("Host").await;
        let created = host.create(table).await.expect("the table opens");
        let mut players = self.crowd(created.seats.len() - 1).await;
        for player in &players {
            player.join_by_code(&created.invite_code).await.expect("a guest joins");
        }
        players.insert(0, host);
        (created.id, players)
    }

    /// The logs of all replicas.
    pub fn logs(&self) -> String {
        self.replicas.iter().map(Server::logs).collect()
    }
}
