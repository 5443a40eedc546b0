//! Gets a long trial on quickly, without the views and the checks of a watched move.

use super::{MOST_MOVES, Trial, WATCHING_STEPS, pick, pick_seat, plays};
use crate::hooks::Result;
use crate::kit::position::Position;
use crate::kit::twin::Twin;

/// A hurry doubles a game's moves, and makes at least this many.
const HURRIED_MOVES: usize = 200;
/// A hurry saves after every move, as a server does, unless the state is larger than this.
const SMALL_STATE: usize = 2_048;
/// A larger state is saved once in as many moves as it has of these.
const BYTES_PER_UNSAVED_MOVE: usize = 256;

impl Trial<'_> {
    /// Plays on, on the twin alone. It stops just before a move that ends the game or fails, so that this is watched.
    pub(super) fn hurry(&mut self, position: &mut Position) -> Result<()> {
        let (mut table, mut state) = (position.table.clone(), position.state.clone());
        // The count of moves that the hurry stays below.
        let mut bound = (self.moves.len() + self.moves.len().max(HURRIED_MOVES)).min(MOST_MOVES);
        let (began, mut closing_in) = (self.hurrying, false);
        while self.moves.len() + 1 < bound && (closing_in || self.hurrying - began < WATCHING_STEPS) {
            let stride = if state.len() > SMALL_STATE { state.len() / BYTES_PER_UNSAVED_MOVE } else { 1 };
            let left = bound - self.moves.len();
            let stride = stride.min(if closing_in { left / 2 } else { left - 1 });
            let (mut chance, mut players, mut next) = (self.chance.clone(), self.players.clone(), table.clone());
            let (mut moves, mut tried) = (Vec::new(), 0);
            let saved = Twin::run(self.game, &mut self.hurrying, |twin| {
                twin.load(&state)?;
                while tried < stride && !next.to_move.is_empty() && twin.spent() < WATCHING_STEPS {
                    tried += 1;
                    let seat = pick_seat(next.to_move, &mut players);
                    let listed = twin.legal_moves(seat)?;
                    twin.charge(listed.iter().map(String::len).sum());
                    let chosen = pick(&listed, &mut players);
                    twin.apply(seat, chosen, &mut chance)?;
                    next.pass_turn(twin.seats_to_move(next.seats)?, Some(seat));
                    moves.push(plays(seat, chosen));
                }
                twin.save()
            });
            match saved {
                Ok(saved) if !next.to_move.is_empty() && !next.to_move.iter().any(|seat| next.has_forfeited(seat)) => {
                    (self.chance, self.players, table, state) = (chance, players, next, saved);
                    self.moves.extend(moves);
                }
                _ => (bound, closing_in) = (self.moves.len() + tried, true),
            }
        }
        if state != position.state {
            *position = self.served(Position::unfinished(self.game, &table, &state))?;
        }
        Ok(())
    }
}
