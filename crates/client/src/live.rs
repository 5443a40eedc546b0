//! A match that keeps itself up to date, and the moves made in it.

use std::time::{Duration, SystemTime};

use parlor_proto::v1::event::Kind;
use parlor_proto::v1::{self, ErrorReason, Event, Match, MatchState, Move};

use crate::{Client, Error, EventStream, Result, Update};

/// A match that is followed: call [`next`](Self::next) in a loop, and look at [`current`](Self::current).
pub struct LiveMatch {
    client: Client,
    events: EventStream,
    current: Match,
    first_snapshot_due: bool,
    /// The stream is known to be behind until it reaches this sequence, so its positions are no longer to be played.
    awaited: u32,
}

impl Client {
    /// Follows a match, as a player or a spectator.
    pub async fn follow(&self, match_id: &str) -> Result<LiveMatch> {
        self.follow_with(v1::StreamEventsRequest { match_id: match_id.into(), ..Default::default() }).await
    }

    /// Like [`follow`](Self::follow), with an invite code, with presence or without legal moves. It always starts from a snapshot.
    pub async fn follow_with(&self, request: v1::StreamEventsRequest) -> Result<LiveMatch> {
        let request = v1::StreamEventsRequest { after_sequence: None, after_tag: 0, ..request };
        let mut events = self.open_events(request, self.two_way).await?;
        let Some(Update::Snapshot(current)) = events.next().await? else { return Err(Error::Incomplete("a snapshot")) };
        Ok(LiveMatch { client: self.clone(), events, current, first_snapshot_due: true, awaited: 0 })
    }

    /// Follows a match from a snapshot that another call gave, so that no event since then is passed over.
    pub async fn follow_from(&self, current: Match) -> Result<LiveMatch> {
        let request = v1::StreamEventsRequest {
            match_id: current.id.clone(),
            after_sequence: Some(current.sequence),
            after_tag: current.tag,
            ..Default::default()
        };
        let events = self.open_events(request, self.two_way).await?;
        Ok(LiveMatch { client: self.clone(), events, current, first_snapshot_due: true, awaited: 0 })
    }
}

impl LiveMatch {
    /// Takes in the next update and returns it, a snapshot first; `None` once the match is over. After an error,
    /// calling again resumes. Dropping the future loses nothing, so it may be used in `select!`.
    pub async fn next(&mut self) -> Result<Option<Update>> {
        if std::mem::take(&mut self.first_snapshot_due) {
            return Ok(Some(Update::Snapshot(self.current.clone())));
        }
        while !self.events.is_over() {
            let update = self.events.step().await?;
            if let Some((heartbeat, position)) = self.events.heartbeat.take().zip(self.current.position.as_mut()) {
                position.deadline = heartbeat.deadline;
            }
            match &update {
                Some(Update::Snapshot(table)) => (self.current, self.awaited) = (table.clone(), 0),
                Some(Update::Event(event)) => apply(&mut self.current, event),
                None if self.is_behind() => self.check_awaited().await?,
                Some(Update::Presence(_)) | None => {}
            }
            if update.is_some() {
                return Ok(update);
            }
        }
        Ok(None)
    }

    /// The match after the last update.
    pub fn current(&self) -> &Match {
        &self.current
    }

    /// The moves open to the caller. Empty when it is not to move, and from a move until that move's event.
    pub fn legal_moves(&self) -> &[Move] {
        match &self.current.position {
            Some(position) if !self.is_behind() => &position.legal_moves,
            _ => &[],
        }
    }

    /// The time until a seat can time out, by the server's clock, if a clock runs.
    pub fn time_left(&self) -> Option<Duration> {
        let deadline = SystemTime::try_from(self.current.position.as_ref()?.deadline?).ok()?;
        Some(deadline.duration_since(self.events.server_time()).unwrap_or_default())
    }

    /// What each seat's time bank holds now, by the server's clock; empty at a table without banks.
    pub fn banks(&self) -> Vec<Duration> {
        let Some(position) = &self.current.position else { return Vec::new() };
        let since = position.banks_time.and_then(|time| SystemTime::try_from(time).ok());
        let spent = since.and_then(|since| self.events.server_time().duration_since(since).ok()).unwrap_or_default();
        let left = |((seat, holder), &bank): ((u32, &v1::Seat), _)| {
            let bank = Duration::try_from(bank).unwrap_or_default();
            let is_running = position.seats_to_move.contains(&seat) && !holder.player_id.is_empty();
            // An outage since then has not been charged, which only the deadline tells.
            if is_running {
                bank.saturating_sub(spent).max(self.time_left().unwrap_or_default().min(bank))
            } else {
                bank
            }
        };
        (0..).zip(&self.current.seats).zip(&position.banks).map(left).collect()
    }

    /// Makes a move in the current position, exactly once, and returns its event, which the stream brings too.
    /// `None` means that the position had passed, as when a stand-in moved first: read on, and choose again.
    pub async fn submit(&mut self, chosen: Move) -> Result<Option<Event>> {
        let Match { id, sequence, tag, your_seat, position, .. } = &self.current;
        let seemed_to_move =
            your_seat.zip(position.as_ref()).is_some_and(|(seat, at)| at.seats_to_move.contains(&seat));
        let (r#move, expected_sequence, expected_tag) = (Some(chosen), *sequence, *tag);
        let streamed = self.events.submit(v1::PlayMove { r#move: r#move.clone(), expected_sequence, expected_tag });
        let request = v1::SubmitMoveRequest { match_id: id.clone(), r#move, expected_sequence, expected_tag };
        let answer = match streamed.await {
            Some(answer) => answer,
            None => self.client.submit_move(request).await,
        };
        let error = match answer {
            Ok(event) => {
                self.awaited = event.sequence;
                return Ok(Some(event));
            }
            Err(error) => error,
        };
        match error.reason() {
            Some(ErrorReason::HistoryChanged) => self.events.restart(),
            Some(ErrorReason::StaleSequence) => {}
            Some(ErrorReason::NotSeated | ErrorReason::MatchNotRunning | ErrorReason::NotYourTurn)
                if seemed_to_move => {}
            _ => return Err(error),
        }
        self.awaited = self.awaited.max(sequence.saturating_add(1));
        Ok(None)
    }

    /// A failover may have dropped the awaited event before the stream ever saw it, and then it never comes.
    async fn check_awaited(&mut self) -> Result<()> {
        if self.events.fetch().await?.sequence < self.awaited {
            self.events.restart();
        }
        Ok(())
    }

    fn is_behind(&self) -> bool {
        self.current.sequence < self.awaited
    }
}

/// Brings a snapshot forward by one event.
fn apply(table: &mut Match, event: &Event) {
    (table.sequence, table.tag, table.your_seat) = (event.sequence, event.tag, event.your_seat);
    table.position.clone_from(&event.position);
    match &event.kind {
        Some(Kind::SeatChanged(changed)) => {
            if let Some(seat) = table.seats.get_mut(changed.seat as usize) {
                *seat = changed.holder.clone().unwrap_or_default();
            }
        }
        Some(Kind::Started(started)) => {
            table.set_state(MatchState::Running);
            table.seats.clone_from(&started.seats);
            table.fairness.clone_from(&started.fairness);
        }
        Some(Kind::Forfeited(forfeited)) => {
            if let Some(seat) = table.seats.get_mut(forfeited.seat as usize) {
                seat.forfeited = true;
            }
        }
        Some(Kind::Ended(ended)) => {
            let placed = ended.outcome.as_ref().is_some_and(|outcome| !outcome.places.is_empty());
            table.set_state(if placed { MatchState::Finished } else { MatchState::Aborted });
            table.outcome.clone_from(&ended.outcome);
            table.fairness.clone_from(&ended.fairness);
            table.next_match_id.clone_from(&ended.next_match_id);
            (table.end_time, table.draw_offers) = (event.time, Vec::new());
        }
        Some(Kind::DrawOffersChanged(changed)) => table.draw_offers.clone_from(&changed.draw_offers),
        Some(Kind::Moved(_)) | None => {}
    }
}
