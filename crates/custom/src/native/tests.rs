//! The contract of a Rust game, as the server meets it through [`Rules`].

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::RangeInclusive;

use parlor_engine::{FairChance, Level, Seat as At, SeatSet, Viewer};
use parlor_games::{Detail, Fault, GameError, Made, Rejection, Rules, Sight, Step};
use parlor_proto::v1 as pb;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::values::{Form, write};
use super::*;
use crate::Source;
use crate::game::json_move;
use crate::limits::{LEGAL_MOVES, MESSAGE, STATE};

/// Each move does what it is named for. Both seats are always to move.
#[derive(Default, Serialize, Deserialize)]
struct Tricks {
    last: Option<Trick>,
    bits: u64,
    ratio: f64,
    draws: Vec<usize>,
    #[serde(skip_serializing_if = "is_true")]
    lost: bool,
}

fn is_true(value: &bool) -> bool {
    *value
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Trick {
    Bid { to: u8, by: f32 },
    Count(u64),
    Draw,
    Panic,
    DrawFromNothing,
    AnnounceNan,
    KeepNan,
    LoseAField,
    FillBits,
    ShowBits,
    Move([Seat; 2]),
    List(usize),
    End { scores: usize },
}

#[derive(Default, Serialize, Deserialize)]
struct Options {
    rounds: u8,
    name: Option<String>,
}

impl Game for Tricks {
    const ID: &str = "tricks";
    const TITLE: &str = "Tricks";
    const VERSION: &str = "1.0";
    const SEATS: RangeInclusive<usize> = 2..=3;
    const CHECK: Option<Check<Self>> = Some(|_, _, chosen| match chosen {
        Trick::Bid { to: 0, .. } => Err("bid more".into()),
        Trick::Bid { to: 1, .. } => Err(String::new()),
        _ => Ok(()),
    });
    type Options = Options;
    type Move = Trick;
    type View = Value;

    fn check_options(options: &Options, seats: usize) -> std::result::Result<(), String> {
        if usize::from(options.rounds) > seats { Err("too many rounds".into()) } else { Ok(()) }
    }

    fn start(_: usize, _: Options, _: &mut Context) -> Self {
        Self::default()
    }

    fn to_move(&self) -> Vec<Seat> {
        match self.last {
            Some(Trick::Move(seats)) => seats.into(),
            Some(Trick::End { .. }) => vec![],
            _ => vec![0, 1],
        }
    }

    fn legal_moves(&self, _: Seat) -> Vec<Trick> {
        vec![Trick::Bid { to: 2, by: 1.0 }; if let Some(Trick::List(count)) = self.last { count } else { 1 }]
    }

    fn apply(&mut self, _: Seat, chosen: Trick, ctx: &mut Context) {
        self.last = Some(chosen);
        match chosen {
            Trick::Draw => {
                self.draws = (0..9).collect();
                ctx.shuffle(&mut self.draws);
                self.draws.extend([ctx.random(1), ctx.random(6), ctx.random(u32::MAX as usize)]);
                ctx.announce(&self.draws);
            }
            Trick::Panic => panic!("the ace\nis at {}", self.bits),
            Trick::DrawFromNothing => _ = ctx.random(0),
            Trick::AnnounceNan => ctx.announce(f64::NAN),
            Trick::KeepNan => self.ratio = f64::NAN,
            Trick::LoseAField => self.lost = true,
            Trick::FillBits => self.bits = u64::MAX,
            _ => {}
        }
    }

    fn view(&self, seat: Option<Seat>) -> Value {
        if self.last == Some(Trick::ShowBits) { json!(self.bits) } else { json!([seat, self.bits.to_string()]) }
    }

    fn scores(&self) -> Vec<f64> {
        let Some(Trick::End { scores }) = self.last else { return vec![] };
        (0..scores).map(|seat| seat as f64).collect()
    }

    fn is_secret(&self, _: Seat, chosen: &Trick) -> Option<bool> {
        (*chosen == Trick::Draw).then_some(false)
    }

    fn turn_goes_on(&self, _: Seat) -> bool {
        self.last == Some(Trick::Draw)
    }

    fn can_forfeit(&self, seat: Seat) -> bool {
        seat != 0
    }

    fn forfeit(&mut self, _: Seat, _: &mut Context) -> bool {
        true
    }
}

/// Declares a game that has only what is required. It never ends.
macro_rules! bare {
    ($name:ident: $id:expr, $title:expr, $version:expr, $seats:expr, $options:ty) => {
        #[derive(Serialize, Deserialize)]
        struct $name;

        impl Game for $name {
            const ID: &str = $id;
            const TITLE: &str = $title;
            const VERSION: &str = $version;
            const SEATS: RangeInclusive<usize> = $seats;
            type Options = $options;
            type Move = BTreeMap<String, f64>;
            type View = ();

            fn start(_: usize, _: $options, _: &mut Context) -> Self {
                Self
            }
            fn to_move(&self) -> Vec<Seat> {
                vec![0]
            }
            fn legal_moves(&self, _: Seat) -> Vec<Self::Move> {
                vec![[("a".into(), 1.0), ("b".into(), 2.0)].into()]
            }
            fn apply(&mut self, _: Seat, _: Self::Move, _: &mut Context) {}
            fn view(&self, _: Option<Seat>) {}
            fn scores(&self) -> Vec<f64> {
                vec![]
            }
        }
    };
}

bare!(Bare: "bare", "Bare", "1", 2..=3, ());

fn chance() -> FairChance {
    FairChance::new(b"seed", [], 0)
}

fn options(text: &str) -> pb::GameOptions {
    pb::GameOptions { game: Some(pb::game_options::Game::Json(text.into())) }
}

/// Starts a game of three, and has seat 0 make these moves.
fn play(game: &CustomGame, moves: &[&str]) -> std::result::Result<(Step, Made), GameError> {
    let mut chance = chance();
    let start = (game.start(3, &options("{}"), &mut chance)?, Made::default());
    moves
        .iter()
        .try_fold(start, |(step, _), text| game.play(&step.game, At(0), &json_move(text.to_string()), &mut chance))
}

fn tricks(moves: &[&str]) -> std::result::Result<(Step, Made), GameError> {
    play(&load::<Tricks>()?, moves)
}

fn fault(moves: &[&str]) -> Box<Fault> {
    match tricks(moves).map(drop) {
        Err(GameError::Fault(fault)) => fault,
        other => panic!("{moves:?} gives {other:?}"),
    }
}

/// With nothing remembered from the move, as on another replica.
fn shown<G: Game>(step: &Step, viewer: Viewer) -> std::result::Result<pb::Position, GameError> {
    load::<G>()?.show(&step.game, Sight { viewer, detail: Detail::Moves, over: false })
}

fn view(text: &str) -> Option<pb::GameView> {
    Some(pb::GameView { game: Some(pb::game_view::Game::Json(text.into())) })
}

/// The line of this file that starts with `code`.
fn line_of(code: &str) -> Option<u32> {
    (1..).zip(include_str!("tests.rs").lines()).find(|(_, line)| line.trim().starts_with(code)).map(|(at, _)| at)
}

#[test]
fn a_game_draws_exactly_as_a_script_does() {
    let script = r#"export default {
        id: "draws", title: "Draws", seats: [3, 3], start: () => 0, toMove: () => [0], view: () => 0, scores: () => [],
        legalMoves: () => ["Draw"],
        apply: (state, seat, move, ctx) => ctx.announce(
            [...ctx.shuffle([0, 1, 2, 3, 4, 5, 6, 7, 8]), ctx.random(1), ctx.random(6), ctx.random(2 ** 32 - 1)]),
    }"#;
    let (script, draw) = (Source::new("draws.js", script).load(None).unwrap(), r#""Draw""#);
    let effects = [1, 2].map(|times| {
        let effect = tricks(&vec![draw; times]).unwrap().1.effect;
        assert_eq!(effect, play(&script, &vec![draw; times]).unwrap().1.effect);
        effect
    });
    assert_ne!(effects[0], effects[1]);
}

#[test]
fn what_a_game_leaves_out_has_a_scripts_default() {
    let game = load::<Bare>().unwrap();
    let description = game.description().unwrap();
    assert_eq!((&description.default_options, description.partial_legal_moves), (&options("{}"), false));
    let (step, made) = play(&game, &[r#"{"a":1,"b":2}"#]).unwrap();
    assert_eq!(made.effect.game, Some(pb::game_effect::Game::Json("null".into())));
    assert!(!made.secret && !made.turn_goes_on && game.can_forfeit(&step.game, At(2)).unwrap());
    assert_eq!(game.forfeit(&step.game, SeatSet::only(At(2)), &mut chance()).unwrap().places, Some(vec![1, 1, 3]));
}

#[test]
fn what_a_game_adds_is_heeded() {
    let game = load::<Tricks>().unwrap();
    let (_, open) = tricks(&[r#""Draw""#]).unwrap();
    let (step, contested) = tricks(&[r#"{"Count":1}"#]).unwrap();
    assert!(!open.secret && open.turn_goes_on && contested.secret && !contested.turn_goes_on);
    assert!(game.description().unwrap().partial_legal_moves && !game.can_forfeit(&step.game, At(0)).unwrap());
    assert_eq!(game.forfeit(&step.game, SeatSet::only(At(2)), &mut chance()).unwrap().to_move.len(), 2);
    assert_eq!(shown::<Tricks>(&step, Viewer::Seat(At(1))).unwrap().view, view(r#"[1,"0"]"#));
    assert_eq!(shown::<Tricks>(&step, Viewer::Spectator).unwrap().view, view(r#"[null,"0"]"#));
    let (end, _) = tricks(&[r#"{"End":{"scores":3}}"#]).unwrap();
    assert_eq!((end.places, end.scores), (Some(vec![3, 2, 1]), vec![0.0, 1.0, 2.0]));
}

#[test]
fn a_bot_searches_a_game_that_can_be_imagined() {
    /// Whoever takes the last of 1 to 3 sticks wins.
    #[derive(Clone, Serialize, Deserialize)]
    struct Sticks(u8, Seat);

    impl Game for Sticks {
        const ID: &str = "sticks";
        const TITLE: &str = "Sticks";
        const VERSION: &str = "1";
        const SEATS: RangeInclusive<usize> = 2..=2;
        type Options = ();
        type Move = u8;
        type View = Self;

        fn start(_: usize, (): (), _: &mut Context) -> Self {
            Self(6, 0)
        }
        fn to_move(&self) -> Vec<Seat> {
            if self.0 > 0 { vec![self.1] } else { vec![] }
        }
        fn legal_moves(&self, _: Seat) -> Vec<u8> {
            (1..=self.0.min(3)).collect()
        }
        fn apply(&mut self, seat: Seat, take: u8, _: &mut Context) {
            *self = Self(self.0 - take, 1 - seat);
        }
        fn view(&self, _: Option<Seat>) -> Self {
            self.clone()
        }
        fn scores(&self) -> Vec<f64> {
            vec![self.1 as f64, 1.0 - self.1 as f64]
        }
        fn imagine(view: Self, _: Seat, _: &mut Context) -> Option<Self> {
            Some(view)
        }
    }

    let game = load::<Sticks>().unwrap();
    let start = game.start(2, &options("{}"), &mut chance()).unwrap();
    for seed in 0..8 {
        assert_eq!(game.bot(&start.game, At(0), Level::Medium, seed).unwrap()[0], json_move("2".into()));
    }
}

#[test]
fn moves_are_listed_in_canonical_form_and_taken_in_any() {
    let listed = shown::<Tricks>(&tricks(&[]).unwrap().0, Viewer::Seat(At(0))).unwrap().legal_moves;
    assert_eq!(listed, [json_move(r#"{"Bid":{"by":1,"to":2}}"#.into())]);
    assert!(play(&load::<Bare>().unwrap(), &[r#"{ "b": 2.0, "a": 1e0 }"#]).is_ok());
    assert!(tricks(&[r#"{"Bid": {"to": 2.0, "by": 0.1}}"#]).is_ok());
}

#[test]
fn a_move_that_does_not_fit_the_type_is_the_players_mistake() {
    for (text, sentence) in [
        (r#"{"Bid":{"to":0,"by":1}}"#, "bid more"),
        (r#"{"Bid":{"to":1,"by":1}}"#, "the game refuses move.json"),
        (r#"{"Bid":{"to":300,"by":1}}"#, "Bid.to: invalid value: integer `300`, expected u8"),
        (r#"{"Bid":{"to":2}}"#, "missing field `by`"),
        (r#"{"Bid":{"to":2,"by":1e300}}"#, "Bid.by: number out of range"),
        (r#"{"Count":9007199254740993}"#, "2^53 or more, which JSON readers round"),
        ("null", "expected value"),
    ] {
        let refusal = tricks(&[text]).map(drop).unwrap_err();
        assert!(matches!(&refusal, GameError::Rejected(Rejection::Illegal(it)) if it.ends_with(sentence)), "{refusal}");
    }
    let unlisted = play(&load::<Bare>().unwrap(), &["[]"]).map(drop);
    assert!(matches!(unlisted, Err(GameError::Rejected(Rejection::Illegal(_)))));
}

#[test]
fn options_that_do_not_fit_the_type_are_the_players_mistake() {
    let game = load::<Tricks>().unwrap();
    assert_eq!(game.options(Some(&options(r#"{"rounds":3}"#)), 3), Ok(options(r#"{"name":null,"rounds":3}"#)));
    for (text, sentence) in [
        (r#"{"rounds":3}"#, "too many rounds"),
        (r#"{"rounds":-1}"#, "rounds: invalid value: integer `-1`, expected u8"),
        (r#"{"rounds":1.5}"#, "expected u8"),
        (r#"{"name":7}"#, "name: invalid type: integer `7`, expected a string"),
    ] {
        let refusal = game.options(Some(&options(text)), 2).unwrap_err();
        assert!(
            matches!(&refusal, GameError::Rejected(Rejection::Malformed(it)) if it.ends_with(sentence)),
            "{refusal}"
        );
    }
}

#[test]
fn a_panic_is_a_fault_at_its_line_whose_message_is_only_a_detail() {
    let fault = fault(&[r#""Panic""#]);
    assert_eq!((fault.file.as_str(), fault.line), (file!(), line_of("Trick::Panic =>")));
    assert_eq!(
        (&*fault.problem, fault.detail.as_deref()),
        ("`apply` panicked; mend that line", Some("the ace is at 0"))
    );
}

#[test]
fn a_misused_context_is_explained_at_the_line_that_calls_it() {
    for (trick, problem) in [("DrawFromNothing", "needs a number from 1"), ("AnnounceNan", "ctx.announce holds NaN")] {
        let fault = fault(&[&format!("{trick:?}")]);
        assert_eq!((fault.file.as_str(), fault.line), (file!(), line_of(&format!("Trick::{trick} =>"))));
        assert!(fault.problem.contains(problem) && fault.detail.is_none(), "{fault}");
    }
}

#[test]
fn a_result_that_breaks_the_contract_is_a_fault() {
    let too_many = format!(r#"{{"List":{}}}"#, LEGAL_MOVES + 1);
    for (text, problem) in [
        (r#""KeepNan""#, "`apply` gives a state that holds NaN"),
        (r#""LoseAField""#, "a state cannot be read back"),
        (r#"{"Move":[0,3]}"#, "`to_move` must give different seats from 0 to 2"),
        (r#"{"Move":[0,256]}"#, "`to_move` must give different seats"),
        (r#"{"Move":[1,1]}"#, "`to_move` must give different seats"),
        (
            r#"{"List":0}"#,
            "`legal_moves` gives no move for a seat that is to move; list a pass, or leave the seat out of `to_move`",
        ),
        (&too_many, "`legal_moves` gives over 20000 moves"),
        (r#"{"End":{"scores":2}}"#, "`scores` must give 3 finite numbers"),
    ] {
        let fault = fault(&[text]);
        assert!(fault.file == "tricks" && fault.problem.starts_with(problem), "{fault}");
    }
    assert_eq!(fault(&[r#""KeepNan""#]).detail.as_deref(), Some("at state.ratio"));
}

#[test]
fn a_state_keeps_a_large_number_exactly_and_a_view_may_not_show_it() {
    let (step, _) = tricks(&[r#""FillBits""#, r#""Draw""#]).unwrap();
    assert_eq!(shown::<Tricks>(&step, Viewer::Spectator).unwrap().view, view(&format!(r#"[null,"{}"]"#, u64::MAX)));
    assert!(fault(&[r#""FillBits""#, r#""ShowBits""#]).problem.starts_with("`view` gives a view that holds a whole"));
    let largest = (1_i64 << 53) - 1;
    assert!(write(&[largest, -largest], Form::View).is_ok() && write(&(-largest - 1), Form::Effect).is_err());
}

#[test]
fn a_hash_table_is_refused_even_when_it_is_empty() {
    let in_a_list = write(&[Some(Box::new(HashSet::<u8>::new()))], Form::State).unwrap_err();
    let in_a_map = write(&BTreeMap::from([(1, HashMap::from([(1, 1)]))]), Form::View).unwrap_err();
    for unfit in [in_a_list, in_a_map] {
        assert!(unfit.problem.ends_with("use a BTreeMap or a BTreeSet"), "{unfit}");
    }
    assert_eq!(write(&BTreeMap::from([(2, 0), (1, 0)]), Form::State).unwrap(), r#"{"1":0,"2":0}"#);
    assert!(write(&BTreeMap::from([((1, 2), 0)]), Form::State).unwrap_err().problem.contains("keys"));
}

#[test]
fn values_are_held_to_the_limits_of_size_and_depth() {
    for (form, limit) in
        [(Form::State, STATE), (Form::View, STATE), (Form::Effect, MESSAGE), (Form::Canonical, MESSAGE)]
    {
        let nested = |depth| {
            (0..depth).fold(json!(0), |inner, at| if at % 2 == 0 { json!([inner]) } else { json!({"a": inner}) })
        };
        let text = |bytes: usize| "a".repeat(bytes - 2);
        assert!(write(&nested(limit.depth), form).is_ok() && write(&nested(limit.depth + 1), form).is_err());
        assert!(write(&text(limit.bytes), form).is_ok() && write(&text(limit.bytes + 1), form).is_err());
    }
}

#[test]
fn a_bad_declaration_names_its_type_and_its_item() {
    bare!(BuiltIn: "pachisi", "Bare", "1", 2..=3, ());
    bare!(Untitled: "bare", " ", "1", 2..=3, ());
    bare!(Unversioned: "bare", "Bare", "", 2..=3, ());
    bare!(Spaced: "bare", "Bare", "1 b", 2..=3, ());
    bare!(Hashed: "bare", "Bare", "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", 2..=3, ());
    bare!(Crowded: "bare", "Bare", "1", 2..=258, ());
    bare!(Listed: "bare", "Bare", "1", 2..=3, Vec<u8>);
    for (loaded, sentence) in [
        (load::<BuiltIn>(), "BuiltIn: `ID` is that of the built-in game Pachisi"),
        (load::<Untitled>(), "Untitled: `TITLE` must be one line"),
        (load::<Unversioned>(), "Unversioned: `VERSION` must be 1 to 40"),
        (load::<Spaced>(), "Spaced: `VERSION` must be"),
        (load::<Hashed>(), "Hashed: `VERSION` must be"),
        (load::<Crowded>(), "Crowded: `SEATS` must be the fewest and the most seats, from 1 to 16, as in 2..=4"),
        (load::<Listed>(), "Listed: `Options` must be a struct"),
    ] {
        let fault = loaded.map(drop).unwrap_err();
        assert!(fault.to_string().contains(sentence), "{fault}");
    }
}
