//! A small game that each test changes a little, and a table to play it at.

use parlor_custom::{CustomGame, Source};
use parlor_engine::{FairChance, Seat, SeatSet, Viewer};
use parlor_games::{Detail, Fault, GameError, Made, Rules, Sight, Step};
use parlor_proto::v1 as pb;

/// The line of a file from [`source`] that holds a test's own members.
pub const OWN_LINE: u32 = 12;

/// Seats take turns to add 1 or 2, up to 10. `members` replace the game's own.
pub fn source(members: &str) -> String {
    format!(
        r#"export default {{
  id: "count",
  title: "Count",
  seats: [1, 16],
  options: {{ goal: 10, name: "", extra: null }},
  start: ({{ seats, options }}) => ({{ seats, goal: options.goal, sum: 0, turn: 0 }}),
  toMove: (state) => (state.sum < state.goal ? [state.turn] : []),
  legalMoves: () => [1, 2],
  apply(state, seat, move) {{ state.sum += move; state.turn = (seat + 1) % state.seats; }},
  view: (state) => state,
  scores: (state) => Array.from({{ length: state.seats }}, (_, seat) => (seat === state.turn ? 0 : 1)),
  {members}
}};"#
    )
}

pub fn load(text: &str) -> Result<CustomGame, Box<Fault>> {
    Source::new("count.js", text.to_owned()).load(None)
}

pub fn game(members: &str) -> CustomGame {
    load(&source(members)).expect("the game loads")
}

pub fn options(text: &str) -> pb::GameOptions {
    pb::GameOptions { game: Some(pb::game_options::Game::Json(text.into())) }
}

pub fn chance() -> FairChance {
    FairChance::new(b"seed", [], 0)
}

pub struct Table {
    pub game: CustomGame,
    pub step: Step,
    pub chance: FairChance,
}

impl Table {
    pub fn try_new(members: &str, seats: u8) -> Result<Self, GameError> {
        let (game, mut chance) = (game(members), chance());
        let step = game.start(seats, &options("{}"), &mut chance)?;
        Ok(Self { game, step, chance })
    }

    pub fn new(members: &str, seats: u8) -> Self {
        Self::try_new(members, seats).expect("the game starts")
    }

    pub fn play(&mut self, seat: u8, chosen: &str) -> Result<Made, GameError> {
        let chosen = pb::Move { game: Some(pb::r#move::Game::Json(chosen.into())) };
        let (step, made) = self.game.play(&self.step.game, Seat(seat), &chosen, &mut self.chance)?;
        self.step = step;
        Ok(made)
    }

    pub fn forfeit(&mut self, seats: &[u8]) -> Result<(), GameError> {
        let seats: SeatSet = seats.iter().copied().map(Seat).collect();
        self.game.forfeit(&self.step.game, seats, &mut self.chance).map(|step| self.step = step)
    }

    /// The view and the legal moves.
    pub fn show(&self, viewer: Viewer) -> (String, Vec<String>) {
        let sight = Sight { viewer, detail: Detail::Moves, over: false };
        let position = self.game.show(&self.step.game, sight).expect("a stored state can be shown");
        let Some(pb::game_view::Game::Json(view)) = position.view.and_then(|view| view.game) else { panic!("no view") };
        let text =
            |listed: pb::Move| if let Some(pb::r#move::Game::Json(text)) = listed.game { text } else { panic!() };
        (view, position.legal_moves.into_iter().map(text).collect())
    }

    pub fn state(&self) -> String {
        self.show(Viewer::Referee).0
    }
}

pub fn effect(made: Made) -> String {
    let Some(pb::game_effect::Game::Json(effect)) = made.effect.game else { panic!("no effect") };
    effect
}
