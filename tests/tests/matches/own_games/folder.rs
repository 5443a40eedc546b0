//! A folder with a small game that each test changes a little, and short ways to its JSON.

use std::fs;

use serde_json::Value;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::prelude::*;

/// The line of the file that holds a test's own members.
pub const OWN_LINE: u32 = 14;

pub struct Folder(TempDir);

impl Folder {
    pub fn empty() -> Self {
        Self(TempDir::new().expect("a temporary folder"))
    }

    pub fn with(members: &str) -> Self {
        let folder = Self::empty();
        folder.save(members);
        folder
    }

    /// Saves a game in which seats take turns to add 1 or 2, up to 10, and each holds a secret card. `members` replace
    /// its own. Gives the version.
    pub fn save(&self, members: &str) -> String {
        let text = format!(
            r#"export default {{
  id: "count",
  title: "Count",
  seats: [1, 16],
  options: {{ goal: 10 }},
  start: ({{ seats, options }}, ctx) => ({{
    cards: Array.from({{ length: seats }}, (_, seat) => `card-${{seat}}-${{ctx.random(1e9)}}`), ...options, sum: 0, turn: 0,
  }}),
  toMove: (state) => (state.sum < state.goal ? [state.turn] : []),
  legalMoves: () => [{{ add: 1 }}, {{ add: 2 }}],
  apply(state, seat, move) {{ state.sum += move.add; state.turn = (seat + 1) % state.cards.length; }},
  view: (state, seat) => ({{ sum: state.sum, card: state.cards[seat] }}),
  scores: (state) => state.cards.map((_, seat) => (seat === state.turn ? 0 : 1.5)),
  {members}
}};"#
        );
        // In one step, so that no server reads half of it.
        fs::write(self.0.path().join(".next"), &text).expect("the file is written");
        fs::rename(self.0.path().join(".next"), self.0.path().join("count.js")).expect("the file is renamed");
        Sha256::digest(&text).iter().map(|byte| format!("{byte:02x}")).collect()
    }

    pub fn remove(&self) {
        fs::remove_file(self.0.path().join("count.js")).expect("the file is removed");
    }

    pub fn launch(&self) -> Launch {
        Launch::new().flag("--games-dir", self.0.path().display())
    }

    pub async fn embedded(&self) -> Service {
        Service::start(Store::Embedded, 1, self.launch()).await
    }

    pub async fn redis(&self, replicas: usize) -> Service {
        Service::start(Store::redis().await, replicas, self.launch()).await
    }
}

pub fn json_move(text: &str) -> Move {
    Move { game: Some(v1::r#move::Game::Json(text.into())) }
}

pub fn add(number: u32) -> Move {
    json_move(&format!(r#"{{"add":{number}}}"#))
}

pub fn json_options(text: &str) -> Option<v1::GameOptions> {
    Some(v1::GameOptions { game: Some(v1::game_options::Game::Json(text.into())) })
}

pub fn json_view(position: &Option<v1::Position>) -> Value {
    let Some(v1::game_view::Game::Json(text)) = view(position) else { panic!("no JSON view in {position:?}") };
    serde_json::from_str(text).expect("a view is JSON")
}

/// The game as a replica lists it.
pub async fn listed(server: &Server) -> Option<v1::Game> {
    let games = server.anonymous().games().list_games(v1::ListGamesRequest {}).await.expect("games are listed");
    games.into_inner().games.into_iter().find(|game| game.id == "count")
}

/// Waits until a replica offers this version, or with `None`, no version at all.
pub async fn offered(server: &Server, version: Option<&str>) {
    let is_offered = async || (listed(server).await.map(|game| game.version).as_deref() == version).then_some(());
    eventually("the change of the file", is_offered).await;
}

pub async fn rematch(player: &Player, id: &str) -> Answer<Match> {
    let request = v1::RematchRequest { match_id: id.into(), ..Default::default() };
    Ok(player.matches().rematch(request).await?.into_inner().r#match.unwrap_or_default())
}

pub async fn quick_match(player: &Player, seat_count: u32, options: &str) -> Answer<Match> {
    let (game_id, options) = ("count".into(), json_options(options));
    let request = v1::QuickMatchRequest { game_id, seat_count, options, ..Default::default() };
    Ok(player.matches().quick_match(request).await?.into_inner().r#match.unwrap_or_default())
}
