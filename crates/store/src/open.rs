//! Chooses a store and opens it.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use crate::backup::restore::Target;
use crate::embedded::Embedded;
use crate::layout::Purpose;
use crate::redis::Redis;
use crate::{OpenError, Store};

/// Which store to open.
#[derive(Clone, Debug)]
pub enum Config {
    /// A file, for one process.
    Embedded {
        /// Where it is kept. It is made if it is missing, for its owner alone.
        dir: PathBuf,
    },
    /// Redis or Valkey, for any number of processes.
    Redis(RedisConfig),
}

/// How to reach Redis.
#[derive(Clone)]
pub struct RedisConfig {
    /// `redis://`, `redis+cluster://` or `redis+sentinel://`, or one of their `rediss` forms.
    pub url: String,
    /// What every key and channel begins with, so that several installations can share one Redis.
    pub key_prefix: String,
    /// How many Redis replicas must have a commit before it is acknowledged or shown.
    pub min_replicas: u32,
    /// PEM certificates to trust for TLS, in place of the system's.
    pub ca_file: Option<PathBuf>,
}

impl RedisConfig {
    /// The key prefix unless another is chosen.
    pub const DEFAULT_KEY_PREFIX: &str = "parlor";

    /// The defaults, for this URL.
    pub fn new(url: impl Into<String>) -> Self {
        Self { url: url.into(), key_prefix: Self::DEFAULT_KEY_PREFIX.to_owned(), min_replicas: 0, ca_file: None }
    }
}

/// Leaves out the URL, which may hold a password.
impl fmt::Debug for RedisConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RedisConfig")
            .field("key_prefix", &self.key_prefix)
            .field("min_replicas", &self.min_replicas)
            .field("ca_file", &self.ca_file)
            .finish_non_exhaustive()
    }
}

/// Opens a store. Its background work runs on the current tokio runtime, until the store is dropped.
pub async fn open(config: Config) -> Result<Arc<dyn Store>, OpenError> {
    Ok(open_for(config, Purpose::Serve).await?)
}

pub(crate) async fn open_for(config: Config, purpose: Purpose) -> Result<Arc<dyn Target>, OpenError> {
    Ok(match config {
        Config::Embedded { dir } => Arc::new(Embedded::open(dir, purpose).await?),
        Config::Redis(config) => Arc::new(Redis::open(&config, purpose).await?),
    })
}

/// Lists all that a store holds, in order, for checking that nothing outlives its owner: a line `record NAME`,
/// `due NAME` or `index NAME MEMBER` for each thing. It reads the whole store. An embedded store must be closed.
pub async fn inventory(config: Config) -> Result<Vec<String>, OpenError> {
    let lines = match config {
        Config::Embedded { dir } => Embedded::open(dir, Purpose::Serve).await?.inventory().await,
        Config::Redis(config) => Redis::open(&config, Purpose::Serve).await?.inventory().await,
    };
    let mut lines = lines.map_err(|error| OpenError(error.to_string()))?;
    lines.sort();
    lines.dedup();
    Ok(lines)
}
