//! Timed work. A record can have a due time; any replica then claims it under a lease, and runs the job that a feature
//! has registered for its kind.

mod registry;
mod retention;
mod scheduler;
mod stored;
mod timekeeper;
mod uptime;

pub(crate) use registry::Jobs;
pub(crate) use scheduler::{LEASE, Scheduler};
pub(crate) use timekeeper::Timekeeper;
pub(crate) use uptime::Uptime;
