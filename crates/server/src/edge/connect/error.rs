//! A gRPC status in Connect's forms: a response of its own, or the last message of a stream.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use http::header::{CONTENT_TYPE, RETRY_AFTER};
use http::{HeaderMap, HeaderValue, Response, StatusCode};
use http_body_util::Full;
use prost::Message;
use prost_reflect::DynamicMessage;
use serde::Serialize;
use serde_json::{Value, json};
use tonic::body::Body;
use tonic::{Code, Status};

use crate::base::descriptors::POOL;
use crate::edge::layers::message::framed;
use crate::edge::status::WAIT_TRAILER;

const END_OF_STREAM: u8 = 2;

#[derive(Serialize)]
struct Error<'a> {
    code: &'static str,
    message: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    details: Vec<Value>,
}

#[derive(Serialize)]
struct EndOfStream<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Error<'a>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    metadata: BTreeMap<&'a str, [&'a str; 1]>,
}

pub(super) fn response(status: &Status) -> Response<Body> {
    let mut response = Response::new(Body::new(Full::from(to_json(&error(status)))));
    *response.status_mut() = StatusCode::from_u16(code(status.code()).1).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    let headers = response.headers_mut();
    *headers = metadata(status);
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    if let Some(wait) = headers.get(WAIT_TRAILER).and_then(|wait| wait.to_str().ok()?.parse::<u64>().ok()) {
        headers.insert(RETRY_AFTER, wait.div_ceil(1000).into());
    }
    response
}

/// The whole envelope.
pub(super) fn end_of_stream(status: &Status) -> Vec<u8> {
    let headers = metadata(status);
    let end = EndOfStream {
        error: (status.code() != Code::Ok).then(|| error(status)),
        metadata: headers.iter().map(|(name, value)| (name.as_str(), [value.to_str().unwrap_or_default()])).collect(),
    };
    framed(END_OF_STREAM, &to_json(&end))
}

fn to_json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("strings, and JSON values, can always be written")
}

/// The reason, the field, the wait and the request's id.
fn metadata(status: &Status) -> HeaderMap {
    let mut headers = status.metadata().clone().into_headers();
    headers.remove(CONTENT_TYPE);
    headers
}

fn error(status: &Status) -> Error<'_> {
    let details = tonic_types::Status::decode(status.details()).unwrap_or_default().details;
    Error { code: code(status.code()).0, message: status.message(), details: details.iter().map(detail).collect() }
}

fn detail(detail: &prost_types::Any) -> Value {
    let name = detail.type_url.rsplit('/').next().unwrap_or_default();
    // For people, who then see the reason without asking curl for the headers.
    let debug = POOL.get_message_by_name(name).and_then(|it| DynamicMessage::decode(it, &*detail.value).ok());
    let debug = debug.and_then(|debug| serde_json::to_value(debug).ok());
    json!({ "type": name, "value": BASE64_STANDARD_NO_PAD.encode(&detail.value), "debug": debug })
}

/// A code's name and HTTP status, as the protocol lists them.
fn code(code: Code) -> (&'static str, u16) {
    match code {
        Code::Cancelled => ("canceled", 499),
        Code::Ok | Code::Unknown => ("unknown", 500),
        Code::InvalidArgument => ("invalid_argument", 400),
        Code::DeadlineExceeded => ("deadline_exceeded", 504),
        Code::NotFound => ("not_found", 404),
        Code::AlreadyExists => ("already_exists", 409),
        Code::PermissionDenied => ("permission_denied", 403),
        Code::ResourceExhausted => ("resource_exhausted", 429),
        Code::FailedPrecondition => ("failed_precondition", 400),
        Code::Aborted => ("aborted", 409),
        Code::OutOfRange => ("out_of_range", 400),
        Code::Unimplemented => ("unimplemented", 501),
        Code::Internal => ("internal", 500),
        Code::Unavailable => ("unavailable", 503),
        Code::DataLoss => ("data_loss", 500),
        Code::Unauthenticated => ("unauthenticated", 401),
    }
}
