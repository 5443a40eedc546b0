//! Lets a service answer with a message that is encoded already, which the generated stubs have no way to do.

use bytes::Bytes;
use futures_util::stream;
use http::{HeaderMap, HeaderValue};
use http_body::Frame;
use http_body_util::StreamBody;
use tonic::Status;
use tonic::body::Body;

#[derive(Clone)]
struct Encoded(Bytes);

/// An empty answer, whose place `message` is to take.
pub(super) fn answer<T: Default>(message: &[u8]) -> tonic::Response<T> {
    let mut response = tonic::Response::new(T::default());
    let framed = [&[0][..], &(message.len() as u32).to_be_bytes(), message].concat();
    response.extensions_mut().insert(Encoded(framed.into()));
    response
}

pub(super) fn substitute(mut response: http::Response<Body>) -> http::Response<Body> {
    if let Some(Encoded(message)) = response.extensions_mut().remove() {
        let ok = HeaderMap::from_iter([(Status::GRPC_STATUS, HeaderValue::from_static("0"))]);
        let frames = [Frame::data(message), Frame::trailers(ok)].map(Ok::<_, Status>);
        *response.body_mut() = Body::new(StreamBody::new(stream::iter(frames)));
    }
    response
}
