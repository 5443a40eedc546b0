//! Makes a gRPC request of a Connect request.

use bytes::Bytes;
use http::{HeaderMap, HeaderValue};
use http_body::Body as _;
use http_body_util::Full;
use parlor_proto::v1::ErrorReason;
use tonic::Status;
use tonic::body::Body;

use super::format::Format;
use super::json::{self, UnknownFields};
use crate::base::refusal::{Refusal, Result};
use crate::edge::call::Call;
use crate::edge::layers::message::{self, COMPRESSED, PREFIX, framed};

const VERSION: &str = "connect-protocol-version";
const TIMEOUT: &str = "connect-timeout-ms";

/// A request's JSON, which waits in its extensions until the call has been admitted.
#[derive(Clone)]
struct Undecoded(Bytes);

pub(super) fn translate_timeout(headers: &mut HeaderMap) {
    // gRPC has room for eight digits.
    let timeout = headers.get(TIMEOUT).and_then(milliseconds).map(|count| match count {
        ..100_000_000 => format!("{count}m"),
        _ => format!("{}S", count / 1000),
    });
    if let Some(timeout) = timeout.and_then(|timeout| HeaderValue::try_from(timeout).ok()) {
        headers.insert("grpc-timeout", timeout);
    }
}

fn milliseconds(header: &HeaderValue) -> Option<u64> {
    header.to_str().ok().filter(|digits| digits.len() <= 10)?.parse().ok()
}

pub(super) fn translate_encoding(format: Format, headers: &mut HeaderMap) -> std::result::Result<(), Status> {
    let name = if format.streams { "connect-content-encoding" } else { "content-encoding" };
    headers.remove("grpc-encoding");
    match headers.get(name).map(|encoding| encoding.as_bytes().to_ascii_lowercase()).as_deref() {
        None | Some(b"" | b"identity") => {}
        Some(b"gzip") => drop(headers.insert("grpc-encoding", HeaderValue::from_static("gzip"))),
        Some(_) => return Err(Status::unimplemented(format!("`{name}` must be gzip or identity"))),
    }
    Ok(())
}

/// Waits for the message, under the limits of any other. Its encoding must have been translated.
pub(super) async fn receive(call: &mut Call, format: Format) -> Result<()> {
    check_headers(call.request.headers())?;
    call.request_cost = message::head_cost(&call.request);
    // Envelopes are framed as gRPC's messages are, so the service can read them as they come.
    if call.method.streams_requests {
        return Ok(());
    }
    let limit = call.connection.edge.limits.max_message_bytes;
    let gzip = call.request.headers().contains_key("grpc-encoding");
    let (mut received, compressed) = if format.streams {
        let body = message::read(call, |received| check_envelope(received, limit)).await?;
        open_envelope(body.into(), gzip)?
    } else {
        let announced = usize::try_from(call.request.body().size_hint().lower()).unwrap_or(usize::MAX);
        message::check_size(announced, limit)?;
        (message::read(call, |received| message::check_size(received.len(), limit)).await?.into(), gzip)
    };
    if compressed && !received.is_empty() {
        received = Bytes::from(message::inflate(&received, limit)?).slice(PREFIX..);
    }
    call.request_cost += message::DECODED * received.len();
    if format.json && call.method.exists() {
        call.request.extensions_mut().insert(Undecoded(received));
    } else {
        *call.request.body_mut() = Body::new(Full::from(framed(0, &received)));
    }
    Ok(())
}

fn check_headers(headers: &HeaderMap) -> Result<()> {
    if headers.get(VERSION).is_some_and(|version| version != "1") {
        return Err(Refusal::invalid(format_args!("`{VERSION}` must be 1, or be left out")));
    }
    if headers.get(TIMEOUT).is_some_and(|timeout| milliseconds(timeout).is_none()) {
        return Err(Refusal::invalid(format_args!("`{TIMEOUT}` must be a whole number of at most ten digits")));
    }
    Ok(())
}

/// The flags come first, as bare JSON would be taken for the start of a huge message.
fn check_envelope(received: &[u8], limit: usize) -> Result<()> {
    match received.first() {
        Some(&flags) if flags > COMPRESSED => Err(no_envelope()),
        _ => message::check_framed_size(received, limit),
    }
}

/// The message, and whether it is compressed. An empty body stands for an empty message.
fn open_envelope(body: Bytes, gzip: bool) -> Result<(Bytes, bool)> {
    match body.split_first_chunk::<PREFIX>() {
        None if body.is_empty() => Ok((body, false)),
        Some((&[COMPRESSED, ..], _)) if !gzip => {
            Err(Refusal::invalid("the message is flagged as compressed; send `connect-content-encoding: gzip` with it"))
        }
        Some((&[flags, length @ ..], message)) if u32::from_be_bytes(length) as usize == message.len() => {
            Ok((body.slice(PREFIX..), flags == COMPRESSED))
        }
        _ => Err(no_envelope()),
    }
}

fn no_envelope() -> Refusal {
    Refusal::invalid(
        "a stream's request must be one envelope: a zero byte, the message's length in four bytes, big-endian, and the message",
    )
}

/// Turns a request's JSON into protobuf. It leaves any other request alone.
pub(in crate::edge) fn decode(call: &mut Call) -> Result<()> {
    let Some(Undecoded(text)) = call.request.extensions_mut().remove() else { return Ok(()) };
    // Generated clients send the version. They may be newer than the server, but make no typing errors.
    let unknown =
        if call.request.headers().contains_key(VERSION) { UnknownFields::Skip } else { UnknownFields::Refuse };
    let message = json::read(&call.method.request_type()?, &text, unknown)?;
    let limit = call.connection.edge.limits.max_message_bytes;
    if message.len() > limit {
        let sentence = format!("as protobuf the request has more than the {limit} bytes that the server takes");
        return Err(Refusal::new(ErrorReason::MessageTooLarge, sentence));
    }
    *call.request.body_mut() = Body::new(Full::from(framed(0, &message)));
    Ok(())
}
