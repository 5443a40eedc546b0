//! Both ends of a `Play` stream.

use std::collections::VecDeque;

use futures_util::stream;
use parlor_proto::REASON_TRAILER;
use parlor_proto::v1::play_response::Item;
use parlor_proto::v1::{
    Event, Match, Move, MoveAccepted, MoveRefused, PlayMove, PlayRequest, PlayResponse, StreamEventsRequest,
    play_request,
};
use tokio::sync::mpsc;
use tonic::{Status, Streaming};

use crate::player::answer;
use crate::{Answer, Player, within};

/// An open `Play` stream. A read that waits too long panics.
#[derive(Debug)]
pub struct PlayStream {
    up: Option<mpsc::UnboundedSender<PlayRequest>>,
    down: Streaming<PlayResponse>,
    /// What came while an answer was awaited.
    unread: VecDeque<Item>,
}

impl Player {
    /// `Play`, from a snapshot.
    pub async fn two_way(&self, id: &str) -> Answer<PlayStream> {
        self.two_way_with(StreamEventsRequest { match_id: id.to_owned(), ..Default::default() }).await
    }

    /// `Play`.
    pub async fn two_way_with(&self, follow: StreamEventsRequest) -> Answer<PlayStream> {
        let (up, mut requests) = mpsc::unbounded_channel();
        up.send(PlayRequest { item: Some(play_request::Item::Follow(follow)) }).expect("the receiver is here");
        let down = answer(self.matches().play(stream::poll_fn(move |cx| requests.poll_recv(cx)))).await?;
        Ok(PlayStream { up: Some(up), down, unread: VecDeque::new() })
    }
}

impl PlayStream {
    /// Sends any message. If the stream is gone, the next read says why.
    pub fn send(&self, item: Option<play_request::Item>) {
        self.up.as_ref().expect("the stream is open for sending").send(PlayRequest { item }).ok();
    }

    /// Sends a move, and does not wait.
    pub fn send_move(&self, chosen: &Move, expected_sequence: u32, expected_tag: u32) {
        let chosen = PlayMove { r#move: Some(chosen.clone()), expected_sequence, expected_tag };
        self.send(Some(play_request::Item::Move(chosen)));
    }

    /// Tells the server that no more will be sent.
    pub fn half_close(&mut self) {
        self.up = None;
    }

    /// Makes a move. A refusal comes as a status with the code, the sentence and the reason's trailer.
    pub async fn submit(&mut self, chosen: &Move, expected_sequence: u32, expected_tag: u32) -> Answer<MoveAccepted> {
        self.send_move(chosen, expected_sequence, expected_tag);
        self.answer().await?.map_err(|refused| {
            let mut status = Status::new(refused.code.into(), &refused.message);
            status.metadata_mut().insert(REASON_TRAILER, refused.reason().wire_name().parse().expect("a header"));
            status
        })
    }

    /// The next answer to a move. All else is kept for [`item`](Self::item).
    pub async fn answer(&mut self) -> Answer<Result<MoveAccepted, MoveRefused>> {
        loop {
            match within("a move's answer", self.read()).await? {
                Some(Item::Accepted(accepted)) => return Ok(Ok(accepted)),
                Some(Item::Refused(refused)) => return Ok(Err(refused)),
                Some(other) => self.unread.push_back(other),
                None => return Err(Status::cancelled("the stream closed before the answer")),
            }
        }
    }

    /// The next item, or `None` once the stream has closed with OK. It waits without a limit.
    pub async fn item(&mut self) -> Answer<Option<Item>> {
        match self.unread.pop_front() {
            Some(item) => Ok(Some(item)),
            None => self.read().await,
        }
    }

    async fn read(&mut self) -> Answer<Option<Item>> {
        Ok(self.down.message().await?.map(|message| message.item.expect("a message has an item")))
    }

    /// The next item, which must be a snapshot.
    pub async fn snapshot(&mut self) -> Match {
        match within("a snapshot", self.item()).await {
            Ok(Some(Item::Snapshot(snapshot))) => snapshot,
            other => panic!("expected a snapshot, but got {other:?}"),
        }
    }

    /// The next item but for heartbeats, which must be an event.
    pub async fn event(&mut self) -> Event {
        loop {
            match within("an event", self.item()).await {
                Ok(Some(Item::Event(event))) => return event,
                Ok(Some(Item::Heartbeat(_))) => {}
                other => panic!("expected an event, but got {other:?}"),
            }
        }
    }

    /// Reads past all items to the error that must end the stream.
    pub async fn failure(&mut self) -> Status {
        loop {
            match within("the stream's end", self.item()).await {
                Ok(item) => assert!(item.is_some(), "the stream closed with OK"),
                Err(status) => return status,
            }
        }
    }
}
