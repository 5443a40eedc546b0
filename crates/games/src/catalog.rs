//! The games that one server or command offers.

use std::fmt;
use std::sync::Arc;

use crate::built_in::BuiltIn;
use crate::{AnyGame, GAMES, Rules};

/// A list of games, each in one or more versions. It is cheap to clone, and the default is the built-in games.
#[derive(Clone)]
pub struct Catalog(Arc<[Arc<dyn Rules>]>);

impl Catalog {
    /// These built-in games, in the order that `ListGames` is to give.
    pub fn new(games: impl IntoIterator<Item = &'static dyn AnyGame>) -> Self {
        Self(games.into_iter().map(|game| Arc::new(BuiltIn::new(game)) as _).collect())
    }

    /// The same games, and then these. Of several versions of a game, the last opens tables.
    pub fn with(&self, more: impl IntoIterator<Item = Arc<dyn Rules>>) -> Self {
        Self(self.0.iter().cloned().chain(more).collect())
    }

    /// Every game, in the version that opens tables.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<dyn Rules>> {
        let is_last = |at: usize, id: &str| self.0[at + 1..].iter().all(|later| later.id() != id);
        self.0.iter().enumerate().filter(move |(at, game)| is_last(*at, game.id())).map(|(_, game)| game)
    }

    /// Every version of every game.
    pub fn versions(&self) -> impl Iterator<Item = &Arc<dyn Rules>> {
        self.0.iter()
    }

    /// The game with exactly this id and version, as a match names it.
    pub fn get(&self, id: &str, version: &str) -> Option<&Arc<dyn Rules>> {
        self.0.iter().find(|game| game.id() == id && game.version() == version)
    }

    /// Finds the version that opens tables, by the game's id as people [type it](same_id).
    pub fn find(&self, typed: &str) -> Result<&Arc<dyn Rules>, NotInCatalog> {
        let found = self.0.iter().rev().find(|game| same_id(game.id(), typed));
        found.ok_or_else(|| NotInCatalog { known: self.iter().map(|game| game.id().into()).collect() })
    }
}

/// Whether two spellings name one game: `Battle Sheep`, `battle-sheep` and `BATTLE_SHEEP` are all the same.
pub fn same_id(one: &str, other: &str) -> bool {
    fn letters(id: &str) -> impl Iterator<Item = char> {
        id.chars().filter(|&c| !c.is_whitespace() && c != '-' && c != '_').map(|c| c.to_ascii_lowercase())
    }
    letters(one).eq(letters(other))
}

impl Default for Catalog {
    fn default() -> Self {
        Self::new(GAMES.iter().copied())
    }
}

impl fmt::Debug for Catalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter().map(|game| game.id())).finish()
    }
}

/// No game of a [`Catalog`] has the id asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no such game; use one of {}", known.join(", "))]
pub struct NotInCatalog {
    known: Vec<String>,
}
