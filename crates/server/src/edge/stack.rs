//! The way of a request from its connection to a service: the whole tower stack, and why it is in this order.

use std::convert::Infallible;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use http::{Request, Response};
use hyper::body::Incoming;
use tonic::body::Body;
use tonic_web::GrpcWebLayer;
use tower::{ServiceBuilder, ServiceExt, service_fn};

use super::call::{Call, Connection};
use super::layers::{
    Next, Reply, deadline, identify, layer, load, message, moves, observe, panics, rates, request_stream, streams,
};
use super::limits::CountedBody;
use super::{browser, connect, encoded};

/// Answers any request. The future is boxed once, here, so that an open stream does not go on holding its memory.
pub(super) fn answer(
    connection: Arc<Connection>,
    request: Request<Incoming>,
) -> BoxFuture<'static, Answer<CountedBody>> {
    let budget = connection.budget.clone();
    // Outermost, as gRPC-Web and Connect may encode the bytes anew.
    let count = |answer: Answer| answer.map(|response| response.map(|body| CountedBody { body, budget: Some(budget) }));
    if browser::is_native_grpc(&request) {
        Box::pin(grpc(connection, request.map(Body::new)).map(count))
    } else if browser::is_grpc_web(&request) || (connection.edge.cors.is_some() && browser::is_preflight(&request)) {
        // Outside all else, so that a page can read refusals too.
        let translated = ServiceBuilder::new()
            .option_layer(connection.edge.cors.clone())
            .layer(GrpcWebLayer::new())
            .service(service_fn(move |request| grpc(connection.clone(), request)));
        Box::pin(translated.oneshot(request).map(count))
    } else if let method = connection.edge.routes.find(request.uri().path())
        && !browser::is_any_grpc(&request)
        && connect::is_meant(&method, &request)
    {
        let translated =
            ServiceBuilder::new().option_layer(connection.edge.cors.clone()).service(service_fn(move |request| {
                let connection = connection.clone();
                connect::around(method.clone(), request, |request| grpc(connection, request))
            }));
        Box::pin(translated.oneshot(request.map(Body::new)).map(count))
    } else {
        let page = browser::page(connection.edge.site, &request).map(|body| CountedBody { body, budget: None });
        Box::pin(std::future::ready(Ok(page)))
    }
}

type Answer<B = Body> = Result<Response<B>, Infallible>;

fn grpc(connection: Arc<Connection>, request: Request<Body>) -> impl Future<Output = Answer> + Send {
    pass(Call::new(connection, request))
}

/// For a move that comes by a `Play` stream.
fn pass_boxed(call: Box<Call>) -> BoxFuture<'static, Response<Body>> {
    Box::pin(pass(call).map(|Ok(response)| response))
}

fn pass(call: Box<Call>) -> impl Future<Output = Answer> + Send {
    ServiceBuilder::new()
        // First, so that every outcome is counted and logged under the call's ids. Refusals become responses here.
        .layer(layer(observe::observe))
        // Around everything that could panic.
        .layer(layer(panics::contain))
        // Around everything that waits, the wait for a slow sender's message included.
        .layer(layer(deadline::enforce))
        // Before a slot is taken, so that half-sent calls cannot hold all the slots.
        .layer(layer(receive))
        .layer(layer(request_stream::receive))
        // Before the token is checked, so that a flood of forged ones costs no signature checks.
        .layer(layer(rates::per_address))
        // After the address's rate, so that one address's flood is refused at its own expense.
        .layer(layer(load::admit))
        // Before the token is taken out of the request.
        .layer(layer(|call, next| moves::offer(call, next, pass_boxed)))
        .layer(layer(identify::identify))
        // These two need to know the player.
        .layer(layer(rates::per_player))
        .layer(layer(streams::supervise))
        .service(service_fn(dispatch))
        .oneshot(call)
}

/// Connect's future is boxed, so that a gRPC call needs no room for it.
fn receive(call: Box<Call>, next: impl Next) -> impl Future<Output = Reply> + Send {
    match connect::mark_of(&call) {
        None => message::receive(call, next).left_future(),
        Some(mark) => Box::pin(connect::translate(call, mark, next)).right_future(),
    }
}

/// The bottom of the stack: hands a call to its service. JSON is decoded only here, as protobuf is, so that a call which
/// a limit refuses costs no parsing.
fn dispatch(mut call: Box<Call>) -> impl Future<Output = Reply> + Send {
    if let Some(streamed) = call.streamed_move.take() {
        return Box::pin(moves::submit(call, streamed)).left_future();
    }
    let handling = connect::decode(&mut call).map(|()| (call.method.handler)(call.request));
    let answering = async move {
        let Ok(response) = handling?.await;
        message::explain_undecodable(encoded::substitute(response))
    };
    answering.right_future()
}
