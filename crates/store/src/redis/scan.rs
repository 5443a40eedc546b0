//! Walks through every key under the prefix, on every primary.

use std::sync::Arc;

use redis::cmd;

use super::connection::explain;
use super::keys::{Contents, Keys};
use super::session::Session;
use super::{Redis, parse};
use crate::{Error, Partition, Result};

const STEP: usize = 256;

/// A key that is there throughout a scan is found at least once.
pub(super) struct Scan<'a> {
    keys: &'a Keys,
    /// The primaries that are still to be done. `cursor` is in the last.
    sessions: Vec<Arc<Session>>,
    cursor: u64,
}

pub(super) struct Found {
    pub key: Vec<u8>,
    pub partition: Partition,
    pub contents: Contents,
}

impl Redis {
    /// Fails if any partition is away.
    pub(super) fn scan(&self) -> Result<Scan<'_>> {
        let mut sessions = self.routes.primaries();
        for partition in Partition::all() {
            let session = self.routes.session(partition).map_err(Error::Unavailable)?;
            if !sessions.iter().any(|known| Arc::ptr_eq(known, &session)) {
                sessions.push(session);
            }
        }
        Ok(Scan { keys: &self.context.keys, sessions, cursor: 0 })
    }
}

impl Scan<'_> {
    /// Some more keys, which may be none, and never the layout's; or `None` at the end.
    pub async fn next(&mut self) -> Result<Option<Vec<Found>>> {
        let Some(session) = self.sessions.last() else { return Ok(None) };
        let pattern = format!("{}:{{*", self.keys.prefix());
        let scan = cmd("SCAN").arg(self.cursor).arg("MATCH").arg(pattern).arg("COUNT").arg(STEP).take();
        let reply = session.send(&scan, false).await.map_err(|error| explain(&session.address, &error));
        let keys: Vec<Vec<u8>>;
        (self.cursor, keys) = parse("the list of keys", reply.map_err(Error::Unavailable)?)?;
        if self.cursor == 0 {
            self.sessions.pop();
        }
        let found = keys.into_iter().filter_map(|key| match self.keys.contents(&key)? {
            (_, Contents::Layout) => None,
            (partition, contents) => Some(Found { key, partition, contents }),
        });
        Ok(Some(found.collect()))
    }
}
