//! What Parlor keeps beside a game's own state, so that no game has to: turns, secret decisions and forfeits.

use parlor_engine::{Seat, SeatSet};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Table {
    pub seats: u8,
    /// None exactly when the game is over.
    pub to_move: SeatSet,
    /// The seats to move during whose present decision another seat was to move too.
    pub contested: SeatSet,
    /// In order. The seats of one entry forfeited together.
    pub forfeits: Vec<SeatSet>,
}

impl Table {
    pub fn new(seats: u8) -> Self {
        Self { seats, to_move: SeatSet::NONE, contested: SeatSet::NONE, forfeits: Vec::new() }
    }

    pub fn has_forfeited(&self, seat: Seat) -> bool {
        self.forfeits.iter().any(|seats| seats.contains(seat))
    }

    pub fn seats_left(&self) -> usize {
        Seat::all(self.seats).filter(|&seat| !self.has_forfeited(seat)).count()
    }

    /// A decision begins for `mover` and for each seat that was not to move. Any other goes on.
    pub fn pass_turn(&mut self, to_move: SeatSet, mover: Option<Seat>) {
        let was_contested = |seat| self.contested.contains(seat) && Some(seat) != mover;
        self.contested = to_move.iter().filter(|&seat| to_move.len() > 1 || was_contested(seat)).collect();
        self.to_move = to_move;
    }

    /// Ranks by score, the highest first; with no scores, all are level. Forfeits come after, the earliest last.
    pub fn places(&self, scores: &[f64]) -> Vec<u32> {
        let merit = |seat: Seat| match self.forfeits.iter().position(|seats| seats.contains(seat)) {
            Some(position) => (position, 0.0),
            None => (usize::MAX, scores.get(seat.index()).copied().unwrap_or(0.0)),
        };
        let place = |seat| 1 + Seat::all(self.seats).filter(|&other| merit(other) > merit(seat)).count() as u32;
        Seat::all(self.seats).map(place).collect()
    }
}
