//! Battle Sheep, Pachisi and Droid RPS, and the one list of games.

mod adapter;
mod any;
mod battle_sheep;
mod bitset;
mod droid_rps;
mod pachisi;

pub use any::{AnyGame, AnyState, Played, Rejection, Thought};
pub use battle_sheep::BattleSheep;
pub use droid_rps::DroidRps;
pub use pachisi::Pachisi;

use adapter::listed;

/// Every game, in the order that `ListGames` gives.
pub static GAMES: &[&dyn AnyGame] = &[listed::<BattleSheep>(), listed::<Pachisi>(), listed::<DroidRps>()];

/// Finds a game by its id as people type it: `Battle Sheep`, `battle-sheep` and `BATTLE_SHEEP` are all the same.
pub fn find(typed: &str) -> Result<&'static dyn AnyGame, UnknownGame> {
    fn letters(id: &str) -> impl Iterator<Item = char> {
        id.chars().filter(|&c| !c.is_whitespace() && c != '-' && c != '_').map(|c| c.to_ascii_lowercase())
    }
    GAMES.iter().copied().find(|game| letters(game.id()).eq(letters(typed))).ok_or(UnknownGame)
}

/// No game has the id asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no such game; use one of {}", GAMES.iter().map(|game| game.id()).collect::<Vec<_>>().join(", "))]
pub struct UnknownGame;
