//! Which failures are tried again, against a service that fails once as it is told to.

#![allow(clippy::unwrap_used)]

use parking_lot::Mutex;
use parlor_client::{Client, Error, Result};
use parlor_proto::v1::game_service_server::{GameService, GameServiceServer};
use parlor_proto::v1::{ErrorReason, Game, ListGamesRequest, ListGamesResponse};
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic::{Code, Request, Response, Status};

struct FailsOnce(Mutex<Option<Status>>);

#[tonic::async_trait]
impl GameService for FailsOnce {
    async fn list_games(&self, _: Request<ListGamesRequest>) -> Result<Response<ListGamesResponse>, Status> {
        self.0.lock().take().map_or_else(|| Ok(Response::new(ListGamesResponse::default())), Err)
    }
}

/// Succeeds only if the client tries again.
async fn call_after(code: Code, trailers: &[(&'static str, &str)]) -> Result<Vec<Game>> {
    let mut failure = Status::new(code, "failed on the way");
    for (name, value) in trailers {
        failure.metadata_mut().insert(*name, value.parse().unwrap());
    }
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
    let client = Client::new(&incoming.local_addr().unwrap().to_string()).unwrap();
    let service = GameServiceServer::new(FailsOnce(Mutex::new(Some(failure))));
    tokio::spawn(Server::builder().serve_with_incoming(service, incoming));
    client.list_games().await
}

#[tokio::test]
async fn a_cut_with_no_reason_is_tried_again_and_the_servers_own_fault_is_not() {
    for code in [Code::Cancelled, Code::Internal, Code::Unknown] {
        call_after(code, &[]).await.unwrap();
    }
    let fault = call_after(Code::Internal, &[("parlor-reason", "INTERNAL")]).await.unwrap_err();
    assert_eq!(fault.code(), Code::Internal);
}

#[tokio::test]
async fn a_fault_of_a_game_is_not_tried_again() {
    let fault = call_after(Code::FailedPrecondition, &[("parlor-reason", "GAME_FAULT")]).await.unwrap_err();
    assert_eq!((fault.reason(), fault.may_have_happened()), (Some(ErrorReason::GameFault), false));
}

#[tokio::test]
async fn a_negative_pushback_means_no_wait_and_no_retry() {
    let refused = async |reason, wait| {
        call_after(Code::ResourceExhausted, &[("parlor-reason", reason), ("grpc-retry-pushback-ms", wait)]).await
    };
    refused("OVERLOADED", "1").await.unwrap();
    for reason in ["OVERLOADED", "TOO_MANY_MATCHES"] {
        let error = refused(reason, "-1").await.unwrap_err();
        assert!(matches!(error, Error::Refused { do_not_retry: true, retry_after: None, .. }), "{error:?}");
    }
}
