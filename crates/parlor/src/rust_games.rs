//! The Rust games that a `main` has handed over.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::bail;
use parlor_custom::CustomGame;
use parlor_games::{Catalog, Fault, Rules, same_id};

/// Every version, in the order in which they were given.
pub struct RustGames(Vec<Arc<CustomGame>>);

impl RustGames {
    /// Fails on the first game that did not load, or that clashes with an earlier one.
    pub fn new(loaded: Vec<Result<CustomGame, Box<Fault>>>) -> Result<Self, Box<Fault>> {
        let mut games: Vec<Arc<CustomGame>> = Vec::new();
        for game in loaded {
            let game = game?;
            if let Some(problem) = games.iter().find_map(|earlier| clash(earlier, &game)) {
                return Err(Fault::new(game.id(), None, problem));
            }
            games.push(Arc::new(game));
        }
        Ok(Self(games))
    }

    /// The built-in games, and then these.
    pub fn catalog(&self) -> Catalog {
        Catalog::default().with(self.0.iter().map(|game| game.clone() as _))
    }

    /// The last version of the game with this id, or `None` for what may be a file's name.
    pub fn unless_file(&self, typed: &str) -> anyhow::Result<Option<&CustomGame>> {
        let found = self.0.iter().rev().find(|game| same_id(game.id(), typed));
        if found.is_none() && !self.0.is_empty() && !typed.contains(['.', '/']) && !Path::new(typed).exists() {
            let ids: BTreeSet<_> = self.0.iter().map(|game| game.id()).collect();
            bail!(
                "`{typed}` is no file and no Rust game; give a .js file, or one of {}",
                Vec::from_iter(ids).join(", ")
            );
        }
        Ok(found.map(Arc::as_ref))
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
