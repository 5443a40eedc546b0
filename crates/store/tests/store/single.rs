//! Faults of a single Redis and of the way to it.

use parlor_store::{Change, Commit, Due, Error, RedisConfig};
use parlor_testbed::{Options, Redis, until};

use crate::script::{Ear, entry, insist, key, log, open, pair, put, step, stored};

#[tokio::test]
async fn calls_fail_while_redis_is_away_and_all_resumes_when_it_is_back() {
    let (redis, key) = (Redis::start_with(Options::default().durable()).await, key(1, "match"));
    let (store, other) = pair(RedisConfig::new(redis.url())).await;
    let (ear, _subscription) = Ear::on(&*other, &key).await;
    let version = stored(&*store, step(&key, None, "a")).await;

    redis.kill();
    assert!(matches!(store.read(&key).await, Err(Error::Unavailable(_))));
    assert!(store.ping().await.is_err() && store.claim_due(1, 2, 3).await.is_err());
    assert!(store.subscribe(&key, ear.clone()).await.is_err());

    redis.restart().await;
    ear.missed().await;
    insist(&*store, step(&key, version, "b")).await;
    ear.learns(&*other, &key, "b").await;
    assert_eq!(log(&*store, &key).await, ["a", "b"]);
}

#[tokio::test]
async fn a_frozen_redis_fails_calls_and_a_commit_that_lands_late_is_heard() {
    let (redis, key) = (Redis::start().await, key(1, "match"));
    let store = open(RedisConfig::new(redis.url())).await;
    let (ear, _subscription) = Ear::on(&*store, &key).await;
    redis.pause();
    let commit = step(&key, None, "a");
    assert!(matches!(store.commit(commit.clone()).await, Err(Error::Unavailable(_))));
    ear.take();
    redis.resume();
    until("the store is back", || async { store.ping().await.is_ok() }).await;
    ear.learns(&*store, &key, "a").await;
    stored(&*store, commit).await;
    assert_eq!(log(&*store, &key).await, ["a"]);
}

#[tokio::test]
async fn a_commit_whose_reply_is_lost_is_stored_once() {
    let (redis, key) = (Redis::start_with(Options::default().linked()).await, key(1, "match"));
    let store = open(RedisConfig::new(redis.url())).await;
    redis.link().drop_commit_replies(2);
    insist(&*store, step(&key, None, "a")).await;
    assert_eq!(redis.link().replies_to_drop(), 0);
    assert_eq!(log(&*store, &key).await, ["a"]);
}

#[tokio::test]
async fn a_cut_or_silent_subscription_is_mended_and_reported() {
    let (redis, key) = (Redis::start_with(Options::default().linked()).await, key(1, "match"));
    let (store, other) = pair(RedisConfig::new(redis.url())).await;
    let (ear, _subscription) = Ear::on(&*other, &key).await;
    redis.link().cut();
    ear.missed().await;
    redis.link().mute_subscribers();
    insist(&*store, step(&key, None, "a")).await;
    ear.learns(&*other, &key, "a").await;
}

#[tokio::test]
async fn flushed_scripts_are_loaded_again() {
    let (redis, key) = (Redis::start().await, key(1, "match"));
    let store = open(RedisConfig::new(redis.url())).await;
    redis.command::<()>(&["SCRIPT", "FLUSH"]).await;
    stored(&*store, Commit { due: Due::At(1), ..put(&key, None, "a") }).await;
    redis.command::<()>(&["SCRIPT", "FLUSH"]).await;
    assert_eq!(store.claim_due(1, 2, 3).await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_full_redis_refuses_a_commit_whole_and_can_free_itself() {
    let (redis, key) = (Redis::start().await, key(1, "match"));
    let store = open(RedisConfig::new(redis.url())).await;
    let version = stored(&*store, Commit { due: Due::At(1), ..step(&key, None, "a") }).await;
    redis.command::<()>(&["CONFIG", "SET", "maxmemory", "1"]).await;

    let refused = Commit { index: vec![entry("lobby", b"m")], ..step(&key, version, "b") };
    assert!(matches!(store.commit(refused).await, Err(Error::Full)));
    assert!(matches!(store.ping().await, Err(Error::Full)));
    let store = open(RedisConfig::new(redis.url())).await;
    assert_eq!(log(&*store, &key).await, ["a"]);
    assert!(store.range(key.partition, "lobby", b"", 9).await.unwrap().is_empty());

    assert_eq!(store.scan_due(key.partition, b"", 9).await.unwrap().keys, std::slice::from_ref(&key));
    assert_eq!(store.claim_due(1, 2, 3).await.unwrap().len(), 1);
    let version = stored(&*store, Commit { cleanup: true, ..step(&key, version, "ended") }).await;
    stored(&*store, Commit::new(key, version, Change::Delete)).await;
    assert_eq!(redis.command::<u32>(&["DBSIZE"]).await, 1, "only the layout marker is left");
}

#[tokio::test]
async fn a_damaged_key_fails_alone_and_before_any_write() {
    let (redis, damaged, sound) = (Redis::start().await, key(1, "damaged"), key(1, "sound"));
    let store = open(RedisConfig::new(redis.url())).await;
    stored(&*store, Commit { index: vec![entry("damaged", b"m")], ..put(&damaged, None, "a") }).await;
    for key in redis.command::<Vec<String>>(&["KEYS", "*damaged"]).await {
        redis.command::<()>(&["SET", &key, "?"]).await;
    }
    assert!(matches!(store.read(&damaged).await, Err(Error::Corrupt(name)) if name == "damaged"));
    let halfway = Commit { index: vec![entry("damaged", b"n")], ..step(&sound, None, "a") };
    assert!(matches!(store.commit(halfway).await, Err(Error::Corrupt(_))));
    stored(&*store, step(&sound, None, "b")).await;
}

#[tokio::test]
async fn a_commit_is_published_once_and_only_for_another_replica() {
    let (redis, key) = (Redis::start().await, key(1, "match"));
    let (store, other) = pair(RedisConfig::new(redis.url())).await;
    let (near, _near) = Ear::on(&*store, &key).await;
    let version = stored(&*store, step(&key, None, "a")).await;
    assert_eq!(redis.info("cmdstat_spublish").await, "");

    let far = [Ear::on(&*other, &key).await, Ear::on(&*other, &key).await];
    let version = stored(&*store, step(&key, version, "b")).await;
    assert!(redis.info("cmdstat_spublish").await.starts_with("calls=1,"));
    stored(&*other, step(&key, version, "c")).await;
    until("all have heard", || async { near.entries().len() >= 3 && far[1].0.entries().len() >= 2 }).await;
    assert_eq!(near.entries(), ["a", "b", "c"]);
}

#[tokio::test]
async fn dropped_subscriptions_and_stores_leave_nothing_in_redis() {
    let redis = Redis::start().await;
    let store = open(RedisConfig::new(redis.url())).await;
    let channels = || async { redis.command::<Vec<String>>(&["PUBSUB", "SHARDCHANNELS"]).await.len() };
    let _kept = Ear::on(&*store, &key(0, "0")).await;
    let kept = channels().await;
    for n in 0..200 {
        drop(Ear::on(&*store, &key(n % 7, &(n % 7).to_string())).await);
    }
    until("the subscriptions have ended", || async { channels().await == kept }).await;
    drop(store);
    until("the connections have closed", || async { redis.info("connected_clients").await == "1" }).await;
}

#[tokio::test]
async fn a_log_costs_little_more_than_its_bytes() {
    let (redis, key) = (Redis::start().await, key(1, "match"));
    let store = open(RedisConfig::new(redis.url())).await;
    let mut version = None;
    for n in 0..300 {
        let commit = Commit { append: vec![vec![1; 100].into()], ..put(&key, version, &"v".repeat(380 + n % 40)) };
        version = stored(&*store, commit).await;
    }
    let keys: Vec<String> = redis.command(&["KEYS", "*match"]).await;
    let bytes: u32 = redis.command(&["MEMORY", "USAGE", &keys[0], "SAMPLES", "0"]).await;
    assert!(bytes < 300 * 130, "{bytes}");
}

#[tokio::test]
async fn a_poll_finds_its_own_due_times_at_once_and_another_handles_in_time_and_else_asks_nothing() {
    let redis = Redis::start().await;
    let (store, other) = pair(RedisConfig::new(redis.url())).await;
    let (own, foreign) = (key(1, "own"), key(2, "foreign"));
    let poll = async |now| {
        let claims = store.poll_due(now, now + 60_000, 9).await.unwrap();
        claims.into_iter().map(|claim| claim.key.name).collect::<Vec<_>>()
    };
    assert_eq!(poll(10_000).await, [""; 0]);
    stored(&*store, Commit { due: Due::At(10_500), ..put(&own, None, "a") }).await;
    stored(&*other, Commit { due: Due::At(13_000), ..put(&foreign, None, "a") }).await;

    let reads = async || redis.info("cmdstat_zrange").await;
    let before = reads().await;
    assert_eq!((poll(10_499).await, reads().await), (vec![], before));
    assert_eq!(poll(10_500).await, ["own"]);
    assert_eq!(poll(13_000).await, ["foreign"]);
    // A lease that runs out is a due time too.
    assert_eq!(poll(70_499).await, [""; 0]);
    assert_eq!(poll(70_500).await, ["own"]);
}
