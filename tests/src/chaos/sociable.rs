//! What a player at a table with banks does beside moving: it chats, and offers and answers draws.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use parlor_proto::v1::{ErrorReason, Match};
use rand::RngExt;
use tokio::time::timeout;

use super::retry::settled;
use super::viewer::Sitter;
use crate::{Answer, reason_of};

impl Sitter<'_> {
    pub async fn socialise(&mut self, sequence: u32) -> Result<()> {
        if self.random.random_ratio(1, 5) {
            self.chat().await?;
        }
        match self.random.random_range(0..30) {
            // An offer before its own move stands through that move, so that the others can answer it.
            0..3 => self.agree(sequence).await,
            3 => unless_late(settled(|| self.player.decline_draw(self.id, sequence)).await),
            _ => Ok(()),
        }
    }

    pub async fn agree(&mut self, sequence: u32) -> Result<()> {
        unless_late(settled(|| self.player.offer_draw(self.id, sequence)).await)
    }

    /// Sometimes it hangs up on its first try.
    async fn chat(&mut self) -> Result<()> {
        let text = format!("line {} of seat {}", self.record.said.len(), self.number);
        let send = || self.player.send_chat(self.id, &text, &text);
        if self.random.random_ratio(1, 5) {
            drop(timeout(Duration::from_millis(self.random.random_range(0..6)), send()).await);
        }
        self.record.said.push(settled(send).await.context("chatting")?);
        Ok(())
    }
}

fn unless_late(answer: Answer<Match>) -> Result<()> {
    use ErrorReason::{LimitReached, MatchNotRunning, NothingToForfeit, StaleSequence};
    match answer {
        Err(status)
            if !matches!(
                reason_of(&status),
                Some(LimitReached | MatchNotRunning | NothingToForfeit | StaleSequence)
            ) =>
        {
            bail!("a call about a draw was refused: {status}")
        }
        _ => Ok(()),
    }
}
