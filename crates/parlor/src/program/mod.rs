//! What a `main` calls, and the Rust games that it hands over.

#[cfg(test)]
mod tests;

use std::process::ExitCode;
use std::sync::Arc;

use parlor_custom::{CustomGame, native};
use parlor_games::{Catalog, Fault, Rules, same_id};

use crate::Game;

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
        match self.checked() {
            Ok(games) => crate::run(catalog(&games)),
            Err(fault) => crate::fail(&fault.to_string(), 1),
        }
    }

    fn checked(self) -> Result<Vec<Arc<CustomGame>>, Box<Fault>> {
        let mut games: Vec<Arc<CustomGame>> = Vec::new();
        for game in self.games {
            let game = game?;
            if let Some(problem) = games.iter().find_map(|earlier| clash(earlier, &game)) {
                return Err(Fault::new(game.id(), None, problem));
            }
            games.push(Arc::new(game));
        }
        Ok(games)
    }
}

fn clash(earlier: &CustomGame, game: &CustomGame) -> Option<String> {
    if earlier.id() == game.id() {
        let twice = || format!("version {} is given twice; give each a `VERSION` of its own", game.version());
        return (earlier.version() == game.version()).then(twice);
    }
    let alike = || format!("people would type this `ID` as they do \"{}\"; choose another", earlier.id());
    same_id(earlier.id(), game.id()).then(alike)
}

fn catalog(games: &[Arc<CustomGame>]) -> Catalog {
    Catalog::default().with(games.iter().map(|game| game.clone() as _))
}
