//! Draws by agreement.

use parlor_proto::v1::event::Kind;
use parlor_proto::v1::{BotLevel, DrawChange, EndReason};

use crate::prelude::*;

on_both_stores!(
    every_game_can_be_drawn_and_agreeing_twice_does_no_harm,
    an_offer_lapses_is_declined_or_is_withdrawn_and_comes_once_between_moves,
    those_in_play_share_the_best_place_that_is_left,
    a_bot_never_agrees_and_one_who_leaves_takes_its_offer_along,
);

async fn every_game_can_be_drawn_and_agreeing_twice_does_no_harm(site: &mut Site) {
    let examples = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/games");
    let service = site.start_with(Launch::new().flag("--games-dir", examples)).await;
    let [ann, bob] = accounts(service).await;
    for game in GAMES.into_iter().chain(["tic_tac_toe"]) {
        let id = seat(v1::CreateMatchRequest { game_id: game.into(), ..rated(2) }, &[&ann, &bob]).await;
        let seen = ann.get(&id).await.unwrap().sequence;
        let (one, again) = tokio::join!(ann.offer_draw(&id, seen), ann.offer_draw(&id, seen));
        assert_eq!(
            [one, again].map(|offered| offered.map(|it| (it.draw_offers, it.sequence)).unwrap()),
            [(vec![0], seen + 1), (vec![0], seen + 1)]
        );
        for _retry in 0..2 {
            let drawn = bob.offer_draw(&id, seen).await.unwrap();
            let outcome = drawn.outcome.clone().unwrap();
            assert_eq!(
                (drawn.state(), outcome.reason(), outcome.places),
                (MatchState::Finished, EndReason::Agreement, vec![1, 1])
            );
            assert_eq!((drawn.draw_offers, drawn.sequence), (vec![], seen + 3));
        }
    }
    let ratings = ann.me().await.unwrap().ratings;
    assert_eq!(
        ratings.iter().map(|it| (it.value, it.wins, it.draws, it.losses)).collect::<Vec<_>>(),
        [(1500, 0, 1, 0); 4]
    );
}

async fn an_offer_lapses_is_declined_or_is_withdrawn_and_comes_once_between_moves(site: &mut Site) {
    let (id, players) = site.start().await.running(table("battle_sheep", 2)).await;
    let (ann, bob, mut play) = (&players[0], &players[1], RandomPlay::new(&id, &players, 1));
    let (start, mut feed) = (ann.get(&id).await.unwrap(), bob.stream_after(&id, 0, 0).await.unwrap());
    ann.offer_draw(&id, start.sequence).await.unwrap();
    // An offer makes no move stale, and stands through its own seat's.
    ann.play(&start, &legal_moves(&start)[0]).await.unwrap();
    bob.offer_draw(&id, start.sequence + 1).await.refused(StaleSequence);
    bob.decline_draw(&id, start.sequence + 1).await.refused(StaleSequence);
    assert_eq!(bob.get(&id).await.unwrap().draw_offers, [0]);
    play.step().await;

    ann.offer_draw(&id, 0).await.unwrap();
    for _retry in 0..2 {
        assert!(bob.decline_draw(&id, 0).await.unwrap().draw_offers.is_empty());
    }
    ann.offer_draw(&id, 0).await.refused(LimitReached);
    bob.offer_draw(&id, 0).await.unwrap();
    bob.decline_draw(&id, 0).await.unwrap();
    bob.offer_draw(&id, 0).await.refused(LimitReached);
    play.step().await;
    ann.offer_draw(&id, 0).await.unwrap();
    assert!(is_over(&bob.offer_draw(&id, 0).await.unwrap()), "anyone may settle it");

    let changes = feed.rest().await.into_iter().filter_map(|event| match event.kind {
        Some(Kind::DrawOffersChanged(it)) => Some((it.seat, it.change(), it.draw_offers.len())),
        _ => None,
    });
    use DrawChange::{Declined, Lapsed, Offered, Withdrawn};
    let told = [
        (0, Offered, 1),
        (1, Lapsed, 0),
        (0, Offered, 1),
        (1, Declined, 0),
        (1, Offered, 1),
        (1, Withdrawn, 0),
        (0, Offered, 1),
        (1, Offered, 2),
    ];
    assert_eq!(changes.collect::<Vec<_>>(), told);
}

async fn those_in_play_share_the_best_place_that_is_left(site: &mut Site) {
    let (id, players) = site.start().await.running(table(GAME, 4)).await;
    players[1].resign(&id).await.unwrap();
    players[1].offer_draw(&id, 0).await.refused(NothingToForfeit);
    players[0].offer_draw(&id, 0).await.unwrap();
    assert_eq!(players[3].offer_draw(&id, 0).await.unwrap().draw_offers, [0, 3]);
    let outcome = players[2].resign(&id).await.unwrap().outcome.unwrap();
    assert_eq!((outcome.reason(), outcome.places), (EndReason::Agreement, vec![1, 4, 3, 1]));
}

async fn a_bot_never_agrees_and_one_who_leaves_takes_its_offer_along(site: &mut Site) {
    let [ann, bob] = site.start().await.guests().await;
    let id = seat(table("battle_sheep", 3), &[&ann, &bob]).await;
    ann.add_bot(&id, BotLevel::Easy, None).await.unwrap();
    ann.offer_draw(&id, 0).await.unwrap();
    let both = bob.offer_draw(&id, 0).await.unwrap();
    assert_eq!((both.state(), both.draw_offers), (MatchState::Running, vec![0, 1]));
    assert_eq!(bob.leave(&id).await.unwrap().draw_offers, [0]);
}
