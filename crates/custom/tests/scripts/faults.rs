//! A script that fails, or breaks the contract, is named with its line, and tells no secret.

use parlor_games::{Fault, GameError};

use crate::table::*;

/// Starts a game, moves until it is over, and gives the first fault.
fn first_fault(members: &str) -> Box<Fault> {
    let played = Table::try_new(members, 2).and_then(|mut table| {
        while let Some(seat) = table.step.to_move.first() {
            table.play(seat.0, "2")?;
        }
        Ok(())
    });
    let Err(GameError::Fault(fault)) = played else { panic!("{members} gave {played:?}") };
    fault
}

fn assert_faults(cases: &[(&str, &str)]) {
    for (members, named) in cases {
        let fault = first_fault(members);
        assert!(fault.problem.contains(named), "{members} gave {fault}");
        assert_eq!((fault.file.as_str(), fault.line), ("count.js", Some(OWN_LINE)), "{members} gave {fault}");
    }
}

#[test]
fn a_value_that_json_cannot_hold_is_a_fault() {
    assert_faults(&[
        ("apply(state) { state.list = [1, undefined]; },", "`apply` gives a state that holds undefined"),
        ("apply(state) { state.list = new Array(4294967295); },", "undefined"),
        ("apply(state) { state.sum = NaN; },", "NaN"),
        ("apply(state) { state.sum = 1 / 0; },", "Infinity"),
        ("apply(state) { state.seen = new Map(); },", "a Map"),
        ("apply(state) { state.card = new (class Card {})(); },", "instance of a class"),
        ("apply(state) { state.card = new Proxy({}, {}); },", "instance of a class"),
        ("apply(state) { state.self = state; },", "holds itself"),
        ("apply(state) { state.f = () => 1; },", "a function"),
        ("apply(state) { state.big = 1n; },", "BigInt"),
        ("apply(state) { state.half = '😀'[0]; },", "half of a character"),
        ("apply(state) { state.log = 'x'.repeat(600_000); },", "larger than the limit of 512 KiB"),
        ("apply(state) { for (let n = 0; n < 60; n++) state.tree = [state.tree ?? 0, state.tree ?? 0]; },", "larger"),
        ("apply(state, seat, move, ctx) { ctx.announce([NaN]); },", "ctx.announce holds NaN"),
        ("start() {},", "`start` gives a state that holds undefined"),
        ("view() {},", "`view` gives a view that holds undefined"),
        ("view: () => Promise.resolve(1),", "a promise"),
        ("legalMoves: () => [2, new Set()],", "`legalMoves` gives a move"),
    ]);
}

#[test]
fn a_result_that_breaks_the_contract_is_a_fault() {
    assert_faults(&[
        ("toMove: () => 0,", "`toMove` must return a list"),
        ("toMove: () => [2],", "from 0 to 1"),
        ("toMove: () => [0, 0],", "different seats"),
        ("toMove: () => ['0'],", "different seats"),
        ("toMove: () => [0.5],", "different seats"),
        ("legalMoves: () => [],", "gives no move"),
        ("legalMoves: () => 2,", "must return a list"),
        ("legalMoves: () => Array(20_001).fill(2),", "over 20000 moves"),
        ("legalMoves: () => Array(200).fill('x'.repeat(9_000)),", "over 1024 KiB"),
        ("scores: () => [1],", "a list of 2 numbers"),
        ("scores: () => [1, NaN],", "a list of 2 numbers"),
        ("check: () => true,", "must return a sentence"),
        ("checkOptions: () => ({}),", "must return a sentence"),
        ("isSecret: () => 'yes',", "true or false"),
    ]);
}

#[test]
fn a_state_is_refused_if_any_one_view_of_it_fails() {
    assert_faults(&[
        ("view: (state, seat) => (seat === null && state.sum > 4 ? state.no.such : 0),", "`view` threw"),
        ("view: (state, seat) => (seat === 1 && state.sum >= 10 ? state.no.such : 0),", "`view` threw"),
    ]);
}

#[test]
fn clocks_and_unchecked_chance_throw_a_sentence_that_says_what_to_use() {
    assert_faults(&[
        ("apply() { Math.random(); },", "use ctx.random"),
        ("apply() { Date.now(); },", "has no clock"),
        ("apply() { new Date(); },", "has no clock"),
        ("apply(state, seat, move, ctx) { ctx.random(0); },", "a whole number from 1"),
        ("apply(state, seat, move, ctx) { ctx.random(2.5); },", "a whole number from 1"),
        ("apply(state, seat, move, ctx) { ctx.shuffle('abc'); },", "needs a list"),
        ("start(_, ctx) { this.ctx = ctx; return 0; }, toMove() { return [this.ctx.random(2)]; },", "ctx was kept"),
    ]);
}

#[test]
fn a_script_reaches_nothing_outside_itself() {
    let names = "['performance', 'setTimeout', 'fetch', 'require', 'process', 'std', 'os', 'WeakRef', 'Intl']";
    let table =
        Table::new(&format!("start: () => {names}.filter((name) => name in globalThis), toMove: () => [0],"), 1);
    assert_eq!(table.state(), "[]");
}

#[test]
fn a_call_that_overruns_its_budget_is_a_fault_and_cannot_be_caught() {
    assert_faults(&[
        ("apply() { for (;;) try { for (;;); } catch {} },", "takes over 20 million steps"),
        ("apply() { /(a+)+$/.test('a'.repeat(60) + 'b'); },", "takes over"),
        ("apply() { const all = []; for (;;) all.push(Array(100_000).fill(0)); },", "takes over 64 MiB"),
        ("apply() { const down = () => down() + 1; down(); },", "recursion"),
    ]);
}

#[test]
fn what_a_cut_off_call_left_half_done_is_not_seen_again() {
    let mut table =
        Table::new("apply(state, _, move) { state.dirty = !!this.busy; this.busy = true; while (move === 2); },", 1);
    assert!(matches!(table.play(0, "2"), Err(GameError::Fault(_))));
    table.play(0, "1").unwrap();
    assert!(table.state().contains(r#""dirty":false"#));
}

#[test]
fn the_line_is_the_innermost_of_the_file() {
    let fault = first_fault("apply(state) {\nthis.deal(state);\n},\ndeal(state) {\n[1].map(() => state.no.such);\n},");
    assert_eq!(fault.line, Some(OWN_LINE + 4));
}

#[test]
fn only_the_detail_holds_what_the_script_said() {
    for members in [
        "apply() { throw new Error('the queen of spades'); },",
        "apply() { throw 'the queen of spades'; },",
        "apply(state) { state.none['the queen of spades']; },",
        "apply(state) { state['the queen of spades'] = NaN; },",
    ] {
        let fault = first_fault(members);
        assert!(
            fault.to_string().contains("queen") && !fault.without_detail().to_string().contains("queen"),
            "{fault}"
        );
        assert_eq!(fault.line, Some(OWN_LINE));
    }
}

#[test]
fn a_seat_that_has_forfeited_may_not_be_to_move_again() {
    let mut table = Table::new("forfeit() {},", 3);
    let Err(GameError::Fault(fault)) = table.forfeit(&[0]) else { panic!("the forfeit was made") };
    assert!(fault.problem.contains("names a seat that has forfeited"), "{fault}");
}
