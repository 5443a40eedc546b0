//! The test kit finds each kind of fault, and none in a correct game.

use std::sync::Arc;

use parking_lot::Mutex;
use parlor_custom::kit::{self, Failure, Plan, Report};
use parlor_custom::{CustomGame, Source};
use parlor_games::Fault;

use crate::table::{OWN_LINE, game, load, source};

const IMAGINE: &str = "imagine: (view) => view,";

/// Seat 0 holds a number that nobody sees.
const SECRET: &str = "start: ({ seats }, ctx) => ({ seats, goal: 10, sum: 0, turn: 0, secret: ctx.random(5) }), \
    view: ({ secret, ...rest }) => rest, imagine: (view, seat, ctx) => ({ ...view, secret: ctx.random(5) }),";

fn plan(seats: u8, games: u32) -> Plan {
    let mut plan = Plan::default();
    (plan.seats, plan.games) = (Some(seats), Some(games));
    plan
}

fn passes(game: &CustomGame) -> Report {
    kit::test(game, &plan(3, 4)).expect("the game has no fault")
}

/// Checks that the fault is on the test's own line, and that its seed repeats it.
#[track_caller]
fn fails(game: &CustomGame, words: &str) -> (Box<Fault>, Vec<String>) {
    let failure = kit::test(game, &plan(3, 8)).expect_err("the game has a fault");
    let Failure::Fault { fault, seed, seats, moves, .. } = failure.clone() else { panic!("{failure}") };
    assert!(fault.to_string().contains(words), "{failure}");
    assert_eq!((fault.file.as_str(), fault.line), ("count.js", Some(OWN_LINE)), "{failure}");
    let mut again = plan(seats, 1);
    again.seed = seed;
    assert_eq!(kit::test(game, &again), Err(failure));
    (fault, moves)
}

/// A game with `top` at the top level of its file.
fn game_with(top: &str, members: &str) -> CustomGame {
    load(&format!("{top} {}", source(members))).expect("the game loads")
}

#[test]
fn every_table_size_is_played_but_those_whose_options_are_refused() {
    let game = game("seats: [1, 4], checkOptions: (_, seats) => seats === 3 && 'play in pairs'");
    let mut plan = plan(0, 6);
    plan.seats = None;
    let report = kit::test(&game, &plan).unwrap();
    assert_eq!(
        report.tables.iter().map(|table| (table.seats, table.games)).collect::<Vec<_>>(),
        [(1, 6), (2, 6), (4, 6)]
    );
    assert_eq!(report.refused, [(3, "play in pairs".into())]);
    assert!(report.tables.iter().any(|table| table.with_forfeits > 0));
    assert!(report.to_string().contains("no `imagine`"));
}

#[test]
fn a_plan_that_does_not_fit_the_game_is_refused() {
    let mut odd_options = plan(2, 1);
    odd_options.options = Some(r#"{"gaol": 3}"#.into());
    for (plan, words) in [(plan(17, 1), "give 1 to 16 seats"), (plan(2, 0), "1 or more"), (odd_options, "no option")] {
        assert!(matches!(kit::test(&game(""), &plan), Err(Failure::Refused(why)) if why.contains(words)), "{words}");
    }
}

#[test]
fn correct_games_raise_no_alarm() {
    let step = "state.sum += move; state.turn = (seat + 1) % state.seats;";
    for (top, members) in [
        ("", SECRET.into()),
        // A cache of what never changes.
        ("const cache = {};", "legalMoves: (state) => (cache[state.sum] ??= [1, 2 + state.sum % 2])".into()),
        ("const FIRST = { seats: 3, goal: 9, sum: 0, turn: 0 };", "start: () => FIRST".into()),
        ("", format!("apply(state, seat, move) {{ {step} return state; }}")),
        ("", format!("apply(state, seat, move) {{ {step} return (state.last = {{ move }}); }}")),
        ("", format!("{SECRET} check: (state, seat, move) => ![1, 2, 3].includes(move) && 'add 1 to 3'")),
        ("", "imagine: ({ turn, ...rest }) => ({ turn, ...rest })".into()),
        (
            "",
            format!(
                "{IMAGINE} scores(state) {{ if (state.sum < 100) throw 1; return [1, 2, 3]; }}, options: {{ goal: 100 }}"
            ),
        ),
    ] {
        assert_eq!(passes(&game_with(top, &members)).tables[0].unfinished, 0, "{members}");
    }
}

#[test]
fn a_game_that_never_ends_is_found() {
    let failure = kit::test(&game("toMove: (state) => [state.turn]"), &plan(2, 1)).unwrap_err();
    let Failure::Fault { fault, moves, .. } = &failure else { panic!("{failure}") };
    assert_eq!((fault.line, moves.len()), (Some(OWN_LINE), 19_900));
    assert!(fault.problem.contains("20000 events"), "{failure}");
    assert_eq!(failure.to_string().lines().count(), 22);
}

#[test]
fn a_game_that_never_ends_is_found_though_its_state_grows() {
    for (entry, words) in [("'x'.repeat(20)", "20000 events"), ("'x'.repeat(200)", "larger than the limit")] {
        let game = game(&format!("apply(state) {{ (state.log ??= []).push({entry}); }}, view: () => 0"));
        let failure = kit::test(&game, &plan(2, 1)).unwrap_err();
        assert!(failure.to_string().contains(words), "{failure}");
    }
}

#[test]
fn an_apply_that_changes_nothing_is_told_so() {
    fails(
        &game("apply(state, seat, move) { state = { ...state, sum: state.sum + move }; }"),
        "change `state` in place",
    );
}

#[test]
fn an_apply_that_returns_a_new_state_is_told_so() {
    let members = "apply(state, seat, move) { state.sum += move; return { ...state, turn: (seat + 1) % 3 }; }";
    let (fault, moves) = fails(&game(members), "`apply` returns a new state");
    assert_eq!((fault.detail.as_deref(), moves.len()), (Some("state.turn is 0, but in what it returns 1"), 1));
}

#[test]
fn a_fault_at_the_end_of_a_long_game_is_found() {
    let (_, moves) = fails(&game("options: { goal: 900 }, scores: () => [1]"), "`scores` must return");
    let added = |made: &String| made.rsplit(' ').next().unwrap().parse::<u32>().unwrap();
    assert!((900..=901).contains(&moves.iter().map(added).sum::<u32>()));
}

#[test]
fn one_failing_move_among_many_is_found_without_being_played() {
    let members = "legalMoves: (state) => state.sum ? [9] : [...Array(200).keys()].map((n) => n + 1), \
        view: (state) => (state.sum === 77 ? state.no.such : state)";
    assert_eq!(fails(&game(members), "`view` threw").1, ["seat 0 plays 77"]);
}

#[test]
fn a_listed_move_that_check_refuses_is_found() {
    let (fault, moves) = fails(&game("check: (state, seat, move) => move !== 1 && 'only 1'"), "`check` refuses a move");
    assert_eq!((fault.detail.as_deref(), moves.last().unwrap().as_str()), (Some("only 1"), "seat 0 plays 2"));
}

#[test]
fn a_check_that_cannot_take_any_json_value_is_found() {
    let moves = "legalMoves: () => [{ add: 1 }], apply(state, seat, { add }) { state.sum += add.valueOf(); },";
    fails(&game(&format!("{moves} check: (state, seat, move) => move.add !== 1 && 'no'")), "have `check` refuse null");
    let lets_too_much_pass = "check: (state, seat, move) => (move?.add === undefined || move.add > 1) && 'no'";
    fails(&game(&format!("{moves} {lets_too_much_pass}")), r#"have `check` refuse {"add":null}"#);
}

#[test]
fn state_outside_the_state_is_found() {
    let start = |more| format!("start: ({{ seats }}, ctx) => ({{ seats, goal: 10, sum: 0, turn: 0, {more} }}),");
    for (hook, top, members) in [
        ("apply", "let count = 0;", "apply(state) { state.sum = ++count; }".into()),
        ("view", "let hands;", start("set: !!(hands = [1])") + "view: () => hands[0]"),
        ("start", "const DECK = [1, 2, 3, 4, 5, 6];", start("deck: ctx.shuffle(DECK)")),
        ("view", "const seen = {};", start("card: ctx.random(1000)") + "view: (state) => (seen[state.sum] ??= state)"),
        ("imagine", "const D = [1, 2, 3, 4, 5];", "imagine: (view, _, ctx) => ({ ...view, d: ctx.shuffle(D) })".into()),
        ("legalMoves", "const MOVES = [1, 2];", "legalMoves: () => MOVES.reverse()".into()),
    ] {
        let (fault, _) = fails(&game_with(top, &members), "outside the state");
        assert!(fault.problem.starts_with(&format!("`{hook}`")), "{fault}");
    }
}

#[test]
fn each_reader_that_changes_the_state_is_named() {
    for (hook, answer) in [
        ("toMove", "state.sum < 10 ? [state.turn] : []"),
        ("legalMoves", "[1]"),
        ("view", "0"),
        ("scores", "[1, 2, 3]"),
        ("check", "arguments[2] !== 1 && arguments[2] !== 2 && 'no'"),
        ("isSecret", "false"),
        ("turnGoesOn", "false"),
        ("canForfeit", "true"),
    ] {
        let members = format!("apply(state) {{ state.sum++; }}, {hook}(state) {{ state.seen = 1; return {answer}; }}");
        let (fault, _) = fails(&game(&members), &format!("`{hook}` changes the state"));
        assert_eq!(fault.detail.as_deref(), Some("state.seen is missing, and then 1"));
    }
}

#[test]
fn an_imagine_that_does_not_fit_the_view_is_found() {
    fails(&game("imagine: (view) => ({ ...view, goal: 11 })"), "view.goal is 10, but in the imagined state 11");
    fails(&game("view: ({ sum }) => sum, imagine: (sum) => ({ sum, goal: 10, turn: 0 })"), "its seat is not to move");
    fails(&game("view: (state) => state.sum.toFixed(), imagine: () => ({})"), "cannot use");
}

#[test]
fn legal_moves_and_refusals_that_depend_on_a_secret_are_found() {
    fails(&game(&format!("{SECRET} legalMoves: (state) => [1, 2 + state.secret]")), "`legalMoves` tells a seat");
    let check = "check: (state, seat, move) => move !== 1 && move !== 2 && (move > state.secret ? 'lower' : 'higher')";
    fails(&game(&format!("{SECRET} {check}")), "`check` tells a seat");
}

#[test]
fn a_forfeit_that_fails_or_leaves_its_seat_in_is_found() {
    let (_, moves) = fails(&game("options: { goal: 60 }, forfeit(state) { state.out.push(1); }"), "`forfeit` threw");
    assert!(moves.last().unwrap().ends_with("forfeits"));
    let members = "options: { goal: 60 }, forfeit() {}, toMove: (state) => (state.sum < 60 ? [state.turn] : [])";
    fails(&game(members), "names a seat that has forfeited");
}

#[test]
fn a_game_on_which_a_bots_search_fails_is_found() {
    let members = "view: ({ seats, goal, sum, turn }) => ({ seats, goal, sum, turn }), \
        start: ({ seats }) => ({ seats, goal: 10, sum: 0, turn: 0, log: [] }), \
        apply(state, seat, move) { state.sum += move; state.log.push(move); },";
    fails(&game(&format!("{members} {IMAGINE}")), "A bot found this");
}

#[test]
fn a_game_logs_what_a_server_would_and_nothing_for_the_kits_repeats() {
    let lines = Arc::new(Mutex::new(Vec::new()));
    let logged = lines.clone();
    let text = source(&format!("{IMAGINE} apply(state) {{ console.log(++state.sum); }}"));
    let console = Arc::new(move |line: &str| logged.lock().push(line.to_owned()));
    let game = Source::new("count.js", format!("console.log('top'); {text}")).load(Some(console)).unwrap();
    kit::test(&game, &plan(2, 1)).unwrap();
    assert_eq!(lines.lock().join(" "), "top 1 2 3 4 5 6 7 8 9 10");
}
