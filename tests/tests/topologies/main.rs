//! Parlor on each Redis topology, and on a Redis that breaks, rolls back or fills up.

#![allow(clippy::unwrap_used, reason = "a failed step fails the test")]

mod backup;
mod chaos;
mod clocks;
mod data_file;
mod full;
mod refusals;
mod rollback;
mod secure;
mod sharded;
mod splits;
mod warnings;
