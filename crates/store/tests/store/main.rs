//! The store's tests: one contract that every store passes, and then each one's own faults.

#![allow(clippy::unwrap_used, reason = "a failed step fails the test")]

mod backup;
mod cluster;
mod contract;
mod embedded;
mod opening;
mod refusals;
mod replication;
mod script;
mod single;
mod tls;
