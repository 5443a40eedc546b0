//! `Play`: a match's stream that also takes moves.

use std::future::pending;
use std::sync::Arc;

use futures_util::{Stream, stream};
use http::Response;
use parlor_proto::v1::{self as pb, play_request, play_response::Item, stream_events_response};
use tonic::body::Body;
use tonic::{Status, Streaming};

use super::mover::{Mover, StreamedMove};
use super::status;
use crate::base::refusal::Refusal;
use crate::matches::{EventStream, Step};

type Requests = Streaming<pb::PlayRequest>;

pub(super) async fn opening(requests: &mut Requests) -> Result<pb::StreamEventsRequest, Status> {
    match requests.message().await.map_err(explained)?.and_then(|first| first.item) {
        Some(play_request::Item::Follow(follow)) => Ok(follow),
        _ => Err(Refusal::bad_field("follow", "is missing; send it in the stream's first message").into()),
    }
}

pub(super) fn converse(
    mover: Mover,
    requests: Requests,
    events: Box<EventStream>,
) -> impl Stream<Item = Result<pb::PlayResponse, Status>> {
    let play =
        Box::new(Play { mover, match_id: events.match_id().to_string().into(), requests: Some(requests), events });
    stream::try_unfold(play, |mut play| async move { Ok(play.next().await?.map(|response| (response, play))) })
}

struct Play {
    mover: Mover,
    match_id: Arc<str>,
    /// `None` once the client has said all. The events go on.
    requests: Option<Requests>,
    events: Box<EventStream>,
}

impl Play {
    /// No event is sent while a move is made. So its answer comes before its event, which may be the stream's last.
    async fn next(&mut self) -> Result<Option<pb::PlayResponse>, Status> {
        let Some(step) = self.events.next_or(next_move(&mut self.requests)).await else { return Ok(None) };
        let chosen = match step? {
            Step::Send(message) => return Ok(Some(widen(message))),
            Step::Other(chosen) => chosen?,
        };
        let moving = self.mover.starter.start(StreamedMove { match_id: self.match_id.clone(), chosen })?;
        self.mover.owed.set(true);
        let answer = moving.await.map_err(|_| status::panicked())?;
        self.mover.owed.set(false);
        Ok(Some(pb::PlayResponse { item: Some(answer_in(answer)), server_time: None }))
    }
}

async fn next_move(requests: &mut Option<Requests>) -> Result<pb::PlayMove, Status> {
    if let Some(open) = requests {
        match open.message().await.map_err(explained)? {
            Some(pb::PlayRequest { item: Some(play_request::Item::Move(chosen)) }) => return Ok(chosen),
            Some(_) => return Err(Refusal::bad_field("move", "is missing; after `follow`, send only moves").into()),
            None => *requests = None,
        }
    }
    pending().await
}

fn explained(failure: Status) -> Status {
    status::undecodable(&failure).map_or(failure, Status::from)
}

fn answer_in(response: Response<Body>) -> Item {
    match (response.extensions().get::<pb::MoveAccepted>(), response.extensions().get::<Status>()) {
        (Some(accepted), _) => Item::Accepted(*accepted),
        (None, Some(refused)) => Item::Refused(status::in_stream(refused)),
        (None, None) => Item::Refused(status::in_stream(&status::panicked().into())),
    }
}

fn widen(pb::StreamEventsResponse { item, server_time }: pb::StreamEventsResponse) -> pb::PlayResponse {
    let item = item.map(|item| match item {
        stream_events_response::Item::Snapshot(table) => Item::Snapshot(table),
        stream_events_response::Item::Event(event) => Item::Event(event),
        stream_events_response::Item::Heartbeat(heartbeat) => Item::Heartbeat(heartbeat),
        stream_events_response::Item::Presence(presence) => Item::Presence(presence),
    });
    pb::PlayResponse { item, server_time }
}
