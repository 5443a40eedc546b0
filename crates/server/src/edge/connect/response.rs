//! Makes a Connect answer of a gRPC answer.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::header::CONTENT_TYPE;
use http::{HeaderValue, Response};
use http_body::Frame;
use http_body_util::{BodyExt, Full, StreamBody};
use parlor_proto::v1::ErrorReason;
use prost_reflect::MessageDescriptor;
use tonic::body::Body;
use tonic::{Code, Status};

use super::format::Format;
use super::{error, json};
use crate::base::refusal::{Refusal, Result};
use crate::edge::layers::Reply;
use crate::edge::layers::message::{PREFIX, framed};
use crate::edge::limits::{Budget, Pool, frame_cost};

/// An answer with more protobuf than this becomes JSON piece by piece, as its client reads. All at once, it would take
/// a hundred times its size in memory, and keep other calls waiting.
const LARGE: usize = 16 << 10;

pub(super) fn with_type(format: Format, body: Body) -> Response<Body> {
    let mut response = Response::new(body);
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(format.content_type()));
    response
}

/// `json` is the answer's type, if it is to be JSON.
pub(super) async fn unary(body: Body, format: Format, json: Option<MessageDescriptor>, budget: &Arc<Budget>) -> Reply {
    let collected = match body.collect().await {
        Ok(collected) => collected,
        Err(status) => return Ok(status.into_http()),
    };
    if let Some(status) = collected.trailers().and_then(Status::from_header_map).filter(|it| it.code() != Code::Ok) {
        return Ok(status.into_http());
    }
    let message = take_message(&mut collected.to_bytes())?;
    let body = match json {
        None => Body::new(Full::new(message)),
        Some(json) if message.len() <= LARGE => Body::new(Full::from(json::write(&json, message)?)),
        Some(json) => {
            let held = budget.record(Pool::Answers, frame_cost(message.len()));
            let pieces = stream::iter(json::write_in_pieces(&json, message)?).then(move |piece| {
                let _until_the_end = &held;
                async {
                    tokio::task::yield_now().await;
                    // The head has gone, so an error can only break the answer off.
                    piece.map(|piece| Frame::data(Bytes::from(piece))).map_err(Status::from)
                }
            });
            Body::new(StreamBody::new(pieces))
        }
    };
    Ok(with_type(format, body))
}

/// Splits the first message off a frame of whole ones.
fn take_message(frame: &mut Bytes) -> Result<Bytes> {
    let length = frame.first_chunk::<PREFIX>().map(|&[_, length @ ..]| PREFIX + u32::from_be_bytes(length) as usize);
    let length = length.filter(|length| *length <= frame.len()).ok_or_else(cut_short)?;
    Ok(frame.split_to(length).slice(PREFIX..))
}

fn cut_short() -> Refusal {
    Refusal::new(ErrorReason::Internal, "the server's answer was cut short")
}

/// Puts a stream's messages into envelopes. However it ends, its last one says how.
pub(super) fn stream(body: Body, json: Option<MessageDescriptor>) -> Body {
    Body::new(Envelopes { body: Some(body), json })
}

struct Envelopes {
    /// `None` once the end has been sent.
    body: Option<Body>,
    json: Option<MessageDescriptor>,
}

impl Envelopes {
    fn convert(&self, mut frame: Bytes) -> Result<Bytes> {
        let Some(json) = &self.json else { return Ok(frame) };
        let mut envelopes = Vec::new();
        while !frame.is_empty() {
            envelopes.extend(framed(0, &json::write(json, take_message(&mut frame)?)?));
        }
        Ok(envelopes.into())
    }
}

impl http_body::Body for Envelopes {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<std::result::Result<Frame<Bytes>, Status>>> {
        let Some(body) = &mut self.body else { return Poll::Ready(None) };
        let end = match ready!(Pin::new(body).poll_frame(cx)).map(|frame| frame.map(Frame::into_data)) {
            Some(Ok(Ok(messages))) => match self.convert(messages) {
                Ok(envelopes) => return Poll::Ready(Some(Ok(Frame::data(envelopes)))),
                Err(refusal) => Some(refusal.into()),
            },
            Some(Ok(Err(frame))) => frame.trailers_ref().and_then(Status::from_header_map),
            Some(Err(status)) => Some(status),
            None => None,
        };
        self.body = None;
        let end = end.unwrap_or_else(|| cut_short().into());
        Poll::Ready(Some(Ok(Frame::data(error::end_of_stream(&end).into()))))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_none()
    }
}

/// No service gives such answers, so these tests make them up.
#[cfg(test)]
mod tests {
    use prost::Message;
    use serde_json::Value;

    use super::*;
    use crate::base::descriptors::POOL;
    use crate::edge::limits::ReplicaBudget;

    const JSON: Format = Format { json: true, streams: false };
    const NO_PROTOBUF: &[u8] = b"\x0a\x7f";

    fn export() -> Option<MessageDescriptor> {
        POOL.get_message_by_name("parlor.v1.ExportMatchResponse")
    }

    fn body(message: &[u8]) -> Body {
        Body::new(Full::from(framed(0, message)))
    }

    fn many_events() -> Vec<u8> {
        let events = vec![parlor_proto::v1::Event { sequence: 1, ..Default::default() }; 250_000];
        parlor_proto::v1::ExportMatchResponse { r#match: None, events }.encode_to_vec()
    }

    #[tokio::test]
    async fn a_stream_that_breaks_off_or_cannot_be_converted_ends_with_internal() {
        for broken in [Body::empty(), body(NO_PROTOBUF), Body::new(Full::from(&b"\0\0\0\0\x09half"[..]))] {
            let sent = stream(broken, export()).collect().await.unwrap().to_bytes();
            let end: Value = serde_json::from_slice(&sent[PREFIX..]).unwrap();
            assert_eq!((sent[0], &end["metadata"]["parlor-reason"][0]), (2, &"INTERNAL".into()));
        }
    }

    #[tokio::test]
    async fn an_answer_that_cannot_be_converted_is_refused_or_broken_off() {
        let budget = Budget::new(ReplicaBudget::new(1));
        let small = unary(body(NO_PROTOBUF), JSON, export(), &budget).await;
        assert_eq!(small.unwrap_err().reason, ErrorReason::Internal);

        let late = [&many_events()[..2 * LARGE], b"\x12\x02", NO_PROTOBUF].concat();
        let large = unary(body(&late), JSON, export(), &budget).await.unwrap();
        assert_eq!(large.collect().await.unwrap_err().code(), Code::Internal);
    }

    #[tokio::test]
    async fn a_large_answer_counts_against_its_connection_until_it_is_dropped() {
        let (budget, message) = (Budget::new(ReplicaBudget::new(1)), many_events());
        let has_room = || budget.acquire(Pool::Answers, 1, crate::edge::limits::Class::Export.priority()).is_ok();
        let _others = budget.record(Pool::Answers, 119 << 20);
        assert!(has_room());
        let mut answer = unary(body(&message), JSON, export(), &budget).await.unwrap();
        assert!(answer.frame().await.unwrap().unwrap().into_data().unwrap().len() < 4 * LARGE);
        assert!(!has_room());
        drop(answer);
        assert!(has_room());
    }
}
