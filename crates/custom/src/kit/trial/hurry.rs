//! Gets a long trial on quickly, without the views and the checks of a watched move.

use super::{MOST_MOVES, Trial, WATCHING_STEPS, pick, pick_seat, plays};
use crate::hooks::Result;
use crate::kit::position::Position;
use crate::kit::twin::Twin;

/// The moves of a hurry.
const HURRIED_MOVES: usize = 200;
/// A hurry saves after every move, as a server does, unless the state is larger than this.
const SMALL_STATE: usize = 2_048;

impl Trial<'_> {
    /// Plays on, on the twin alone. It takes back what ends the game or fails, and gives the move to watch up to.
    pub(super) fn hurry(&mut self, position: &mut Position) -> Result<usize> {
        let (mut table, mut state) = (position.table.clone(), position.state.clone());
        let last = (self.moves.len() + HURRIED_MOVES).min(MOST_MOVES - 1);
        let (began, mut taken_back) = (self.hurrying, 0);
        while self.moves.len() < last && taken_back == 0 && self.hurrying - began < WATCHING_STEPS {
            let stride = (1 + state.len() / SMALL_STATE).min(last - self.moves.len());
            let (mut chance, mut players, mut next) = (self.chance.clone(), self.players.clone(), table.clone());
            let mut moves = Vec::new();
            let saved = Twin::run(self.game, &mut self.hurrying, |twin| {
                twin.load(&state)?;
                while moves.len() < stride && !next.to_move.is_empty() && twin.spent() < WATCHING_STEPS {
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
                _ => taken_back = 1 + moves.len(),
            }
        }
        if state != position.state {
            *position = self.served(Position::unfinished(self.game, &table, &state))?;
        }
        Ok(self.moves.len() + taken_back)
    }
}
