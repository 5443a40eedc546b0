//! Bots: their levels, and the knowledge that a game may lend them.

use crate::search::Search;
use crate::{Chance, Game, QuickChance, Seat};

/// How well a bot plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// Often overlooks the best move.
    Easy,
    /// Plays sensibly.
    Medium,
    /// Plays as well as it can.
    Hard,
}

/// How many moves a bot of each level may try out for one decision.
///
/// Work is counted and never timed, so a bot plays the same on a busy machine.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// For [`Level::Easy`].
    pub easy: u32,
    /// For [`Level::Medium`].
    pub medium: u32,
    /// For [`Level::Hard`].
    pub hard: u32,
}

/// What a game may tell the search. With the defaults it tries every move and plays each line out at random.
///
/// The states that these methods get are [imagined](Game::imagine), so they cannot leak a secret.
pub trait Tactics: Game {
    /// The budgets.
    const EFFORT: Effort = Effort { easy: 300, medium: 5_000, hard: 50_000 };
    /// How readily the search tries a move that has done badly so far, on the scale of [`estimate`](Self::estimate).
    const EXPLORATION: f32 = 0.7;
    /// How many moves a line is played on beyond the tree before it is [estimated](Self::estimate).
    const HORIZON: u32 = 500;
    /// What a tie is worth, between a loss at 0 and a win at 1.
    const TIE: f32 = 0.5;

    /// Drops the legal `moves` that are not worth searching, keeping at least one. A single move is played unsearched.
    fn shortlist(&self, _seat: Seat, _moves: &mut Vec<Self::Move>, _chance: &mut impl Chance) {}

    /// What an easy bot plays when it is careless: one of the legal `moves`, by default any.
    fn slip(&self, _seat: Seat, moves: &mut Vec<Self::Move>, chance: &mut impl Chance) -> Self::Move {
        chance.pick(moves)
    }

    /// A quick legal move for playing a line out. `scratch` is an empty list to work in.
    fn hunch(&self, seat: Seat, scratch: &mut Vec<Self::Move>, chance: &mut impl Chance) -> Self::Move {
        self.legal_moves(seat, scratch);
        chance.pick(scratch)
    }

    /// The share of the other seats that `seat` may expect to beat in an unfinished game, from 0 to 1.
    fn estimate(&self, _seat: Seat) -> f32 {
        0.5
    }
}

/// An easy bot plays one move in this many at random.
const EASY_SLIPS_ONE_IN: u32 = 2;

/// A bot's move for `seat`, which must be to move in its own `view`. The same arguments give the same move.
pub fn choose<G: Tactics>(view: &G::View, seat: Seat, level: Level, seed: u64) -> G::Move {
    let mut chance = QuickChance::new(seed);
    let state = G::imagine(view, &mut chance);
    let mut moves = Vec::new();
    state.legal_moves(seat, &mut moves);
    if level == Level::Easy && chance.below(EASY_SLIPS_ONE_IN) == 0 {
        return state.slip(seat, &mut moves, &mut chance);
    }
    state.shortlist(seat, &mut moves, &mut chance);
    if let [only] = moves[..] {
        return only;
    }
    let effort = match level {
        Level::Easy => G::EFFORT.easy,
        Level::Medium => G::EFFORT.medium,
        Level::Hard => G::EFFORT.hard,
    };
    Search::<G>::new(seat, moves, chance).run(view, effort)
}
