//! What each fault does.

use std::ops::Range;
use std::time::{Duration, Instant, SystemTime};

use parlor_proto::v1::CreateGuestRequest;
use parlor_testbed::{Link, Redis, Traffic, until};
use rand::RngExt;
use rand::rngs::StdRng;
use tokio::time::sleep;

use super::Rig;
use super::replicas::{self, REPLICAS};
use super::store::{Shard, Store};
use crate::chaos::Fault;
use crate::chaos::retry::settled;
use crate::{Player, Signal};

/// One fault, with all that it needs to know before anything is broken.
pub(super) struct Strike<'a> {
    pub rig: &'a Rig,
    pub fault: Fault,
    /// The Parlor replica that it strikes, if any.
    pub replica: usize,
    pub shards: &'a [Shard<'a>],
    /// Whether it has the run to itself.
    pub alone: bool,
    pub random: StdRng,
}

/// What a fault has done.
pub(super) struct Struck {
    pub during: Range<Instant>,
    /// When the whole service was away, if that was long enough to count as an outage.
    pub outage: Option<Range<SystemTime>>,
    pub violation: Option<String>,
}

impl Strike<'_> {
    /// Does the fault, and undoes it, but for starting a Parlor replica again.
    pub async fn run(mut self) -> Struck {
        let began = Instant::now();
        let (outage, violation) =
            if self.fault.strikes_parlor() { (None, self.on_parlor().await) } else { (self.on_redis().await, None) };
        Struck { during: began..Instant::now(), outage, violation }
    }

    async fn on_parlor(&mut self) -> Option<String> {
        let rig = self.rig;
        let mut server = rig.replicas[self.replica].server.lock().await;
        match self.fault {
            Fault::KillParlor => server.kill(),
            Fault::DrainParlor => {
                let exit = server.stop().await;
                return (!exit.success()).then(|| format!("a drained replica ended with {exit}"));
            }
            Fault::FreezeParlor => {
                server.signal(Signal::SIGSTOP);
                self.wait(3500..4500).await;
                server.signal(Signal::SIGCONT);
            }
            Fault::IsolateParlor | Fault::ShutOutParlor => return self.cut_parlor_off().await,
            Fault::KillPostgres => {
                rig.archive.kill().await;
                self.wait(500..3000).await;
                rig.archive.restart().await;
                self.wait(0..600).await;
                server.kill();
            }
            fault => unreachable!("{fault:?} strikes Redis"),
        }
        None
    }

    /// Meanwhile that replica must acknowledge nothing, and the others must go on unless they have troubles too.
    async fn cut_parlor_off(&mut self) -> Option<String> {
        let (rig, number, alone) = (self.rig, self.replica, self.alone);
        let cut = if self.fault == Fault::IsolateParlor { Link::split } else { Link::refuse };
        let user = Traffic::User(replicas::user(number));
        let _splits: Vec<_> = rig.store.nodes().iter().map(|node| cut(node.link(), user.clone())).collect();
        let write = async |number: usize| {
            let anyone = Player::anonymous([rig.replicas[number].channel.clone()]);
            anyone.players().create_guest(CreateGuestRequest { display_name: "Probe".to_owned() }).await
        };
        if tokio::join!(write(number), self.wait(1600..4500)).0.is_ok() {
            return Some("Lost: a replica that was cut off from Redis acknowledged a write".to_owned());
        }
        for other in (0..REPLICAS).filter(|&other| alone && other != number) {
            if let Err(status) = settled(|| write(other)).await {
                return Some(format!("Stalled: a replica failed while another was cut off from Redis: {status}"));
            }
        }
        None
    }

    async fn on_redis(&mut self) -> Option<Range<SystemTime>> {
        let (store, shards) = (&self.rig.store, self.shards);
        let (primary, replica) = shards[self.random.random_range(0..shards.len())];
        match (self.fault, store, replica) {
            (Fault::RestartRedis, ..) => replica.filter(|_| self.random.random()).unwrap_or(primary).restart().await,
            (Fault::FreezeRedis, _, Some(replica)) => {
                primary.pause();
                promoted(replica).await;
                primary.resume();
            }
            (Fault::FreezeRedis, _, None) => {
                primary.pause();
                let start = SystemTime::now();
                sleep(Duration::from_millis(3500)).await;
                let outage = start..SystemTime::now();
                primary.resume();
                return Some(outage);
            }
            (Fault::FlushScripts, ..) => {
                for (primary, _) in shards {
                    primary.command::<()>(&["SCRIPT", "FLUSH"]).await;
                }
            }
            (Fault::CutConnections, ..) => primary.link().cut(),
            (Fault::DropReplies, ..) => {
                primary.link().drop_commit_replies(5);
                until("the replies are dropped", || async { primary.link().replies_to_drop() == 0 }).await;
            }
            (Fault::MuteSubscribers, ..) => primary.link().mute_subscribers(),
            (Fault::CrashPrimary, _, Some(replica)) => {
                primary.kill();
                promoted(replica).await;
                primary.restart().await;
            }
            (Fault::SplitReplica, _, Some(replica)) => {
                let _split = primary.link().split(Traffic::Replication);
                self.wait(1600..3500).await;
                let offset = async |node: &Redis| node.info("master_repl_offset").await.parse::<u64>().ok();
                until("the replica has fallen behind", || async { offset(replica).await < offset(primary).await })
                    .await;
            }
            (Fault::SplitPrimary, _, Some(replica)) => {
                let _splits = primary.split_from(store.nodes());
                promoted(replica).await;
                self.wait(0..1500).await;
                assert_eq!(primary.info("role").await, "master", "the old primary has heard of the new one");
            }
            (Fault::OrderFailover, Store::Sentinel(sentinel), _) => sentinel.fail_over().await,
            (Fault::OrderFailover, Store::Cluster(cluster), _) => cluster.fail_over(primary).await,
            (Fault::MoveSlots, Store::Cluster(cluster), _) => {
                for (primary, _) in shards {
                    let key: String = primary.command(&["RANDOMKEY"]).await;
                    cluster.move_slot(cluster.slot_of(&key).await).await;
                }
            }
            (fault, ..) => panic!("{fault:?} cannot happen to this set-up"),
        }
        None
    }

    async fn wait(&mut self, millis: Range<u64>) {
        sleep(Duration::from_millis(self.random.random_range(millis))).await;
    }
}

async fn promoted(replica: &Redis) {
    until("the replica has taken over", || async { replica.info("role").await == "master" }).await;
}
