//! A script gets all that a built-in game gets.

use serde_json::json;

use super::folder::*;
use crate::prelude::*;

const ALL_AT_ONCE: &str = "toMove: (state) => [...state.cards.keys()].filter((seat) => !state.done?.includes(seat)), \
    apply(state, seat) { (state.done ??= []).push(seat); }, forfeit(state, seat) { this.apply(state, seat); },";

#[tokio::test]
async fn a_match_is_played_on_either_store_and_shows_each_seat_only_its_own_secret() {
    let folder = Folder::with("");
    for service in [folder.embedded().await, folder.redis(2).await] {
        let (id, players) = service.running(table("Count", 3)).await;
        let viewers = [&players[0], &players[1], &players[2], &service.anonymous()];
        let live = join_all(viewers.map(|viewer| viewer.stream(&id))).await;
        let end = play_out(&id, &players, 1).await;
        let outcome = end.outcome.unwrap();
        assert_eq!(
            outcome.places.iter().map(|&place| if place == 1 { 1.5 } else { 0.0 }).collect::<Vec<_>>(),
            outcome.scores
        );

        let export = service.anonymous().export(&id).await.unwrap();
        let state = json_view(&export.r#match.unwrap().position);
        assert_eq!(json_view(&export.events.last().unwrap().position), state);
        for (seat, (viewer, live)) in viewers.into_iter().zip(live).enumerate() {
            let (mut live, history) = (live.unwrap(), viewer.history(&id).await);
            live.snapshot().await;
            assert!(history.ends_with(&live.rest().await));
            let mut shown = history.iter().filter(|event| view(&event.position).is_some());
            assert!(shown.all(|event| json_view(&event.position)["card"] == state["cards"][seat]));
        }
        assert!(!service.logs().contains("card-"));
    }
}

#[tokio::test]
async fn the_game_is_listed_with_its_version_and_default_options() {
    let folder = Folder::empty();
    let version = folder.save("check() {},");
    let service = folder.embedded().await;
    let game = listed(&service.replicas[0]).await.unwrap();
    assert_eq!((game.min_seats, game.max_seats, game.partial_legal_moves), (1, 16, true));
    assert_eq!((&game.version, &game.default_options), (&version, &json_options(r#"{"goal":10}"#)));
    let ann = service.guest("Ann").await;
    let opened = ann.create(table("count", 2)).await.unwrap();
    assert_eq!((opened.game_version, opened.options), (version, game.default_options));
    assert_eq!(ann.create(table("pachisi", 2)).await.unwrap().game_version, "");
}

#[tokio::test]
async fn a_move_sent_again_in_another_spelling_is_the_same_move() {
    let folder = Folder::with("");
    let service = folder.redis(2).await;
    let (id, players) = service.running(table("count", 2)).await;
    let from = players[0].get(&id).await.unwrap();
    let first = players[0].play(&from, &json_move(r#"{ "add": 2.0 }"#)).await.unwrap();
    assert_eq!(moved(&first).unwrap().r#move, Some(add(2)));
    assert_eq!(players[0].play(&from, &json_move(r#"{"\u0061dd":20e-1}"#)).await.unwrap(), first);
    players[0].play(&from, &add(1)).await.refused(StaleSequence);
}

#[tokio::test]
async fn bad_json_is_refused_before_the_script_runs() {
    let folder = Folder::with("check() { throw 1; }, checkOptions({ goal }) { if (goal !== 10) throw 1; },");
    let service = folder.embedded().await;
    let (id, players) = service.running(table("count", 2)).await;
    for text in ["", "{add:1}", &"[".repeat(20_000), &format!(r#"{{"goal":"{}"}}"#, "x".repeat(20_000))] {
        let refusal = players[0].submit(&id, &json_move(text), 0, 0).await.refused(InvalidField);
        assert!(refusal.message().starts_with("move.json is "), "{}", refusal.message());
        let request = CreateMatchRequest { options: json_options(text), ..table("count", 2) };
        assert!(players[0].create(request).await.refused(InvalidField).message().starts_with("options.json "));
    }
    players[0].submit(&id, &Move::default(), 0, 0).await.refused(InvalidField);

    let (built_in, others) = service.running(table("pachisi", 2)).await;
    let (mover, from) = RandomPlay::new(&built_in, &others, 1).turn().await.unwrap();
    mover.play(&from, &add(1)).await.refused(WrongGame);
    players[0].submit(&id, &legal_moves(&from)[0], 0, 0).await.refused(WrongGame);
    mover.create(CreateMatchRequest { options: from.options, ..table("count", 2) }).await.refused(WrongGame);
    mover.create(CreateMatchRequest { options: json_options("{}"), ..table("pachisi", 2) }).await.refused(WrongGame);
    assert_eq!(service.replicas[0].metric("parlor_game_faults_total", &[]).await, 0.0);
}

#[tokio::test]
async fn an_early_start_asks_the_game_about_its_options_again() {
    let folder = Folder::with("checkOptions: (_, seats) => (seats % 2 ? 'teams need an even number of seats' : null),");
    let service = folder.embedded().await;
    let [ann, bob] = service.guests().await;
    ann.create(table("count", 3)).await.refused(InvalidField);
    let id = ann.create(table("count", 4)).await.unwrap().id;
    assert_eq!(ann.start(&id).await.refused(InvalidField).message(), "teams need an even number of seats");
    assert_eq!(bob.join(&id).await.unwrap().seats.len(), 4);
    assert_eq!(ann.start(&id).await.unwrap().state(), MatchState::Running);
}

#[tokio::test]
async fn sixteen_simultaneous_moves_stay_secret_until_the_export() {
    let folder = Folder::with(ALL_AT_ONCE);
    let service = folder.redis(2).await;
    let (id, players) = service.running(table("count", 16)).await;
    let from = players[15].get(&id).await.unwrap();
    assert_eq!(seats_to_move(&from).len(), 16);
    assert!(
        join_all(players.iter().map(async |player| player.play(&from, &add(2)).await)).await.iter().all(Result::is_ok)
    );

    let shown = |events: &[Event]| -> Vec<_> {
        events.iter().filter_map(moved).filter(|moved| moved.r#move.is_some()).map(|moved| moved.seat).collect()
    };
    assert_eq!(shown(&players[15].history(&id).await), [15]);
    assert_eq!(shown(&service.anonymous().history(&id).await), [0; 0]);
    assert_eq!(shown(&service.anonymous().export(&id).await.unwrap().events).len(), 16);
}

#[tokio::test]
async fn seats_whose_time_runs_out_together_share_a_place() {
    // Seat 0 is never to move, so it cannot be late however slow the test is.
    let others = "toMove: (state) => [1, 2].filter((seat) => !state.done?.includes(seat)),";
    for members in [format!("{ALL_AT_ONCE} {others}"), others.into()] {
        let folder = Folder::with(&members);
        let service = folder.embedded().await;
        let (id, players) =
            service.running(table_with("count", 3, clock(Duration::from_secs(1), OnTimeout::Forfeit))).await;
        assert_eq!(outcome(&players[0].get_when(&id, "the end", is_over).await), (EndReason::Forfeit, &[1, 2, 2][..]));
        assert_eq!(players[0].history(&id).await.iter().filter_map(forfeited).count(), 2);
    }
}

#[tokio::test]
async fn a_seat_with_nothing_left_to_play_cannot_resign() {
    let folder = Folder::with("canForfeit: (state, seat) => seat !== 1,");
    let service = folder.embedded().await;
    let (id, players) = service.running(table("count", 3)).await;
    players[1].resign(&id).await.refused(NothingToForfeit);
    assert_eq!(outcome(&players[2].resign(&id).await.unwrap()), (EndReason::Forfeit, &[1, 1, 3][..]));
}

#[tokio::test]
async fn a_bot_and_a_stand_in_play_and_the_stand_in_finishes_the_whole_turn() {
    let twice = "apply(state, seat) { if (++state.sum % 2 === 0) state.turn = 1 - seat; }, turnGoesOn: (state) => state.sum % 2 === 1,";
    let folder = Folder::with(twice);
    let service = folder.redis(2).await;
    let ann = service.guest("Ann").await;
    let settings = clock(Duration::from_secs(1), OnTimeout::StandIn);
    let request = CreateMatchRequest { options: json_options(r#"{"goal":8}"#), ..table_with("count", 2, settings) };
    let id = ann.create(request).await.unwrap().id;
    ann.add_bot(&id, BotLevel::Hard, None).await.unwrap();
    // Four single time-outs would have cost the seat.
    let end = ann.get_when(&id, "the end", is_over).await;
    assert_eq!((outcome(&end).0, end.your_seat), (EndReason::Rules, Some(0)));
}

#[tokio::test]
async fn a_rated_result_counts_and_a_game_for_one_is_never_rated() {
    let folder = Folder::with("");
    let service = folder.redis(2).await;
    let (ann, bob) = (service.account("ann").await, service.account("bob").await);
    let rated = |seats| table_with("count", seats, TableSettings { rated: true, ..Default::default() });
    ann.create(rated(1)).await.refused(InvalidField);
    let id = ann.create(rated(0)).await.unwrap().id;
    ann.start(&id).await.refused(NotEnoughPlayers);
    bob.join(&id).await.unwrap();
    ann.resign(&id).await.unwrap();
    let request = v1::ListLeadersRequest { game_id: "COUNT".into(), ..Default::default() };
    let leaders = ann.players().list_leaders(request).await.unwrap().into_inner().players;
    assert_eq!(leaders.iter().map(|leader| &leader.id).collect::<Vec<_>>(), [&bob.id, &ann.id]);
}

#[tokio::test]
async fn quick_match_pairs_equal_options_however_they_are_spelt_and_starts_a_game_for_one() {
    let folder = Folder::with("");
    let service = folder.redis(2).await;
    let [ann, bob, cat] = service.guests().await;
    let waiting = quick_match(&ann, 2, "{}").await.unwrap();
    assert_ne!(quick_match(&cat, 2, r#"{"goal":11}"#).await.unwrap().id, waiting.id);
    assert_eq!(quick_match(&bob, 2, r#"{ "goal": 1e1 }"#).await.unwrap().id, waiting.id);

    let alone = quick_match(&ann, 1, "{}").await.unwrap();
    let end = play_out(&alone.id, std::slice::from_ref(&ann), 1).await;
    assert_eq!(outcome(&end), (EndReason::Rules, &[1][..]));
    assert_eq!(json_view(&rematch(&ann, &alone.id).await.unwrap().position)["sum"], json!(0));
}
