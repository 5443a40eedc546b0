//! What Parlor does around a game's hooks: options, draws, secrets, forfeits and places.

use std::sync::{Arc, Mutex};

use parlor_custom::Source;
use parlor_engine::{Chance, Seat, Viewer};
use parlor_games::{GameError, Rejection, Rules};

use crate::table::*;

const ALL_AT_ONCE: &str = "start: ({ seats }) => ({ waiting: [...Array(seats).keys()], seats }), \
    toMove: (state) => state.waiting, scores: (state) => Array(state.seats).fill(0), \
    apply(state, seat) { state.waiting = state.waiting.filter((other) => other !== seat); },";
const SKIPS_FORFEITS: &str = "forfeit(state, seat) { (state.out ??= []).push(seat); this.pass(state); }, \
    apply(state, seat, move) { state.sum += move; state.turn = (seat + 1) % state.seats; this.pass(state); }, \
    pass(state) { for (let n = 0; n < 16 && state.out?.includes(state.turn); n++) state.turn = (state.turn + 1) % state.seats; }, \
    scores: (state) => [...Array(state.seats).keys()],";

fn rejection<T>(result: Result<T, GameError>) -> Rejection {
    let Err(GameError::Rejected(rejection)) = result else { panic!("it was not rejected") };
    rejection
}

#[test]
fn options_are_laid_over_the_defaults_and_made_canonical() {
    let filled = game("").options(Some(&options(r#"{ "name": "x", "goal": 1.20e1, "extra": [1] }"#)), 2);
    assert_eq!(filled, Ok(options(r#"{"extra":[1],"goal":12,"name":"x"}"#)));
    assert_eq!(game("").options(None, 2), Ok(options(r#"{"extra":null,"goal":10,"name":""}"#)));
}

#[test]
fn bad_options_are_refused_before_the_script_sees_them() {
    let game = game("checkOptions() { throw 1; },");
    let (deep, long) = (format!(r#"{{"extra":{}}}"#, "[".repeat(64) + &"]".repeat(64)), "x".repeat(20_000));
    for (given, named) in [
        (r#"{"gaol":3}"#, r#""gaol", which is no option"#),
        (r#"{"goal":"3"}"#, "give a number"),
        (r#"{"goal":null}"#, "give a number"),
        (r#"{"__proto__":{}}"#, "no option"),
        ("[]", "must be an object"),
        ("", "not JSON"),
        (&deep, "deeper"),
        (&format!(r#"{{"name":"{long}"}}"#), "larger"),
    ] {
        let refused = rejection(game.options(Some(&options(given)), 2));
        assert!(matches!(&refused, Rejection::Malformed(sentence) if sentence.contains(named)), "{refused:?}");
    }
}

#[test]
fn the_game_is_asked_about_its_options_again_at_the_start() {
    let game = game("checkOptions: (options, seats) => seats < 3 && 'teams need 3 seats',");
    let accepted = game.options(None, 3).unwrap();
    assert_eq!(rejection(game.start(2, &accepted, &mut chance())), Rejection::Malformed("teams need 3 seats".into()));
}

#[test]
fn a_move_is_legal_if_it_is_listed_however_it_is_spelt() {
    let mut table =
        Table::new("legalMoves: () => [{ to: 10, from: -0 }], apply(state, _, move) { state.last = move; },", 1);
    assert_eq!(table.show(Viewer::Seat(Seat(0))).1, [r#"{"from":0,"to":10}"#]);
    assert!(matches!(rejection(table.play(0, r#"{"from":0,"to":10,"also":1}"#)), Rejection::Illegal(_)));
    table.play(0, " {\"to\": 1e1,\r\n\"\\u0066rom\": 0.0} ").unwrap();
    assert!(table.state().ends_with(r#""last":{"from":0,"to":10}}"#));
}

#[test]
fn check_alone_judges_and_its_sentence_is_one_short_line() {
    let mut table = Table::new("check: (state, seat, move) => (move === 7 ? undefined : `no\\n${move}`),", 2);
    assert!(table.game.description().unwrap().partial_legal_moves);
    assert_eq!(rejection(table.play(0, "1")), Rejection::Illegal("no 1".into()));
    assert_eq!(rejection(table.play(0, &format!("{:?}", "é".repeat(5_000)))).to_string().chars().count(), 500);
    table.play(0, "7").unwrap();
}

#[test]
fn random_and_shuffle_make_the_draws_that_fairness_defines() {
    let table = Table::new(
        "start: (_, ctx) => [ctx.random(1), ctx.random(4294967295), ctx.shuffle([1, 2, 3, 4, 5, 6])], toMove: () => [0],",
        1,
    );
    let (mut own, mut list) = (chance(), [1, 2, 3, 4, 5, 6]);
    let draws = (own.below(1), own.below(u32::MAX));
    own.shuffle(&mut list);
    assert_eq!(table.state(), serde_json::json!([draws.0, draws.1, list]).to_string());
    assert_eq!(table.chance.drawn(), 7);
}

#[test]
fn a_draw_that_needs_all_32_bits_is_exact() {
    let members = "start: (_, ctx) => Array.from({ length: 40 }, () => ctx.random(2 ** 32 - 1)), toMove: () => [0],";
    let mut own = chance();
    let draws: Vec<_> = (0..40).map(|_| own.below(u32::MAX)).collect();
    assert!(draws.iter().any(|&draw| draw >= 1 << 31));
    assert_eq!(Table::new(members, 1).state(), serde_json::json!(draws).to_string());
}

#[test]
fn the_effect_is_the_last_announced_value_as_it_was_then_or_null() {
    let members = "apply(state, _, move, ctx) { const it = { z: 1, a: 2 }; if (move === 2) { ctx.announce(0); ctx.announce(it); } it.a = 3; },";
    let mut table = Table::new(members, 1);
    assert_eq!(effect(table.play(0, "2").unwrap()), r#"{"z":1,"a":2}"#);
    assert_eq!(effect(table.play(0, "1").unwrap()), "null");
}

#[test]
fn what_a_reader_does_to_the_state_reaches_nobody_else() {
    let members = "view(state, seat) { state.sum += 100; return state; }, \
        legalMoves(state) { state.goal = 0; return [1]; }, isSecret(state) { state.sum = -5; return false; },";
    let mut table = Table::new(members, 2);
    table.play(0, "1").unwrap();
    assert_eq!(table.state(), r#"{"seats":2,"goal":10,"sum":1,"turn":1}"#);
    let remembered = table.show(Viewer::Seat(Seat(1)));
    assert_eq!(remembered.0, r#"{"seats":2,"goal":10,"sum":101,"turn":1}"#);
    table.game = game(members);
    assert_eq!(table.show(Viewer::Seat(Seat(1))), remembered);
}

#[test]
fn every_move_of_a_simultaneous_step_is_secret_the_last_too() {
    let mut table = Table::new(ALL_AT_ONCE, 3);
    assert!([2, 0, 1].into_iter().all(|seat| table.play(seat, "1").unwrap().secret));
    assert!(!Table::new("", 2).play(0, "1").unwrap().secret);
}

#[test]
fn a_decision_that_begins_after_the_others_have_moved_is_open() {
    let mut table = Table::new("toMove: (state) => (state.sum === 0 ? [0, 1] : [1]),", 2);
    let secrets = [0, 1, 1].map(|seat| table.play(seat, "1").unwrap().secret);
    assert_eq!(secrets, [true, true, false]);
}

#[test]
fn is_secret_is_asked_before_the_move_and_overrules_the_default() {
    let mut table = Table::new("isSecret: (state, seat, move) => state.sum === 0 && move === 2,", 2);
    assert_eq!([0, 1].map(|seat| table.play(seat, "2").unwrap().secret), [true, false]);
    assert!(!Table::new(&format!("{ALL_AT_ONCE} isSecret: () => false,"), 2).play(0, "1").unwrap().secret);
}

#[test]
fn without_the_hook_a_forfeit_ends_the_game_and_the_others_share_first_place() {
    for (gone, places) in [(&[1][..], [1, 4, 1, 1]), (&[0, 3], [3, 1, 1, 3])] {
        let mut table = Table::new("", 4);
        table.forfeit(gone).unwrap();
        assert_eq!((table.step.places, table.step.scores), (Some(places.into()), Vec::new()));
    }
}

#[test]
fn with_the_hook_play_goes_on_and_forfeits_come_last_whatever_their_scores() {
    let mut table = Table::new(SKIPS_FORFEITS, 16);
    table.forfeit(&[15]).unwrap();
    table.forfeit(&[0, 14]).unwrap();
    assert_eq!(table.game.can_forfeit(&table.step.game, Seat(14)), Ok(false));
    (1..=5).for_each(|seat| drop(table.play(seat, "2").unwrap()));
    assert_eq!(table.step.places.unwrap(), [14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 14, 16]);
    assert_eq!(table.step.scores, (0..16).map(f64::from).collect::<Vec<_>>());
}

#[test]
fn the_last_seat_left_wins_though_the_game_would_go_on() {
    let mut table = Table::new(SKIPS_FORFEITS, 3);
    table.forfeit(&[2]).unwrap();
    assert_eq!(table.step.places, None);
    table.forfeit(&[1]).unwrap();
    assert_eq!((table.step.places, table.step.to_move.len()), (Some(vec![1, 2, 3]), 0));
}

#[test]
fn the_console_gets_a_bounded_number_of_lines_a_call() {
    let lines = Arc::<Mutex<Vec<String>>>::default();
    let (sink, members) =
        (lines.clone(), "checkOptions() { for (let n = 0; n < 500; n++) console.log('n', n, { a: [1] }); },");
    let console = Arc::new(move |line: &str| sink.lock().unwrap().push(line.into()));
    Source::new("count.js", source(members)).load(Some(console)).unwrap().options(None, 2).unwrap();
    let lines = lines.lock().unwrap();
    assert_eq!((lines.len(), lines[3].as_str()), (100, r#"n 3 {"a":[1]}"#));
}

#[test]
fn a_large_state_thousands_of_moves_and_a_word_list_are_within_the_limits() {
    let words: Vec<_> = (0..440_000).map(|number| format!("w{number:07}")).collect();
    let text = format!("const WORDS = new Set({:?}.split(' '));\n", words.join(" "))
        + &source(
            "start: () => ({ cards: Array.from({ length: 3000 }, (_, id) => ({ id, suit: 'hearts', up: true })) }), \
             toMove: () => [0], legalMoves: (state) => state.cards, apply(state, _, word) { state.word = word; }, \
             check: (state, seat, word) => ([...WORDS].some((known) => known === word) ? null : 'no word'),",
        );
    let (game, mut chance) = (load(&text).unwrap(), chance());
    let mut table = Table { step: game.start(16, &options("{}"), &mut chance).unwrap(), game, chance };
    table.play(0, r#""w0439999""#).unwrap();
    let (view, moves) = table.show(Viewer::Seat(Seat(0)));
    assert!(text.len() > 3_900_000 && view.len() > 100_000 && moves.len() == 3000);
}
