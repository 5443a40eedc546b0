//! The standard health service. Readiness follows the store and the drain; liveness is up while the process answers.

use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use parlor_proto::v1::{game_service_server, match_service_server, player_service_server};
use parlor_store::{Error, Store};
use tokio::sync::watch;
use tokio_stream::wrappers::WatchStream;
use tonic::codec::CompressionEncoding;
use tonic::{Request, Response, Status};
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_server::{self, HealthServer};
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};

const LIVENESS: &str = "liveness";
const READINESS: [&str; 5] = [
    "",
    "readiness",
    game_service_server::SERVICE_NAME,
    match_service_server::SERVICE_NAME,
    player_service_server::SERVICE_NAME,
];

const PING_EVERY: Duration = Duration::from_millis(500);
const PING_TIMEOUT: Duration = Duration::from_secs(3);

pub(crate) type HealthApi = HealthServer<Health>;

#[derive(Clone)]
pub(crate) struct Health {
    readiness: watch::Sender<ServingStatus>,
}

impl Health {
    /// Live and ready, as the store has just been opened.
    pub fn new() -> Self {
        let health = Self { readiness: watch::Sender::default() };
        health.set_ready(true);
        health
    }

    pub fn service(&self) -> HealthApi {
        HealthServer::new(self.clone()).accept_compressed(CompressionEncoding::Gzip)
    }

    pub fn set_ready(&self, ready: bool) {
        metrics::gauge!("parlor_ready").set(u8::from(ready));
        self.readiness.send_replace(if ready { ServingStatus::Serving } else { ServingStatus::NotServing });
    }

    pub fn is_ready(&self) -> bool {
        *self.readiness.borrow() == ServingStatus::Serving
    }

    /// Keeps readiness in step with the store. It never returns.
    pub async fn follow(&self, store: &dyn Store) -> ! {
        let mut ready = true;
        loop {
            tokio::time::sleep(PING_EVERY).await;
            let fault = match tokio::time::timeout(PING_TIMEOUT, store.ping()).await {
                // A full store still serves reads and streams, and no other replica would do better.
                Ok(Ok(()) | Err(Error::Full)) => None,
                Ok(Err(error)) => Some(error),
                Err(_) => Some(Error::Unavailable("it does not answer".into())),
            };
            if ready != fault.is_none() {
                ready = !ready;
                match fault {
                    Some(error) => tracing::warn!("not ready: {error}"),
                    None => tracing::info!("ready: the store is back"),
                }
                self.set_ready(ready);
            }
        }
    }
}

/// The status of a name that does not follow readiness.
fn fixed_status(name: &str) -> Option<ServingStatus> {
    match name {
        LIVENESS => Some(ServingStatus::Serving),
        _ if READINESS.contains(&name) => None,
        _ => Some(ServingStatus::ServiceUnknown),
    }
}

#[tonic::async_trait]
impl health_server::Health for Health {
    async fn check(&self, request: Request<HealthCheckRequest>) -> Result<Response<HealthCheckResponse>, Status> {
        match fixed_status(&request.get_ref().service).unwrap_or_else(|| *self.readiness.borrow()) {
            ServingStatus::ServiceUnknown => Err(Status::not_found("no such service; ask for liveness or readiness")),
            status => Ok(Response::new(HealthCheckResponse { status: status.into() })),
        }
    }

    type WatchStream = BoxStream<'static, Result<HealthCheckResponse, Status>>;

    async fn watch(&self, request: Request<HealthCheckRequest>) -> Result<Response<Self::WatchStream>, Status> {
        let statuses = match fixed_status(&request.get_ref().service) {
            Some(status) => stream::iter([status]).chain(stream::pending()).left_stream(),
            None => WatchStream::new(self.readiness.subscribe()).right_stream(),
        };
        Ok(Response::new(statuses.map(|status| Ok(HealthCheckResponse { status: status.into() })).boxed()))
    }
}
