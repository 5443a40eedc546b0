//! Streams are gapless, once, in order and resumable.

use parlor_proto::v1::stream_events_response::Item;
use parlor_proto::v1::{Heartbeat, StreamEventsRequest};

use crate::prelude::*;

also_archived!(
    a_stream_resumes_after_any_event_on_any_replica,
    a_stream_of_a_match_that_is_over_gives_its_snapshot_and_closes,
);

#[tokio::test]
async fn a_stream_begins_with_a_snapshot_and_goes_on_from_it() {
    let service = Service::redis(2).await;
    let (id, players) = service.running(table("battle_sheep", 2)).await;
    let mut play = RandomPlay::new(&id, &players, 1);
    play.steps(3).await;

    let mut feed = players[0].stream(&id).await.unwrap();
    let first = feed.message().await.unwrap().unwrap();
    let snapshot = players[0].get(&id).await.unwrap();
    assert_eq!(first.item, Some(Item::Snapshot(snapshot.clone())));
    assert!(instant(first.server_time) >= instant(snapshot.create_time));
    for sequence in snapshot.sequence + 1..snapshot.sequence + 5 {
        play.step().await;
        assert_eq!(feed.event().await.sequence, sequence);
    }
}

#[tokio::test]
async fn a_stream_resumes_after_any_event_on_any_replica() {
    let service = Service::redis(2).await;
    let (id, players) = service.running(table("pachisi", 2)).await;
    RandomPlay::new(&id, &players, 2).steps(10).await;
    players[1].resign(&id).await.unwrap();
    service.put_away(&id).await;

    let events = players[0].history(&id).await;
    for (seen, event) in (1..).zip(&events) {
        let mut feed = players[0].stream_after(&id, event.sequence, event.tag).await.unwrap();
        assert_eq!(feed.rest().await, events[seen..]);
    }
}

async fn open_streams_during_play(service: Service) {
    let (id, players) = service.running(table("pachisi", 2)).await;
    let mut play = RandomPlay::new(&id, &players, 3);
    let mut feeds = Vec::new();
    for _ in 0..25 {
        let (_, fresh, replay) =
            tokio::join!(play.steps(2), players[0].stream(&id), players[1].stream_after(&id, 0, 0));
        let mut fresh = fresh.expect("a stream opens");
        feeds.extend([(fresh.snapshot().await.sequence, fresh), (0, replay.expect("a stream opens"))]);
    }
    let last = players[0].resign(&id).await.expect("the match still runs").sequence;
    // Together, because streams that share a connection share its flow-control window.
    join_all(feeds.into_iter().map(async |(seen, mut feed)| {
        let sequences: Vec<_> = feed.rest().await.iter().map(|event| event.sequence).collect();
        assert_eq!(sequences, (seen + 1..=last).collect::<Vec<_>>());
    }))
    .await;
}

#[tokio::test]
async fn streams_opened_during_play_miss_nothing_on_redis() {
    open_streams_during_play(Service::redis(2).await).await;
}

#[tokio::test]
async fn streams_opened_during_play_miss_nothing_on_the_embedded_store() {
    open_streams_during_play(Service::embedded().await).await;
}

#[tokio::test]
async fn a_live_event_does_not_wait_for_the_heartbeat() {
    let service = Service::start(Store::redis().await, 2, Launch::new().flag("--heartbeat", "10m")).await;
    let (id, players) = service.running(table("battle_sheep", 2)).await;
    let mut feed = players[1].on(&service.replicas[1]).stream(&id).await.unwrap();
    feed.snapshot().await;
    let answer = any_move(&id, &players[0].on(&service.replicas[0])).await;
    assert_eq!(feed.event().await.tag, answer.tag);
}

#[tokio::test]
async fn a_heartbeat_follows_silence_and_names_the_last_event() {
    let service = Service::start(Store::Embedded, 1, Launch::new().flag("--heartbeat", "100ms")).await;
    let (id, players) = service.running(table("battle_sheep", 2)).await;
    let Event { sequence, tag, time, position, .. } = any_move(&id, &players[0]).await;
    let deadline = position.unwrap().deadline;

    let mut feed = players[1].stream_after(&id, sequence, 0).await.unwrap();
    for _ in 0..2 {
        let message = feed.message().await.unwrap().unwrap();
        assert_eq!(message.item, Some(Item::Heartbeat(Heartbeat { sequence, tag, deadline })));
        assert!(instant(message.server_time) > instant(time));
    }
}

#[tokio::test]
async fn a_stream_of_a_match_that_is_over_gives_its_snapshot_and_closes() {
    let service = Service::embedded().await;
    let (id, players) = service.running(table("pachisi", 2)).await;
    let over = players[0].resign(&id).await.unwrap();
    service.put_away(&id).await;
    let mut feed = players[0].stream(&id).await.unwrap();
    assert_eq!(feed.snapshot().await, over);
    assert_eq!(feed.message().await.unwrap(), None);
}

#[tokio::test]
async fn a_stream_can_omit_legal_moves() {
    let service = Service::embedded().await;
    let (id, players) = service.running(table("battle_sheep", 2)).await;
    let request = StreamEventsRequest { match_id: id.clone(), omit_legal_moves: true, ..Default::default() };
    let mut feed = players[0].stream_with(request).await.unwrap();
    let snapshot = feed.snapshot().await;
    assert!(seats_to_move(&snapshot) == [0] && legal_moves(&snapshot).is_empty());

    RandomPlay::new(&id, &players, 4).steps(2).await;
    let position = feed.find(|event| event.sequence == snapshot.sequence + 2).await.position.unwrap();
    assert!(position.seats_to_move == [0] && position.legal_moves.is_empty() && position.view.is_some());
}

#[tokio::test]
async fn a_stream_outlives_its_token() {
    let mut service = Service::embedded().await;
    let (id, players) = service.running(table("battle_sheep", 2)).await;
    let server = &mut service.replicas[0];
    server.restart_with(|launch| launch.flag("--access-token-ttl", "2s")).await;

    let (brief, mut feed) = eventually("a stream on a brief token", async || {
        let request = v1::RefreshSessionRequest { refresh_token: players[1].session.refresh_token.clone() };
        let session = server.anonymous().players().refresh_session(request).await.unwrap().into_inner().session?;
        let brief = server.anonymous().with_token(&session.access_token);
        let feed = brief.stream(&id).await.ok()?;
        Some((brief, feed))
    })
    .await;
    feed.snapshot().await;
    eventually("the token to expire", async || brief.get(&id).await.err()).await.refused(TokenExpired);
    any_move(&id, &players[0].on(server)).await;
    assert_eq!(feed.event().await.your_seat, Some(1));
}
