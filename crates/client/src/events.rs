//! A match's events: every one, once and in order, across any number of connections.

use std::collections::VecDeque;
use std::time::SystemTime;

use parking_lot::Mutex;
use parlor_proto::v1::play_response::Item;
use parlor_proto::v1::{self, ErrorReason, Event, Match, MatchState, event};
use tokio::time::{Instant, timeout};

use crate::play::{self, Uplink};
use crate::resuming::{Heard, Resuming};
use crate::{Client, Error, Result};

/// What a match's stream brings.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "callers match on these variants, which a box would break")]
pub enum Update {
    /// The whole match. It replaces all that came before, which after a store failover may have been lost.
    Snapshot(Match),
    /// The next event.
    Event(Event),
    /// The seats whose players are here now. Only for a stream that was opened with `include_presence`.
    Presence(v1::Presence),
}

/// A match's stream, which resumes after a break, and starts again from a snapshot if history has changed.
pub struct EventStream {
    stream: Resuming<v1::PlayResponse>,
    two_way: bool,
    uplink: Option<Uplink>,
    /// What came while a move was awaited.
    unread: VecDeque<v1::PlayResponse>,
    /// What would open the stream where it stands now.
    request: v1::StreamEventsRequest,
    clock: Option<(SystemTime, Instant)>,
    over: bool,
    /// The last heartbeat, until it is taken.
    pub(crate) heartbeat: Option<v1::Heartbeat>,
}

impl Client {
    /// Streams a match's events. [`follow`](Self::follow) also keeps the match up to date.
    pub async fn stream_events(&self, request: v1::StreamEventsRequest) -> Result<EventStream> {
        self.open_events(request, false).await
    }

    pub(crate) async fn open_events(&self, request: v1::StreamEventsRequest, two_way: bool) -> Result<EventStream> {
        let mut events = EventStream {
            stream: Resuming::new(self.clone()),
            two_way,
            uplink: None,
            unread: VecDeque::new(),
            request,
            clock: None,
            over: false,
            heartbeat: None,
        };
        match events.open().await {
            Err(error) if !events.recovers_from(&error) => Err(error),
            _ => Ok(events),
        }
    }
}

impl EventStream {
    /// The next update, or `None` once the match is over. After an error, calling again resumes.
    /// Dropping the future loses nothing, so it may be used in `select!`.
    pub async fn next(&mut self) -> Result<Option<Update>> {
        while !self.over {
            if let Some(update) = self.step().await? {
                return Ok(Some(update));
            }
        }
        Ok(None)
    }

    /// The time by the server's clock, to compare deadlines with; this device's until the server has told it.
    pub fn server_time(&self) -> SystemTime {
        self.clock.and_then(|(told, when)| told.checked_add(when.elapsed())).unwrap_or_else(SystemTime::now)
    }

    pub(crate) fn is_over(&self) -> bool {
        self.over
    }

    /// Reads the match by a call of its own.
    pub(crate) fn fetch(&self) -> impl Future<Output = Result<Match>> {
        let v1::StreamEventsRequest { match_id, invite_code, .. } = self.request.clone();
        self.stream.client.get_match(v1::GetMatchRequest { match_id, invite_code })
    }

    /// Goes back to a snapshot.
    pub(crate) fn restart(&mut self) {
        self.close();
        (self.request.after_sequence, self.request.after_tag) = (None, 0);
    }

    fn close(&mut self) {
        self.stream.close();
        self.uplink = None;
        self.unread.clear();
    }

    /// Makes a move by the stream. `None` if that has not settled it, so that it is to be sent by a call.
    pub(crate) async fn submit(&mut self, chosen: v1::PlayMove) -> Option<Result<Event>> {
        let (client, is_open) = (&self.stream.client, self.stream.is_open());
        let (limit, token) = (client.timing.call_timeout, client.access_token()?);
        let uplink = self.uplink.as_mut().filter(|uplink| is_open && !uplink.is_busy)?;
        let last = chosen.expected_sequence;
        if uplink.has_token(&token) && uplink.send(chosen) {
            match timeout(limit, self.await_answer(last)).await {
                Ok(Some(Err(error))) if error.is_outage() || error.is_throttle() => return None,
                Ok(Some(Err(error))) if error.code() == tonic::Code::Unauthenticated => {}
                Ok(Some(settled)) => return Some(settled),
                Ok(None) => {}
                Err(_) => _ = self.stream.distrust("a move was not answered"),
            }
        }
        self.close();
        None
    }

    /// Reads on until the move after `last` is refused, or its event has come. `None` if the stream cannot tell.
    async fn await_answer(&mut self, last: u32) -> Option<Result<Event>> {
        let accepted = loop {
            let Ok(Heard::Message(message)) = self.stream.hear().await else { return None };
            match message.item {
                Some(Item::Accepted(accepted)) => break Ok(accepted.sequence),
                Some(Item::Refused(refused)) => break Err(Error::from_refused_move(refused)),
                _ => self.unread.push_back(message),
            }
        };
        self.uplink.as_mut()?.is_busy = false;
        let sequence = match accepted {
            Ok(sequence) => Some(sequence).filter(|&sequence| sequence > last)?,
            Err(error) => return Some(Err(error)),
        };
        loop {
            let found = self.unread.iter().find_map(|message| match &message.item {
                Some(Item::Event(event)) if event.sequence == sequence => Some(event.clone()),
                _ => None,
            });
            if found.is_some() {
                return found.map(Ok);
            }
            let Ok(Heard::Message(message)) = self.stream.hear().await else { return None };
            self.unread.push_back(message);
        }
    }

    /// Waits for an update, or else a heartbeat or a break.
    pub(crate) async fn step(&mut self) -> Result<Option<Update>> {
        match self.read().await {
            Err(error) if self.recovers_from(&error) => Ok(None),
            result => result,
        }
    }

    fn recovers_from(&mut self, error: &Error) -> bool {
        let lost = error.reason() == Some(ErrorReason::HistoryChanged) && self.request.after_sequence.is_some();
        if lost {
            self.restart();
        }
        lost
    }

    async fn open(&mut self) -> Result<()> {
        if !self.stream.is_open() {
            self.close();
            let (servers, filled) = (self.stream.client.servers.clone(), Mutex::new(None));
            let (servers, uplink) = (&*servers, self.two_way.then_some(&filled));
            self.stream.open(&self.request, move |line, request| play::open(servers, line, request, uplink)).await?;
            self.uplink = filled.into_inner();
        }
        Ok(())
    }

    async fn read(&mut self) -> Result<Option<Update>> {
        self.open().await?;
        if let Some(message) = self.unread.pop_front() {
            return self.accept(message);
        }
        match self.stream.hear().await? {
            Heard::Message(message) => self.accept(message),
            Heard::End => self.confirm_end().await.map(|()| None),
            Heard::Break => Ok(None),
        }
    }

    fn accept(&mut self, message: v1::PlayResponse) -> Result<Option<Update>> {
        if let Some(told) = message.server_time.and_then(|time| SystemTime::try_from(time).ok()) {
            self.clock = Some((told, Instant::now()));
        }
        let (sequence, tag, update) = match message.item {
            Some(Item::Snapshot(table)) => {
                self.over = is_over(&table);
                (table.sequence, table.tag, Update::Snapshot(table))
            }
            Some(Item::Event(event)) if event.sequence.checked_sub(1) == self.request.after_sequence => {
                self.over = matches!(event.kind, Some(event::Kind::Ended(_)));
                (event.sequence, event.tag, Update::Event(event))
            }
            Some(Item::Event(_)) => return self.stream.distrust("an event came out of order").map(|()| None),
            Some(Item::Heartbeat(heartbeat)) => {
                self.heartbeat = Some(heartbeat);
                return Ok(None);
            }
            Some(Item::Presence(presence)) => return Ok(Some(Update::Presence(presence))),
            // Its caller has stopped waiting.
            Some(Item::Accepted(_) | Item::Refused(_)) => {
                self.uplink.iter_mut().for_each(|uplink| uplink.is_busy = false);
                return Ok(None);
            }
            None => return Ok(None),
        };
        (self.request.after_sequence, self.request.after_tag) = (Some(sequence), tag);
        if self.over {
            self.close();
        }
        Ok(Some(update))
    }

    /// A stream that closes without `Ended` either began after it, or was cut off by a proxy.
    async fn confirm_end(&mut self) -> Result<()> {
        let table = self.fetch().await?;
        self.over = is_over(&table) && self.request.after_sequence == Some(table.sequence);
        if self.over { Ok(()) } else { self.stream.distrust("the stream closed before the match's end") }
    }
}

fn is_over(table: &Match) -> bool {
    matches!(table.state(), MatchState::Finished | MatchState::Aborted)
}
