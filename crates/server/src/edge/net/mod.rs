//! Sockets: listening, TLS, the life of a connection, and the metrics port.

mod connection;
mod cork;
mod listener;
mod metrics_port;
mod port;
mod tls;

pub(crate) use listener::Listener;
pub(crate) use metrics_port::MetricsPort;
pub(crate) use port::{Port, connection_limits};
pub(crate) use tls::{Tls, choose_cryptography};
