//! A state as a server would hold it, and what the game has said of it.

use parlor_engine::{FairChance, Seat, Viewer};
use parlor_games::{Detail, GameError, Made, Rules, Saved, Sight, Step};
use parlor_proto::v1 as pb;

use crate::CustomGame;
use crate::packing::{self, Base};
use crate::table::Table;

#[derive(Clone)]
pub(super) struct Position {
    pub saved: Saved,
    pub table: Table,
    pub state: String,
    pub spectator: String,
    /// By seat.
    pub views: Vec<String>,
    /// By seat; none for a seat that is not to move.
    pub legal_moves: Vec<Vec<String>>,
    /// None before the end, and none if a forfeit has cut the game short.
    pub scores: Vec<f64>,
}

impl Position {
    pub fn after(game: &CustomGame, step: Step) -> Result<Self, GameError> {
        Self::of(game, step.game, step.scores)
    }

    /// For a state that was reached without the server's way of playing, and is not the last.
    pub fn unfinished(game: &CustomGame, table: &Table, state: &str) -> Result<Self, GameError> {
        Self::of(game, Base::new(state)?.pack(table, state)?, Vec::new())
    }

    fn of(game: &CustomGame, saved: Saved, scores: Vec<f64>) -> Result<Self, GameError> {
        let (_, table, state) = packing::unpack(&saved)?;
        let show = |viewer| game.show(&saved, Sight { viewer, detail: Detail::Moves, over: false }).map(texts);
        let seats = Seat::all(table.seats).map(|seat| show(Viewer::Seat(seat)));
        let (views, legal_moves) = seats.collect::<Result<_, _>>()?;
        let spectator = show(Viewer::Spectator)?.0;
        Ok(Self { saved, table, state, spectator, views, legal_moves, scores })
    }
}

/// The view and the legal moves.
fn texts(shown: pb::Position) -> (String, Vec<String>) {
    let view =
        if let Some(pb::game_view::Game::Json(view)) = shown.view.and_then(|it| it.game) { view } else { "".into() };
    let text = |listed: pb::Move| if let Some(pb::r#move::Game::Json(text)) = listed.game { Some(text) } else { None };
    (view, shown.legal_moves.into_iter().filter_map(text).collect())
}

/// A move or a forfeit that was made, with all that is needed to make it again.
#[derive(Clone)]
pub(super) struct Change {
    pub before: Position,
    /// As it was before.
    pub chance: FairChance,
    pub seat: Seat,
    /// The move and what it did; none for a forfeit.
    pub made: Option<(String, Made)>,
    /// The state that it left.
    pub after: String,
}
