//! Serves the metrics to Prometheus, on a port of their own. It also answers health checks, as it never has TLS, which
//! Kubernetes' probes cannot speak.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::CONTENT_TYPE;
use http::{HeaderValue, Request, Response, StatusCode};
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use tokio::task::JoinSet;
use tonic::body::Body;
use tower::ServiceExt;

use super::Listener;
use crate::admin::Overview;
use crate::base::error::Error;
use crate::base::telemetry::{Prometheus, background_error};
use crate::edge::health::Health;

/// Samples pile up until they are sorted into buckets, which must not wait for a scrape that may never come.
const UPKEEP_EVERY: Duration = Duration::from_secs(1);
const GAUGES_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_CONNECTIONS: usize = 64;
const MAX_CONNECTION_AGE: Duration = Duration::from_secs(10);

pub(crate) struct MetricsPort {
    listener: Listener,
    metrics: Prometheus,
}

impl MetricsPort {
    /// Call it before anything takes a metric's handle: one taken earlier records nothing.
    pub fn bind(address: SocketAddr) -> Result<Self, Error> {
        Ok(Self { metrics: Prometheus::install()?, listener: Listener::bind(address, "--metrics-listen")? })
    }

    pub fn address(&self) -> SocketAddr {
        self.listener.address
    }

    /// Answers scrapes and probes. It never returns.
    pub async fn serve(&self, health: Health, overview: Arc<Overview>) -> ! {
        let sources = Sources { metrics: self.metrics.clone(), health, overview };
        let mut http = auto::Builder::new(TokioExecutor::new());
        http.http1().keep_alive(false);
        let mut upkeep = tokio::time::interval(UPKEEP_EVERY);
        let mut connections = JoinSet::new();
        loop {
            tokio::select! {
                _ = upkeep.tick() => self.metrics.upkeep(),
                Some(_) = connections.join_next() => {}
                (socket, _) = self.listener.accept(), if connections.len() < MAX_CONNECTIONS => {
                    let sources = sources.clone();
                    let service = service_fn(move |request| answer(request, sources.clone()));
                    let serving = http.serve_connection(TokioIo::new(socket), service).into_owned();
                    connections.spawn(tokio::time::timeout(MAX_CONNECTION_AGE, serving));
                }
            }
        }
    }
}

/// What the port's answers come from.
#[derive(Clone)]
struct Sources {
    metrics: Prometheus,
    health: Health,
    overview: Arc<Overview>,
}

async fn answer(request: Request<Incoming>, sources: Sources) -> Result<Response<Body>, Infallible> {
    let (status, text) = match request.uri().path() {
        "/grpc.health.v1.Health/Check" => return sources.health.service().oneshot(request).await,
        "/livez" => (StatusCode::OK, "ok\n".into()),
        "/readyz" if sources.health.is_ready() => (StatusCode::OK, "ok\n".into()),
        "/readyz" => (StatusCode::SERVICE_UNAVAILABLE, "not ready\n".into()),
        "/metrics" => match scrape(sources).await {
            Some(scrape) => (StatusCode::OK, scrape),
            None => (StatusCode::INTERNAL_SERVER_ERROR, "The metrics cannot be read.\n".into()),
        },
        _ => (StatusCode::NOT_FOUND, "The metrics are at /metrics, and the probes at /livez and /readyz.\n".into()),
    };
    let mut response = Response::new(Body::new(Full::<Bytes>::from(text)));
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("text/plain; version=0.0.4; charset=utf-8"));
    Ok(response)
}

async fn scrape(Sources { metrics, health, overview }: Sources) -> Option<String> {
    // Without the store, its gauges keep their last values. The other metrics matter most just then.
    if health.is_ready() {
        match tokio::time::timeout(GAUGES_TIMEOUT, overview.set_gauges()).await {
            Ok(Ok(())) => {}
            Ok(Err(refusal)) => background_error("gauges", refusal),
            Err(elapsed) => background_error("gauges", elapsed),
        }
    }
    // Counting a hundred thousand open files takes too long for a thread that serves calls.
    tokio::task::spawn_blocking(move || metrics.scrape()).await.ok()
}
