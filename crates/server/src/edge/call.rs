//! What the layers pass along: a call, with its connection and the state of the whole edge.

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use http::Request;
use ipnet::IpNet;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tonic::body::Body;
use tower_http::cors::CorsLayer;

use super::gate::Gate;
use super::health::Health;
use super::limits::{Budget, OpenStreams, Rates, ReplicaBudget};
use super::method::Method;
use super::mover::StreamedMove;
use super::routes::Routes;
use super::services::Services;
use super::settings::{Limits, Network};
use super::web::Site;
use super::{address, browser};
use crate::admin::Keys;
use crate::players::Bearer;

/// What all calls to one port share.
pub(crate) struct Edge {
    pub services: Arc<Services>,
    pub(super) routes: Routes,
    /// Set on the admin port.
    pub(super) gate: Option<Gate>,
    pub(super) limits: Limits,
    /// `None` when rate limits are off.
    pub(super) rates: Option<Rates>,
    pub(super) budget: Arc<ReplicaBudget>,
    /// The calls in flight, and those whose message is still arriving. A drain waits for them.
    pub(super) unanswered: AtomicUsize,
    pub(super) streams: Arc<OpenStreams>,
    pub(super) trusted_proxies: Vec<IpNet>,
    pub(super) cors: Option<CorsLayer>,
    pub(super) site: Option<Site>,
}

impl Edge {
    pub fn for_players(services: Arc<Services>, health: &Health, network: &Network, limits: Limits) -> Self {
        Self::new(Routes::for_players(&services, health, limits.max_message_bytes), services, network, limits)
    }

    /// It counts toward the limits by itself, so a flood of players cannot shut staff out. No other origin may call it.
    pub fn for_admin(services: Arc<Services>, health: &Health, network: &Network, limits: Limits, keys: Keys) -> Self {
        let edge = Self::new(Routes::for_admin(&services, health, limits.max_message_bytes), services, network, limits);
        Self { gate: Some(Gate::new(keys)), cors: None, site: Some(Site::Console), ..edge }
    }

    fn new(routes: Routes, services: Arc<Services>, network: &Network, limits: Limits) -> Self {
        Self {
            routes,
            gate: None,
            rates: limits.rate_limits.is_on().then(|| Rates::new(&limits)),
            budget: ReplicaBudget::new(limits.max_calls),
            unanswered: AtomicUsize::new(0),
            streams: OpenStreams::new(limits.max_streams, limits.max_player_streams, limits.max_address_streams),
            trusted_proxies: network.trusted_proxies.clone(),
            cors: browser::cors(&network.cors_origins),
            site: network.web.is_on().then_some(Site::Client),
            limits,
            services,
        }
    }

    pub fn call_timeout(&self) -> Duration {
        self.limits.call_timeout
    }

    pub fn has_unanswered_calls(&self) -> bool {
        self.unanswered.load(Ordering::Relaxed) > 0
    }

    /// Keeps the rate limiters' memory bounded. It never returns.
    pub async fn sweep(&self) -> ! {
        loop {
            tokio::time::sleep(Duration::from_secs(5)).await;
            self.rates.iter().for_each(Rates::forget_idle);
            self.gate.iter().for_each(Gate::forget_idle);
        }
    }
}

/// What the calls on one connection share.
pub(super) struct Connection {
    pub edge: Arc<Edge>,
    pub peer: IpAddr,
    pub budget: Arc<Budget>,
    /// Past the limit of connections: it is kept just long enough to say so, or to answer a probe.
    pub excess: bool,
    /// Cancelled once the client has been told to reconnect. It ends the connection's streams.
    pub closing: CancellationToken,
}

/// One gRPC call, on its way in.
pub(super) struct Call {
    pub connection: Arc<Connection>,
    pub method: Arc<Method>,
    pub request: Request<Body>,
    pub began: Instant,
    /// The memory that the request takes, once `message` has run.
    pub request_cost: usize,
    /// Whom the per-address limits charge.
    pub address: IpAddr,
    /// The client's own deadline, once `deadline` has run.
    pub deadline: Option<Instant>,
    /// The holder of a valid token, once `identify` has run.
    pub bearer: Option<Bearer>,
    /// Takes the place of the request's body, for a move that came by a `Play` stream.
    pub streamed_move: Option<Box<StreamedMove>>,
}

impl Call {
    pub fn new(connection: Arc<Connection>, request: Request<Body>) -> Box<Self> {
        let address = address::of_client(connection.peer, request.headers(), &connection.edge.trusted_proxies);
        Self::of(connection.edge.routes.find(request.uri().path()), address, connection, request)
    }

    /// Boxed, as every layer's future has room for it.
    pub fn of(method: Arc<Method>, address: IpAddr, connection: Arc<Connection>, request: Request<Body>) -> Box<Self> {
        Box::new(Self {
            method,
            address,
            began: Instant::now(),
            request_cost: 0,
            deadline: None,
            bearer: None,
            streamed_move: None,
            connection,
            request,
        })
    }
}
