//! Receives a call's message, inflates it, and refuses one that is too large or cannot be decoded.

use std::future::poll_fn;
use std::io::Read;
use std::pin::Pin;
use std::task::Poll;
use std::time::Duration;

use flate2::bufread::MultiGzDecoder;
use http::header::TE;
use http::{Request, Response, Version};
use http_body::Body as _;
use http_body_util::{BodyExt, Full, Limited};
use parlor_proto::v1::ErrorReason;
use tonic::Status;
use tonic::body::Body;

use super::{Next, Reply};
use crate::base::refusal::{Refusal, Result};
use crate::edge::call::Call;
use crate::edge::limits::Pool;
use crate::edge::status;

/// A message follows a flag byte and four bytes of length.
pub(in crate::edge) const PREFIX: usize = 5;
pub(in crate::edge) const COMPRESSED: u8 = 1;

/// The memory of a call that waits for its message, beside what it has received.
pub(super) const WAITING: usize = 8 << 10;
/// How many times its size a message may take once it is decoded.
pub(in crate::edge) const DECODED: usize = 8;

pub(in crate::edge) async fn receive(mut call: Box<Call>, mut next: impl Next) -> Reply {
    call.request_cost += head_cost(&call.request);
    // An unknown method may be a newer version's request stream, whose client would wait for the refusal in vain.
    let is_stream = call.method.streams_requests || (!call.method.exists() && is_native_http2(&call.request));
    if !is_stream && call.streamed_move.is_none() {
        let limit = call.connection.edge.limits.max_message_bytes;
        let mut message = match read(&mut call, move |received| check_framed_size(received, limit)).await {
            Ok(message) => message,
            Err(refusal) => {
                if call.request.version() != Version::HTTP_2 {
                    Box::pin(discard(call.request.into_body())).await;
                }
                return Err(refusal);
            }
        };
        // The service refuses any other encoding, and names those that it takes.
        if message.first() == Some(&COMPRESSED) && is_gzip(&call.request) {
            message = inflate(message.get(PREFIX..).unwrap_or_default(), limit)?;
        }
        call.request_cost += DECODED * message.len();
        *call.request.body_mut() = Body::new(Full::from(message));
    }
    next.call(call).await
}

fn is_native_http2(request: &Request<Body>) -> bool {
    request.version() == Version::HTTP_2 && request.headers().contains_key(TE)
}

pub(super) fn is_gzip(request: &Request<Body>) -> bool {
    request.headers().get("grpc-encoding").is_some_and(|it| it == "gzip")
}

/// A header takes far more room in a map than on the wire.
pub(in crate::edge) fn head_cost(request: &Request<Body>) -> usize {
    let headers: usize = request.headers().iter().map(|(name, value)| name.as_str().len() + value.len() + 128).sum();
    let uri = request.uri();
    headers
        + uri.path_and_query().map_or(0, |path| path.as_str().len())
        + uri.authority().map_or(0, |it| it.as_str().len())
}

/// Reads the body, for as long as `check` passes what has come so far. It copies each chunk, as a chunk keeps the whole
/// of its connection's read buffer alive.
pub(in crate::edge) async fn read(call: &mut Call, check: impl Fn(&[u8]) -> Result<()>) -> Result<Vec<u8>> {
    let (mut received, mut permit) = (Vec::new(), None);
    poll_fn(|cx| -> Poll<Result<()>> {
        while let Poll::Ready(frame) = Pin::new(call.request.body_mut()).poll_frame(cx) {
            let Some(frame) = frame else { return Poll::Ready(Ok(())) };
            let frame = frame.map_err(|_| cut_short())?;
            received.extend_from_slice(frame.data_ref().map_or(&[], |chunk| chunk));
            check(&received)?;
        }
        // Only a call that has to wait counts, so half-sent calls cannot shut out whole ones.
        let permit = permit.get_or_insert_with(|| call.connection.budget.record(Pool::Requests, 0));
        permit.grow_to(WAITING + call.request_cost + received.capacity(), call.method.class.arriving())?;
        Poll::Pending
    })
    .await?;
    Ok(received)
}

pub(super) fn cut_short() -> Refusal {
    Refusal::invalid("the request's body is malformed or was cut short")
}

/// Goes by the length that the prefix announces, or by what has come if that is more.
pub(in crate::edge) fn check_framed_size(received: &[u8], limit: usize) -> Result<()> {
    let Some(&[_, length @ ..]) = received.first_chunk::<PREFIX>() else { return Ok(()) };
    check_size((u32::from_be_bytes(length) as usize).max(received.len() - PREFIX), limit)
}

pub(in crate::edge) fn check_size(size: usize, limit: usize) -> Result<()> {
    if size > limit {
        let sentence = format!("the request has {size} bytes, and the server takes at most {limit}");
        return Err(Refusal::new(ErrorReason::MessageTooLarge, sentence));
    }
    Ok(())
}

pub(in crate::edge) fn framed(flags: u8, message: &[u8]) -> Vec<u8> {
    [&[flags][..], &(message.len() as u32).to_be_bytes(), message].concat()
}

/// Gives the message uncompressed, after its prefix. It stops at the limit, however much the rest would inflate to.
pub(in crate::edge) fn inflate(compressed: &[u8], limit: usize) -> Result<Vec<u8>> {
    let mut message = vec![0; PREFIX];
    let size = MultiGzDecoder::new(compressed)
        .take(limit as u64 + 1)
        .read_to_end(&mut message)
        .map_err(|error| Refusal::invalid(format_args!("the request is not valid gzip: {error}")))?;
    if size > limit {
        let sentence = format!("the request inflates to more than the {limit} bytes that the server takes");
        return Err(Refusal::new(ErrorReason::MessageTooLarge, sentence));
    }
    message[1..PREFIX].copy_from_slice(&(size as u32).to_be_bytes());
    Ok(message)
}

/// An HTTP/1.1 client reads the answer only once it has sent everything, so let it finish, within reason.
async fn discard(body: Body) {
    let mut rest = Limited::new(body, 16 << 20);
    let skipping = async { while let Some(Ok(_)) = rest.frame().await {} };
    tokio::time::timeout(Duration::from_secs(2), skipping).await.ok();
}

/// Discards a refused call's body over HTTP/2 too, if there is room to wait for it. A gRPC client reads a refusal that
/// comes while it is sending, but curl would report only that its stream was reset.
pub(in crate::edge) async fn let_finish(call: Box<Call>) {
    let room = call.connection.budget.acquire(
        Pool::Requests,
        WAITING + head_cost(&call.request),
        call.method.class.arriving(),
    );
    if room.is_ok() || call.request.version() != Version::HTTP_2 {
        discard(call.request.into_body()).await;
    }
}

pub(in crate::edge) fn explain_undecodable(response: Response<Body>) -> Reply {
    response.extensions().get::<Status>().and_then(status::undecodable).map_or(Ok(response), Err)
}
