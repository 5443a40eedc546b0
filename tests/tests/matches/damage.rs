//! Stored data that is damaged, or that a newer version wrote.

use rand::rngs::StdRng;
use rand::seq::IndexedMutRandom;
use rand::{RngExt, SeedableRng};

use crate::database::{Database, VERSION};
use crate::noise::{assert_calm, garble, rounds};
use crate::prelude::*;

/// Rewrites the value of a match's record.
async fn rewrite(service: &Service, id: &str, change: impl FnOnce(&mut Vec<u8>)) {
    let mut database = Database::of(service).await;
    let key = database.settled(id).await;
    let mut elements = database.read(&key).await;
    change(elements.last_mut().expect("a record has a value"));
    database.write(&key, &elements).await;
}

#[tokio::test]
async fn a_corrupt_match_fails_alone() {
    let service = Service::redis(2).await;
    let [ann, bob] = service.guests().await;
    let mut matches = Vec::new();
    for _ in 0..4 {
        matches.push(bob.join(&ann.create(table("battle_sheep", 2)).await.unwrap().id).await.unwrap().id);
    }
    let [sound, garbled, cut, mistyped] = &matches[..] else { unreachable!() };
    rewrite(&service, garbled, |value| value[VERSION + 1..].fill(0xff)).await;
    rewrite(&service, cut, |value| value.truncate(2)).await;
    let mut database = Database::of(&service).await;
    let key = database.settled(mistyped).await;
    database.mistype(&key).await;

    for id in [garbled, cut, mistyped] {
        ann.get(id).await.refused(CorruptData);
        ann.submit(id, &first_tile(), 0, 0).await.refused(CorruptData);
        stream_refusal(ann.stream(id).await).await.refused(CorruptData);
    }
    database.settled(sound).await;
    for listing in [Listing::Watchable, Listing::Mine] {
        assert_eq!(ids(&ann.list(listing).await.unwrap()), [sound]);
    }
    ann.create(table("pachisi", 2)).await.unwrap();
    assert_eq!(play_out(sound, &[ann, bob], 1).await.state(), MatchState::Finished);
}

#[tokio::test]
async fn a_corrupt_match_is_logged_with_the_ids_of_the_call_that_met_it() {
    let service = Service::redis(1).await;
    let (id, players) = service.running(table("battle_sheep", 2)).await;
    rewrite(&service, &id, |value| value.truncate(2)).await;

    let unary = players[0].get(&id).await.refused(CorruptData);
    let streaming = stream_refusal(players[0].stream(&id).await).await.refused(CorruptData);
    let logs = service.logs();
    for (refusal, method) in [(unary, "GetMatch"), (streaming, "StreamEvents")] {
        let request_id = refusal.metadata().get("x-request-id").unwrap().to_str().unwrap();
        let ids = format!("call{{method=parlor.v1.MatchService/{method} request_id={request_id} match_id={id}}}");
        assert_eq!(logs.matches(&format!("ERROR {ids}: ")).count(), 1, "{logs}");
        assert_eq!(logs.matches(request_id).count(), 1, "{logs}");
    }
}

#[tokio::test]
async fn a_corrupt_event_ends_a_replay_and_is_never_skipped() {
    let service = Service::redis(1).await;
    let (id, players) = service.running(table("battle_sheep", 2)).await;
    let mut database = Database::of(&service).await;
    let key = database.settled(&id).await;
    let mut elements = database.read(&key).await;
    elements[1][1..].fill(0xff);
    database.write(&key, &elements).await;

    let replay = async {
        let mut feed = players[0].stream_after(&id, 0, 0).await?;
        assert_eq!(feed.try_event().await?.map(|event| event.sequence), Some(1));
        feed.try_event().await
    };
    replay.await.refused(CorruptData);
    any_move(&id, &players[0]).await;
}

#[tokio::test]
async fn a_newer_format_is_refused_and_left_as_it_is() {
    let service = Service::redis(1).await;
    let (id, players) = service.running(table("battle_sheep", 2)).await;
    let before = players[0].get(&id).await.unwrap();
    rewrite(&service, &id, |value| value[VERSION] += 1).await;

    assert!(players[0].get(&id).await.refused(NewerFormat).message().contains("upgrade"));
    players[0].play(&before, &first_tile()).await.refused(NewerFormat);
    rewrite(&service, &id, |value| value[VERSION] -= 1).await;
    assert_eq!(players[0].get(&id).await.unwrap(), before);
}

/// Makes every kind of call that reads a match or its players. Any answer will do, but for a fault in the server.
async fn use_everything(id: &str, players: &[Player], stranger: &Player) {
    for player in players {
        if let Some(snapshot) = assert_calm(player.get(id).await)
            && let Some(chosen) = legal_moves(&snapshot).last()
        {
            assert_calm(player.play(&snapshot, chosen).await);
            assert_calm(player.play(&snapshot, chosen).await);
        }
    }
    let ann = &players[0];
    assert_calm(ann.list(Listing::Mine).await);
    assert_calm(ann.players().list_friends(v1::ListFriendsRequest::default()).await);
    assert_calm(ann.players().get_player(v1::GetPlayerRequest::default()).await);
    assert_calm(ann.add_bot(id, BotLevel::Easy, None).await);
    assert_calm(ann.start(id).await);
    assert_calm(players[1].leave(id).await);
    assert_calm(stranger.join(id).await);
    if assert_calm(ann.resign(id).await).is_some_and(|now| is_over(&now))
        && let Some(mut feed) = assert_calm(ann.stream_after(id, 0, 0).await)
    {
        while let Some(Some(v1::StreamEventsResponse { server_time: None, .. })) = assert_calm(feed.message().await) {}
    }
    assert_calm(ann.export(id).await);
    assert_calm(ann.matches().rematch(v1::RematchRequest { match_id: id.into(), ..Default::default() }).await);
}

#[tokio::test]
async fn arbitrary_bytes_as_stored_values_panic_nothing() {
    let service = Service::start(Store::redis().await, 1, Launch::new().flag("--heartbeat", "50ms")).await;
    let mut database = Database::of(&service).await;
    let mut random = StdRng::seed_from_u64(1);
    for round in 0..rounds(48) {
        let [ann, bob, eve] = service.guests().await;
        let (game, seats) = [("battle_sheep", 2), ("pachisi", 2), ("droid_rps", 2), ("pachisi", 4)][round % 4];
        let id = ann.create(table(game, seats)).await.unwrap().id;
        let players = [ann, bob];
        if players[1].join(&id).await.unwrap().state() == MatchState::Running {
            RandomPlay::new(&id, &players, 1).steps(random.random_range(0..12)).await;
        }

        // Mostly the match; otherwise the host's own records.
        let owner = if random.random_ratio(4, 5) { &id } else { &players[0].id };
        for key in database.keys(&format!("*:r:?:{owner}")).await {
            let mut elements = database.read(&key).await;
            let element = if random.random() { elements.last_mut() } else { elements.choose_mut(&mut random) };
            garble(element.unwrap(), &mut random);
            database.write(&key, &elements).await;
        }
        use_everything(&id, &players, &eve).await;
    }

    let (id, players) = service.running(table("battle_sheep", 2)).await;
    assert_eq!(play_out(&id, &players, 1).await.state(), MatchState::Finished);
    assert!(!service.logs().contains("panic"));
}
