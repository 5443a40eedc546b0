//! The [Connect protocol](https://connectrpc.com/docs/protocol): calls as plain HTTP, in JSON or protobuf.
//!
//! Such a call passes the same stack as any other, and its service sees gRPC. It is translated in three places:
//! [`around`] the stack, in [`translate`], which receives its message and converts the answer, and in [`decode`].

mod error;
mod format;
mod json;
mod request;
mod response;

use std::convert::Infallible;
use std::sync::Arc;

use http::{Request, Response, StatusCode};
use http_body_util::Full;
use tonic::body::Body;
use tonic::{Code, Status};

use self::format::{Format, Misfit};
pub(super) use self::request::decode;
use super::call::Call;
use super::layers::{Next, Reply, message};
use super::method::Method;
use crate::base::refusal::Refusal;

/// Marks a request as Connect's on its way through the stack.
#[derive(Clone, Copy)]
pub(super) struct Mark(Result<Format, Misfit>);

/// Whether a request that is not gRPC is meant as a call, rightly made or not.
pub(super) fn is_meant<B>(method: &Method, request: &Request<B>) -> bool {
    method.exists() || Format::of(method, request).is_ok()
}

pub(super) fn mark_of(call: &Call) -> Option<Mark> {
    call.request.extensions().get().copied()
}

/// Runs a call through `stack`, and gives any refusal Connect's form.
pub(super) async fn around<F: Future<Output = Result<Response<Body>, Infallible>>>(
    method: Arc<Method>,
    mut request: Request<Body>,
    stack: impl FnOnce(Request<Body>) -> F,
) -> F::Output {
    let format = Format::of(&method, &request);
    let wants_body = request.method() != http::Method::HEAD;
    request::translate_timeout(request.headers_mut());
    request.extensions_mut().insert(Mark(format));

    let answer = stack(request).await?;
    let Some(status) = Status::from_header_map(answer.headers()) else { return Ok(answer) };
    let mut refusal = match format {
        Ok(format) if format.streams => {
            return Ok(response::with_type(format, Body::new(Full::from(error::end_of_stream(&status)))));
        }
        _ => error::response(&status),
    };
    if let Err(misfit) = format {
        misfit.set_status(&mut refusal);
    } else if !method.exists() && status.code() == Code::Unimplemented {
        // As from other Connect servers. A proxy would take 501 for a fault of the replica's.
        *refusal.status_mut() = StatusCode::NOT_FOUND;
    }
    Ok(if wants_body { refusal } else { refusal.map(|_| Body::empty()) })
}

/// The layer that stands in for `message::receive`.
pub(super) async fn translate(mut call: Box<Call>, Mark(format): Mark, mut next: impl Next) -> Reply {
    let receiving = async {
        let format = format.map_err(|misfit| Refusal::invalid(misfit.sentence()))?;
        request::translate_encoding(format, call.request.headers_mut())?;
        request::receive(&mut call, format).await?;
        Ok::<_, Status>(format)
    };
    let format = match receiving.await {
        Ok(format) => format,
        Err(refusal) => {
            message::let_finish(call).await;
            return Ok(refusal.into_http());
        }
    };

    let (method, budget) = (call.method.clone(), call.connection.budget.clone());
    let answer = next.call(call).await?;
    if answer.extensions().get::<Status>().is_some() {
        return Ok(answer);
    }
    let json = format.json.then(|| method.response_type()).transpose()?;
    if format.streams {
        Ok(response::with_type(format, response::stream(answer.into_body(), json)))
    } else {
        response::unary(answer.into_body(), format, json, &budget).await
    }
}
