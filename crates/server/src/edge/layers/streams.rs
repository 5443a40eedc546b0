//! Counts and limits open streams. It ends one whose connection closes or runs out of room, whose deadline passes, whose
//! token is revoked, or that panics.
//!
//! A call is over, for the other layers, once its headers are sent. So this one wraps the response's body.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::Bytes;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use http::HeaderMap;
use http_body::{Body as _, Frame};
use parlor_proto::v1::ErrorReason;
use tokio::time::Sleep;
use tokio_util::sync::WaitForCancellationFutureOwned;
use tonic::Status;
use tonic::body::Body;
use tracing::Span;

use super::{Next, Reply, deadline};
use crate::base::refusal::Refusal;
use crate::edge::call::Call;
use crate::edge::limits::{Owner, StreamMemory, StreamPermit};
use crate::edge::mover::{Mover, OwedAnswer};
use crate::edge::status;

pub(in crate::edge) async fn supervise(mut call: Box<Call>, mut next: impl Next) -> Reply {
    if !call.method.streams_responses {
        return next.call(call).await;
    }
    let edge = &call.connection.edge;
    let permit =
        edge.streams.open(call.bearer.map_or(Owner::Address(call.address), |bearer| Owner::Player(bearer.player)))?;
    let revoked = call.bearer.map(|bearer| edge.services.players.revocations.clone().revoked(bearer).boxed());
    let memory = StreamMemory::reserve(&call.connection.budget, call.method.class)?;
    call.request.extensions_mut().insert(call.connection.budget.clone());
    let (closing, deadline) = (call.connection.closing.clone(), call.deadline);
    let owed = call.request.extensions().get::<Mover>().map(|mover| mover.owed.clone());
    let response = next.call(call).await?;
    if response.body().is_end_stream() {
        return Ok(response);
    }
    Ok(response.map(|body| {
        Body::new(Supervised {
            body,
            closing: closing.cancelled_owned(),
            owed,
            deadline: deadline.map(|deadline| Box::pin(tokio::time::sleep_until(deadline))),
            revoked,
            span: Span::current(),
            memory,
            _permit: permit,
        })
    }))
}

pub(super) fn draining() -> Refusal {
    Refusal::new(ErrorReason::Draining, "this connection is closing; open the stream again where it left off")
}

pin_project_lite::pin_project! {
    /// A stream's body. Its frames hold whole messages, so it can be ended after any of them.
    struct Supervised {
        body: Body,
        #[pin]
        closing: WaitForCancellationFutureOwned,
        owed: Option<OwedAnswer>,
        deadline: Option<Pin<Box<Sleep>>>,
        revoked: Option<BoxFuture<'static, Refusal>>,
        span: Span,
        memory: StreamMemory,
        _permit: StreamPermit,
    }
}

impl http_body::Body for Supervised {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let this = self.project();
        if this.body.is_end_stream() {
            return Poll::Ready(None);
        }
        let _entered = this.span.enter();
        let refusal = if this.closing.poll(cx).is_ready() && !this.owed.as_ref().is_some_and(OwedAnswer::is_owed) {
            draining()
        } else if this.deadline.as_mut().is_some_and(|deadline| deadline.as_mut().poll(cx).is_ready()) {
            deadline::refusal()
        } else if let Some(Poll::Ready(refusal)) = this.revoked.as_mut().map(|revoked| revoked.poll_unpin(cx)) {
            refusal
        } else {
            match catch_unwind(AssertUnwindSafe(|| Pin::new(&mut *this.body).poll_frame(cx))) {
                Ok(Poll::Ready(Some(Ok(frame)))) => match frame.data_ref().map(|data| this.memory.sends(data)) {
                    Some(Err(refusal)) => refusal,
                    _ => return Poll::Ready(Some(Ok(frame))),
                },
                Ok(polled) => {
                    this.memory.waits();
                    return polled;
                }
                Err(_) => status::panicked(),
            }
        };
        *this.body = Body::empty();
        let mut trailers = HeaderMap::new();
        Poll::Ready(Some(Status::from(refusal).add_header(&mut trailers).map(|()| Frame::trailers(trailers))))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }
}

/// No request can make a real stream panic, so this test supervises one that does.
#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use http_body_util::{BodyExt, StreamBody};
    use parlor_proto::REASON_TRAILER;
    use tokio_util::sync::CancellationToken;

    use super::*;
    use crate::edge::limits::{Budget, Class, OpenStreams, ReplicaBudget};

    #[tokio::test]
    async fn a_stream_that_panics_ends_with_internal_and_leaves_room_for_the_next() {
        let frame = async || -> Result<Frame<Bytes>, Status> { panic!("a bug") };
        let (streams, owner) = (OpenStreams::new(1, 1, 1), Owner::Address(Ipv4Addr::LOCALHOST.into()));
        let broken = Supervised {
            body: Body::new(StreamBody::new(futures_util::stream::once(frame()))),
            closing: CancellationToken::new().cancelled_owned(),
            owed: None,
            deadline: None,
            revoked: None,
            span: Span::none(),
            memory: StreamMemory::reserve(&Budget::new(ReplicaBudget::new(1)), Class::Stream).unwrap(),
            _permit: streams.open(owner).unwrap(),
        };
        assert!(streams.open(owner).is_err());
        assert_eq!(broken.collect().await.unwrap().trailers().unwrap()[REASON_TRAILER], "INTERNAL");
        assert!(streams.open(owner).is_ok());
    }
}
