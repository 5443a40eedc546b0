//! The spectators of one table. They hold no move up, but each must get every event.

use std::rc::Rc;

use anyhow::{Context, Result};
use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::sync::watch;
use tokio::task::JoinSet;

use super::feed::Feed;
use super::player::{Player, in_time};
use super::{Run, SETUP_WIDTH};

pub struct Gallery {
    spectators: Vec<Player>,
    watching: JoinSet<Result<()>>,
    /// The last event that the spectators have to get.
    last: watch::Sender<u32>,
}

impl Gallery {
    pub async fn new(run: &Run, table: u32, count: u32) -> Result<Self> {
        let created = stream::iter(0..count).map(|number| Player::new(run, table + number));
        let spectators = created.buffer_unordered(SETUP_WIDTH).try_collect().await?;
        Ok(Self { spectators, watching: JoinSet::new(), last: watch::Sender::new(u32::MAX) })
    }

    pub async fn watch(&mut self, run: &Rc<Run>, match_id: &str) -> Result<()> {
        self.last.send_replace(u32::MAX);
        let opened = stream::iter(&self.spectators).map(|spectator| spectator.follow(match_id, false));
        let mut opened = opened.buffer_unordered(SETUP_WIDTH);
        while let Some(feed) = opened.try_next().await? {
            self.watching.spawn_local(read(run.clone(), feed, self.last.subscribe()));
        }
        Ok(())
    }

    /// Waits until every spectator has event `sequence`.
    pub async fn catch_up(&mut self, sequence: u32) -> Result<()> {
        self.last.send_replace(sequence);
        let all = async {
            while let Some(watched) = self.watching.join_next().await {
                watched??;
            }
            Ok(())
        };
        in_time(all).await.context("a spectator failed")
    }
}

async fn read(run: Rc<Run>, mut feed: Feed, mut last: watch::Receiver<u32>) -> Result<()> {
    while !feed.ended {
        let reached = feed.sequence;
        tokio::select! {
            advanced = feed.advance() => advanced?,
            _ = last.wait_for(|&last| last <= reached) => break,
        }
        run.tally.count_spectator_event();
    }
    Ok(())
}
