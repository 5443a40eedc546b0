//! Seating bots, and playing against them.

use crate::prelude::*;

#[tokio::test]
async fn a_bot_takes_the_seat_asked_for_or_the_lowest_and_is_medium_by_default() {
    let service = Service::embedded().await;
    let ann = service.guest("Ann").await;
    let id = ann.create(table("battle_sheep", 4)).await.unwrap().id;
    ann.add_bot(&id, BotLevel::Hard, Some(2)).await.unwrap();
    ann.add_bot(&id, BotLevel::Unspecified, None).await.unwrap();
    let full = ann.add_bot(&id, BotLevel::Easy, None).await.unwrap();

    assert_eq!(full.state(), MatchState::Running);
    let bots = &full.seats[1..];
    assert_eq!(bots.iter().map(Seat::bot).collect::<Vec<_>>(), [BotLevel::Medium, BotLevel::Hard, BotLevel::Easy]);
    assert!(bots.iter().all(|bot| !bot.open && !bot.host && bot.player_id.is_empty() && !bot.display_name.is_empty()));
    service.guest("Eve").await.join(&id).await.refused(MatchFull);
    ann.add_bot(&id, BotLevel::Easy, None).await.refused(MatchFull);
}

#[tokio::test]
async fn adding_a_bot_to_a_named_seat_is_safe_to_retry() {
    let service = Service::redis(2).await;
    let ann = service.guest("Ann").await;
    let id = ann.create(table("battle_sheep", 3)).await.unwrap().id;
    for seat in [1, 2] {
        let added = ann.add_bot(&id, BotLevel::Easy, Some(seat)).await.unwrap();
        assert_eq!(ann.add_bot(&id, BotLevel::Easy, Some(seat)).await.unwrap(), added);
    }
}

#[tokio::test]
async fn only_the_host_adds_a_bot_and_only_to_an_open_seat_of_an_unrated_table() {
    let service = Service::embedded().await;
    let [bob, eve] = service.guests().await;
    let ann = service.account("ann").await;
    let id = ann.create(table("pachisi", 3)).await.unwrap().id;
    bob.join(&id).await.unwrap();
    bob.add_bot(&id, BotLevel::Easy, None).await.refused(NotHost);
    eve.add_bot(&id, BotLevel::Easy, None).await.refused(NotSeated);
    ann.add_bot(&id, BotLevel::Easy, Some(1)).await.refused(SeatTaken);

    let rated = table_with("pachisi", 2, TableSettings { rated: true, ..Default::default() });
    ann.add_bot(&ann.create(rated).await.unwrap().id, BotLevel::Easy, None).await.refused(RatedTable);
}

/// A person plays this many moves against a bot, and only the bot's moves are marked automatic.
async fn play_against(service: &Service, game: &str, level: BotLevel, moves: usize) -> Match {
    let ann = service.guest("Ann").await;
    let id = ann.create(table(game, 2)).await.expect("a table opens").id;
    ann.add_bot(&id, level, None).await.expect("a bot sits down");
    RandomPlay::new(&id, std::slice::from_ref(&ann), 1).steps(moves).await;

    let mut feed = ann.stream_after(&id, 0, 0).await.expect("a stream opens");
    feed.find(|event| moved(event).is_some_and(|moved| moved.seat == 1)).await;
    assert!(ann.history(&id).await.iter().filter_map(moved).all(|moved| moved.automatic == (moved.seat == 1)));
    ann.get(&id).await.expect("the match can be read")
}

#[tokio::test]
async fn a_bot_plays_every_game_to_its_end() {
    let service = Service::redis(2).await;
    for over in join_all(GAMES.map(|game| play_against(&service, game, BotLevel::Easy, usize::MAX))).await {
        assert_eq!(outcome(&over).0, EndReason::Rules);
    }
}

#[tokio::test]
async fn the_stronger_bots_play_every_game_too() {
    let service = Service::embedded().await;
    for level in [BotLevel::Medium, BotLevel::Hard] {
        join_all(GAMES.map(|game| play_against(&service, game, level, 10))).await;
    }
}

#[tokio::test]
async fn a_bot_moves_once_although_its_replica_is_killed() {
    let mut service = Service::redis(2).await;
    let [ann, cat] = service.guests().await.map(|player| player.on(&service.replicas[0]));
    let id = ann.create(table("battle_sheep", 3)).await.unwrap().id;
    ann.add_bot(&id, BotLevel::Hard, None).await.unwrap();
    cat.join(&id).await.unwrap();
    let before = any_move(&id, &ann).await;
    service.replicas[0].kill();

    let after = cat.on(&service.replicas[1]).get_when(&id, "the bot's move", |now| seats_to_move(now) == [2]).await;
    assert_eq!(after.sequence, before.sequence + 1);
}
