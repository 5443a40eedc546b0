//! Makes a call of each move that comes by a `Play` stream, and serves that call at the bottom of the stack.

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use http::header::AUTHORIZATION;
use http::{HeaderValue, Request, Response};
use parlor_proto::v1 as pb;
use prost::Message;
use tonic::body::Body;

use super::call::{Call, Connection, StreamedMove};
use super::caller;
use super::layers::message::DECODED;
use super::method::Method;
use crate::base::refusal::Result;
use crate::matches::model::{EventId, Submission};

/// What a stream's moves take over from the call that opened it.
#[derive(Clone)]
pub(super) struct Mover {
    pub connection: Arc<Connection>,
    pub owed: OwedAnswer,
    submit_move: Arc<Method>,
    address: IpAddr,
    authorization: Option<HeaderValue>,
}

impl Mover {
    pub fn new(opening: &Call, authorization: Option<&HeaderValue>) -> Self {
        Self {
            connection: opening.connection.clone(),
            owed: OwedAnswer::default(),
            submit_move: opening.connection.edge.routes.find("/parlor.v1.MatchService/SubmitMove"),
            address: opening.address,
            // A copy, as the header keeps one of its connection's buffers alive.
            authorization: authorization.and_then(|header| HeaderValue::from_bytes(header.as_bytes()).ok()),
        }
    }

    pub fn call(&self, streamed: Box<StreamedMove>) -> Box<Call> {
        let mut request = Request::new(Body::empty());
        if let Some(authorization) = &self.authorization {
            request.headers_mut().insert(AUTHORIZATION, authorization.clone());
        }
        let mut call = Call::of(self.submit_move.clone(), self.address, self.connection.clone(), request);
        call.request_cost = DECODED * streamed.chosen.encoded_len();
        call.streamed_move = Some(streamed);
        call
    }
}

/// The response has no body, and names the event in an extension.
pub(super) async fn submit(call: Box<Call>, streamed: Box<StreamedMove>) -> Result<Response<Body>> {
    let StreamedMove { match_id, chosen: pb::PlayMove { r#move, expected_sequence, expected_tag } } = *streamed;
    let submission = Submission {
        player: caller::required_in(call.request.extensions())?,
        chosen: r#move.unwrap_or_default(),
        expected: EventId { sequence: expected_sequence, tag: expected_tag },
    };
    let services = call.connection.edge.services.clone();
    drop(call);
    let EventId { sequence, tag } = services.submit(&match_id, submission).await?.id();
    let mut response = Response::new(Body::empty());
    response.extensions_mut().insert(pb::MoveAccepted { sequence, tag });
    Ok(response)
}

/// Whether a stream is making a move. A drain lets it give the answer first.
#[derive(Clone, Default)]
pub(super) struct OwedAnswer(Arc<AtomicBool>);

impl OwedAnswer {
    /// It is owed until the guard is dropped.
    pub fn begin(&self) -> impl Drop + '_ {
        struct Guard<'a>(&'a AtomicBool);
        impl Drop for Guard<'_> {
            fn drop(&mut self) {
                self.0.store(false, Relaxed);
            }
        }
        self.0.store(true, Relaxed);
        Guard(&self.0)
    }

    pub fn is_owed(&self) -> bool {
        self.0.load(Relaxed)
    }
}
