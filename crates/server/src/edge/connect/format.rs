//! How a call is encoded, as its content type says, and what to tell one that is sent in no way that fits its method.

use http::header::{ALLOW, CONTENT_TYPE};
use http::{HeaderValue, Request, Response, StatusCode};

use crate::edge::method::Method;

#[derive(Clone, Copy)]
pub(super) struct Format {
    /// Or else protobuf.
    pub json: bool,
    /// Whether each message is in an envelope.
    pub streams: bool,
}

impl Format {
    pub fn of<B>(method: &Method, request: &Request<B>) -> Result<Self, Misfit> {
        if request.method() != http::Method::POST {
            return Err(Misfit::NotPost);
        }
        let named = request.headers().get(CONTENT_TYPE).and_then(|header| Self::named(header.to_str().ok()?));
        let (fits, misfit): (fn(&Self) -> bool, _) = match (method.streams_requests, method.streams_responses) {
            _ if !method.exists() => (|_| true, Misfit::NotUnary),
            (false, false) => (|format| !format.streams, Misfit::NotUnary),
            (false, true) => (|format| format.streams, Misfit::NotStream),
            (true, _) => (|format| format.streams && !format.json, Misfit::NotProtobufStream),
        };
        named.filter(fits).ok_or(misfit)
    }

    fn named(content_type: &str) -> Option<Self> {
        let mut parts = content_type.split(';').map(str::trim);
        let name = parts.next()?;
        let format = [(true, false), (false, false), (true, true), (false, true)]
            .map(|(json, streams)| Self { json, streams })
            .into_iter()
            .find(|format| name.eq_ignore_ascii_case(format.content_type()))?;
        let is_other_charset = |(name, value): (&str, &str)| {
            name.trim().eq_ignore_ascii_case("charset")
                && !["utf-8", "utf8", "us-ascii"]
                    .iter()
                    .any(|it| value.trim_matches([' ', '"']).eq_ignore_ascii_case(it))
        };
        (!format.json || !parts.filter_map(|part| part.split_once('=')).any(is_other_charset)).then_some(format)
    }

    pub fn content_type(self) -> &'static str {
        match (self.streams, self.json) {
            (false, true) => "application/json",
            (false, false) => "application/proto",
            (true, true) => "application/connect+json",
            (true, false) => "application/connect+proto",
        }
    }
}

/// What a request should have been.
#[derive(Clone, Copy)]
#[allow(clippy::enum_variant_names)]
pub(super) enum Misfit {
    NotPost,
    NotUnary,
    NotStream,
    NotProtobufStream,
}

impl Misfit {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::NotPost => "call this method with POST, and send its request as the body",
            Self::NotUnary => {
                "send the header `content-type: application/json` with JSON in UTF-8, or `application/proto` with protobuf"
            }
            Self::NotStream => {
                "this method answers with a stream: send the header `content-type: application/connect+json` (in UTF-8) or \
                 `application/connect+proto`, and before the message a zero byte and its length in four bytes, big-endian"
            }
            Self::NotProtobufStream => {
                "this method takes a stream of requests, in protobuf only: use gRPC, or `application/connect+proto`"
            }
        }
    }

    /// Gives the refusal the status that HTTP has for it, and the header that goes with that.
    pub fn set_status<B>(self, refusal: &mut Response<B>) {
        let accepted = match self {
            Self::NotPost => {
                *refusal.status_mut() = StatusCode::METHOD_NOT_ALLOWED;
                refusal.headers_mut().insert(ALLOW, HeaderValue::from_static("POST"));
                return;
            }
            Self::NotUnary => "application/json, application/proto",
            Self::NotStream => "application/connect+json, application/connect+proto",
            Self::NotProtobufStream => "application/connect+proto",
        };
        *refusal.status_mut() = StatusCode::UNSUPPORTED_MEDIA_TYPE;
        refusal.headers_mut().insert("accept-post", HeaderValue::from_static(accepted));
    }
}
