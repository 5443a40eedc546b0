//! The counts behind the limits. The layers consult them.

mod budget;
mod class;
mod rates;
mod stream_memory;
mod streams;
mod unsent;

pub(super) use budget::{Budget, Permit, Pool, ReplicaBudget, overloaded};
pub(super) use class::Class;
pub(super) use rates::{RateLimiter, Rates};
pub(super) use stream_memory::{StreamMemory, meter};
pub(super) use streams::{OpenStreams, Owner, StreamPermit};
pub(super) use unsent::{CountedBody, frame_cost};
