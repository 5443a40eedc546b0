//! Bots for a script: how well they play, and that no game holds one for long.

use parlor_custom::{CustomGame, Source};
use parlor_engine::{Chance, FairChance, Level, QuickChance, Seat, Viewer};
use parlor_games::Rules;
use parlor_proto::v1 as pb;

use crate::table::{Table, game, load, options, source};

const IMAGINE: &str = "imagine: (view) => view,";

fn example(id: &str) -> CustomGame {
    let path = format!("{}/../../examples/games/{id}.js", env!("CARGO_MANIFEST_DIR"));
    Source::read(path.as_ref()).and_then(|source| source.load(None)).expect("the example loads")
}

fn table(game: CustomGame, seats: u8, given: &str, seed: u8) -> Table {
    let mut chance = FairChance::new(&[seed], [], 0);
    let step = game.start(seats, &options(given), &mut chance).expect("the game starts");
    Table { game, step, chance }
}

fn thinks(table: &Table, seat: u8, level: Level, seed: u64) -> String {
    let choices = table.game.bot(&table.step.game, Seat(seat), level, seed).expect("a bot has a move");
    let Some(pb::r#move::Game::Json(chosen)) = choices[0].game.clone() else { panic!("no JSON move") };
    chosen
}

/// The places of a bot in so many two-seat games against random play.
fn places(game: impl Fn() -> CustomGame, given: &str, level: Level, games: u8) -> Vec<u32> {
    let mut picks = QuickChance::new(1);
    let place = |round| {
        let (mut table, own) = (table(game(), 2, given, round), Seat(round % 2));
        while let Some(seat) = table.step.to_move.first() {
            let mut moves = table.show(Viewer::Seat(seat)).1;
            let pick = picks.below(moves.len() as u32);
            let chosen =
                if seat == own { thinks(&table, seat.0, level, pick.into()) } else { moves.remove(pick as usize) };
            table.play(seat.0, &chosen).expect("the move is legal");
        }
        table.step.places.expect("the game is over")[own.index()]
    };
    (0..games).map(place).collect()
}

#[test]
fn a_hard_bot_takes_a_win_or_blocks_one() {
    let cell = |(row, column)| format!(r#"{{"column":{column},"row":{row}}}"#);
    let mut table = table(example("tic_tac_toe"), 2, "{}", 0);
    for (seat, at) in [(0, (1, 1)), (1, (2, 2)), (0, (1, 2))] {
        table.play(seat, &cell(at)).unwrap();
    }
    assert_eq!(thinks(&table, 1, Level::Hard, 1), cell((1, 3)));
    table.play(1, &cell((2, 1))).unwrap();
    assert_eq!(thinks(&table, 0, Level::Hard, 1), cell((1, 3)));
}

#[test]
fn a_medium_bot_beats_random_play() {
    assert_eq!(places(|| game(IMAGINE), "{}", Level::Medium, 6), [1; 6]);
    assert_eq!(places(|| example("tic_tac_toe"), "{}", Level::Medium, 4), [1; 4]);
}

#[test]
fn a_bot_does_not_count_on_seeing_or_showing_a_secret_move() {
    // Seat 0 may take a safe draw, or a dare that wins unless seat 1 guesses it, which it does one time in four.
    let members = "start: () => ({ moves: [null, null] }), \
        toMove: ({ moves }) => [0, 1].filter((seat) => moves[seat] === null), \
        legalMoves: (state, seat) => (seat === 0 ? ['safe', 1, 2, 3, 4] : [1, 2, 3, 4]), \
        apply(state, seat, move) { state.moves[seat] = move; }, \
        view: ({ moves }) => moves.map((move) => move !== null), \
        scores: ({ moves: [a, b] }) => (a === 'safe' ? [0, 0] : a === b ? [0, 1] : [1, 0]), \
        imagine: (view, seat, ctx) => ({ moves: view.map((made) => (made ? 1 + ctx.random(4) : null)) })";
    let mut table = Table::new(members, 2);
    assert_ne!(thinks(&table, 0, Level::Medium, 1), r#""safe""#);

    let mut other = Table::new(members, 2);
    table.play(0, "1").unwrap();
    other.play(0, "2").unwrap();
    assert_eq!(thinks(&table, 1, Level::Medium, 1), thinks(&other, 1, Level::Medium, 1));
}

#[test]
fn a_bot_plays_for_points_when_alone_or_when_the_end_is_out_of_sight() {
    let members = "start: ({ seats }) => ({ turn: 0, moves: 0, points: Array(seats).fill(0) }), \
        legalMoves: ({ moves }) => (moves ? [0, 1] : [0, 1, 30, 2]), scores: (state) => state.points, \
        apply(state, seat, move) { state.points[seat] += move; state.turn = ++state.moves % state.points.length; },";
    for (seats, goes_on) in [(1, "state.moves < 5"), (2, "true")] {
        let table =
            Table::new(&format!("{IMAGINE} {members} toMove: (state) => ({goes_on} ? [state.turn] : [])"), seats);
        assert!((0..3).all(|seed| thinks(&table, 0, Level::Medium, seed) == "30"), "{seats} seats");
    }
}

#[test]
fn a_seat_that_has_forfeited_is_no_rival() {
    // Move 1 beats seats 2 and 3, and move 2 beats only seat 1.
    let members = "options: { goal: 1 }, forfeit() {}, scores: ({ sum }) => (sum === 1 ? [1, 2, 0, 0] : [1, 0, 2, 2])";
    let mut table = Table::new(&format!("{IMAGINE} {members}"), 4);
    assert_eq!(thinks(&table, 0, Level::Medium, 1), "1");
    table.forfeit(&[2, 3]).unwrap();
    assert_eq!(thinks(&table, 0, Level::Medium, 1), "2");
}

#[test]
fn without_a_search_that_works_a_bot_picks_at_random() {
    for members in ["", "imagine() { throw 1; }", "imagine: () => null", "imagine() { for (;;); }"] {
        let table = Table::new(members, 2);
        let chosen: Vec<_> = (0..6).map(|seed| thinks(&table, 0, Level::Medium, seed)).collect();
        assert!(chosen.contains(&"1".into()) && chosen.contains(&"2".into()), "{members}: {chosen:?}");
    }
}

#[test]
fn a_slow_or_huge_game_gets_few_tries() {
    // Move 1 wins, which any search finds. After `most` tries the game throws, and the bot then picks at random.
    for (most, state, work) in [(2_000, "{}", ""), (110, "{}", "for (let i = 0; i < 5000; i++);"), (15, "wide", "")] {
        let text = source(&format!(
            "{IMAGINE} start: () => ({state}), toMove: (state) => (state.made ? [] : [0]), \
            scores: ({{ made }}) => [made === 1 ? 1 : -1, 0], \
            apply(state, seat, move) {{ if (++tries > {most}) throw 1; {work} state.made = move; }}"
        ));
        let game = || load(&format!("let tries = 0; const wide = {{ text: 'x'.repeat(65536) }}; {text}")).unwrap();
        assert!((0..6).all(|seed| thinks(&table(game(), 2, "{}", 0), 0, Level::Medium, seed) == "1"), "{most}");
    }
}
