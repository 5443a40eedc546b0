//! Two guests who play each other.

use anyhow::Result;
use futures_util::{StreamExt, TryStreamExt, stream};
use parlor_client::Client;
use parlor_client::v1::{CreateMatchRequest, Match, TableSettings};

use crate::WIDTH;

/// The server's default for the matches that a player may have open.
const MATCHES_EACH: usize = 100;

pub struct Pair(pub [Client; 2]);

/// Enough pairs to share this many matches.
pub async fn for_matches(server: &Client, matches: usize) -> Result<Vec<Pair>> {
    let pairs = stream::iter(0..matches.div_ceil(MATCHES_EACH)).map(|_| Pair::new(server));
    pairs.buffer_unordered(WIDTH).try_collect().await
}

impl Pair {
    pub async fn new(server: &Client) -> Result<Self> {
        let players = [server.anonymous(), server.anonymous()];
        for player in &players {
            player.create_guest("Bench").await?;
        }
        Ok(Self(players))
    }

    pub async fn start(&self, game: &str, settings: TableSettings) -> Result<Match> {
        let request = CreateMatchRequest { game_id: game.into(), settings: Some(settings), ..Default::default() };
        let table = self.0[0].create_match(request).await?;
        Ok(self.0[1].join(&table.id).await?)
    }
}
