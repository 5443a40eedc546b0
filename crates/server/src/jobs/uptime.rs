//! Notices outages of the whole service, so that players are not timed out for them.
//!
//! Working replicas keep one record fresh between them. Whichever finds a gap in it writes the gap down for all.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::RwLock;
use parlor_proto::v1::ErrorReason;
use parlor_store::{Change, Commit, Store};

use super::stored;
use crate::base::clock::{self, Millis};
use crate::base::ids::{self, Kind};
use crate::base::outages::{Outage, Outages};
use crate::base::records::{self, Loaded};
use crate::base::refusal::Result;
use crate::base::telemetry::background_error;

const BEAT: Millis = 700;

/// A silence longer than this is an outage.
const GAP: Millis = 2_500;

const MAX_OUTAGES: usize = 32;

pub(crate) struct Uptime {
    store: Arc<dyn Store>,
    /// The last beat that this replica knows of, and the outages before it.
    seen: RwLock<(Millis, Arc<[Outage]>)>,
}

impl Uptime {
    pub async fn open(store: Arc<dyn Store>) -> Arc<Self> {
        let uptime = Self { store, seen: RwLock::default() };
        uptime.refresh().await;
        Arc::new(uptime)
    }

    /// While no beat has succeeded for long, an outage is taken to last until now.
    pub fn outages(&self, now: Millis) -> Outages {
        let (beat, past) = self.seen.read().clone();
        Outages { past, ongoing: (now.saturating_sub(beat) > GAP).then_some(Outage { start: beat, end: now }) }
    }

    /// Beats even while the scheduler is busy, which is no outage.
    pub(super) async fn keep_beating(&self) {
        loop {
            tokio::time::sleep(Duration::from_millis(BEAT)).await;
            self.refresh().await;
        }
    }

    /// Beats if it is time to.
    pub(super) async fn refresh(&self) {
        if clock::now().abs_diff(self.seen.read().0) >= BEAT {
            self.beat().await.unwrap_or_else(|error| background_error("uptime", error));
        }
    }

    async fn beat(&self) -> Result<()> {
        // The record is in one partition, but the service is out while any is.
        self.store.ping().await?;
        let key = Kind::SERVICE.key(ids::derive("pulse", &[]));
        let beaten = records::update(&*self.store, &key, |loaded: &mut Loaded<stored::Uptime>| {
            let (record, now) = (loaded.value.take().unwrap_or_default(), clock::now());
            let last = stored::Outage { start: record.outage_start, end: record.outage_end };
            let gap = (record.beat != 0 && now > record.beat.saturating_add(GAP)).then_some((record.beat, now));
            let written = record.earlier.iter().chain([&last]).map(|outage| (outage.start, outage.end)).chain(gap);
            // Those known here count too, as a replica of 0.1.0 keeps only the last.
            let known = self.seen.read().1.to_vec();
            let outages = that_matter(written.map(|(start, end)| Outage { start, end }).chain(known).collect());
            // A beat from a replica whose clock is ahead stands, or the two would take their difference for outages.
            if now.saturating_sub(record.beat) < BEAT {
                return Ok((None, (record.beat, outages.into())));
            }
            let mut earlier: Vec<_> =
                outages.iter().map(|&Outage { start, end }| stored::Outage { start, end }).collect();
            let last = earlier.pop().unwrap_or_default();
            let record = stored::Uptime { beat: now, outage_start: last.start, outage_end: last.end, earlier };
            Ok((Some(loaded.put(&record)), (now, outages.into())))
        })
        .await;
        if beaten.as_ref().is_err_and(|refusal| refusal.reason == ErrorReason::CorruptData) {
            // Left as it is, it would stop every clock for good.
            let version = self.store.read(&key).await?.map(|record| record.version);
            let _ = self.store.commit(Commit::new(key, version, Change::Delete)).await?;
        }
        *self.seen.write() = beaten?;
        Ok(())
    }
}

/// Of too many, keeps the last and those whose grace runs longest. Even an old one matters to a time bank.
fn that_matter(mut outages: Vec<Outage>) -> Vec<Outage> {
    let last = outages.iter().copied().max();
    let reach = |outage: &Outage| if Some(*outage) == last { Millis::MAX } else { outage.grace_until(Millis::MAX) };
    outages.retain(|outage| outage.end != 0);
    outages.sort_unstable_by_key(|outage| (std::cmp::Reverse(reach(outage)), *outage));
    outages.dedup();
    outages.truncate(MAX_OUTAGES);
    outages.sort_unstable();
    outages
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_outage_is_remembered_through_many_short_ones() {
        const HOUR: Millis = 3_600_000;
        let long = Outage { start: 0, end: HOUR };
        let short = (1..=50).map(|n| Outage { start: HOUR + n * 100, end: HOUR + n * 100 + 50 });
        let kept = that_matter(short.chain([long, long]).collect());
        assert_eq!((kept.len(), kept[0], kept[MAX_OUTAGES - 1].start), (MAX_OUTAGES, long, HOUR + 5_000));
    }
}
