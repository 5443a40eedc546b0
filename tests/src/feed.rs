//! The reading end of `StreamEvents`.

use parlor_proto::v1::stream_events_response::Item;
use parlor_proto::v1::{Event, Match, StreamEventsResponse};
use tonic::{Status, Streaming};

use crate::{Answer, within};

/// An open stream of one match. A read that waits too long panics.
#[derive(Debug)]
pub struct Feed(Streaming<StreamEventsResponse>);

impl Feed {
    pub(crate) fn new(stream: Streaming<StreamEventsResponse>) -> Self {
        Self(stream)
    }

    /// The next message of any kind, or `None` once the stream has closed with OK.
    pub async fn message(&mut self) -> Answer<Option<StreamEventsResponse>> {
        within("a message on the stream", self.0.message()).await
    }

    /// The next message, which must be a snapshot.
    pub async fn snapshot(&mut self) -> Match {
        match self.message().await {
            Ok(Some(StreamEventsResponse { item: Some(Item::Snapshot(snapshot)), .. })) => snapshot,
            other => panic!("expected a snapshot, but got {other:?}"),
        }
    }

    /// The next event, past any heartbeats, or `None` once the stream has closed with OK.
    pub async fn try_event(&mut self) -> Answer<Option<Event>> {
        within("an event", async {
            while let Some(message) = self.0.message().await? {
                match message.item {
                    Some(Item::Event(event)) => return Ok(Some(event)),
                    Some(Item::Heartbeat(_)) => {}
                    other => panic!("expected an event, but got {other:?}"),
                }
            }
            Ok(None)
        })
        .await
    }

    /// The next event, which must come.
    pub async fn event(&mut self) -> Event {
        self.try_event().await.expect("the stream holds").expect("the stream has another event")
    }

    /// The events up to and including the first of which `wanted` holds.
    pub async fn until(&mut self, mut wanted: impl FnMut(&Event) -> bool) -> Vec<Event> {
        let mut events = vec![self.event().await];
        while !events.last().is_some_and(&mut wanted) {
            events.push(self.event().await);
        }
        events
    }

    /// The first event of which `wanted` holds.
    pub async fn find(&mut self, wanted: impl FnMut(&Event) -> bool) -> Event {
        self.until(wanted).await.pop().expect("the wanted event is last")
    }

    /// All events until the stream closes, which it must with OK.
    pub async fn rest(&mut self) -> Vec<Event> {
        let mut events = Vec::new();
        while let Some(event) = self.try_event().await.expect("the stream closes with OK") {
            events.push(event);
        }
        events
    }

    /// Reads past all events to the error that must end the stream.
    pub async fn failure(&mut self) -> Status {
        loop {
            match self.try_event().await {
                Ok(event) => assert!(event.is_some(), "the stream closed with OK"),
                Err(status) => return status,
            }
        }
    }
}
