//! Which session serves each partition now, and the background work that keeps that true.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Notify, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::dial::{SILENCE, Trouble};
use super::discovery::{Discovery, Map};
use super::keys::Partitions;
use super::session::{PULSE, Session};
use super::site::Site;
use super::url::{Address, Topology};
use crate::Partition;

/// How long calls wait for a partition that has gone away. After that they fail at once, until it is back.
pub(super) const PATIENCE: Duration = Duration::from_secs(1);
/// The pause between tries to connect, and the least between two looks at the topology.
const PAUSE: Duration = Duration::from_millis(50);

enum Route {
    Up(Arc<Session>),
    /// `why` is unset until the first try to connect has ended.
    Down {
        since: Instant,
        why: Option<Trouble>,
    },
}

struct Table {
    partitions: Vec<Route>,
    /// Also those with no partition yet, to which a slot may be moving.
    primaries: BTreeMap<Address, Arc<Session>>,
}

pub(super) struct Routes {
    table: watch::Sender<Table>,
    doubted: Notify,
}

impl Routes {
    pub fn new() -> Self {
        let partitions = Partition::all().map(|_| Route::Down { since: Instant::now(), why: None }).collect();
        Self { table: watch::Sender::new(Table { partitions, primaries: BTreeMap::new() }), doubted: Notify::new() }
    }

    pub fn now(&self, partition: Partition) -> Result<Arc<Session>, Trouble> {
        match &self.table.borrow().partitions[usize::from(partition.number())] {
            Route::Up(session) => Ok(session.clone()),
            Route::Down { why, .. } => Err(why.clone().unwrap_or_else(|| "no Redis holds a partition".to_owned())),
        }
    }

    /// Like [`Self::now`], but waits for a partition that has only just gone away.
    pub async fn soon(&self, partition: Partition) -> Result<Arc<Session>, Trouble> {
        let at = usize::from(partition.number());
        let since = match &self.table.borrow().partitions[at] {
            Route::Up(session) => return Ok(session.clone()),
            Route::Down { since, .. } => *since,
        };
        let mut table = self.table.subscribe();
        let back = table.wait_for(|table| matches!(table.partitions[at], Route::Up(_)));
        drop(Box::pin(timeout_at(since + PATIENCE, back)).await);
        self.now(partition)
    }

    /// Waits until every partition is served. A quick refusal is tried again for a while, and a slow one once more.
    pub async fn first_contact(&self) -> Result<(), Trouble> {
        let mut table = self.table.subscribe();
        let tried =
            |table: &Table| table.partitions.iter().all(|route| !matches!(route, Route::Down { why: None, .. }));
        let up = |table: &Table| table.partitions.iter().all(|route| matches!(route, Route::Up(_)));
        let began = Instant::now();
        drop(timeout(10 * SILENCE, table.wait_for(tried)).await);
        drop(timeout(began.elapsed().max(PATIENCE / 2), table.wait_for(up)).await);
        Partition::all().try_for_each(|partition| self.now(partition).map(drop))
    }

    pub fn primaries(&self) -> Vec<Arc<Session>> {
        self.table.borrow().primaries.values().cloned().collect()
    }

    /// Has the topology looked at again now.
    pub fn doubt(&self) {
        self.doubted.notify_one();
    }

    /// Keeps a session with each primary, as the topology changes. It runs until it is dropped.
    pub async fn maintain(self: Arc<Self>, site: Arc<Site>, mut discovery: Discovery, mut map: Map) {
        let mut keepers = HashMap::<Address, (Partitions, JoinSet<()>)>::new();
        loop {
            // Old sessions end first, so that none confirms a subscription that the new one has not seen.
            let stale: Vec<_> = keepers.extract_if(|address, (held, _)| map.get(address) != Some(held)).collect();
            for (address, (held, mut keeper)) in stale {
                keeper.shutdown().await;
                self.lower(&address, held, format!("Redis at {address} is handing over its partitions"));
            }
            for (address, held) in &map {
                keepers.entry(address.clone()).or_insert_with(|| {
                    (*held, JoinSet::from_iter([self.clone().keep(site.clone(), address.clone(), *held)]))
                });
            }
            if site.url.topology == Topology::Standalone {
                std::future::pending::<()>().await;
            }
            sleep(PAUSE).await;
            let _ = timeout(PULSE, self.doubted.notified()).await;
            match discovery.map().await {
                Ok(found) => map = found,
                Err(why) => tracing::debug!(why, "cannot learn where Redis's primaries are"),
            }
        }
    }

    /// Opens one session after another with a primary.
    async fn keep(self: Arc<Self>, site: Arc<Site>, address: Address, held: Partitions) {
        // The last trouble that was logged. Before the first session there is none, as opening reports its own.
        let mut logged = None;
        loop {
            let began = Instant::now();
            let why = match Session::open(&site, &address, held).await {
                Ok((session, life)) => {
                    tracing::info!(%address, partitions = held.iter().count(), "connected to Redis");
                    self.raise(&session, held);
                    logged = Some(Trouble::new());
                    life.await
                }
                Err(why) => why,
            };
            if let Some(logged) = logged.as_mut().filter(|logged| **logged != why) {
                tracing::warn!(why, "Redis is unavailable; trying again");
                logged.clone_from(&why);
            }
            self.lower(&address, held, why);
            self.doubt();
            tokio::time::sleep_until(began + 2 * PAUSE).await;
        }
    }

    fn raise(&self, session: &Arc<Session>, held: Partitions) {
        self.table.send_modify(|table| {
            table.primaries.insert(session.address.clone(), session.clone());
            held.iter().for_each(|p| table.partitions[usize::from(p.number())] = Route::Up(session.clone()));
        });
    }

    fn lower(&self, address: &Address, held: Partitions, trouble: Trouble) {
        self.table.send_modify(|table| {
            table.primaries.remove(address);
            for partition in held.iter() {
                match &mut table.partitions[usize::from(partition.number())] {
                    Route::Down { why, .. } => *why = Some(trouble.clone()),
                    up => *up = Route::Down { since: Instant::now(), why: Some(trouble.clone()) },
                }
            }
        });
    }
}
