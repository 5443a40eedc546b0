//! Claims the records that have come due, and runs their jobs.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use parlor_proto::v1::ErrorReason;
use parlor_store::{Change, Claim, Commit, Due, Key, Store, Version};
use tokio::task::JoinSet;
use tracing::Instrument;

use super::registry::Jobs;
use super::retention;
use super::uptime::Uptime;
use crate::base::clock::{self, Millis};
use crate::base::format;
use crate::base::ids::Kind;
use crate::base::refusal::Result;
use crate::base::telemetry::background_error;

/// How long a replica has for work that it has claimed or begun, before another may take it up.
pub(crate) const LEASE: Millis = 3_000;

const POLL: Duration = Duration::from_millis(100);
const MAX_AT_ONCE: usize = 128;

/// The longest that a record which this replica cannot serve is put off.
const MAX_BACKOFF: Millis = 3_600_000;
const MAX_BACKED_OFF: usize = 100_000;

pub(crate) struct Scheduler {
    store: Arc<dyn Store>,
    uptime: Arc<Uptime>,
    jobs: Jobs,
    /// How long each record that needs a newer replica was last put off.
    backoffs: Mutex<HashMap<Key, Millis>>,
}

impl Scheduler {
    pub fn new(store: Arc<dyn Store>, uptime: Arc<Uptime>, jobs: Jobs) -> Self {
        Self { store, uptime, jobs, backoffs: Mutex::default() }
    }

    /// Works until it is dropped.
    pub async fn run(self) {
        let this = Arc::new(self);
        tokio::join!(this.clone().poll(), this.uptime.keep_beating(), retention::apply(&*this.store, &this.jobs));
    }

    async fn poll(self: Arc<Self>) {
        let mut running = JoinSet::new();
        loop {
            while let Some(ended) =
                if running.len() > MAX_AT_ONCE / 2 { running.join_next().await } else { running.try_join_next() }
            {
                ended.unwrap_or_else(|panic| background_error("scheduler", panic));
            }
            let (room, now) = (MAX_AT_ONCE - running.len(), clock::now());
            let claims = self.store.poll_due(now, now + LEASE, room).await;
            let claims = claims.inspect_err(|error| background_error("claim_due", error)).unwrap_or_default();
            // After the claim, so that no outage that delayed these claims goes unnoticed.
            self.uptime.refresh().await;
            let idle = claims.len() < room;
            for claim in claims {
                let span = tracing::info_span!("job", record = %claim.key);
                running.spawn(self.clone().work(claim).instrument(span));
            }
            if idle {
                tokio::time::sleep(POLL).await;
            }
        }
    }

    async fn work(self: Arc<Self>, Claim { key, due }: Claim) {
        metrics::histogram!("parlor_timer_lag_seconds").record(Duration::from_millis(clock::now().saturating_sub(due)));
        let (name, result) = match Kind::of(&key).and_then(|(kind, id)| Some((self.jobs.of(kind)?, id))) {
            Some((job, id)) => (job.name, (job.run)(id).await),
            None => ("scheduler", Err(format::newer(format!("{key} is of a kind that this replica lacks")))),
        };
        let Err(refusal) = result else {
            self.backoffs.lock().remove(&key);
            return;
        };
        if refusal.reason != ErrorReason::MatchNotFound {
            background_error(name, &refusal);
        }
        let delay = match refusal.reason {
            ErrorReason::CorruptData | ErrorReason::MatchNotFound => MAX_BACKOFF,
            ErrorReason::NewerFormat => self.back_off(&key),
            _ => LEASE,
        };
        if delay > LEASE {
            self.postpone(key, delay).await.unwrap_or_else(|error| background_error("scheduler", error));
        }
    }

    /// The delay starts short, as during a rolling upgrade a newer replica can take the work over.
    fn back_off(&self, key: &Key) -> Millis {
        let mut backoffs = self.backoffs.lock();
        if backoffs.len() >= MAX_BACKED_OFF && !backoffs.contains_key(key) {
            return MAX_BACKOFF;
        }
        *backoffs.entry(key.clone()).and_modify(|delay| *delay = MAX_BACKOFF.min(*delay * 4)).or_insert(LEASE)
    }

    /// Moves a record's due time, and leaves its bytes as they are. If it is gone, so is its due time.
    async fn postpone(&self, key: Key, delay: Millis) -> Result<()> {
        let commit = match self.store.read(&key).await? {
            Some(record) => {
                let change = Change::Put { version: Version::random(), value: record.value };
                Commit { due: Due::At(clock::now() + delay), ..Commit::new(key, Some(record.version), change) }
            }
            None => Commit::new(key, None, Change::Delete),
        };
        self.store.commit(Commit { cleanup: true, ..commit }).await.map(drop).map_err(Into::into)
    }
}
