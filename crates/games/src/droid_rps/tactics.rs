//! What bots know of Droid RPS: how to deploy, which attacks are hopeless, and what a position is worth.

use parlor_engine::{Chance, Effort, Seat, Tactics};

use super::board::{Kind, Weapon};
use super::rules::{DroidRps, Move, Phase, QUIET_LIMIT, opponent};
use super::square::{ROWS, Square, beside};
use crate::odds::expected_score;

/// The lead, in droids, at which a seat expects three points in four.
const CLEAR_LEAD: f32 = 8.0;

impl Tactics for DroidRps {
    const EFFORT: Effort = Effort { easy: 40, medium: 150, hard: 6_000 };
    const EXPLORATION: f32 = 0.05;
    /// Droids that wander at random say nothing about a position.
    const HORIZON: u32 = 0;

    fn shortlist(&self, seat: Seat, moves: &mut Vec<Move>, chance: &mut impl Chance) {
        if moves.iter().any(|&open| self.is_sound(seat, open)) {
            moves.retain(|&open| self.is_sound(seat, open));
        }
        // A secret choice is best made at random: any habit could be learnt and answered.
        if !matches!(self.phase, Phase::Play { .. }) {
            moves[0] = chance.pick(moves);
            moves.truncate(1);
        }
    }

    fn estimate(&self, seat: Seat) -> f32 {
        let lead = self.strength(seat) - self.strength(opponent(seat));
        let nearness_of_draw = f32::from(self.quiet_steps) / f32::from(QUIET_LIMIT);
        expected_score(lead / CLEAR_LEAD * (1.0 - nearness_of_draw * nearness_of_draw))
    }
}

impl DroidRps {
    /// Rules out a flag that is not in the back row with the trap beside it, and an attack that is known to fail.
    fn is_sound(&self, seat: Seat, open: Move) -> bool {
        match open {
            Move::Deploy { flag, trap, .. } => {
                flag.row() == seat.0 * (ROWS - 1) && trap.is_in(beside(flag.bit(), false))
            }
            Move::Step { origin, target } if target.is_in(self.board.revealed) => {
                match (self.board.kind(origin), self.board.kind(target)) {
                    (Some(Kind::Droid(own)), Some(Kind::Droid(other))) => !other.beats(own),
                    _ => false,
                }
            }
            Move::Step { .. } | Move::Shoot(_) => true,
        }
    }

    /// In droids: how many the seat has, how near they are to the other flag, and whether they are about to take one.
    fn strength(&self, seat: Seat) -> f32 {
        let droids = self.board.droids(seat);
        let flag = Square::each(self.board.all(opponent(seat), Kind::Flag)).next();
        let steps = flag.and_then(|flag| Square::each(droids).map(|droid| self.distance(droid, flag)).min());
        let pressure = steps.map_or(0.0, |steps| 1.5 / f32::from(steps) - 0.1 * f32::from(steps));
        let threat = if self.phase == (Phase::Play { turn: seat }) && self.has_prey(seat) { 0.7 } else { 0.0 };
        droids.count_ones() as f32 + pressure + threat
    }

    fn distance(&self, from: Square, to: Square) -> u8 {
        let (columns, rows) = (from.column().abs_diff(to.column()), from.row().abs_diff(to.row()));
        if self.options.orthogonal_only { columns + rows } else { columns.max(rows) }
    }

    /// Whether one of the seat's droids stands beside a revealed droid that it beats.
    fn has_prey(&self, seat: Seat) -> bool {
        Weapon::ALL.into_iter().any(|own| {
            let reach = self.targets(seat, self.board.all(seat, Kind::Droid(own))) & self.board.revealed;
            let mut weaker = Weapon::ALL.into_iter().filter(|&other| own.beats(other));
            weaker.any(|other| self.board.all(opponent(seat), Kind::Droid(other)) & reach != 0)
        })
    }
}
