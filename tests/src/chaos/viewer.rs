//! A player or spectator on the bare stubs, who follows one match to its end and writes everything down.

use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use parlor_proto::v1::event::Kind;
use parlor_proto::v1::play_response::Item;
use parlor_proto::v1::{ErrorReason, Event, Move, MoveAccepted, Position, StreamEventsRequest};
use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use tokio::time::{sleep, timeout};

use super::history::{Submission, Viewer};
use super::line::Line;
use super::retry::{PAUSE, is_unsettled, settled};
use super::workload::{TURN_TIMEOUT, Workload};
use crate::{Answer, PATIENCE, Player, reason_of};

pub(super) struct Sitter<'a> {
    pub workload: &'a Workload,
    pub id: &'a str,
    pub player: &'a Player,
    /// Its place among the match's viewers.
    pub number: usize,
    pub random: StdRng,
    /// Whether it lets its clock run out now and then.
    pub dawdles: bool,
    /// Whether it chats, and offers draws.
    pub sociable: bool,
    /// It resigns at its first turn after this event.
    pub resigns_after: u32,
    pub record: Viewer,
}

impl Sitter<'_> {
    pub async fn follow(mut self) -> Result<Viewer> {
        // The last event that it has, unless it is to begin with a snapshot.
        let mut mark = self.random.random_bool(0.5).then_some((0, 0));
        let mut heard = Instant::now();
        loop {
            let (after_sequence, after_tag) = (mark.map(|mark| mark.0), mark.map_or(0, |mark| mark.1));
            let request =
                StreamEventsRequest { match_id: self.id.to_owned(), after_sequence, after_tag, ..Default::default() };
            let two_way = self.workload.has_all_features() && self.random.random();
            let open = || Line::open(self.player, request.clone(), two_way);
            let mut line = settled(open).await.with_context(|| format!("resuming at {mark:?}"))?;
            loop {
                let message = timeout(PATIENCE.saturating_sub(heard.elapsed()), line.next()).await;
                let item = match message.with_context(|| format!("Stalled: a stream stays at {mark:?}"))? {
                    Ok(Some(item)) => item,
                    Ok(None) => return Ok(self.into_record()),
                    Err(status) if is_unsettled(&status) => break sleep(PAUSE).await,
                    Err(status) => bail!("a stream failed at {mark:?}: {status}"),
                };
                let is_offer = matches!(&item, Item::Event(Event { kind: Some(Kind::DrawOffersChanged(it)), .. }) if !it.draw_offers.is_empty());
                let (at, seat, position) = match item {
                    Item::Snapshot(snapshot) => {
                        ensure!(mark.is_none(), "a resumed stream brought a snapshot");
                        let snapshot = self.record.snapshot.insert(snapshot);
                        ((snapshot.sequence, snapshot.tag), snapshot.your_seat, snapshot.position.as_mut())
                    }
                    Item::Event(event) => {
                        let event = self.record.events.push_mut(event);
                        ((event.sequence, event.tag), event.your_seat, event.position.as_mut())
                    }
                    other => bail!("a stream brought {other:?} unasked"),
                };
                let running = position.as_ref().is_some_and(|position| !position.seats_to_move.is_empty());
                let chosen = position.and_then(|position| choose(position, &mut self.random));
                self.workload.pace.delivered(self.id, self.number, at.0);
                match (chosen, self.record.seat) {
                    (Some(chosen), _) => self.take_turn(&mut line, at, chosen).await?,
                    (None, Some(lost)) if running && seat.is_none() => {
                        self.unless_passed(settled(|| self.player.join_seat(self.id, lost)).await)?;
                    }
                    (None, Some(_)) if self.sociable && is_offer && self.random.random_ratio(1, 4) => {
                        self.agree(at.0).await?
                    }
                    _ => {}
                }
                (mark, heard) = (Some(at), Instant::now());
                // The client's own connection breaks now and then.
                if self.random.random_ratio(1, 100) {
                    break;
                }
            }
        }
    }

    /// `Play` only names a move's event, so its time is filled in from the stream.
    fn into_record(mut self) -> Viewer {
        let Viewer { submissions, events, .. } = &mut self.record;
        for answer in submissions.iter_mut().flat_map(|submission| &mut submission.answers) {
            if let Some(event) =
                events.iter().find(|event| (event.sequence, event.tag) == (answer.sequence, answer.tag))
            {
                answer.time = answer.time.or(event.time);
            }
        }
        self.record
    }

    async fn take_turn(&mut self, line: &mut Line, (sequence, tag): (u32, u32), chosen: Move) -> Result<()> {
        let answered = self.record.submissions.last().and_then(|last| last.answers.first());
        if answered.is_some_and(|answer| answer.sequence > sequence) {
            return Ok(());
        }
        if sequence > self.resigns_after || self.workload.is_winding_down() {
            return self.unless_passed(settled(|| self.player.resign(self.id)).await).map(drop);
        }
        if self.dawdles && self.random.random_ratio(1, 15) {
            sleep(TURN_TIMEOUT.mul_f64(self.random.random_range(0.95..1.3))).await;
        }
        if self.sociable {
            self.socialise(sequence).await?;
        }
        let sent = SystemTime::now();
        let submit = || self.player.submit(self.id, &chosen, sequence, tag);
        // Sometimes the client hangs up on its first try, and sometimes it sends an accepted move again.
        if self.random.random_ratio(1, 30) {
            let patience = Duration::from_millis(self.random.random_range(0..4));
            match std::mem::replace(line, Line::Dropped) {
                Line::TwoWay(mut stream) => drop(timeout(patience, stream.submit(&chosen, sequence, tag)).await),
                other => (*line, _) = (other, timeout(patience, submit()).await),
            }
        }
        let streamed = match line {
            Line::TwoWay(stream) => Some(stream.submit(&chosen, sequence, tag).await),
            _ => None,
        };
        let answer = match streamed {
            Some(Ok(MoveAccepted { sequence, tag })) => {
                self.workload.pace.count_streamed_move();
                Ok(Event { sequence, tag, ..Event::default() })
            }
            Some(Err(status)) if !is_unsettled(&status) => Err(status),
            Some(Err(_)) => {
                *line = Line::Dropped;
                settled(submit).await
            }
            None => settled(submit).await,
        };
        let mut answers = Vec::from_iter(self.unless_passed(answer)?);
        if !answers.is_empty() {
            self.workload.pace.count_move();
            if self.random.random_ratio(1, 30) {
                answers.push(settled(submit).await.context("sending an accepted move again")?);
            }
        }
        let during = sent..SystemTime::now();
        self.record.submissions.push(Submission { expected_sequence: sequence, chosen, answers, during });
        Ok(())
    }

    /// Allows the refusals of a call that came too late. Without a clock, only the match's end can overtake one.
    fn unless_passed<T>(&self, answer: Answer<T>) -> Result<Option<T>> {
        use ErrorReason::{MatchNotRunning, MatchOver, NotSeated, NotYourTurn, NothingToForfeit, StaleSequence};
        match answer {
            Ok(answer) => Ok(Some(answer)),
            Err(status) => match reason_of(&status) {
                Some(MatchNotRunning) => Ok(None),
                Some(StaleSequence | NotYourTurn | MatchOver | NotSeated | NothingToForfeit) if self.dawdles => {
                    Ok(None)
                }
                _ => bail!("a call was refused: {status}"),
            },
        }
    }
}

/// Picks a legal move, and leaves only that one in the record.
fn choose(position: &mut Position, random: &mut StdRng) -> Option<Move> {
    let chosen = position.legal_moves.choose(random)?.clone();
    position.legal_moves = vec![chosen.clone()];
    Some(chosen)
}
