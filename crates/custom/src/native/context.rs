//! All that a game needs from outside itself: the draws and the effect.

use std::fmt;

use parlor_engine::{Chance, FairChance};
use serde::Serialize;

use super::values::{self, Form};

/// A match's draws, which anyone can check once it is over, and the effect of the move being made.
pub struct Context {
    pub(super) chance: FairChance,
    pub(super) effect: Option<String>,
    /// Why a method panicked. Unlike a game's own message, it holds no secret.
    pub(super) misuse: Option<String>,
}

impl Context {
    /// For a game's own tests. The same seed gives the same draws.
    pub fn seeded(seed: u64) -> Self {
        Self::new(FairChance::new(&seed.to_be_bytes(), [], 0))
    }

    pub(super) fn new(chance: FairChance) -> Self {
        Self { chance, effect: None, misuse: None }
    }

    /// The next draw below `n`. It panics unless `n` is from 1 to `u32::MAX`.
    #[track_caller]
    pub fn random(&mut self, n: usize) -> usize {
        match u32::try_from(n) {
            Ok(n @ 1..) => self.chance.below(n) as usize,
            _ => self.refuse(format!("ctx.random(n) needs a number from 1 to {}; is a list empty?", u32::MAX)),
        }
    }

    /// For `i` from the last index down to 1, swaps item `i` with item `random(i + 1)`.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        self.chance.shuffle(items);
    }

    /// Sets the move's effect, which everyone sees. It panics on a value that a move could not hold.
    #[track_caller]
    pub fn announce(&mut self, effect: impl Serialize) {
        match values::write(&effect, Form::Effect) {
            Ok(effect) => self.effect = Some(effect),
            Err(unfit) => self.refuse(format!("the value for ctx.announce {}", unfit.problem)),
        }
    }

    #[track_caller]
    fn refuse(&mut self, sentence: String) -> ! {
        panic!("{}", self.misuse.insert(sentence))
    }
}

/// Shows nothing, as the draws to come are secret.
impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").finish_non_exhaustive()
    }
}
