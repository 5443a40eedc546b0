//! A whole match on each topology, over TLS, as a user with only the documented rights.

use std::path::PathBuf;

use parlor_proto::v1::MatchState;
use parlor_testbed::{ACL_RULES, Cluster, Options, Redis, Sentinel};
use parlor_tests::{Launch, play_out, table};

async fn plays_a_match(url: String, ca_file: Option<PathBuf>, min_replicas: u32) {
    let launch = Launch::new()
        .flag("--redis-url", url)
        .flag("--redis-ca-file", ca_file.unwrap().display())
        .flag("--redis-min-replicas", min_replicas)
        .flag("--heartbeat", "5m");
    let (one, two) = tokio::join!(launch.start(), launch.start());
    let players = [one.guest("Ann").await, one.guest("Bob").await];
    let id = players[0].create(table("battle_sheep", 2)).await.unwrap().id;
    let mut feed = two.anonymous().stream_after(&id, 0, 0).await.unwrap();
    players[1].join(&id).await.unwrap();

    let end = play_out(&id, &players, 1).await;
    assert_eq!(end.state(), MatchState::Finished);
    assert_eq!(feed.rest().await.len(), end.sequence as usize);
    let logs = one.logs() + &two.logs();
    assert!(!logs.contains("secret") && !logs.contains("NOPERM"), "{logs}");
}

#[tokio::test]
async fn a_single_redis_serves_a_match() {
    let redis = Redis::start_with(Options::default().secure()).await;
    plays_a_match(redis.url(), redis.ca_file(), 0).await;
}

#[tokio::test]
async fn sentinel_serves_a_match() {
    let sentinel = Sentinel::start_with(Options::default().secure(), 1).await;
    plays_a_match(sentinel.url(), sentinel.ca_file(), 1).await;
}

#[tokio::test]
async fn a_cluster_serves_a_match() {
    let cluster = Cluster::start_with(Options::default().secure(), 0).await;
    plays_a_match(cluster.url(), cluster.ca_file(), 0).await;
}

#[test]
fn the_manual_lists_the_rights_that_are_tested() {
    let manual = include_str!("../../../docs/durability.md");
    let (_, rules) = manual.split_once("user parlor on >PASSWORD").unwrap();
    assert_eq!(rules.lines().next().unwrap().trim(), ACL_RULES);
}

#[tokio::test]
async fn a_redis_that_can_lose_matches_is_warned_of_even_without_config() {
    let careless = Redis::start_with(Options::default().secure().config("maxmemory-policy allkeys-lru")).await;
    let launch = Launch::new().flag("--redis-url", careless.url());
    let server = launch.flag("--redis-ca-file", careless.ca_file().unwrap().display()).start().await;
    server.logged("set maxmemory-policy noeviction").await;
    server.logged("set appendonly yes").await;

    let careful = Redis::start_with(Options::default().durable()).await;
    let logs = Launch::new().flag("--redis-url", careful.url()).start().await.logs();
    assert!(!logs.contains("noeviction") && !logs.contains("appendonly"), "{logs}");
}
