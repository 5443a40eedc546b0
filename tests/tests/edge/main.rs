//! Everything between the socket and the services: start-up, health, limits, draining, browsers, TLS and telemetry.

#![allow(clippy::unwrap_used)]

mod browsers;
mod bursts;
mod churn;
mod compression;
mod connect;
mod draining;
mod health;
mod http1;
mod http2;
mod limits;
mod nginx;
mod otel_variables;
mod rates;
mod reflection;
mod settings;
mod start_up;
mod telemetry;
mod tls;
mod traces;
mod two_way;
