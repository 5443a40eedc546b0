//! Two guests who play each other.

use anyhow::Result;
use futures_util::{StreamExt, TryStreamExt, stream};
use parlor_client::Client;
use parlor_client::v1::{CreateMatchRequest, Match, TableSettings};

use crate::WIDTH;

/// The server's default for the matches that a player may have open.
const MATCHES_EACH: usize = 100;

pub struct Pair(pub [Client; 2]);

/// Starts `matches` matches with `start`, spread over enough pairs. No pair starts two at once, as no person would.
pub async fn start_many<T>(server: &Client, matches: usize, start: impl AsyncFn(&Pair) -> Result<T>) -> Result<Vec<T>> {
    let pairs = matches.div_ceil(MATCHES_EACH).max(WIDTH.min(matches.div_ceil(10)));
    let shares = stream::iter(0..pairs).map(async |first| {
        let pair = Pair::new(server).await?;
        stream::iter((first..matches).step_by(pairs)).then(|_| start(&pair)).try_collect::<Vec<T>>().await
    });
    shares.buffer_unordered(WIDTH).try_concat().await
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
