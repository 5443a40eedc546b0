//! The manual's ways to back up and restore.

use parlor_proto::v1::MatchState;
use parlor_testbed::{Options, Redis, until};
use parlor_tests::{Launch, Player, RandomPlay, Server, play_out, table};

async fn begin_match(server: &Server) -> (String, [Player; 2]) {
    let players = [server.guest("Ann").await, server.guest("Bob").await];
    let id = players[0].create(table("battle_sheep", 2)).await.unwrap().id;
    players[1].join(&id).await.unwrap();
    RandomPlay::new(&id, &players, 1).steps(3).await;
    (id, players)
}

#[tokio::test]
async fn a_snapshot_restored_into_a_new_redis_plays_on_with_the_same_tokens() {
    let (old, new) = (Redis::start_with(Options::default().durable()).await, Redis::start().await);
    let server = Launch::new().flag("--redis-url", old.url()).start().await;
    let (id, players) = begin_match(&server).await;
    old.command::<()>(&["SAVE"]).await;

    std::fs::copy(old.dir().join("dump.rdb"), new.dir().join("dump.rdb")).unwrap();
    new.restart().await;
    new.command::<()>(&["CONFIG", "SET", "appendonly", "yes"]).await;
    until("the append-only file is written", || async { new.info("aof_rewrite_in_progress").await == "0" }).await;
    new.command::<()>(&["CONFIG", "REWRITE"]).await;
    std::fs::remove_file(new.dir().join("dump.rdb")).unwrap();
    new.restart().await;

    let server = Launch::new().flag("--redis-url", new.url()).start().await;
    assert_eq!(play_out(&id, &players.map(|player| player.on(&server)), 1).await.state(), MatchState::Finished);
}

#[tokio::test]
async fn a_copy_of_a_stopped_data_directory_plays_on_with_the_same_tokens() {
    let (mut server, copy) = (Launch::new().start().await, tempfile::tempdir().unwrap());
    let (id, players) = begin_match(&server).await;
    server.stop().await;
    std::fs::copy(server.folder().join("parlor-data/parlor.redb"), copy.path().join("parlor.redb")).unwrap();

    let server = Launch::new().flag("--data-dir", copy.path().display()).start().await;
    assert_eq!(play_out(&id, &players.map(|player| player.on(&server)), 1).await.state(), MatchState::Finished);
}
