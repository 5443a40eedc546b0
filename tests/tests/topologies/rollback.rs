//! A Redis that comes back with older data: clients are told so, and are never shown a spliced history.

use parlor_client::{Client, Update};
use parlor_proto::v1::{ErrorReason, Match, MatchState};
use parlor_testbed::Redis;
use parlor_tests::{Launch, Player, RandomPlay, Refused, Server, Signal, eventually, legal_moves, table, within};

/// Two replicas and a match, of which Redis has saved the first two moves.
struct Scene {
    redis: Redis,
    servers: [Server; 2],
    players: [Player; 2],
    id: String,
}

impl Scene {
    async fn new() -> Self {
        let redis = Redis::start().await;
        let launch = Launch::new().flag("--redis-url", redis.url()).flag("--heartbeat", "5m");
        let servers = [launch.start().await, launch.start().await];
        let players = [servers[0].guest("Ann").await, servers[0].guest("Bob").await];
        let id = players[0].create(table("battle_sheep", 2)).await.unwrap().id;
        players[1].join(&id).await.unwrap();
        let scene = Self { redis, servers, players, id };
        scene.play(2).await;
        scene.redis.command::<()>(&["SAVE"]).await;
        scene
    }

    async fn play(&self, moves: usize) {
        RandomPlay::new(&self.id, &self.players, 1).steps(moves).await;
    }

    async fn roll_back(&self) -> Match {
        self.redis.restart().await;
        eventually("the store's return", async || self.players[0].get(&self.id).await.ok()).await
    }
}

#[tokio::test]
async fn an_open_stream_and_a_tagged_call_are_told_that_history_changed() {
    let scene = Scene::new().await;
    scene.play(2).await;
    let (mover, lost) = RandomPlay::new(&scene.id, &scene.players, 1).turn().await.unwrap();
    let mut feed = mover.stream(&scene.id).await.unwrap();
    feed.snapshot().await;

    assert_eq!(scene.roll_back().await.sequence, lost.sequence - 2);
    feed.try_event().await.refused(ErrorReason::HistoryChanged);
    mover.play(&lost, &legal_moves(&lost)[0]).await.refused(ErrorReason::HistoryChanged);

    // The same moves again reach the same number and position, under another tag.
    scene.play(2).await;
    assert_eq!(mover.get(&scene.id).await.unwrap().sequence, lost.sequence);
    mover.play(&lost, &legal_moves(&lost)[0]).await.refused(ErrorReason::HistoryChanged);
    mover.stream_after(&scene.id, lost.sequence, lost.tag).await.refused(ErrorReason::HistoryChanged);
}

#[tokio::test]
async fn a_replica_that_slept_through_a_rollback_does_not_splice_the_longer_new_history_on() {
    let scene = Scene::new().await;
    let mut feed = scene.servers[1].anonymous().stream(&scene.id).await.unwrap();
    feed.snapshot().await;
    scene.play(1).await;
    feed.event().await;

    scene.servers[1].signal(Signal::SIGSTOP);
    scene.roll_back().await;
    scene.play(3).await;
    scene.servers[1].signal(Signal::SIGCONT);
    feed.try_event().await.refused(ErrorReason::HistoryChanged);
}

#[tokio::test]
async fn the_rust_client_starts_again_from_a_snapshot_and_plays_to_the_end() {
    let scene = Scene::new().await;
    scene.play(4).await;
    let mut followed = Vec::new();
    for (player, server) in scene.players.iter().zip(&scene.servers) {
        let client = Client::new(server.url()).unwrap();
        client.set_session(player.session.clone());
        followed.push(client.follow(&scene.id).await.unwrap());
    }
    scene.roll_back().await;

    let plays = followed.into_iter().map(async |mut live| {
        let mut snapshots = 0;
        while let Some(update) = live.next().await.unwrap() {
            snapshots += u32::from(matches!(update, Update::Snapshot(_)));
            if let Some(chosen) = live.legal_moves().first().cloned() {
                live.submit(chosen).await.unwrap();
            }
        }
        (snapshots, live.current().state())
    });
    for (snapshots, state) in within("the match's end", futures_util::future::join_all(plays)).await {
        assert!(snapshots > 1);
        assert_eq!(state, MatchState::Finished);
    }
}
