//! A primary and its replicas, watched by three sentinels.

use std::collections::HashMap;
use std::path::PathBuf;

use crate::options::ADMIN_PASSWORD;
use crate::redis::Role;
use crate::{Options, Redis, until};

const NAME: &str = "main";

/// A running Sentinel set-up. A primary counts as failed after two seconds.
pub struct Sentinel {
    nodes: Vec<Redis>,
    sentinels: Vec<Redis>,
    options: Options,
}

impl Sentinel {
    /// Starts a primary with one replica.
    pub async fn start() -> Self {
        Self::start_with(Options::default(), 1).await
    }

    /// Starts a primary with this many replicas.
    pub async fn start_with(options: Options, replicas: usize) -> Self {
        let mut nodes = vec![Redis::start_with(options.clone()).await];
        for _ in 0..replicas {
            let replica =
                Redis::start_with(options.clone().config(format!("replicaof 127.0.0.1 {}", nodes[0].port()))).await;
            until("the replica is in step", || replica.follows(&nodes[0])).await;
            nodes.push(replica);
        }
        let mut watching = Options { certificates: options.certificates.clone(), ..Options::default() }
            .config(format!("sentinel monitor {NAME} 127.0.0.1 {} 2", nodes[0].port()))
            .config(format!("sentinel down-after-milliseconds {NAME} 2000"))
            .config(format!("sentinel failover-timeout {NAME} 3000"));
        if options.certificates.is_some() {
            watching = watching.config(format!("sentinel auth-pass {NAME} {ADMIN_PASSWORD}"));
        }
        let mut sentinels = Vec::new();
        for _ in 0..3 {
            let sentinel = Redis::launch(watching.clone(), Role::Sentinel).await;
            // By default a sentinel takes some ten seconds to notice each step of a failover.
            sentinel.command::<()>(&["SENTINEL", "DEBUG", "INFO-PERIOD", "500", "PUBLISH-PERIOD", "250"]).await;
            // And it stands aside for half a minute if a busy machine keeps it waiting for two seconds.
            sentinel.command::<()>(&["SENTINEL", "DEBUG", "TILT-TRIGGER", "60000"]).await;
            sentinels.push(sentinel);
        }
        let sentinel = Self { nodes, sentinels, options };
        sentinel.settle().await;
        sentinel
    }

    /// The URL for Parlor.
    pub fn url(&self) -> String {
        format!("{}/{NAME}", self.options.url("+sentinel", self.sentinels.iter().map(Redis::port)))
    }

    /// The authority to trust, if the servers are [secure](Options::secure).
    pub fn ca_file(&self) -> Option<PathBuf> {
        self.options.ca_file()
    }

    /// The servers that hold data.
    pub fn nodes(&self) -> &[Redis] {
        &self.nodes
    }

    /// The sentinels.
    pub fn sentinels(&self) -> &[Redis] {
        &self.sentinels
    }

    /// The node that the last sentinel names as the primary.
    pub async fn primary(&self) -> &Redis {
        let (_, port): (String, u16) = self.sentinels[2].command(&["SENTINEL", "GET-MASTER-ADDR-BY-NAME", NAME]).await;
        self.nodes.iter().find(|node| node.port() == port).expect("the sentinel names one of the nodes")
    }

    /// Has a sentinel promote a replica while the primary still runs, and waits until it has.
    pub async fn fail_over(&self) {
        let old = self.primary().await;
        let order = || async { self.sentinels[2].try_command::<()>(&["SENTINEL", "FAILOVER", NAME]).await };
        until("another node is the primary", || async {
            self.primary().await.port() != old.port() || order().await.is_ok()
        })
        .await;
        self.replaced(old).await;
    }

    /// Waits until the sentinels have put another primary in the place of `old`.
    pub async fn replaced(&self, old: &Redis) {
        until("another node is the primary", || async { self.primary().await.port() != old.port() }).await;
    }

    /// Waits until the sentinels know each other and agree on a primary, and every other node follows it.
    pub async fn settle(&self) {
        until("the sentinels have settled", || async {
            let primary = self.primary().await;
            for sentinel in &self.sentinels {
                let state: HashMap<String, String> = sentinel.command(&["SENTINEL", "MASTER", NAME]).await;
                let replicas: Vec<HashMap<String, String>> = sentinel.command(&["SENTINEL", "REPLICAS", NAME]).await;
                let fit = replicas
                    .iter()
                    .filter(|replica| replica["flags"] == "slave" && replica["master-link-status"] == "ok");
                let agrees = state["port"] == primary.port().to_string() && state["flags"] == "master";
                if !agrees || state["num-other-sentinels"] != "2" || fit.count() + 1 != self.nodes.len() {
                    return false;
                }
            }
            for node in self.nodes.iter().filter(|node| node.port() != primary.port()) {
                if !node.follows(primary).await {
                    return false;
                }
            }
            true
        })
        .await;
    }
}
