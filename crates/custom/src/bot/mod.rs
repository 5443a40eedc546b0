//! Bots for a studio's game. They search if the game has `imagine`, and otherwise pick at random.

mod search;
mod tree;

use parlor_engine::{Chance, Level, QuickChance, Seat};

pub(crate) use self::search::{Effort, search};
use crate::CustomGame;
use crate::hooks::Purpose;
use crate::table::Table;

/// How many moves a bot offers, in case the game's code fails on its first choice.
const CHOICES: usize = 16;

/// An easy bot plays one move in this many at random.
const EASY_SLIPS_ONE_IN: u32 = 2;

/// One call may always take this many steps. Cutting it off means loading the game's file again.
const LEAST_STEPS_PER_CALL: u64 = 1_000_000;

/// All that a bot knows.
pub(crate) struct Decision<'a> {
    pub table: &'a Table,
    pub seat: Seat,
    pub view: &'a str,
    pub legal_moves: Vec<String>,
}

/// Some of the legal moves, the bot's choice first.
pub(crate) fn choose(game: &CustomGame, mut decision: Decision<'_>, level: Level, seed: u64) -> Vec<String> {
    let mut chance = QuickChance::new(seed);
    chance.shuffle(&mut decision.legal_moves);
    let slips = level == Level::Easy && chance.below(EASY_SLIPS_ONE_IN) == 0;
    if decision.legal_moves.len() > 1 && !slips {
        let effort = Effort::of(level);
        let best = game.with_hooks(Purpose::Search, |hooks| {
            hooks.limit_calls(effort.steps.max(LEAST_STEPS_PER_CALL));
            Ok(search(hooks, &decision, effort, seed)?)
        });
        // After a fault, the first move is as random as any.
        decision.legal_moves.swap(0, best.ok().flatten().unwrap_or(0));
    }
    decision.legal_moves.truncate(CHOICES);
    decision.legal_moves
}
