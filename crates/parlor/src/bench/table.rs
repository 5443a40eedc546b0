//! One table of the load: its players make one move at a time, and start a new match when theirs ends.

use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use futures_util::future::{try_join, try_join_all};
use parlor_proto::v1::TableSettings;
use rand::seq::IndexedRandom;
use tokio::time::Instant;

use super::pace::Pace;
use super::player::{Feed, Player, in_time};
use super::spectators::Gallery;
use super::{Run, wire};

pub struct Table {
    run: Rc<Run>,
    match_id: String,
    /// By seat, as `feeds` is.
    players: Vec<Player>,
    feeds: Vec<Feed>,
    gallery: Gallery,
}

impl Table {
    pub async fn open(run: &Rc<Run>, number: u32, spectators: u32) -> Result<Self> {
        let players = Player::for_table(run, number).await?;
        let gallery = Gallery::new(run, number, spectators).await?;
        let mut table = Self { run: run.clone(), match_id: String::new(), players, feeds: Vec::new(), gallery };
        table.start_match().await?;
        Ok(table)
    }

    pub async fn play(mut self, mut pace: Pace, end: Instant) -> Result<Self> {
        while Instant::now() < end {
            if let Some(seat) = self.feeds.iter().position(|feed| !feed.legal_moves.is_empty()) {
                let Some(due) = pace.next_move(end).await else { break };
                in_time(self.make_move(seat, due)).await.with_context(|| format!("match {}", self.match_id))?;
            } else {
                Box::pin(self.replace_match()).await?;
            }
        }
        self.gallery.catch_up(self.sequence()).await?;
        Ok(self)
    }

    async fn start_match(&mut self) -> Result<()> {
        self.match_id = Player::start_match(&self.run, &self.players, TableSettings::default()).await?;
        self.feeds = try_join_all(self.players.iter().map(|player| player.follow(&self.match_id))).await?;
        self.gallery.watch(&self.run, &self.match_id).await?;
        self.run.tally.count_match();
        Ok(())
    }

    async fn replace_match(&mut self) -> Result<()> {
        in_time(try_join_all(self.feeds.iter_mut().map(Feed::advance))).await?;
        ensure!(self.feeds.iter().all(|feed| feed.ended), "nobody can move in match {}, yet it goes on", self.match_id);
        self.gallery.catch_up(self.sequence()).await?;
        self.start_match().await
    }

    /// Counts the move once it is answered and every seat has it. Its latency ends at the last opponent's receipt.
    async fn make_move(&mut self, seat: usize, due: Instant) -> Result<()> {
        let feed = &self.feeds[seat];
        let request = wire::SubmitMoveRequest {
            match_id: self.match_id.clone(),
            chosen: feed.legal_moves.choose(&mut rand::rng()).cloned().unwrap_or_default(),
            expected_sequence: feed.sequence,
            expected_tag: feed.tag,
        };
        let receipts = try_join_all(self.feeds.iter_mut().enumerate().map(async |(receiver, feed)| {
            feed.advance().await?;
            Ok(if receiver == seat { due } else { Instant::now() })
        }));
        let (answer, received) = try_join(self.players[seat].submit(request), receipts).await?;
        ensure!(
            self.feeds.iter().all(|feed| (feed.sequence, feed.tag) == (answer.sequence, answer.tag)),
            "the move was answered with event {}, but a stream brought another",
            answer.sequence
        );
        self.run.tally.count_move(received.into_iter().max().unwrap_or(due) - due);
        Ok(())
    }

    fn sequence(&self) -> u32 {
        self.feeds.first().map_or(0, |feed| feed.sequence)
    }
}
