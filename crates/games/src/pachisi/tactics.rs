//! What bots know of Pachisi: what a piece is worth, and how likely it is to be hit.

use parlor_engine::{Chance, Effort, Seat, Tactics};

use super::rules::{Move, Pachisi};
use super::team::{Progress, RING};
use crate::odds::expected_score;

/// The lead, in fields, at which a seat expects to beat another three times in four.
const CLEAR_LEAD: f32 = 100.0;

/// What a piece outside the yard is worth, in fields. Later fields count for more, as fewer dangers lie ahead.
fn worth(piece: Progress) -> f32 {
    let fields = f32::from(piece.0);
    if piece.is_in_finish() { 72.0 + 2.0 * (fields - f32::from(RING)) } else { 10.0 + fields * (0.8 + 0.014 * fields) }
}

impl Tactics for Pachisi {
    const EFFORT: Effort = Effort { easy: 20, medium: 60, hard: 20_000 };
    const EXPLORATION: f32 = 0.1;
    const HORIZON: u32 = 4;

    /// Hits if it can, or else moves the leading piece.
    fn hunch(&self, seat: Seat, _: &mut Vec<Move>, _: &mut impl Chance) -> Move {
        if self.die == 0 {
            return Move::Roll;
        }
        let pieces = self.choice().pieces;
        let hitting = pieces & self.opponents(seat) >> self.die;
        Move::Advance(Progress(if hitting == 0 { pieces } else { hitting }.ilog2() as u8))
    }

    fn estimate(&self, seat: Seat) -> f32 {
        let own = self.standing(seat);
        let others = Seat::all(self.seats).filter(|&other| other != seat);
        others.map(|other| expected_score((own - self.standing(other)) / CLEAR_LEAD)).sum::<f32>()
            / f32::from(self.seats - 1)
    }
}

impl Pachisi {
    /// The worth of a seat's pieces, less a share for each opponent within a roll behind them.
    fn standing(&self, seat: Seat) -> f32 {
        // The ring twice over, so that the six fields behind the start are as easy to read as any others.
        let opponents = u128::from(self.opponents(seat));
        let ring = opponents | opponents << RING;
        let kept = |piece: Progress| {
            let chasers = if piece.is_in_finish() { 0 } else { (ring >> (piece.0 + RING - 6)) as u8 & 0b11_1111 };
            worth(piece) * (1.0 - 0.15 * chasers.count_ones() as f32)
        };
        Progress::each(self.teams[seat.index()].out).map(kept).sum()
    }
}
