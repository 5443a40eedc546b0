//! A port that serves calls: the main one, or the admin API's.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use super::connection::Connections;
use super::listener::Listener;
use super::tls::Tls;
use crate::base::telemetry;
use crate::edge::call::Edge;

/// Open files left for the connections past the limits, the store, webhooks and the metrics.
const SPARE_FILES: usize = 256;
const ADMIN_CONNECTIONS: usize = 1_024;

pub(crate) struct Port {
    edge: Arc<Edge>,
    listener: Listener,
    connections: Connections,
}

impl Port {
    pub fn new(listener: Listener, edge: Edge, tls: Option<&Arc<Tls>>, limit: usize, max_age: Duration) -> Self {
        let (edge, acceptor) = (Arc::new(edge), tls.cloned().map(Tls::acceptor));
        Self { connections: Connections::new(edge.clone(), acceptor, limit, max_age), edge, listener }
    }

    pub fn address(&self) -> SocketAddr {
        self.listener.address
    }

    /// Serves whoever connects. It never returns.
    pub async fn serve(&mut self) -> ! {
        tokio::select! {
            never = self.connections.accept(&self.listener) => never,
            never = self.edge.sweep() => never,
        }
    }

    /// Stops listening, and lets the calls that have begun finish.
    pub async fn drain(self) {
        drop(self.listener);
        self.connections.drain().await;
    }
}

/// How many connections the main port and the admin port may have. Running out of files would also cut the replica off
/// from its store, so they stop short of that.
pub(crate) fn connection_limits(wanted: usize, has_admin_port: bool) -> (usize, usize) {
    let files = telemetry::open_files_limit().unwrap_or(usize::MAX);
    let admin = if has_admin_port { ADMIN_CONNECTIONS.min(files / 8) } else { 0 };
    let room = files.saturating_sub(SPARE_FILES + admin).max(files / 2);
    if room < wanted {
        tracing::info!("the limit of {files} open files allows {room} connections; raise it for more");
    }
    (wanted.min(room), admin)
}
