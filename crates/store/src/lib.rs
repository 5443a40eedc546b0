//! Parlor's storage primitives, on Redis or embedded: a versioned record with a log, ordered indexes, a due-time
//! queue and notifications. Every feature is written once, above [`Store`]. Nothing here knows a game.

pub mod backup;
mod commit;
mod contract;
mod embedded;
mod error;
mod key;
mod layout;
mod listeners;
mod open;
mod redis;
mod telemetry;

pub use commit::{Change, Commit, Due, IndexEntry, Outcome};
pub use contract::{Claim, DuePage, Listener, Record, Signal, Store, Subscription};
pub use error::{Error, OpenError, Result};
pub use key::{Key, Partition, Version};
pub use open::{Config, RedisConfig, inventory, open};
