//! What bots know of Battle Sheep: which counts are worth a look, and how to play a line out quickly.

use arrayvec::ArrayVec;
use parlor_engine::{Chance, Effort, Game, Seat, Tactics};

use super::hex::DIRECTIONS;
use super::rules::{BattleSheep, HERD, Move, Phase};

impl Tactics for BattleSheep {
    const EFFORT: Effort = Effort { easy: 500, medium: 5_000, hard: 50_000 };
    const EXPLORATION: f32 = 0.5;
    /// Blocking a seat early often ends the game level. A bot does better by playing on than random lines suggest.
    const TIE: f32 = 0.1;

    fn shortlist(&self, _: Seat, moves: &mut Vec<Move>, chance: &mut impl Chance) {
        match moves[..] {
            // The pasture is shared, and too far from the result for search to tell one tile from another.
            [Move::LayTile(_), ..] => {
                moves[0] = chance.pick(moves);
                moves.truncate(1);
            }
            _ => moves.retain(|&open| self.is_telling(open)),
        }
    }

    fn hunch(&self, seat: Seat, scratch: &mut Vec<Move>, chance: &mut impl Chance) -> Move {
        if self.phase != Phase::Splits {
            self.legal_moves(seat, scratch);
            return chance.pick(scratch);
        }
        let stacks: ArrayVec<_, { HERD as usize }> = self.splittable(seat).collect();
        let (origin, occupied) = (chance.pick(&stacks), self.occupied());
        loop {
            if let Some(stop) = self.pasture.slide(origin, chance.below(DIRECTIONS.len() as u32) as usize, occupied) {
                let count = 1 + chance.below(u32::from(self.sheep[origin.index()]) - 1);
                return Move::Split { origin: self.pasture.hex(origin), target: self.pasture.hex(stop), count };
            }
        }
    }
}

impl BattleSheep {
    /// Neighbouring counts play much alike, so only one sheep, half of them and all but one are searched.
    fn is_telling(&self, open: Move) -> bool {
        let Move::Split { origin, count, .. } = open else { return true };
        let sheep = self.pasture.find(origin).map_or(0, |cell| u32::from(self.sheep[cell.index()]));
        count == 1 || count == sheep / 2 || count + 1 == sheep
    }
}
