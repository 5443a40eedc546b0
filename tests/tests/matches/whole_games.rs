//! Every game and seat count, played to the end by a client that knows no rules.

use crate::prelude::*;

/// Plays a match while a spectator follows it, and checks what holds of every history.
async fn play_and_check(service: &Service, game: &str, seats: u32) {
    let (id, players) = service.running(table(game, seats)).await;
    let mut feed = service.anonymous().stream_after(&id, 0, 0).await.expect("anyone may watch");
    let (last, events) = tokio::join!(play_out(&id, &players, seats.into()), feed.rest());

    let (reason, places) = outcome(&last);
    assert_eq!((last.state(), reason, places.len()), (MatchState::Finished, EndReason::Rules, seats as usize));
    for &place in places {
        let ahead = places.iter().filter(|&&other| other < place).count();
        assert_eq!(place as usize, ahead + 1, "equal results share a place in {places:?}");
    }
    assert!(seats_to_move(&last).is_empty() && legal_moves(&last).is_empty() && deadline(&last.position).is_none());

    assert!(events.iter().map(|event| event.sequence).eq(1..=last.sequence), "events have no gap");
    assert!(events.iter().all(|event| event.tag != 0));
    assert!(events.iter().filter_map(moved).all(|moved| !moved.automatic));
    let (end, earlier) = events.split_last().expect("there are events");
    assert_eq!(ended(end).expect("Ended is last").outcome, last.outcome);
    assert_eq!((end.tag, view(&end.position)), (last.tag, view(&last.position)));
    assert_eq!(earlier.iter().filter_map(ended).count(), 0);
}

#[tokio::test]
async fn battle_sheep_plays_to_its_end_across_two_replicas() {
    let service = Service::redis(2).await;
    join_all((2..=4).map(|seats| play_and_check(&service, "battle_sheep", seats))).await;
}

#[tokio::test]
async fn pachisi_plays_to_its_end_across_two_replicas() {
    let service = Service::redis(2).await;
    join_all((2..=4).map(|seats| play_and_check(&service, "pachisi", seats))).await;
}

#[tokio::test]
async fn droid_rps_plays_to_its_end_across_two_replicas() {
    play_and_check(&Service::redis(2).await, "droid_rps", 2).await;
}

#[tokio::test]
async fn every_game_plays_to_its_end_on_the_embedded_store() {
    let service = Service::embedded().await;
    join_all(GAMES.map(|game| play_and_check(&service, game, 2))).await;
}

#[tokio::test]
async fn every_game_plays_to_its_end_on_a_cluster() {
    let service = Service::cluster(2).await;
    join_all(GAMES.map(|game| play_and_check(&service, game, 2))).await;
}

#[tokio::test]
async fn anyone_may_list_the_games() {
    let service = Service::embedded().await;
    let games = service.anonymous().games().list_games(v1::ListGamesRequest {}).await.unwrap().into_inner().games;
    let mut listed: Vec<_> = games.iter().map(|game| (game.id.as_str(), game.min_seats, game.max_seats)).collect();
    listed.sort_unstable();
    assert_eq!(listed, [("battle_sheep", 2, 4), ("droid_rps", 2, 2), ("pachisi", 2, 4)]);
    assert!(games.iter().all(|game| !game.title.is_empty()));
}
