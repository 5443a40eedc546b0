//! The games that a server offers, and their options as they are typed.

use anyhow::{Context, Result, anyhow};
use parlor_client::{Client, JsonMessage};
use parlor_games::{Catalog, same_id};
use parlor_proto::v1::{Game, GameOptions};
use serde_json::{Map, Value, json};

use crate::json::Json;
use crate::verify::Rulebook;

pub struct Offer {
    /// Those that this program can play, in the server's order.
    pub games: Vec<Game>,
    /// Those that are built into a newer server.
    pub too_new: Vec<Game>,
}

impl Offer {
    pub async fn of(client: &Client, catalog: &Catalog) -> Result<Self> {
        let mut offer = Self { games: Vec::new(), too_new: Vec::new() };
        for mut game in client.list_games().await? {
            match catalog.get(&game.id, "") {
                _ if !game.version.is_empty() => offer.games.push(game),
                Some(built_in) => {
                    // Release 0.1.0 does not list them.
                    game.default_options.get_or_insert(built_in.description()?.default_options.clone());
                    offer.games.push(game);
                }
                None => offer.too_new.push(game),
            }
        }
        Ok(offer)
    }

    /// Finds a game by its id, as people type it.
    pub fn find(&self, typed: &str) -> Result<&Game> {
        let found = self.games.iter().find(|game| same_id(&game.id, typed));
        found.with_context(|| format!("there is no such game; use one of {}", ids(&self.games)))
    }

    /// The games whose very files are in `--games-dir`.
    pub fn in_folder(&self, rulebook: &Rulebook) -> Result<Vec<&Game>> {
        let versions: Vec<String> = rulebook.files()?.map(|source| source.version().into()).collect();
        Ok(self.games.iter().filter(|game| versions.contains(&game.version)).collect())
    }
}

/// The ids of games, for a sentence.
pub fn ids<'a>(games: impl IntoIterator<Item = &'a Game>) -> String {
    games.into_iter().map(|game| game.id.as_str()).collect::<Vec<_>>().join(", ")
}

/// Reads `--options`, which has been split at its commas: a JSON object, or else `name` and `name=value`. The server
/// checks those of a studio's game.
pub fn options(game: &Game, typed: &[String]) -> Result<GameOptions> {
    let defaults = game.default_options.clone().unwrap_or_default();
    let whole = typed.join(",");
    let fields: Map<_, _> = if whole.trim_start().starts_with('{') {
        serde_json::from_str(&whole)
            .map_err(|error| anyhow!("--options is not JSON ({error}); quote it for the shell, as '{{\"size\": 9}}'"))?
    } else {
        let known = defaults.to_value().unwrap_or_default();
        typed.iter().filter(|option| !option.trim().is_empty()).map(|option| field(option, &known)).collect()
    };
    if !game.version.is_empty() {
        return Ok(GameOptions::from_value(&fields)?);
    }
    GameOptions::from_json(&json!({ &game.id: fields }).to_string(), true).map_err(|_| {
        anyhow!("--options does not fit {}, whose options and defaults are {}", game.title, defaults.to_line())
    })
}

/// A name is found among the `known` options however it is spelt, and one whose default is a string needs no quotes.
fn field(option: &str, known: &Map<String, Value>) -> (String, Value) {
    let (name, text) = option.split_once('=').map_or((option.trim(), "true"), |(name, text)| (name.trim(), text));
    let found = known.get_key_value(name).or_else(|| known.iter().find(|(key, _)| same_id(key, name)));
    let wants_string = found.is_some_and(|(_, default)| default.is_string());
    let value = serde_json::from_str(text).ok().filter(|value: &Value| value.is_string() || !wants_string);
    (found.map_or_else(|| name.replace('-', "_"), |(key, _)| key.clone()), value.unwrap_or_else(|| text.trim().into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_options_of_a_studios_game_are_typed_as_json_or_by_name() {
        let defaults = GameOptions::from_value(&json!({ "heapSize": 21, "pin": "0", "fast": false })).ok();
        let game = Game { version: "1".into(), default_options: defaults, ..Game::default() };
        let read = |flag: &str| options(&game, &flag.split(',').map(String::from).collect::<Vec<_>>());
        for flag in ["heap-size=5,pin=12, fast", r#" {"heapSize": 5, "pin": "12", "fast": true}"#] {
            let sent: Value = read(flag).unwrap().to_value().unwrap();
            assert_eq!(sent, json!({ "heapSize": 5, "pin": "12", "fast": true }), "{flag}");
        }
        assert!(read("{heapSize: 5}").unwrap_err().to_string().contains("not JSON"));
    }
}
