//! A Redis Cluster of three primaries, which can fail over and move slots.

use std::path::PathBuf;

use crate::options::ADMIN_PASSWORD;
use crate::redis::Role;
use crate::{Options, Redis, until};

const SHARDS: usize = 3;
const SLOTS: usize = 16384;

/// A running cluster.
pub struct Cluster {
    nodes: Vec<Redis>,
    options: Options,
}

impl Cluster {
    /// Starts three primaries with no replicas.
    pub async fn start() -> Self {
        Self::start_with(Options::default(), 0).await
    }

    /// Starts three primaries with `replicas` each. With replicas, a node counts as failed after two seconds, unless
    /// the options set `cluster-node-timeout`.
    pub async fn start_with(mut options: Options, replicas: usize) -> Self {
        let defaults = [
            if replicas == 0 { "cluster-node-timeout 15000" } else { "cluster-node-timeout 2000" },
            "cluster-replica-validity-factor 0",
            "cluster-allow-replica-migration no",
            "repl-ping-replica-period 1",
        ];
        options.config.splice(0..0, defaults.map(str::to_owned));
        let mut nodes = Vec::new();
        for _ in 0..SHARDS * (1 + replicas) {
            nodes.push(Redis::launch(options.clone(), Role::ClusterNode).await);
        }
        for (n, node) in nodes.iter().enumerate() {
            node.command::<()>(&["CLUSTER", "SET-CONFIG-EPOCH", &(n + 1).to_string()]).await;
            if n < SHARDS {
                let [first, last] = [n * SLOTS / SHARDS, (n + 1) * SLOTS / SHARDS - 1].map(|slot| slot.to_string());
                node.command::<()>(&["CLUSTER", "ADDSLOTSRANGE", &first, &last]).await;
            }
            for other in &nodes[..n] {
                let [port, bus] = [other.port(), other.bus_port()].map(|port| port.to_string());
                node.command::<()>(&["CLUSTER", "MEET", "127.0.0.1", &port, &bus]).await;
            }
        }
        for (n, node) in nodes.iter().enumerate().skip(SHARDS) {
            let replicate = ["CLUSTER", "REPLICATE", &id(&nodes[n % SHARDS]).await];
            until("a replica knows its primary", || async { node.try_command::<()>(&replicate).await.is_ok() }).await;
        }
        let cluster = Self { nodes, options };
        cluster.settle().await;
        cluster
    }

    /// The URL for Parlor.
    pub fn url(&self) -> String {
        self.options.url("+cluster", self.nodes[..SHARDS].iter().map(Redis::port))
    }

    /// The authority to trust, if the cluster is [secure](Options::secure).
    pub fn ca_file(&self) -> Option<PathBuf> {
        self.options.ca_file()
    }

    /// Every node. Without replicas, all are primaries.
    pub fn nodes(&self) -> &[Redis] {
        &self.nodes
    }

    /// The nodes that run and are primaries.
    pub async fn primaries(&self) -> Vec<&Redis> {
        let mut primaries = Vec::new();
        for node in &self.nodes {
            if node.info("role").await == "master" {
                primaries.push(node);
            }
        }
        primaries
    }

    /// The other nodes of a node's shard.
    pub fn peers(&self, node: &Redis) -> Vec<&Redis> {
        let at = self.nodes.iter().position(|other| other.port() == node.port()).expect("a node of this cluster");
        self.nodes.iter().skip(at % SHARDS).step_by(SHARDS).filter(|other| other.port() != node.port()).collect()
    }

    /// The slot of a key.
    pub async fn slot_of(&self, key: &str) -> u16 {
        self.primaries().await[0].command(&["CLUSTER", "KEYSLOT", key]).await
    }

    /// The primary that says it owns a slot.
    pub async fn owner(&self, slot: u16) -> &Redis {
        for node in self.primaries().await {
            let view: String = node.command(&["CLUSTER", "NODES"]).await;
            let own = view.lines().find(|line| line.contains("myself")).unwrap_or_default();
            let holds = |range: &str| {
                let (first, last) = range.split_once('-').unwrap_or((range, range));
                first.parse().is_ok_and(|first: u16| first <= slot) && last.parse().is_ok_and(|last: u16| slot <= last)
            };
            if own.split(' ').skip(8).any(holds) {
                return node;
            }
        }
        panic!("no running node owns slot {slot}");
    }

    /// Waits until every node is up and sees the same healthy cluster, and every replica is in step.
    pub async fn settle(&self) {
        until("the cluster has settled", || async {
            let primaries = self.primaries().await;
            for primary in &primaries {
                for replica in self.peers(primary) {
                    if !replica.follows(primary).await {
                        return false;
                    }
                }
            }
            let mut views = Vec::new();
            for node in &self.nodes {
                let info: String = node.try_command(&["CLUSTER", "INFO"]).await.unwrap_or_default();
                let view: String = node.try_command(&["CLUSTER", "NODES"]).await.unwrap_or_default();
                if !info.contains("cluster_state:ok") || view.contains("fail") {
                    return false;
                }
                views.push(roles_and_slots(&view));
            }
            primaries.len() == SHARDS && views.iter().all(|view| *view == views[0])
        })
        .await;
    }

    /// Has a replica of `primary` take over in good order, and waits until it has.
    pub async fn fail_over(&self, primary: &Redis) {
        let replica = self.peers(primary)[0];
        until("the replica has taken over", || async {
            let _ = replica.try_command::<()>(&["CLUSTER", "FAILOVER"]).await;
            for _ in 0..100 {
                if replica.info("role").await == "master" {
                    return true;
                }
                tokio::time::sleep(std::time::Duration::from_millis(20)).await;
            }
            false
        })
        .await;
    }

    /// Moves a slot with its keys to another primary, as `redis-cli --cluster reshard` does.
    pub async fn move_slot(&self, slot: u16) {
        let (from, to) = self.begin_move(slot).await;
        while self.move_keys(slot, from, to, 10).await > 0 {}
        self.end_move(slot, to).await;
    }

    /// Opens the move of a slot, and returns its source and its target.
    pub async fn begin_move(&self, slot: u16) -> (&Redis, &Redis) {
        let (from, primaries) = (self.owner(slot).await, self.primaries().await);
        let at = primaries.iter().position(|node| node.port() == from.port()).expect("the owner is a primary");
        let (to, slot) = (primaries[(at + 1) % primaries.len()], slot.to_string());
        to.command::<()>(&["CLUSTER", "SETSLOT", &slot, "IMPORTING", &id(from).await]).await;
        from.command::<()>(&["CLUSTER", "SETSLOT", &slot, "MIGRATING", &id(to).await]).await;
        (from, to)
    }

    /// Moves up to `most` keys of a slot whose move is open, and says how many.
    pub async fn move_keys(&self, slot: u16, from: &Redis, to: &Redis, most: usize) -> usize {
        let keys: Vec<String> = from.command(&["CLUSTER", "GETKEYSINSLOT", &slot.to_string(), &most.to_string()]).await;
        if !keys.is_empty() {
            let port = to.direct_port().to_string();
            let mut words = vec!["MIGRATE", "127.0.0.1", &port, "", "0", "30000"];
            words.extend(self.options.certificates.iter().flat_map(|_| ["AUTH", ADMIN_PASSWORD]));
            words.extend(["KEYS"].into_iter().chain(keys.iter().map(String::as_str)));
            from.command::<()>(&words).await;
        }
        keys.len()
    }

    /// Hands an emptied slot to its target.
    pub async fn end_move(&self, slot: u16, to: &Redis) {
        let assign = ["CLUSTER", "SETSLOT", &slot.to_string(), "NODE", &id(to).await];
        to.command::<()>(&assign).await;
        for node in self.primaries().await {
            node.command::<()>(&assign).await;
        }
    }
}

async fn id(node: &Redis) -> String {
    node.command(&["CLUSTER", "MYID"]).await
}

/// What all nodes must agree on in CLUSTER NODES: each node's id, its primary and its slots.
fn roles_and_slots(view: &str) -> Vec<String> {
    let essence = |line: &str| {
        line.split(' ').enumerate().filter(|(n, _)| matches!(n, 0 | 3 | 8..)).map(|(_, word)| word).collect()
    };
    let mut lines: Vec<String> = view.lines().map(essence).collect();
    lines.sort();
    lines
}
