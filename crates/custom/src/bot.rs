//! Bots for a studio's game.

use parlor_engine::{Chance, FairChance, Level, Seat};

use crate::CustomGame;
use crate::table::Table;

/// How many moves a bot offers, in case the game's code fails on its first choice.
const CHOICES: usize = 16;

/// All that a bot knows.
pub(crate) struct Decision<'a> {
    pub table: &'a Table,
    pub seat: Seat,
    pub view: &'a str,
    pub legal_moves: Vec<String>,
}

/// Some of the legal moves, the bot's choice first.
pub(crate) fn choose(_game: &CustomGame, decision: Decision<'_>, _level: Level, seed: u64) -> Vec<String> {
    let mut moves = decision.legal_moves;
    FairChance::new(&seed.to_be_bytes(), [], 0).shuffle(&mut moves);
    moves.truncate(CHOICES);
    moves
}
