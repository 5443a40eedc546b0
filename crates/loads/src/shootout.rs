//! Matches of any length whose moves all cost the rules the same: a Droid RPS shootout in which both keep picking rock.

use anyhow::{Context, Result};
use futures_util::future::try_join_all;
use parlor_client::v1::TableSettings;
use parlor_client::v1::game_view::Game;
use parlor_client::{Client, LiveMatch};
use rand::seq::IndexedRandom;
use serde_json::{Value, json};

use crate::announce;
use crate::pairs::Pair;

/// Both seats' streams, at the same event.
struct Table([LiveMatch; 2]);

pub async fn run(server: &Client, matches: usize, skip: u32, moves: u32) -> Result<Value> {
    let mut tables = try_join_all((0..matches).map(|_| Table::tied(server))).await?;
    try_join_all(tables.iter_mut().map(|table| table.tie_again(skip))).await?;
    let first_event = tables.iter().map(|table| table.0[0].current().sequence).sum::<u32>() / matches.max(1) as u32;
    announce();
    try_join_all(tables.iter_mut().map(|table| table.tie_again(moves))).await?;
    Ok(json!({ "moves": matches * moves as usize, "first_event": first_event }))
}

impl Table {
    /// Plays at random until two droids tie, in as many matches as that takes.
    async fn tied(server: &Client) -> Result<Self> {
        let pair = Pair::new(server).await?;
        loop {
            let id = pair.start("droid_rps", TableSettings::default()).await?.id;
            let mut table = Self([pair.0[0].follow(&id).await?, pair.0[1].follow(&id).await?]);
            table.read().await?;
            while let Some(live) = table.mover() {
                let chosen = live.legal_moves().choose(&mut rand::rng()).cloned().unwrap_or_default();
                live.submit(chosen).await?;
                table.read().await?;
                if table.in_shootout() {
                    return Ok(table);
                }
            }
        }
    }

    async fn tie_again(&mut self, moves: u32) -> Result<()> {
        for _ in 0..moves {
            let live = self.mover().context("the shootout ended")?;
            live.submit(live.legal_moves()[0].clone()).await?.context("a move was stale")?;
            self.read().await?;
        }
        Ok(())
    }

    fn mover(&mut self) -> Option<&mut LiveMatch> {
        self.0.iter_mut().find(|live| !live.legal_moves().is_empty())
    }

    fn in_shootout(&self) -> bool {
        let view = self.0[0].current().position.as_ref().and_then(|position| position.view.as_ref()?.game.as_ref());
        matches!(view, Some(Game::DroidRps(view)) if view.shootout.is_some())
    }

    async fn read(&mut self) -> Result<()> {
        for live in &mut self.0 {
            live.next().await?;
        }
        Ok(())
    }
}
