//! The Rust client, while servers, connections and history fail under it.

use std::time::Duration;

use parlor_client::v1::{BotLevel, Listing};
use parlor_client::{Client, LiveMatch, Notice, Update};
use parlor_testbed::Redis;
use parlor_tests::{Launch, Service, eventually, table, within};

use crate::client::{guest, reach};
use crate::relay::Relay;

/// Both seats of a new match of Battle Sheep, in which they take turns, with their snapshots read.
async fn both_seats(client: Client) -> [LiveMatch; 2] {
    let (ann, bob) = (guest(client.anonymous()).await, guest(client).await);
    let id = ann.create_match(table("battle_sheep", 2)).await.unwrap().id;
    bob.join(&id).await.unwrap();
    let mut seats = [ann.follow(&id).await.unwrap(), bob.follow(&id).await.unwrap()];
    for live in &mut seats {
        assert!(matches!(live.next().await.unwrap(), Some(Update::Snapshot(_))));
    }
    seats
}

/// Makes a move, which must be the next thing on both streams.
async fn step(seats: &mut [LiveMatch; 2]) {
    let mover = seats.iter_mut().find(|live| !live.legal_moves().is_empty()).unwrap();
    let made = mover.submit(mover.legal_moves()[0].clone()).await.unwrap().unwrap();
    for live in seats {
        let update = within("the move", live.next()).await.unwrap();
        assert!(
            matches!(&update, Some(Update::Event(event)) if (event.sequence, event.tag) == (made.sequence, made.tag)),
            "{update:?}"
        );
    }
}

#[tokio::test]
async fn calls_and_streams_go_on_through_a_restart() {
    let mut server = Launch::new().start().await;
    let mut seats = both_seats(Client::new(server.url()).unwrap()).await;
    step(&mut seats).await;
    server.kill();
    tokio::join!(step(&mut seats), server.restart());
    assert!(server.stop().await.success());
    tokio::join!(step(&mut seats), server.restart());
}

#[tokio::test]
async fn the_next_server_takes_over_from_a_dead_one() {
    let mut service = Service::redis(2).await;
    let servers = format!("{},{}", service.replicas[0].url(), service.replicas[1].url());
    let mut seats = both_seats(Client::new(&servers).unwrap()).await;
    service.replicas[0].kill();
    step(&mut seats).await;
}

#[tokio::test]
async fn a_stream_whose_heartbeats_stop_is_opened_again() {
    let server = Launch::new().flag("--heartbeat", "100ms").start().await;
    let relay = Relay::before(&server).await;
    let host = server.guest("Ann").await;
    let id = host.create(table("pachisi", 3)).await.unwrap().id;
    let spectator = Client::builder(&relay.address).silence_limit(Duration::from_secs(1)).build().unwrap();
    let mut live = spectator.follow(&id).await.unwrap();
    relay.mute();
    let changed = host.add_bot(&id, BotLevel::Easy, None).await.unwrap();
    reach(&mut live, changed.sequence).await;
    assert_eq!(live.current().seats, changed.seats);
}

#[tokio::test]
async fn after_a_lost_answer_a_safe_call_happens_once_and_an_unsafe_one_is_not_repeated() {
    let server = Launch::new().start().await;
    let relay = Relay::before(&server).await;
    let ann = guest(Client::new(&relay.address).unwrap()).await;
    let direct = server.anonymous().with_token(&ann.session().unwrap().access_token);

    relay.mute();
    let (created, ()) = tokio::join!(ann.create_match(table("pachisi", 4)), async {
        eventually("the match", async || direct.list(Listing::Joinable).await.unwrap().pop()).await;
        relay.cut();
    });
    let id = created.unwrap().id;
    assert_eq!(direct.list(Listing::Joinable).await.unwrap().len(), 1);

    relay.mute();
    let (added, ()) = tokio::join!(ann.add_bot(&id, BotLevel::Easy, None), async {
        direct.get_when(&id, "the bot", |table| !table.seats[1].open).await;
        relay.cut();
    });
    assert!(added.unwrap_err().may_have_happened());
    assert!(ann.snapshot(&id).await.unwrap().seats[2].open);
}

#[tokio::test]
async fn a_match_whose_history_was_rolled_back_starts_again_from_a_snapshot() {
    let redis = Redis::start().await;
    let server = Launch::new().flag("--redis-url", redis.url()).flag("--heartbeat", "200ms").start().await;
    let mut seats = both_seats(Client::new(server.url()).unwrap()).await;
    let kept = seats[0].current().sequence;
    redis.command::<()>(&["SAVE"]).await;
    step(&mut seats).await;
    redis.restart().await;

    // One seat learns of it through a move, and the other through its stream.
    assert_eq!(seats[1].submit(seats[1].legal_moves()[0].clone()).await.unwrap(), None);
    for live in &mut seats {
        let update = within("a snapshot", live.next()).await.unwrap();
        assert!(matches!(&update, Some(Update::Snapshot(table)) if table.sequence == kept), "{update:?}");
    }
    step(&mut seats).await;
}

#[tokio::test]
async fn a_move_that_is_rolled_back_before_its_event_arrives_is_offered_again() {
    let redis = Redis::start().await;
    let server = Launch::new().flag("--redis-url", redis.url()).start().await;
    let relay = Relay::before(&server).await;
    let [mut ann, _] = both_seats(Client::new(&relay.address).unwrap()).await;
    redis.command::<()>(&["SAVE"]).await;
    // The stream breaks here, and is not read, so not opened again, until the move is gone.
    relay.mute();
    relay.cut();
    ann.submit(ann.legal_moves()[0].clone()).await.unwrap().unwrap();
    redis.restart().await;

    assert!(matches!(within("a snapshot", ann.next()).await.unwrap(), Some(Update::Snapshot(_))));
    assert!(!ann.legal_moves().is_empty());
}

#[tokio::test]
async fn notices_start_afresh_after_a_restart() {
    let mut server = Launch::new().start().await;
    let ann = guest(Client::new(server.url()).unwrap()).await;
    guest(ann.anonymous()).await.add_friend(&ann.get_player(None).await.unwrap().id).await.unwrap();
    let mut notices = ann.stream_notices().await.unwrap();
    let mut next = async || within("a notice", notices.next()).await.unwrap();
    let request = next().await;
    assert!(matches!(request, Notice::Friend(_)));
    assert_eq!(next().await, Notice::CaughtUp);

    server.restart().await;
    // The request's own notice may have come after the list of what waits.
    while next().await != Notice::Reset {}
    assert_eq!([next().await, next().await], [request, Notice::CaughtUp]);
}

#[tokio::test]
async fn moves_go_by_the_stream_and_one_whose_answer_is_lost_happens_once() {
    let server = Launch::new().start().await;
    let relay = Relay::before(&server).await;
    let mut seats = both_seats(Client::new(&relay.address).unwrap()).await;
    assert_eq!(server.metric("parlor_calls_total", &[("method", "Play")]).await, 2.0);
    let (id, before) = (seats[0].current().id.clone(), seats[0].current().sequence);
    let chosen = seats[0].legal_moves()[0].clone();
    relay.mute();
    let (made, ()) = tokio::join!(seats[0].submit(chosen), async {
        server.anonymous().get_when(&id, "the move", |table| table.sequence > before).await;
        relay.cut();
    });
    assert_eq!(made.unwrap().unwrap().sequence, before + 1);
    for live in &mut seats {
        reach(live, before + 1).await;
    }
    step(&mut seats).await;
    assert_eq!(server.anonymous().get(&id).await.unwrap().sequence, before + 2);
}

#[tokio::test]
async fn a_stream_outlives_its_token() {
    let server = Launch::new().flag("--access-token-ttl", "1s").start().await;
    let mut seats = both_seats(Client::new(server.url()).unwrap()).await;
    tokio::time::sleep(Duration::from_secs(2)).await;
    for _ in 0..3 {
        step(&mut seats).await;
    }
}
