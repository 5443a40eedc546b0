//! Where a cluster keeps the partitions, and what happens when they move.

use parlor_store::{Commit, Due, Partition, RedisConfig};
use parlor_testbed::{Cluster, Options, until};

use crate::script::{Ear, entry, insist, key, log, open, pair, put, step, stored};

#[tokio::test]
async fn partitions_spread_evenly_under_names_that_never_change() {
    let cluster = Cluster::start_with(Options::default().config("cluster-require-full-coverage no"), 0).await;
    let store = open(RedisConfig::new(cluster.url())).await;
    for partition in 0..Partition::COUNT {
        stored(&*store, Commit { due: Due::At(1), ..put(&key(partition, "m"), None, "") }).await;
    }
    let mut names = Vec::new();
    for node in cluster.nodes() {
        let keys: Vec<String> = node.command(&["KEYS", "*:r:m"]).await;
        assert!((20..=22).contains(&keys.len()), "{keys:?}");
        names.extend(keys);
    }
    names.sort();
    assert_eq!(crc16::State::<crc16::XMODEM>::calculate(names.concat().as_bytes()), 15039, "{names:?}");

    // The others carry on without one primary.
    cluster.nodes()[1].kill();
    until("the loss is noticed", || async { store.ping().await.is_err() }).await;
    assert_eq!(store.claim_due(1, 2, 99).await.unwrap().len(), 44);
    assert!(store.read(&key(0, "m")).await.unwrap().is_some());
}

#[tokio::test]
async fn play_and_delivery_go_on_while_a_populated_slot_moves() {
    let (cluster, key) =
        (Cluster::start_with(Options::default().config("cluster-node-timeout 15000"), 1).await, key(0, "match"));
    let (store, other) = pair(RedisConfig { min_replicas: 1, ..RedisConfig::new(cluster.url()) }).await;
    let (ear, _subscription) = Ear::on(&*other, &key).await;
    let mut version =
        insist(&*store, Commit { index: vec![entry("lobby", b"old")], ..step(&key, None, "before") }).await;
    let names: Vec<String> = cluster.nodes()[0].command(&["KEYS", "*match"]).await;
    let slot = cluster.slot_of(&names[0]).await;

    let (from, to) = cluster.begin_move(slot).await;
    // Emptying an index and filling it again must not stop the script halfway.
    let swap = Commit {
        unindex: vec![entry("lobby", b"old")],
        index: vec![entry("lobby", b"new")],
        ..step(&key, version, "swap")
    };
    version = stored(&*store, swap).await;
    for n in 0..3 {
        assert_eq!(cluster.move_keys(slot, from, to, 1).await, 1);
        version = insist(&*store, step(&key, version, &n.to_string())).await;
        ear.learns(&*other, &key, &n.to_string()).await;
    }
    cluster.end_move(slot, to).await;
    insist(&*store, Commit { due: Due::At(1), ..step(&key, version, "after") }).await;
    ear.learns(&*other, &key, "after").await;
    assert_eq!(log(&*other, &key).await, ["before", "swap", "0", "1", "2", "after"]);
    assert_eq!(other.range(key.partition, "lobby", b"", 9).await.unwrap(), ["new"]);
}
