//! Receives the messages of a `Play` stream one by one, under the limits of any other, and waits for the first.

use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::{Bytes, BytesMut};
use futures_util::FutureExt;
use http_body::{Body as _, Frame};
use tonic::Status;
use tonic::body::Body;

use super::message::{self, COMPRESSED, DECODED, PREFIX, WAITING};
use super::{Next, Reply};
use crate::base::refusal::Result;
use crate::edge::call::Call;
use crate::edge::limits::{Class, Permit, Pool};

pub(in crate::edge) fn receive(mut call: Box<Call>, mut next: impl Next) -> impl Future<Output = Reply> + Send {
    if call.method.class != Class::Play {
        return next.call(call).left_future();
    }
    let receiving = async move {
        await_first(&mut call).await?;
        next.call(call).await
    };
    Box::pin(receiving).right_future()
}

async fn await_first(call: &mut Call) -> Result<()> {
    let budget = &call.connection.budget;
    let mut messages = Messages {
        body: std::mem::take(call.request.body_mut()),
        limit: call.connection.edge.limits.max_message_bytes,
        gzip: message::is_gzip(&call.request),
        received: BytesMut::new(),
        first: None,
        memory: budget.record(Pool::Requests, 0),
    };
    let mut waiting = budget.record(Pool::Requests, 0);
    let first = poll_fn(|cx| {
        let polled = messages.poll_message(cx);
        if polled.is_pending() {
            waiting.grow_to(WAITING + call.request_cost, Class::Play.arriving())?;
        }
        polled
    });
    messages.first = first.await?;
    call.request_cost += DECODED * messages.first.as_ref().map_or(0, Bytes::len);
    *call.request.body_mut() = Body::new(messages);
    Ok(())
}

/// A body whose frames are whole messages, inflated.
struct Messages {
    body: Body,
    limit: usize,
    gzip: bool,
    received: BytesMut,
    first: Option<Bytes>,
    /// It never shrinks, as the service's decoder keeps the largest buffer that it has needed.
    memory: Permit,
}

impl Messages {
    fn poll_message(&mut self, cx: &mut Context<'_>) -> Poll<Result<Option<Bytes>>> {
        loop {
            if let Some(&[flags, length @ ..]) = self.received.first_chunk::<PREFIX>() {
                let length = u32::from_be_bytes(length) as usize;
                message::check_size(length, self.limit)?;
                if self.received.len() >= PREFIX + length {
                    return Poll::Ready(self.take(flags, length).map(Some));
                }
            }
            let Some(frame) = ready!(Pin::new(&mut self.body).poll_frame(cx)) else {
                self.body = Body::empty();
                return Poll::Ready(if self.received.is_empty() { Ok(None) } else { Err(message::cut_short()) });
            };
            // A copy, as a chunk keeps the whole of its connection's read buffer alive.
            self.received.extend_from_slice(frame.map_err(|_| message::cut_short())?.data_ref().map_or(&[], |it| it));
            self.hold(self.received.capacity())?;
        }
    }

    fn take(&mut self, flags: u8, length: usize) -> Result<Bytes> {
        let whole = match self.received.len() - PREFIX - length {
            0 => std::mem::take(&mut self.received),
            _ => self.received.split_to(PREFIX + length),
        };
        if flags != COMPRESSED || !self.gzip {
            return Ok(whole.freeze());
        }
        let inflated = message::inflate(&whole[PREFIX..], self.limit)?;
        self.hold(inflated.len()).map(|()| inflated.into())
    }

    /// Counts bytes that are here and in the decoder.
    fn hold(&mut self, bytes: usize) -> Result<()> {
        self.memory.grow_to(2 * bytes, Class::Move.arriving())
    }
}

impl http_body::Body for Messages {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<std::result::Result<Frame<Bytes>, Status>>> {
        let next = match self.first.take() {
            Some(first) => Ok(Some(first)),
            None => ready!(self.poll_message(cx)),
        };
        Poll::Ready(next.map_err(Status::from).transpose().map(|next| next.map(Frame::data)))
    }
}
