//! What a studio's own program calls, from its `main` and from its tests.

#[cfg(test)]
mod tests;

use std::process::ExitCode;

use parlor_custom::{CustomGame, kit, native};
use parlor_games::Fault;

use crate::Game;
use crate::rust_games::RustGames;

/// Parlor's command line, and the games that it knows.
#[derive(Default)]
#[must_use]
pub struct Parlor {
    games: Vec<Result<CustomGame, Box<Fault>>>,
}

impl Parlor {
    /// Knows the built-in games.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also knows this game. Of several versions of one game, the last opens tables, and the others play on with the
    /// matches that they began.
    pub fn game<G: Game>(mut self) -> Self {
        self.games.push(native::load::<G>());
        self
    }

    /// Does what the process's arguments say, and gives its exit status. If a game is declared wrongly, or a version
    /// is given twice, it says so and does nothing.
    pub fn run(self) -> ExitCode {
        match RustGames::new(self.games) {
            Ok(games) => crate::run(&games),
            Err(fault) => crate::fail(&fault.to_string(), 1),
        }
    }
}

/// For a `#[test]`: plays seeded random games with these options at each table size, as `game test ID` does. On a fault,
/// it panics with the seed and the moves.
#[track_caller]
pub fn test<G: Game>(options: G::Options) {
    let run = || {
        let mut plan = kit::Plan::default();
        plan.options = Some(serde_json::to_string(&options)?).filter(|options| options != "null");
        anyhow::Ok(kit::test(&native::load::<G>()?, &plan)?)
    };
    match run() {
        Ok(report) => println!("{report}"),
        Err(failure) => panic!("{failure}"),
    }
}
