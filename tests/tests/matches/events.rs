//! What events hold, and for whom.

use crate::prelude::*;

#[tokio::test]
async fn every_viewer_gets_the_same_numbers_tags_and_times() {
    let service = Service::redis(2).await;
    let (id, players) = service.running(table("droid_rps", 2)).await;
    RandomPlay::new(&id, &players, 1).steps(10).await;

    let stamps = |events: Vec<Event>| events.iter().map(|e| (e.sequence, e.tag, e.time)).collect::<Vec<_>>();
    let public = stamps(service.anonymous().history(&id).await);
    assert!(public.is_sorted_by_key(|&(_, _, time)| instant(time)));
    for player in &players {
        assert_eq!(stamps(player.history(&id).await), public);
    }
}

#[tokio::test]
async fn legal_moves_are_the_viewers_own() {
    let service = Service::redis(2).await;
    let (id, players) = service.running(table("pachisi", 3)).await;
    RandomPlay::new(&id, &players, 2).steps(30).await;

    for viewer in players.iter().chain([&service.anonymous()]) {
        for event in viewer.history(&id).await {
            let position = event.position.unwrap_or_default();
            let to_move = event.your_seat.is_some_and(|seat| position.seats_to_move.contains(&seat));
            assert_eq!(!position.legal_moves.is_empty(), to_move, "event {}", event.sequence);
        }
    }
}

#[tokio::test]
async fn a_moves_answer_is_its_event_with_the_move_as_it_was_sent() {
    let service = Service::redis(2).await;
    for (game, sent) in [("battle_sheep", first_tile()), ("droid_rps", deploy((3, 0), (4, 1), &[]))] {
        let (id, players) = service.running(table(game, 2)).await;
        let mut feed = players[0].stream(&id).await.unwrap();
        let snapshot = feed.snapshot().await;

        let answer = players[0].play(&snapshot, &sent).await.unwrap();
        assert_eq!(moved(&answer).unwrap().r#move, Some(sent));
        assert_eq!((answer.sequence, answer.your_seat), (snapshot.sequence + 1, Some(0)));
        assert_eq!(feed.event().await, answer);
    }
}

#[tokio::test]
async fn a_snapshot_shows_what_the_events_before_it_add_up_to() {
    let service = Service::redis(2).await;
    for game in GAMES {
        let (id, players) = service.running(table(game, 2)).await;
        let mut play = RandomPlay::new(&id, &players, 3);
        let mut feed = players[1].stream_after(&id, 0, 0).await.unwrap();
        for _ in 0..15 {
            play.step().await;
            let snapshot = players[1].get(&id).await.unwrap();
            if is_over(&snapshot) {
                break;
            }
            let event = feed.find(|event| event.sequence == snapshot.sequence).await;
            assert_eq!((event.tag, event.your_seat, event.position), (snapshot.tag, Some(1), snapshot.position));
        }
    }
}

#[tokio::test]
async fn an_event_reads_the_same_whenever_it_is_read() {
    let mut service = Service::redis(1).await;
    let [ann, bob, cat] = service.guests().await;
    let id = ann.create(table("droid_rps", 2)).await.unwrap().id;
    let viewers = [ann.clone(), bob.clone(), cat.clone(), service.anonymous()];
    let mut feeds = join_all(viewers.iter().map(|viewer| viewer.stream_after(&id, 0, 0))).await;

    bob.join(&id).await.unwrap();
    reach_shootout(&id, &[ann.clone(), bob.clone()], [army(0), army(1)]).await;
    bob.leave(&id).await.unwrap();
    cat.join(&id).await.unwrap();
    ann.resign(&id).await.unwrap();

    let live = join_all(feeds.iter_mut().map(|feed| feed.as_mut().unwrap().rest())).await;
    service.replicas[0].restart().await;
    for (viewer, live) in viewers.iter().zip(live) {
        assert_eq!(viewer.on(&service.replicas[0]).history(&id).await, live);
    }
}
