//! What bots know of Battle Sheep: where to lay tiles, which counts to search, and how to play a line out.

use arrayvec::ArrayVec;
use parlor_engine::{Chance, Effort, Game, Seat, Tactics};

use super::hex::{DIRECTIONS, Hex};
use super::pasture::Cell;
use super::rules::{BattleSheep, HERD, Move, Phase};

/// How many random splits a seat that plays for the largest herd looks at in a quick line.
const GLANCES: usize = 5;

impl Tactics for BattleSheep {
    const EFFORT: Effort = Effort { easy: 300, medium: 2_000, hard: 40_000 };
    const EXPLORATION: f32 = 0.4;
    /// A seat that moves later can often force a tie by blocking itself. Bots play to win instead.
    const TIE: f32 = 0.0;

    fn shortlist(&self, _: Seat, moves: &mut Vec<Move>, chance: &mut impl Chance) {
        if self.phase == Phase::Tiles {
            // Search cannot tell one tile from another. A compact pasture has few dead ends, and leaves more to skill.
            chance.shuffle(moves);
            if let Some(&snuggest) = moves.iter().min_by_key(|&&open| self.sprawl(open)) {
                moves.clear();
                moves.push(snuggest);
            }
        }
        moves.retain(|&open| self.is_telling(open));
    }

    /// Tiles laid at random make a long snake, which a small screen cannot show.
    fn slip(&self, seat: Seat, moves: &mut Vec<Move>, chance: &mut impl Chance) -> Move {
        if self.phase == Phase::Tiles {
            self.shortlist(seat, moves, chance);
        }
        chance.pick(moves)
    }

    fn hunch(&self, seat: Seat, scratch: &mut Vec<Move>, chance: &mut impl Chance) -> Move {
        if self.phase != Phase::Splits {
            self.legal_moves(seat, scratch);
            return chance.pick(scratch);
        }
        let stacks: ArrayVec<_, { HERD as usize }> = self.splittable(seat).collect();
        let mut split = self.random_split(&stacks, chance);
        // Without `play_out`, a later seat can at best draw level with seat 0 in hexes, so it needs the larger herd.
        // It keeps its sheep in one stack, so that it can end the game when it has that.
        if !self.options.play_out && seat != Seat(0) {
            let glances = (0..GLANCES).map(|_| {
                let split = self.random_split(&stacks, chance);
                Split { count: chance.pick(&[1, self.sheep[split.origin.index()] - 1]), ..split }
            });
            split = glances.max_by_key(|&split| self.appeal(seat, split, stacks.len())).unwrap_or(split);
        }
        let [origin, target] = [split.origin, split.target].map(|cell| self.pasture.hex(cell));
        Move::Split { origin, target, count: split.count.into() }
    }
}

#[derive(Clone, Copy)]
struct Split {
    origin: Cell,
    target: Cell,
    count: u8,
}

impl BattleSheep {
    /// How far a tile would lie from the rest: the sum of the squared distances between its hexes and the pasture's.
    fn sprawl(&self, open: Move) -> i32 {
        let Move::LayTile(tile) = open else { return 0 };
        let from = |new: Hex| self.pasture.hexes().iter().map(|&old| new.squared_distance(old)).sum::<i32>();
        tile.hexes().into_iter().map(from).sum()
    }

    /// Neighbouring counts play much alike, so only one sheep, half of them and all but one are searched.
    fn is_telling(&self, open: Move) -> bool {
        let Move::Split { origin, count, .. } = open else { return true };
        let sheep = self.pasture.find(origin).map_or(0, |cell| u32::from(self.sheep[cell.index()]));
        count == 1 || count == sheep / 2 || count + 1 == sheep
    }

    /// A split of one of `stacks`, which can all be split.
    fn random_split(&self, stacks: &[Cell], chance: &mut impl Chance) -> Split {
        let (origin, occupied) = (chance.pick(stacks), self.occupied());
        loop {
            if let Some(target) = self.pasture.slide(origin, chance.below(DIRECTIONS.len() as u32) as usize, occupied) {
                let count = 1 + chance.below(u32::from(self.sheep[origin.index()]) - 1) as u8;
                return Split { origin, target, count };
            }
        }
    }

    /// Blocking oneself is best with a larger herd than seat 0's, and worst without. Next best is to join a herd.
    fn appeal(&self, seat: Seat, Split { origin, target, count }: Split, splittable_stacks: usize) -> i8 {
        let (held, empty) = (self.held[seat.index()], !self.occupied() & !target.bit());
        let is_stuck = |cell, sheep| sheep == 1 || self.pasture.around(cell) & empty == 0;
        if splittable_stacks == 1 && is_stuck(origin, self.sheep[origin.index()] - count) && is_stuck(target, count) {
            if self.pasture.largest_group(held | target.bit()) > self.pasture.largest_group(self.held[0]) {
                2
            } else {
                -1
            }
        } else {
            (self.pasture.around(target) & held != 0).into()
        }
    }
}
