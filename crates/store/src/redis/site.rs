//! What every part of the Redis store shares: the checked settings, and this process's listeners.

use std::sync::Arc;

use redis::cmd;

use super::dial::{Dialer, Trouble, Wire};
use super::keys::Keys;
use super::url::{Address, Topology, Url};
use crate::listeners::Listeners;
use crate::{OpenError, RedisConfig};

pub(super) struct Site {
    pub url: Url,
    pub keys: Keys,
    pub dialer: Dialer,
    pub min_replicas: u32,
    pub listeners: Arc<Listeners>,
}

impl Site {
    pub fn new(config: &RedisConfig) -> Result<Self, OpenError> {
        let url = Url::parse(&config.url).map_err(|problem| OpenError(format!("the Redis URL {problem}")))?;
        Ok(Self {
            keys: Keys::new(&config.key_prefix, url.database)?,
            dialer: Dialer::new(url.tls, config.ca_file.as_deref())?,
            min_replicas: config.min_replicas,
            listeners: Arc::default(),
            url,
        })
    }

    pub fn is_cluster(&self) -> bool {
        self.url.topology == Topology::Cluster
    }

    /// A connection to a node that holds data, ready for commands.
    pub async fn connect(&self, address: &Address) -> Result<Wire, Trouble> {
        let mut wire = self.dialer.dial(address).await?;
        if let Some(login) = &self.url.login {
            wire.sign_in(login).await?;
        }
        // The name only helps whoever reads CLIENT LIST, so the user need not be allowed to set it.
        wire.attempt(cmd("CLIENT").arg("SETNAME").arg("parlor")).await?;
        if self.url.database != 0 {
            wire.ask::<()>(cmd("SELECT").arg(self.url.database)).await?;
        }
        Ok(wire)
    }
}
