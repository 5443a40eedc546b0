//! Makes a call of `SubmitMove` of each move that comes by a `Play` stream, and serves it at the bottom of the stack.
//!
//! So such a move meets the same limits and checks, and shows in the same metrics. It is spared HTTP/2's headers and
//! trailers, and an answer that repeats its event.

use std::net::IpAddr;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use http::header::AUTHORIZATION;
use http::{HeaderValue, Request, Response};
use parlor_proto::v1::{MoveAccepted, PlayMove};
use prost::Message;
use tokio::task::JoinHandle;
use tonic::body::Body;

use super::message::DECODED;
use super::{Next, Reply, streams};
use crate::base::refusal::Result;
use crate::edge::call::{Call, Connection};
use crate::edge::caller;
use crate::edge::limits::Class;
use crate::edge::method::Method;
use crate::edge::mover::{Mover, OwedAnswer, StartMove, StreamedMove};
use crate::matches::model::{EventId, Submission};

/// The whole stack.
type Stack = fn(Box<Call>) -> BoxFuture<'static, Response<Body>>;

pub(in crate::edge) fn offer<N: Next>(mut call: Box<Call>, mut next: N, stack: Stack) -> N::Future {
    if call.method.class == Class::Play {
        let authorization = call.request.headers().get(AUTHORIZATION);
        let opening = Opening {
            stack,
            connection: call.connection.clone(),
            submit_move: call.connection.edge.routes.find("/parlor.v1.MatchService/SubmitMove"),
            address: call.address,
            // A copy, as the header keeps one of its connection's buffers alive.
            authorization: authorization.and_then(|header| HeaderValue::from_bytes(header.as_bytes()).ok()),
        };
        call.request.extensions_mut().insert(Mover { starter: Arc::new(opening), owed: OwedAnswer::default() });
    }
    next.call(call)
}

/// What a stream's moves take over from the call that opened it.
struct Opening {
    stack: Stack,
    connection: Arc<Connection>,
    submit_move: Arc<Method>,
    address: IpAddr,
    authorization: Option<HeaderValue>,
}

impl StartMove for Opening {
    fn start(&self, streamed: StreamedMove) -> Result<JoinHandle<Response<Body>>> {
        if self.connection.closing.is_cancelled() {
            return Err(streams::draining());
        }
        let mut request = Request::new(Body::empty());
        if let Some(authorization) = &self.authorization {
            request.headers_mut().insert(AUTHORIZATION, authorization.clone());
        }
        let mut call = Call::of(self.submit_move.clone(), self.address, self.connection.clone(), request);
        call.request_cost = DECODED * streamed.chosen.encoded_len();
        call.streamed_move = Some(Box::new(streamed));
        Ok(tokio::spawn((self.stack)(call)))
    }
}

pub(in crate::edge) async fn submit(call: Box<Call>, streamed: Box<StreamedMove>) -> Reply {
    let StreamedMove { match_id, chosen: PlayMove { r#move, expected_sequence, expected_tag } } = *streamed;
    let submission = Submission {
        player: caller::required_in(call.request.extensions())?,
        chosen: r#move.unwrap_or_default(),
        expected: EventId { sequence: expected_sequence, tag: expected_tag },
    };
    let EventId { sequence, tag } = call.connection.edge.services.submit(&match_id, submission).await?.id();
    let mut response = Response::new(Body::empty());
    response.extensions_mut().insert(MoveAccepted { sequence, tag });
    Ok(response)
}
