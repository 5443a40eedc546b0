//! What is checked once, as the store opens: the layout, the user's rights, and whether Redis keeps what it is given.

use std::collections::{HashMap, HashSet};

use redis::{Cmd, FromRedisValue, cmd};

use super::connection::Info;
use super::session::Session;
use super::{Redis, parse};
use crate::layout::{self, Purpose};
use crate::{Error, OpenError};

impl Redis {
    pub(super) async fn check_start(&self, purpose: Purpose) -> Result<(), OpenError> {
        let place = format!("under the Redis key prefix {:?}", self.context.keys.prefix());
        let refuse = |error| match error {
            Error::Unavailable(why) => OpenError(why),
            Error::Full => OpenError("Redis is full; raise its maxmemory".to_owned()),
            Error::Corrupt(_) => OpenError(format!("the data {place} is not Parlor's; choose another prefix")),
        };
        let marker = match self.find_marker().await.map_err(refuse)? {
            Some(marker) => marker,
            None if purpose == Purpose::Backup => {
                return Err(OpenError(format!("there is no data {place}; check --redis-url and --redis-key-prefix")));
            }
            None => self.mark_new().await.map_err(refuse)?,
        };
        layout::check_marker(&marker, &place, purpose)?;
        if purpose == Purpose::Backup {
            return Ok(());
        }
        match self.check_writable().await {
            // It must still open, to serve reads and to delete what has expired.
            Err(Error::Full) => tracing::warn!("Redis is full, and refuses moves; raise its maxmemory"),
            checked => checked.map_err(refuse)?,
        }
        let mut warned = HashSet::new();
        for session in self.routes.primaries() {
            for risk in risks(&session, self.context.min_replicas).await {
                if warned.insert(risk) {
                    tracing::warn!(address = %session.address, "{risk}");
                }
            }
        }
        Ok(())
    }

    pub(super) async fn find_marker(&self) -> crate::Result<Option<Vec<u8>>> {
        let (partition, key) = self.context.keys.layout();
        parse(&key, self.query(partition, &key, || cmd("GET").arg(&key).take()).await?)
    }

    /// Gives the marker that stands afterwards, which may be another process's.
    async fn mark_new(&self) -> crate::Result<Vec<u8>> {
        let (partition, key) = self.context.keys.layout();
        let set = || cmd("SET").arg(&key).arg(layout::marker()).arg("NX").arg("GET").take();
        let found: Option<Vec<u8>> = parse(&key, self.query(partition, &key, set).await?)?;
        Ok(found.unwrap_or_else(|| layout::marker().into_bytes()))
    }
}

/// How this primary can lose what it has acknowledged, and what to do about it.
async fn risks(session: &Session, min_replicas: u32) -> Vec<&'static str> {
    // INFO says all but how the append-only file is flushed. Managed services and careful ACLs deny CONFIG.
    let info = Info(optional(session, &cmd("INFO")).await);
    let mut config = HashMap::<String, String>::new();
    if info.get("aof_enabled") == "1" && min_replicas == 0 {
        config = optional(session, cmd("CONFIG").arg("GET").arg("*appendfsync*")).await;
        if config.is_empty() {
            tracing::info!("Redis does not show its appendfsync; unless that is always, a crash can lose moves");
        }
    }
    let differs = |name, safe| config.get(name).is_some_and(|value: &String| value != safe);
    let risks = [
        // Parlor's keys have no expiry, so the volatile policies leave them alone.
        (
            info.get("maxmemory_policy").starts_with("allkeys"),
            "Redis evicts keys when full, which loses matches; set maxmemory-policy noeviction",
        ),
        (
            info.get("aof_enabled") == "0",
            "Redis keeps no append-only file, so its restart loses matches; set appendonly yes and appendfsync always",
        ),
        (
            differs("appendfsync", "always"),
            "Redis answers before it flushes (appendfsync everysec or no), so a crash can lose acknowledged moves; \
             set appendfsync always",
        ),
        (
            differs("no-appendfsync-on-rewrite", "no"),
            "Redis does not flush while it saves, so a crash can lose acknowledged moves; set \
             no-appendfsync-on-rewrite no",
        ),
        (
            min_replicas == 0 && info.0.contains("state=online"),
            "Redis answers before its replicas have a commit, so a failover can lose acknowledged moves; set \
             --redis-min-replicas",
        ),
    ];
    risks.into_iter().filter_map(|(present, risk)| present.then_some(risk)).collect()
}

/// The answer to a command that Redis may refuse, or an empty one.
async fn optional<T: FromRedisValue + Default>(session: &Session, command: &Cmd) -> T {
    session.send(command, false).await.ok().and_then(|reply| T::from_redis_value(reply).ok()).unwrap_or_default()
}
