//! A match's events: every one, once and in order, across any number of connections.

use std::time::SystemTime;

use parlor_proto::v1::match_service_client::MatchServiceClient;
use parlor_proto::v1::stream_events_response::Item;
use parlor_proto::v1::{self, ErrorReason, Event, Match, MatchState, event};
use tokio::time::Instant;

use crate::call::rpc;
use crate::resuming::{Heard, Resuming};
use crate::{Client, Result};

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
    stream: Resuming<v1::StreamEventsResponse>,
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
        let mut events =
            EventStream { stream: Resuming::new(self.clone()), request, clock: None, over: false, heartbeat: None };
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
        self.stream.close();
        (self.request.after_sequence, self.request.after_tag) = (None, 0);
    }

    /// Waits for an update, or else a heartbeat or a break.
    pub(crate) async fn step(&mut self) -> Result<Option<Update>> {
        match self.read().await {
            Err(error) if self.recovers_from(&error) => Ok(None),
            result => result,
        }
    }

    fn recovers_from(&mut self, error: &crate::Error) -> bool {
        let lost = error.reason() == Some(ErrorReason::HistoryChanged) && self.request.after_sequence.is_some();
        if lost {
            self.restart();
        }
        lost
    }

    async fn open(&mut self) -> Result<()> {
        self.stream.open(&self.request, rpc!(MatchServiceClient::stream_events)).await
    }

    async fn read(&mut self) -> Result<Option<Update>> {
        self.open().await?;
        match self.stream.hear().await? {
            Heard::Message(message) => self.accept(message),
            Heard::End => self.confirm_end().await.map(|()| None),
            Heard::Break => Ok(None),
        }
    }

    fn accept(&mut self, message: v1::StreamEventsResponse) -> Result<Option<Update>> {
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
            None => return Ok(None),
        };
        (self.request.after_sequence, self.request.after_tag) = (Some(sequence), tag);
        if self.over {
            self.stream.close();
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
