//! The layers of `stack.rs`, each an async function of a call and of the rest of the stack.
//!
//! Their state travels with the call, so the stack itself has no size, and passing through it boxes nothing.

pub(super) mod deadline;
pub(super) mod identify;
pub(super) mod load;
pub(super) mod message;
pub(super) mod moves;
pub(super) mod observe;
pub(super) mod panics;
pub(super) mod rates;
pub(super) mod request_stream;
pub(super) mod streams;

use std::task::{Context, Poll};

use http::Response;
use tonic::body::Body;
use tower::{Layer, Service};

use super::call::Call;
use crate::base::refusal::{Refusal, Result};

/// A service's response, or a layer's refusal.
pub(super) type Reply = Result<Response<Body>>;

/// The rest of the stack. It is always ready: a layer refuses what it has no room for, and never queues it.
pub(super) trait Next:
    Service<Box<Call>, Response = Response<Body>, Error = Refusal, Future: Send> + Send
{
}

impl<S> Next for S where S: Service<Box<Call>, Response = Response<Body>, Error = Refusal, Future: Send> + Send {}

/// Makes a tower layer of such a function.
pub(super) fn layer<F: Copy>(function: F) -> FunctionLayer<F> {
    FunctionLayer(function)
}

pub(super) struct FunctionLayer<F>(F);

impl<F: Copy, S> Layer<S> for FunctionLayer<F> {
    type Service = Layered<F, S>;

    fn layer(&self, next: S) -> Self::Service {
        Layered { function: self.0, next }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Layered<F, S> {
    function: F,
    next: S,
}

impl<F, S, Answering, T, E> Service<Box<Call>> for Layered<F, S>
where
    F: Fn(Box<Call>, S) -> Answering,
    S: Copy,
    Answering: Future<Output = std::result::Result<T, E>>,
{
    type Response = T;
    type Error = E;
    type Future = Answering;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<std::result::Result<(), E>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, call: Box<Call>) -> Answering {
        (self.function)(call, self.next)
    }
}
