//! Battle Sheep, Pachisi and Droid RPS, and the [`Rules`] and [`Catalog`] through which a server sees any game.

mod adapter;
mod any;
mod battle_sheep;
mod bitset;
mod built_in;
mod catalog;
mod droid_rps;
mod list;
mod odds;
mod pachisi;
mod rules;
#[cfg(test)]
mod scripted;
#[cfg(test)]
mod wire_kit;

pub use any::{AnyGame, AnyState, Played, Rejection, Thought};
pub use catalog::{Catalog, NotInCatalog, same_id};
pub use rules::{Description, Detail, Fault, GameError, Made, Rules, Saved, Sight, Step, seats_in_play};

list::games! {
    battle_sheep::BattleSheep,
    pachisi::Pachisi,
    droid_rps::DroidRps,
}

/// Finds a built-in game by its id as people type it, as [`Catalog::find`] does.
pub fn find(typed: &str) -> Result<&'static dyn AnyGame, UnknownGame> {
    GAMES.iter().copied().find(|game| same_id(game.id(), typed)).ok_or(UnknownGame)
}

/// No game has the id asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no such game; use one of {}", GAMES.iter().map(|game| game.id()).collect::<Vec<_>>().join(", "))]
pub struct UnknownGame;

#[cfg(test)]
mod tests {
    #[test]
    fn a_game_is_found_however_its_id_is_typed() {
        for typed in ["battle_sheep", "Battle Sheep", "battle-sheep", " BATTLE_SHEEP "] {
            assert_eq!(super::find(typed).map(|game| game.id()), Ok("battle_sheep"));
        }
    }

    #[test]
    fn an_unknown_id_is_answered_with_the_known_ones() {
        let refusal = super::find("chess").map(|game| game.id()).unwrap_err().to_string();
        assert!(super::GAMES.iter().all(|game| refusal.contains(game.id())), "{refusal}");
    }
}
