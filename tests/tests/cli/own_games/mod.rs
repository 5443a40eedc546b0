//! The commands and the Rust client, with a studio's own games.

mod bench;
mod client;
mod play;
mod verify;

use parlor_client::JsonMessage;
use parlor_proto::v1::{CreateMatchRequest, GameOptions};
use parlor_tests::{Launch, Service, Store, table};
use serde_json::Value;

const GAMES_DIR: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/own_games/games");
const AUCTION: &str = include_str!("games/auction.js");
const COUNTER: &str = include_str!("games/counter.js");

async fn service() -> Service {
    Service::start(Store::redis().await, 1, Launch::new().flag("--games-dir", GAMES_DIR)).await
}

fn table_of(game: &str, seats: u32, options: Value) -> CreateMatchRequest {
    CreateMatchRequest { options: Some(GameOptions::from_value(&options).unwrap()), ..table(game, seats) }
}

fn folder(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    folder
}

#[track_caller]
fn assert_in_order(shown: &str, expected: &[&str]) {
    expected.iter().fold(shown, |rest, text| {
        rest.split_once(text).unwrap_or_else(|| panic!("no {text:?} in its place:\n{shown}")).1
    });
}
