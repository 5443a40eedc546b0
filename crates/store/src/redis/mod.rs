//! The store on Redis or Valkey: a single server, Sentinel or Cluster.
//!
//! All three are a map from partitions to primaries ([`discovery`]), with a [`session`] to each ([`routes`]). Routing
//! is done here and not by the client library, because a reply is durable only if the very node that gave it passes
//! the [`barrier`], and a subscription counts only on the node that takes the commits.

mod agenda;
mod backup;
mod barrier;
mod commit;
mod connection;
mod context;
mod discovery;
mod due;
mod index;
mod inventory;
mod journal;
mod keys;
mod request;
mod routes;
mod scan;
mod scripts;
mod session;
mod startup;
mod subscriber;
mod tls;
mod url;

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use async_trait::async_trait;
use bytes::Bytes;
use futures_util::future::try_join_all;
use parking_lot::Mutex;
use redis::{Cmd, FromRedisValue, Value, cmd};
use tokio::task::JoinSet;

use self::agenda::Agenda;
use self::connection::{Info, explain};
use self::context::Context;
use self::discovery::Discovery;
use self::request::{Request, Retries};
use self::routes::Routes;
use self::session::Session;
use crate::layout::Purpose;
use crate::telemetry::{count_conflict, measured};
use crate::{
    Claim, Commit, DuePage, Error, Key, Listener, OpenError, Outcome, Partition, Record, RedisConfig, Result, Store,
    Subscription, layout,
};

pub(crate) struct Redis {
    context: Arc<Context>,
    routes: Arc<Routes>,
    agenda: Agenda,
    /// The partition whose due-time queue last failed while others worked.
    last_failed: Mutex<Option<Partition>>,
    /// Ends, with every session, when the store is dropped.
    _maintenance: JoinSet<()>,
}

impl Redis {
    pub async fn open(config: &RedisConfig, purpose: Purpose) -> std::result::Result<Self, OpenError> {
        let context = Arc::new(Context::new(config)?);
        let mut discovery = Discovery::new(context.clone());
        let began = Instant::now();
        let map = match discovery.map().await {
            // A machine that is busy starting up gets a second chance.
            Err(_) if began.elapsed() >= connection::REPLY_TIMEOUT => discovery.map().await,
            found => found,
        };
        let map = map.map_err(OpenError)?;
        let routes = Arc::new(Routes::new());
        let maintenance = JoinSet::from_iter([routes.clone().maintain(context.clone(), discovery, map)]);
        let store =
            Self { context, routes, agenda: Agenda::new(), last_failed: Mutex::default(), _maintenance: maintenance };
        store.routes.await_all().await.map_err(OpenError)?;
        store.check_start(purpose).await?;
        Ok(store)
    }

    async fn query(&self, partition: Partition, subject: &str, command: impl Fn() -> Cmd) -> Result<Value> {
        Ok(Request::new(partition, subject, |_: &Session| command()).run(&self.routes).await?.value)
    }

    async fn record(&self, key: &Key) -> Result<Option<Record>> {
        let last = || Cmd::with_capacity(3, 96).arg("LINDEX").arg(self.context.keys.record(key)).arg("-1").take();
        match self.query(key.partition, &key.name, last).await? {
            Value::BulkString(stored) => layout::unpack(key, stored).map(Some),
            _ => Ok(None),
        }
    }

    async fn log(&self, key: &Key, from: u32, limit: u32) -> Result<Vec<Bytes>> {
        // One element too many is read and dropped: either it is past the limit, or it is the record itself.
        let end = u64::from(from) + u64::from(limit);
        let range = || cmd("LRANGE").arg(self.context.keys.record(key)).arg(from).arg(end).take();
        let mut entries = byte_strings(self.query(key.partition, &key.name, range).await?);
        entries.pop();
        Ok(entries)
    }

    async fn listen(&self, key: &Key, listener: Arc<dyn Listener>) -> Result<Subscription> {
        let routes = Arc::downgrade(&self.routes);
        let subscription = self.context.listeners.add(key, listener, move |key| {
            if let Some(session) = routes.upgrade().and_then(|routes| routes.session(key.partition).ok()) {
                session.subscriber.release(key);
            }
        });
        let mut retries = Retries::default();
        loop {
            let session = self.routes.await_session(key.partition).await.map_err(Error::Unavailable)?;
            if session.subscriber.subscribe(key).await {
                return Ok(subscription);
            }
            retries.after(Error::unavailable("Redis did not take a subscription")).await?;
        }
    }

    /// Every caller asks the same primary. It uses INFO, which Parlor's user may already call, and not TIME.
    async fn clock(&self) -> Result<Option<SystemTime>> {
        let session = self.routes.await_session(Partition::of(0)).await.map_err(Error::Unavailable)?;
        let reply = session.send(cmd("INFO").arg("server"), false).await;
        let info = Info(parse("INFO", reply.map_err(|error| Error::Unavailable(explain(&session.address, &error)))?)?);
        let micros = info.get("server_time_usec").parse().ok();
        Ok(micros.and_then(|micros| SystemTime::UNIX_EPOCH.checked_add(Duration::from_micros(micros))))
    }

    /// Asks each primary whether it would run a commit. One address may hide several shards, so a partition that has
    /// failed is asked in place of any other.
    async fn check_writable(&self) -> Result<()> {
        let (mut samples, last_failed) = (BTreeMap::new(), *self.last_failed.lock());
        for partition in Partition::all().chain(last_failed) {
            let session = self.routes.await_session(partition).await.map_err(Error::Unavailable)?;
            samples.insert(session.address.clone(), partition);
        }
        let checks = samples.into_iter().map(|(address, partition)| async move {
            let key = self.context.keys.scratch(partition);
            let denied = self.query(partition, &key, || scripts::WRITABLE.call(1, 64).arg(&key).take()).await?;
            match parse::<Vec<String>>(&key, denied)?.join(", ").as_str() {
                "" => Ok(()),
                denied => Err(Error::Unavailable(format!(
                    "Redis at {address} denies {denied} on Parlor's keys or channels; grant the Redis user what \
                     docs/durability.md lists"
                ))),
            }
        });
        try_join_all(checks).await.map(drop)
    }
}

fn parse<T: FromRedisValue>(subject: &str, reply: Value) -> Result<T> {
    T::from_redis_value(reply).map_err(|_| Error::Corrupt(subject.to_owned()))
}

fn byte_strings(reply: Value) -> Vec<Bytes> {
    let Value::Array(items) = reply else { return Vec::new() };
    items
        .into_iter()
        .filter_map(|item| if let Value::BulkString(bytes) = item { Some(bytes.into()) } else { None })
        .collect()
}

#[async_trait]
impl Store for Redis {
    async fn read(&self, key: &Key) -> Result<Option<Record>> {
        measured!("read", self.record(key))
    }

    async fn read_log(&self, key: &Key, from: u32, limit: u32) -> Result<Vec<Bytes>> {
        measured!("read_log", self.log(key, from, limit))
    }

    async fn commit(&self, commit: Commit) -> Result<Outcome> {
        measured!("commit", self.apply(&commit)).inspect(count_conflict)
    }

    async fn range(&self, partition: Partition, index: &str, after: &[u8], limit: usize) -> Result<Vec<Bytes>> {
        measured!("range", self.members(partition, index, after, limit))
    }

    async fn range_everywhere(&self, indexes: &[String], after: &[u8], limit: usize) -> Result<Vec<Bytes>> {
        measured!("range_everywhere", self.merge(indexes, after, limit))
    }

    async fn count_everywhere(&self, index: &str) -> Result<u64> {
        measured!("count_everywhere", self.count(index, None))
    }

    async fn count_up_to(&self, index: &str, last: &[u8]) -> Result<u64> {
        measured!("count_up_to", self.count(index, Some(last)))
    }

    async fn claim_due(&self, now: u64, lease_until: u64, limit: usize) -> Result<Vec<Claim>> {
        measured!("claim_due", self.claim(now, lease_until, limit))
    }

    async fn poll_due(&self, now: u64, lease_until: u64, limit: usize) -> Result<Vec<Claim>> {
        measured!("claim_due", self.poll(now, lease_until, limit))
    }

    async fn scan_due(&self, partition: Partition, cursor: &[u8], limit: usize) -> Result<DuePage> {
        measured!("scan_due", self.scan_queue(partition, cursor, limit))
    }

    async fn subscribe(&self, key: &Key, listener: Arc<dyn Listener>) -> Result<Subscription> {
        measured!("subscribe", self.listen(key, listener))
    }

    async fn backup(&self, out: Box<dyn Write + Send>) -> std::result::Result<(), crate::backup::Error> {
        crate::backup::sink::write(out, |sink| self.dump(sink)).await
    }

    async fn ping(&self) -> Result<()> {
        measured!("ping", self.check_writable())
    }

    async fn time(&self) -> Result<Option<SystemTime>> {
        measured!("time", self.clock())
    }
}
