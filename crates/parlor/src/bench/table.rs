//! One table of the load: its players make one move at a time, and start a new match when theirs ends.

use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use futures_util::future::{try_join, try_join_all};
use parlor_proto::v1::{ErrorReason, TableSettings};
use tokio::time::Instant;

use super::feed::Feed;
use super::pace::Pace;
use super::player::{Player, in_time, refusal, refused_as};
use super::spectators::Gallery;
use super::{Run, wire};

pub struct Table {
    run: Rc<Run>,
    match_id: String,
    /// By seat, as `feeds` is.
    players: Vec<Player>,
    feeds: Vec<Feed>,
    gallery: Gallery,
    /// Where several seats may move, they take turns from this one on.
    next_seat: usize,
    /// The game has failed on a move in this position.
    faulted: bool,
}

impl Table {
    pub async fn open(run: &Rc<Run>, number: u32, spectators: u32) -> Result<Self> {
        let players = Player::for_table(run, number).await?;
        let gallery = Gallery::new(run, number, spectators).await?;
        let mut table = Self {
            run: run.clone(),
            match_id: String::new(),
            players,
            feeds: Vec::new(),
            gallery,
            next_seat: 0,
            faulted: false,
        };
        table.start_match().await?;
        Ok(table)
    }

    pub async fn play(mut self, mut pace: Pace, end: Instant) -> Result<Self> {
        while Instant::now() < end {
            let mut seats = (self.next_seat..self.feeds.len()).chain(0..self.next_seat);
            if let Some(seat) = seats.find(|&seat| !self.feeds[seat].legal_moves.is_empty()) {
                let Some(due) = pace.next_move(end).await else { break };
                let made = in_time(self.make_move(seat, due)).await;
                if let Err(error) = made {
                    Box::pin(self.go_on_after(seat, error))
                        .await
                        .with_context(|| format!("match {}", self.match_id))?;
                }
            } else if std::mem::take(&mut self.faulted) {
                Box::pin(self.abandon_match()).await?;
            } else {
                Box::pin(self.replace_match()).await?;
            }
        }
        self.gallery.catch_up(self.sequence()).await?;
        Ok(self)
    }

    async fn start_match(&mut self) -> Result<()> {
        self.match_id = Player::start_match(&self.run, &self.players, TableSettings::default()).await?;
        self.feeds =
            try_join_all(self.players.iter().map(|player| player.follow(&self.match_id, !self.run.unary))).await?;
        self.gallery.watch(&self.run, &self.match_id).await?;
        self.run.tally.count_match();
        Ok(())
    }

    async fn replace_match(&mut self) -> Result<()> {
        in_time(try_join_all(self.feeds.iter_mut().filter(|feed| !feed.ended).map(Feed::advance))).await?;
        ensure!(self.feeds.iter().all(|feed| feed.ended), "nobody can move in match {}, yet it goes on", self.match_id);
        self.gallery.catch_up(self.sequence()).await?;
        self.start_match().await
    }

    /// The game has failed on every move that is left.
    async fn abandon_match(&mut self) -> Result<()> {
        self.gallery.catch_up(self.sequence()).await?;
        try_join_all(self.players.iter().map(|player| player.leave(&self.match_id))).await?;
        self.start_match().await
    }

    /// Passes on any failure of a move but the two that are the game's doing, and a stream's token that has expired.
    async fn go_on_after(&mut self, seat: usize, error: anyhow::Error) -> Result<()> {
        match refused_as(&error) {
            Some(ErrorReason::TokenExpired) if !self.run.unary => {
                self.feeds[seat] = self.players[seat].follow(&self.match_id, true).await?;
            }
            Some(ErrorReason::GameFault) => {
                self.run.tally.count_fault();
                self.faulted = true;
            }
            // At the limit on its events, a match ends just after a position that lists moves.
            Some(ErrorReason::MatchNotRunning) => {
                self.feeds.iter_mut().for_each(|feed| feed.legal_moves.clear());
                self.faulted = false;
            }
            _ => return Err(error),
        }
        Ok(())
    }

    /// Counts the move once it is answered and every seat has it. Its latency ends at the last opponent's receipt, or
    /// at a lone player's own. The move is taken off the list, so that one that fails is not tried again.
    async fn make_move(&mut self, seat: usize, due: Instant) -> Result<()> {
        let (alone, unary, match_id) = (self.feeds.len() == 1, self.run.unary, &self.match_id);
        let (before, rest) = self.feeds.split_at_mut(seat);
        let (own, after) = rest.split_first_mut().context("there is no such seat")?;
        let chosen = own.legal_moves.swap_remove(rand::random_range(0..own.legal_moves.len()));
        let moving = async {
            if unary {
                let (expected_sequence, expected_tag) = (own.sequence, own.tag);
                let request =
                    wire::SubmitMoveRequest { match_id: match_id.clone(), chosen, expected_sequence, expected_tag };
                return Ok(try_join(self.players[seat].submit(request), own.advance()).await?.0);
            }
            let answer = own.submit(chosen).await?;
            let answer = answer.ok_or_else(|| refusal(Some(ErrorReason::MatchNotRunning), "the match has ended"))?;
            own.advance().await.map(|()| answer)
        };
        let receipts = before.iter_mut().chain(after).map(async |feed| feed.advance().await.map(|()| Instant::now()));
        let (answer, mut received) = try_join(moving, try_join_all(receipts)).await?;
        received.extend(alone.then(Instant::now));
        ensure!(
            self.feeds.iter().all(|feed| (feed.sequence, feed.tag) == (answer.sequence, answer.tag)),
            "the move was answered with event {}, but a stream brought another",
            answer.sequence
        );
        self.run.tally.count_move(received.into_iter().max().unwrap_or(due) - due);
        (self.next_seat, self.faulted) = (seat + 1, false);
        Ok(())
    }

    fn sequence(&self) -> u32 {
        self.feeds.first().map_or(0, |feed| feed.sequence)
    }
}
