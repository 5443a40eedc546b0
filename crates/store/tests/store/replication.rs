//! Failovers, and what `min_replicas` promises through them.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use parlor_store::{Error, RedisConfig};
use parlor_testbed::{Cluster, Options, Redis, Sentinel};

use crate::script::{Ear, insist, key, log, pair, step};

fn durable(url: String) -> RedisConfig {
    RedisConfig { min_replicas: 1, ..RedisConfig::new(url) }
}

/// Commits without a pause while `faults` runs, and checks that all that was acknowledged is there once.
async fn nothing_is_lost_through(config: RedisConfig, faults: impl Future<Output = ()>) {
    let ((store, other), key, over) = (pair(config).await, key(0, "match"), AtomicBool::new(false));
    let (ear, _subscription) = Ear::on(&*other, &key).await;
    let play = async {
        let (mut version, mut acknowledged) = (None, Vec::new());
        while !over.load(SeqCst) {
            acknowledged.push(acknowledged.len().to_string());
            version = insist(&*store, step(&key, version, acknowledged.last().unwrap())).await;
            tokio::time::sleep(std::time::Duration::from_millis(2)).await;
        }
        (version, acknowledged)
    };
    let ((version, acknowledged), ()) = tokio::join!(play, async {
        faults.await;
        over.store(true, SeqCst);
    });
    assert_eq!(log(&*other, &key).await, acknowledged);
    ear.take();
    insist(&*store, step(&key, version, "last")).await;
    ear.learns(&*other, &key, "last").await;
}

#[tokio::test]
async fn sentinel_loses_nothing_in_an_ordered_failover_or_a_crash() {
    let sentinel = Sentinel::start().await;
    nothing_is_lost_through(durable(sentinel.url()), async {
        sentinel.fail_over().await;
        sentinel.settle().await;
        let old = sentinel.primary().await;
        old.kill();
        sentinel.replaced(old).await;
        old.restart().await;
        sentinel.settle().await;
    })
    .await;
}

#[tokio::test]
async fn a_cluster_loses_nothing_in_an_ordered_failover_or_a_freeze() {
    let cluster = Cluster::start_with(Options::default(), 1).await;
    nothing_is_lost_through(durable(cluster.url()), async {
        let (first, second) = (&cluster.nodes()[0], cluster.peers(&cluster.nodes()[0])[0]);
        cluster.fail_over(first).await;
        cluster.settle().await;
        second.pause();
        parlor_testbed::until("the replica has taken over", || async { first.info("role").await == "master" }).await;
        second.resume();
        cluster.settle().await;
    })
    .await;
}

#[tokio::test]
async fn what_the_replicas_lack_is_not_acknowledged_read_or_heard() {
    let (primary, replica, key) = (Redis::start().await, Redis::start().await, key(0, "match"));
    replica.follow(&primary).await;
    let (store, other) = pair(durable(primary.url())).await;
    let ears = [Ear::on(&*store, &key).await, Ear::on(&*other, &key).await];

    replica.pause();
    let commit = step(&key, None, "a");
    assert!(matches!(store.commit(commit.clone()).await, Err(Error::Unavailable(_))));
    assert_eq!(primary.command::<Vec<String>>(&["KEYS", "*match"]).await.len(), 1, "the primary has it");
    assert!(store.commit(commit.clone()).await.is_err(), "a retry waits for the replicas too");
    assert!(other.read(&key).await.is_err() && other.read_log(&key, 0, 9).await.is_err());
    assert!(ears.iter().all(|(ear, _)| ear.entries().is_empty()));

    ears[1].0.take();
    replica.resume();
    ears[1].0.learns(&*other, &key, "a").await;
    insist(&*store, commit).await;
    assert_eq!(log(&*store, &key).await, ["a"]);
}
