//! Real Redis and PostgreSQL processes and faulty links for tests.
//!
//! `redis-server` is taken from `PARLOR_TEST_REDIS_SERVER`, or else from `PATH`, as are `initdb` and `postgres`.
//! Everything listens on loopback, is killed when it is dropped, and panics with the server's log when it cannot do as
//! it is asked.

mod cluster;
mod link;
mod options;
mod port;
mod postgres;
mod redis;
mod sentinel;
mod split;
mod wait;

pub use self::redis::Redis;
pub use cluster::Cluster;
pub use link::Link;
pub use options::{ACL_RULES, Options};
pub use port::Port;
pub use postgres::Postgres;
pub use sentinel::Sentinel;
pub use split::{Split, Traffic};
pub use wait::until;
