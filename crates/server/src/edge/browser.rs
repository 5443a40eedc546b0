//! What browsers need: telling gRPC-Web from the page, and CORS.

use std::time::Duration;

use bytes::Bytes;
use http::header::{ACCESS_CONTROL_REQUEST_METHOD, CONTENT_TYPE};
use http::{HeaderName, HeaderValue, Method, Request, Response, StatusCode, Version};
use http_body_util::Full;
use parlor_proto::{FIELD_TRAILER, REASON_TRAILER};
use tonic::body::Body;
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use super::status::WAIT_TRAILER;
use super::web::{self, Site};
use crate::base::telemetry::REQUEST_ID;

pub(super) fn is_native_grpc<B>(request: &Request<B>) -> bool {
    request.version() == Version::HTTP_2
        && request.method() == Method::POST
        && grpc_flavour(request).is_some_and(|flavour| !flavour.starts_with(b"-web"))
}

pub(super) fn is_grpc_web<B>(request: &Request<B>) -> bool {
    grpc_flavour(request).is_some_and(|flavour| flavour.starts_with(b"-web"))
}

pub(super) fn is_any_grpc<B>(request: &Request<B>) -> bool {
    grpc_flavour(request).is_some()
}

pub(super) fn is_preflight<B>(request: &Request<B>) -> bool {
    request.method() == Method::OPTIONS && request.headers().contains_key(ACCESS_CONTROL_REQUEST_METHOD)
}

/// What follows `application/grpc` in the content type.
fn grpc_flavour<B>(request: &Request<B>) -> Option<&[u8]> {
    request.headers().get(CONTENT_TYPE)?.as_bytes().strip_prefix(b"application/grpc")
}

/// Lets pages from these origins call. With none, a preflight is answered like any other unknown request.
pub(super) fn cors(origins: &[HeaderValue]) -> Option<CorsLayer> {
    let allowed = match origins {
        [] => return None,
        _ if origins.iter().any(|origin| origin == "*") => AllowOrigin::any(),
        _ => AllowOrigin::list(origins.iter().cloned()),
    };
    // A refusal's trailers travel as headers, which a page sees only if they are named.
    let exposed = [
        "grpc-status",
        "grpc-message",
        "grpc-status-details-bin",
        REASON_TRAILER,
        FIELD_TRAILER,
        WAIT_TRAILER,
        "retry-after",
        REQUEST_ID,
    ];
    let layer = CorsLayer::new()
        .allow_origin(allowed)
        .allow_methods([Method::POST])
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers(exposed.map(HeaderName::from_static))
        .max_age(Duration::from_secs(2 * 60 * 60));
    Some(layer)
}

/// Answers a request that is no call.
pub(super) fn page<B>(site: Option<Site>, request: &Request<B>) -> Response<Body> {
    let response = if is_any_grpc(request) {
        text(StatusCode::BAD_REQUEST, "gRPC needs POST over HTTP/2. Over HTTP/1.1, use gRPC-Web.\n")
    } else if let Some(site) = site {
        web::page(site, request.method(), request.uri().path(), request.headers())
    } else {
        text(
            StatusCode::NOT_FOUND,
            "This is a Parlor server, with its web page turned off. Call it over gRPC, or with JSON.\n",
        )
    };
    response.map(Body::new)
}

fn text(status: StatusCode, sentence: &'static str) -> Response<Full<Bytes>> {
    let mut response = Response::new(Full::from(sentence));
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("text/plain; charset=utf-8"));
    response
}
