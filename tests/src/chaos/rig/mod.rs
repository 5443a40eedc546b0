//! Three [`replicas`] on a durable [`store`] with an archive, which faults [`strike`], alone or two at a time.

mod replicas;
mod skew;
mod store;
mod strike;

use std::ops::Range;
use std::time::{Duration, Instant, SystemTime};

use futures_util::future::OptionFuture;
use parlor_testbed::{Postgres, until};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use tokio::time::sleep;

use self::replicas::Replica;
pub(super) use self::replicas::{REPLICAS, Stage};
use self::store::Store;
use self::strike::Strike;
use super::Plan;
use super::dealer::Hand;
use crate::{PATIENCE, Player, Receiver};

pub(super) struct Rig {
    replicas: Vec<Replica>,
    store: Store,
    archive: Postgres,
}

/// What the faults of a hand have done.
pub(super) struct Broken {
    /// The Parlor replicas that they have left down.
    down: Vec<usize>,
    /// Whether the second began before the first was mended.
    pub overlapped: bool,
    /// When the whole service was away for long enough to count as an outage.
    pub outages: Vec<Range<SystemTime>>,
    pub violations: Vec<String>,
}

impl Rig {
    pub async fn start(plan: &Plan, receiver: &Receiver) -> Self {
        let (store, archive) = tokio::join!(Store::start(plan.setup), Postgres::start());
        let mut replicas = Vec::new();
        for number in 0..REPLICAS {
            replicas.push(Replica::start(number, plan, &store, &archive, receiver).await);
        }
        Self { replicas, store, archive }
    }

    pub fn anonymous(&self) -> Player {
        Player::anonymous(self.replicas.iter().map(|replica| replica.channel.clone()))
    }

    /// The stage that every replica has reached.
    pub fn stage(&self) -> Stage {
        self.replicas.iter().map(|replica| replica.stage).min().expect("there are replicas")
    }

    /// Does the faults, and returns as soon as the store could serve again.
    pub async fn inflict(&self, hand: &Hand, random: &mut StdRng) -> Broken {
        let shards = self.store.shards().await;
        let other = (hand.replica + random.random_range(1..REPLICAS)) % REPLICAS;
        let delay = Duration::from_millis(random.random_range(0..1500));
        let mut strike = |fault, replica| {
            let (alone, random) = (hand.second.is_none(), StdRng::seed_from_u64(random.random()));
            Strike { rig: self, fault, replica, shards: &shards, alone, random }
        };
        let (first, second) = (strike(hand.first, hand.replica), hand.second.map(|fault| strike(fault, other)));
        let second = second.map(async |second| {
            sleep(delay).await;
            second.run().await
        });
        let (first, second) = tokio::join!(first.run(), OptionFuture::from(second));
        until("the store can serve", || self.store.serves()).await;

        let down = hand.faults().zip([hand.replica, other]).filter(|(fault, _)| fault.ends_parlor());
        let in_time = |start| hand.first.ends_parlor() || first.during.contains(start);
        let overlapped = second.as_ref().is_some_and(|second| in_time(&second.during.start));
        let struck = || [&first].into_iter().chain(&second);
        Broken {
            down: down.map(|(_, number)| number).collect(),
            overlapped,
            outages: struck().filter_map(|struck| struck.outage.clone()).collect(),
            violations: struck().filter_map(|struck| struck.violation.clone()).collect(),
        }
    }

    /// Brings everything back, so that the next hand finds it whole.
    pub async fn mend(&mut self, hand: &Hand, broken: Broken) {
        if let Some(stage) = hand.upgrade {
            self.replicas[hand.replica].stage = stage;
        }
        for number in broken.down {
            self.replicas[number].restart().await;
        }
        self.store.settle().await;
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
        let casualty = |replica: &mut Replica| {
            let server = replica.server.get_mut();
            let harmed = !server.is_running() || server.logs().contains("panicked");
            harmed.then(|| format!("the replica at {} has died or panicked", server.address()))
        };
        self.replicas.iter_mut().filter_map(casualty).collect()
    }

    /// The logs of the replicas, and the ends of those of Redis.
    pub fn logs(&mut self) -> String {
        let servers = self.replicas.iter_mut().map(|replica| replica.server.get_mut());
        let parlor = servers.map(|server| format!("--- Parlor at {}\n{}", server.address(), server.logs()));
        parlor.chain([self.store.logs()]).collect()
    }
}
