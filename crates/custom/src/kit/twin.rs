//! The second copy of a game's code, on which the kit tries things out. It logs nothing, and its work is counted.

use std::ops::{Deref, DerefMut};

use parlor_games::{Fault, GameError, Rules};

use crate::CustomGame;
use crate::hooks::{Hooks, Purpose, Result};

/// What loading or saving a state is charged, beside a step for each byte. It covers the calls that come with it.
const STEPS_PER_STATE: usize = 150;

pub(super) struct Twin<'a> {
    hooks: &'a mut dyn Hooks,
    charged: u64,
}

impl Twin<'_> {
    /// Does `work`, and adds what that has cost to `steps`.
    pub fn run<T>(game: &CustomGame, steps: &mut u64, work: impl FnOnce(&mut Twin<'_>) -> Result<T>) -> Result<T> {
        let done = game.with_hooks(Purpose::Search, |hooks| {
            let mut twin = Twin { hooks, charged: 0 };
            let done = work(&mut twin);
            *steps += twin.spent();
            Ok(done?)
        });
        done.map_err(|error| fault_of(game, error))
    }

    pub fn spent(&self) -> u64 {
        self.charged + self.hooks.steps()
    }

    /// Counts the work of reading or writing these bytes, which takes a script no steps.
    pub fn charge(&mut self, bytes: usize) {
        self.charged += bytes as u64;
    }

    pub fn load(&mut self, state: &str) -> Result<&mut Self> {
        self.charge(state.len() + STEPS_PER_STATE);
        self.hooks.load(state)?;
        Ok(self)
    }

    pub fn save(&mut self) -> Result<String> {
        self.hooks.save().inspect(|state| self.charge(state.len() + STEPS_PER_STATE))
    }
}

impl<'a> Deref for Twin<'a> {
    type Target = dyn Hooks + 'a;

    fn deref(&self) -> &Self::Target {
        self.hooks
    }
}

impl DerefMut for Twin<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.hooks
    }
}

pub(super) fn fault_of(game: &CustomGame, error: GameError) -> Box<Fault> {
    match error {
        GameError::Fault(fault) => fault,
        other => Fault::new(game.id(), None, other.to_string()),
    }
}
