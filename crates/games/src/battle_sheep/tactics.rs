//! What bots know of Battle Sheep.

use parlor_engine::{Chance, Seat, Tactics};

use super::rules::{BattleSheep, Move, Phase};

impl Tactics for BattleSheep {
    fn shortlist(&self, _: Seat, moves: &mut Vec<Move>, chance: &mut impl Chance) {
        if self.phase == Phase::Tiles {
            moves[0] = chance.pick(moves);
            moves.truncate(1);
        }
    }
}
