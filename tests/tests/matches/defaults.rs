//! What a table gets when its creator says nothing.

use parlor_proto::games::pachisi::v1::Options;
use parlor_proto::v1::GameOptions;
use parlor_proto::v1::game_options::Game;

use crate::prelude::*;

#[tokio::test]
async fn a_match_shows_its_defaults_filled_in() {
    let service = Service::embedded().await;
    let ann = service.guest("Ann").await;
    let expected =
        TableSettings { access: Access::Everyone.into(), ..clock(Duration::from_mins(5), OnTimeout::StandIn) };
    for game in GAMES {
        let created = ann.create(table(game, 0)).await.unwrap();
        assert_eq!((created.seats.len(), created.settings), (2, Some(expected)));
        assert!(created.options.unwrap().game.is_some() && created.create_time.is_some());
    }
}

#[tokio::test]
async fn a_rated_table_forfeits_by_default() {
    let service = Service::embedded().await;
    let rated = TableSettings { rated: true, ..Default::default() };
    let created = service.account("ann").await.create(table_with("pachisi", 2, rated)).await.unwrap();
    assert_eq!(created.settings.unwrap().on_timeout(), OnTimeout::Forfeit);
}

#[tokio::test]
async fn an_explicit_zero_means_no_clock() {
    let service = Service::embedded().await;
    let (id, players) = service.running(table_with("pachisi", 2, clock(Duration::ZERO, OnTimeout::Forfeit))).await;
    let running = players[0].get(&id).await.unwrap();
    assert_eq!(running.settings.unwrap().turn_timeout, Some(Default::default()));
    assert_eq!(deadline(&running.position), None);
}

#[tokio::test]
async fn chosen_options_are_kept() {
    let service = Service::embedded().await;
    let options = Some(GameOptions { game: Some(Game::Pachisi(Options { must_hit: true, must_clear_start: false })) });
    let (id, players) = service.running(CreateMatchRequest { options: options.clone(), ..table("pachisi", 2) }).await;
    assert_eq!(players[1].get(&id).await.unwrap().options, options);
}
