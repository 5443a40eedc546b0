//! What every store promises, checked on each of them.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use bytes::Bytes;
use futures_util::FutureExt;
use futures_util::future::join_all;
use parlor_store::{Change, Commit, Config, Due, Outcome, Partition, RedisConfig, Store};
use parlor_testbed::{Cluster, Options, Redis, Sentinel};

use crate::script::{Ear, bytes, entry, key, log, pair, put, step, stored};

#[tokio::test]
async fn the_embedded_store_keeps_the_contract() {
    let dir = tempfile::tempdir().unwrap();
    let config = Config::Embedded { dir: dir.path().to_owned() };
    let store = parlor_store::open(config.clone()).await.unwrap();
    check((store.clone(), store), config).await;
}

#[tokio::test]
async fn a_single_redis_keeps_the_contract() {
    let redis = Redis::start().await;
    check_redis(RedisConfig::new(redis.url())).await;
}

#[tokio::test]
async fn a_single_redis_with_tls_a_user_and_a_database_keeps_the_contract() {
    let redis = Redis::start_with(Options::default().secure()).await;
    check_redis(RedisConfig { ca_file: redis.ca_file(), ..RedisConfig::new(redis.url() + "/3") }).await;
}

#[tokio::test]
async fn a_sharded_redis_behind_one_address_keeps_the_contract() {
    let redis = Redis::start_sharded().await;
    check_redis(RedisConfig::new(redis.url())).await;
    assert_eq!(redis.info("errorstat_CROSSSLOT").await, "");
}

#[tokio::test]
async fn a_cluster_keeps_the_contract() {
    let cluster = Cluster::start().await;
    check_redis(RedisConfig::new(cluster.url())).await;
}

#[tokio::test]
async fn a_cluster_with_tls_a_user_and_replicas_keeps_the_contract() {
    let cluster = Cluster::start_with(Options::default().secure().config("cluster-node-timeout 15000"), 1).await;
    check_redis(RedisConfig { ca_file: cluster.ca_file(), min_replicas: 1, ..RedisConfig::new(cluster.url()) }).await;
}

#[tokio::test]
async fn sentinel_with_tls_a_user_and_replicas_keeps_the_contract() {
    let sentinel = Sentinel::start_with(Options::default().secure(), 1).await;
    check_redis(RedisConfig { ca_file: sentinel.ca_file(), min_replicas: 1, ..RedisConfig::new(sentinel.url()) }).await;
}

async fn check_redis(config: RedisConfig) {
    check(pair(config.clone()).await, Config::Redis(config)).await;
}

/// Runs every rule on one store, since starting it is what takes the time. `other` is another replica's handle.
async fn check((store, other): (Arc<dyn Store>, Arc<dyn Store>), config: Config) {
    store.ping().await.unwrap();
    a_commit_needs_the_version_that_was_read(&*store).await;
    a_conflict_changes_nothing(&*store).await;
    a_resent_commit_is_stored_once(&*store).await;
    of_racing_commits_one_wins(&*store, &*other).await;
    a_log_is_read_by_position(&*store).await;
    a_commit_may_be_large(&*store).await;
    an_index_is_read_in_byte_order(&*store).await;
    pages_over_all_partitions_are_their_union(&*store).await;
    a_claim_is_a_lease(&*store).await;
    no_two_callers_get_the_same_claim(&*store, &*other).await;
    a_crowded_partition_does_not_starve_another(&*store).await;
    a_scan_lists_every_due_time_while_they_change(&*store).await;
    listeners_hear_notifying_commits_from_any_replica(&*store, &*other).await;
    a_dropped_commit_that_happens_is_heard(&*store).await;
    a_deletion_takes_the_log_and_the_due_time(&*store).await;
    let kept =
        Commit { due: Due::At(u64::MAX), index: vec![entry("kept", b"\xff")], ..step(&key(63, "kept"), None, "a") };
    stored(&*store, kept).await;
    drop((store, other));

    let left = parlor_store::inventory(config).await.unwrap();
    let about = |name: &str| left.iter().filter(|line| line.contains(name)).collect::<Vec<_>>();
    assert_eq!(about("kept"), ["due kept", r"index kept \xff", "record kept"]);
    assert!(about("doomed").is_empty() && about("scratch").is_empty(), "{left:?}");
}

async fn a_commit_needs_the_version_that_was_read(store: &dyn Store) {
    let (key, twin) = (key(1, "record"), key(2, "record"));
    assert_eq!(store.read(&key).await.unwrap(), None);
    let first = stored(store, put(&key, None, "one")).await;
    assert_eq!(store.commit(put(&key, None, "again")).await.unwrap(), Outcome::Conflict);
    let second = stored(store, put(&key, first, "")).await;
    assert_eq!(store.commit(put(&key, first, "stale")).await.unwrap(), Outcome::Conflict);
    assert_eq!(store.commit(Commit::new(key.clone(), first, Change::Delete)).await.unwrap(), Outcome::Conflict);
    let record = store.read(&key).await.unwrap().unwrap();
    assert_eq!((Some(record.version), record.value), (second, Bytes::new()));
    assert_eq!(store.commit(put(&twin, second, "elsewhere")).await.unwrap(), Outcome::Conflict);
}

async fn a_conflict_changes_nothing(store: &dyn Store) {
    let key = key(3, "conflict");
    stored(store, step(&key, None, "a")).await;
    let loser = Commit { due: Due::At(1), index: vec![entry("lost", b"m")], ..step(&key, None, "b") };
    assert_eq!(store.commit(loser).await.unwrap(), Outcome::Conflict);
    assert_eq!(log(store, &key).await, ["a"]);
    assert!(store.range(key.partition, "lost", b"", 9).await.unwrap().is_empty());
    assert!(store.claim_due(9, 99, 9).await.unwrap().is_empty());
}

async fn a_resent_commit_is_stored_once(store: &dyn Store) {
    let key = key(4, "resent");
    let commit = step(&key, None, "a");
    stored(store, commit.clone()).await;
    stored(store, commit).await;
    assert_eq!(log(store, &key).await, ["a"]);
}

async fn of_racing_commits_one_wins(store: &dyn Store, other: &dyn Store) {
    let key = key(5, "race");
    let outcomes = join_all((0..40).map(|n| [store, other][n % 2].commit(step(&key, None, "a")))).await;
    assert_eq!(outcomes.into_iter().filter(|outcome| *outcome.as_ref().unwrap() == Outcome::Committed).count(), 1);
    assert_eq!(log(other, &key).await, ["a"]);
}

async fn a_log_is_read_by_position(store: &dyn Store) {
    let key = key(6, "log");
    assert!(log(store, &key).await.is_empty());
    let version = stored(store, put(&key, None, "no entry")).await;
    assert!(log(store, &key).await.is_empty());
    let version =
        stored(store, Commit { append: vec![bytes("a"), bytes(""), bytes("c")], ..put(&key, version, "x") }).await;
    let version = stored(store, put(&key, version, "y")).await;
    stored(store, step(&key, version, "d")).await;
    for (from, limit, entries) in [
        (0, 9, &["a", "", "c", "d"][..]),
        (0, 4, &["a", "", "c", "d"]),
        (1, 2, &["", "c"]),
        (3, u32::MAX, &["d"]),
        (4, 1, &[]),
        (0, 0, &[]),
        (u32::MAX, u32::MAX, &[]),
    ] {
        assert_eq!(store.read_log(&key, from, limit).await.unwrap(), entries, "{limit} from {from}");
    }
}

async fn a_commit_may_be_large(store: &dyn Store) {
    let (key, value) = (key(7, "large"), "v".repeat(200_000));
    let append: Vec<_> = (0..9000).map(|n| bytes(&n.to_string())).collect();
    stored(store, Commit { append: append.clone(), ..put(&key, None, &value) }).await;
    assert_eq!(log(store, &key).await, append);
    assert_eq!(store.read(&key).await.unwrap().unwrap().value, value);
}

async fn an_index_is_read_in_byte_order(store: &dyn Store) {
    let key = key(8, "indexed");
    let members: [&[u8]; 5] = [b"\0", b"+", b"a", b"a\0", b"\xff"];
    let index = members.iter().rev().map(|member| entry("order", member)).chain([entry("order2", b"b")]).collect();
    let version = stored(store, Commit { index, ..put(&key, None, "") }).await;
    assert_eq!(store.range(key.partition, "order", b"", usize::MAX).await.unwrap(), members);
    assert_eq!(store.range(key.partition, "order", b"+", 2).await.unwrap(), members[2..4]);
    assert!(store.range(key.partition, "order", b"", 0).await.unwrap().is_empty());
    assert!(store.range(Partition::of(9), "order", b"", 9).await.unwrap().is_empty());

    let unindex = members.iter().map(|member| entry("order", member)).collect();
    stored(store, Commit { unindex, index: vec![entry("order", b"a")], ..put(&key, version, "") }).await;
    assert_eq!(store.range(key.partition, "order", b"", 9).await.unwrap(), ["a"]);
}

async fn pages_over_all_partitions_are_their_union(store: &dyn Store) {
    let mut all = BTreeSet::new();
    for partition in 0..Partition::COUNT {
        // One partition holds a long run of its own, and one member is everywhere.
        let numbers =
            (0..3).map(|n| n * 64 + u32::from(partition)).chain((200..260).filter(|_| partition == 5)).chain([7]);
        let index: Vec<_> = numbers.map(|n| entry(["even", "odd"][n as usize % 2], &n.to_be_bytes())).collect();
        all.extend(index.iter().map(|entry| entry.member.clone()));
        stored(store, Commit { index, ..put(&key(partition, "spread"), None, "") }).await;
    }
    let indexes = ["even".to_owned(), "odd".to_owned()];
    let mut listed = Vec::<Bytes>::new();
    while listed.len() < all.len() {
        let page = store.range_everywhere(&indexes, listed.last().map_or(&[], |last| last), 35).await.unwrap();
        assert_eq!(page.len(), 35.min(all.len() - listed.len()));
        listed.extend(page);
    }
    assert_eq!(listed, Vec::from_iter(all));
    for index in indexes.iter().cloned().chain(["unused".to_owned()]) {
        let each = join_all(Partition::all().map(|partition| store.range(partition, &index, b"", 1_000))).await;
        let members: Vec<_> = each.into_iter().flat_map(Result::unwrap).collect();
        assert_eq!(store.count_everywhere(&index).await.unwrap(), members.len() as u64);
        for last in members.iter().step_by(17) {
            let count = members.iter().filter(|&member| member <= last).count() as u64;
            assert_eq!(store.count_up_to(&index, last).await.unwrap(), count);
            assert_eq!(store.count_up_to(&index, &[&last[..], b"\0"].concat()).await.unwrap(), count);
        }
        assert_eq!(store.count_up_to(&index, b"\xff").await.unwrap(), members.len() as u64);
    }
    assert_eq!(store.range_everywhere(&indexes[1..], b"", 1).await.unwrap(), [&1u32.to_be_bytes()[..]]);
    assert!(store.range_everywhere(&indexes, b"", 0).await.unwrap().is_empty());
    assert!(store.range_everywhere(&[], b"", 9).await.unwrap().is_empty());
}

async fn a_claim_is_a_lease(store: &dyn Store) {
    const T: u64 = 1_800_000_000_123;
    let key = key(10, "lease");
    let claim = async |now| {
        store
            .claim_due(T + now, T + now + 100, 9)
            .await
            .unwrap()
            .iter()
            .map(|c| (c.key.clone(), c.due - T))
            .collect::<Vec<_>>()
    };
    let version = stored(store, Commit { due: Due::At(T + 10), ..put(&key, None, "") }).await;
    assert_eq!(claim(9).await, []);
    assert_eq!(claim(10).await, [(key.clone(), 10)]);
    let version = stored(store, put(&key, version, "keeps the lease")).await;
    assert_eq!(claim(109).await, []);
    assert_eq!(claim(120).await, [(key.clone(), 110)]);
    let version = stored(store, Commit { due: Due::At(T + 130), ..put(&key, version, "") }).await;
    assert_eq!(claim(130).await, [(key.clone(), 130)]);
    stored(store, Commit { due: Due::Never, ..put(&key, version, "") }).await;
    assert_eq!(claim(9999).await, []);
}

async fn no_two_callers_get_the_same_claim(store: &dyn Store, other: &dyn Store) {
    let commits = (0..200).map(|n| Commit { due: Due::At(5), ..put(&key(n, &format!("job{n}")), None, "") });
    join_all(commits.map(|commit| stored(store, commit))).await;
    let mut claimed = HashSet::new();
    for _ in 0..200 {
        for claims in join_all([store, other, store].map(|store| store.claim_due(5, u64::MAX, 30))).await {
            let claims = claims.unwrap();
            assert!(claims.len() <= 30);
            assert!(claims.into_iter().all(|claim| claimed.insert(claim.key)));
        }
        if claimed.len() == 200 {
            return;
        }
    }
    panic!("only {} were claimed", claimed.len());
}

async fn a_crowded_partition_does_not_starve_another(store: &dyn Store) {
    let crowd = (0..50).map(|n| Commit { due: Due::At(7), ..put(&key(0, &format!("crowd{n}")), None, "") });
    join_all(crowd.map(|commit| stored(store, commit))).await;
    stored(store, Commit { due: Due::At(6), ..put(&key(63, "lonely"), None, "") }).await;
    let claims = store.claim_due(7, u64::MAX, 10).await.unwrap();
    assert!(claims.len() == 10 && claims.iter().any(|claim| claim.key.name == "lonely"), "{claims:?}");
    assert_eq!(store.claim_due(7, u64::MAX, 100).await.unwrap().len(), 41);
}

async fn a_scan_lists_every_due_time_while_they_change(store: &dyn Store) {
    let (partition, timed) = (Partition::of(14), |n: u64| key(14, &format!("timed{n}")));
    let set = |n, version, time| stored(store, Commit { due: Due::At(time), ..put(&timed(n), version, "") });
    let mut versions = join_all((0..300).map(|n| set(n, None, 50_000 + n))).await;
    stored(store, put(&key(14, "untimed"), None, "")).await;
    let (mut listed, mut cursor, mut time) = (HashSet::new(), Some(Bytes::new()), 50_000);
    while let Some(from) = cursor {
        let page = store.scan_due(partition, &from, 40).await.unwrap();
        assert!(page.keys.iter().all(|key| key.partition == partition));
        listed.extend(page.keys.into_iter().filter(|key| key.name.contains("timed")));
        cursor = page.next;
        // The latest of those that are not listed yet becomes the earliest of all.
        if let Some(n) = (0..300).rfind(|n| !listed.contains(&timed(*n))) {
            time -= 1;
            versions[n as usize] = set(n, versions[n as usize], time).await;
        }
    }
    assert_eq!(listed, (0..300).map(timed).collect());
    assert!(store.claim_due(40_000, u64::MAX, 9).await.unwrap().is_empty());
}

async fn listeners_hear_notifying_commits_from_any_replica(store: &dyn Store, other: &dyn Store) {
    let key = key(11, "watched");
    let (near, _near) = Ear::on(store, &key).await;
    let (far, _far) = Ear::on(other, &key).await;
    let (gone, subscription) = Ear::on(other, &key).await;
    drop(subscription);

    let version = stored(store, Commit { notify: false, ..step(&key, None, "quiet") }).await;
    assert_eq!(store.commit(step(&key, None, "refused")).await.unwrap(), Outcome::Conflict);
    let version = stored(store, Commit { append: vec![bytes(""), bytes("a")], ..step(&key, version, "") }).await;
    assert_eq!(near.entries(), ["", "a"]);
    far.learns(other, &key, "a").await;
    near.take();
    stored(other, step(&key, version, "b")).await;
    near.learns(store, &key, "b").await;
    assert_eq!(gone.take(), []);
}

async fn a_dropped_commit_that_happens_is_heard(store: &dyn Store) {
    let key = key(12, "dropped");
    let (ear, _subscription) = Ear::on(store, &key).await;
    let _ = store.commit(step(&key, None, "a")).now_or_never();
    // A later commit of the same caller is applied after the dropped one, if that is at all.
    if store.commit(put(&key, None, "probe")).await.unwrap() == Outcome::Conflict {
        ear.learns(store, &key, "a").await;
    } else {
        assert!(log(store, &key).await.is_empty());
    }
}

async fn a_deletion_takes_the_log_and_the_due_time(store: &dyn Store) {
    let (key, index) = (key(13, "doomed"), vec![entry("doomed", b"m")]);
    let version = stored(store, Commit { due: Due::At(1), index: index.clone(), ..step(&key, None, "a") }).await;
    let (ear, _subscription) = Ear::on(store, &key).await;
    stored(store, Commit { unindex: index, notify: true, ..Commit::new(key.clone(), version, Change::Delete) }).await;
    assert!(ear.take().contains(&Some(Vec::new())));
    assert_eq!(store.read(&key).await.unwrap(), None);
    assert!(log(store, &key).await.is_empty());
    assert!(store.claim_due(9, 99, 9).await.unwrap().is_empty());
}
