//! Applies a shortened retention to what is stored.
//!
//! A longer retention needs nothing: a record comes due too early, and its job sets a later time. After a shorter one,
//! replicas walk through the records together, a partition at a time, and run each one's job early. They do it again
//! after a pause, as replicas with the old setting go on writing during a rolling restart.

use std::time::Duration;

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use parlor_proto::v1::ErrorReason;
use parlor_store::{Commit, Partition, Store};
use tokio_util::task::AbortOnDropHandle;

use super::registry::Jobs;
use super::stored::Retentions;
use crate::base::clock::{self, Millis};
use crate::base::ids::{self, Kind};
use crate::base::records::{self, Loaded};
use crate::base::refusal::{Refusal, Result};
use crate::base::telemetry::background_error;

const PAUSE: Millis = 600_000;
const LOOK_EVERY: Duration = Duration::from_secs(60);
const RETRY: Duration = Duration::from_secs(3);
const PAGE: usize = 256;
/// Few enough to leave the replica to its calls.
const AT_ONCE: usize = 16;

const ONE_PASS: u32 = Partition::COUNT as u32;

/// Runs until it is dropped.
pub(super) async fn apply(store: &dyn Store, jobs: &Jobs) {
    let key = Kind::SERVICE.key(ids::derive("retentions", &[]));
    let mut starting = true;
    loop {
        let next = records::update(store, &key, |loaded: &mut Loaded<Retentions>| {
            let mut record = loaded.value.clone().unwrap_or_default();
            let next = take_partition(&mut record, jobs, starting, clock::now());
            let changed = loaded.value.as_ref() != Some(&record);
            Ok((changed.then(|| Commit { cleanup: true, ..loaded.put(&record) }), next))
        });
        let next = next.await;
        starting &= next.is_err();
        match next {
            Ok(Some(partition)) => {
                let mut cursor = Some(Bytes::new());
                while let Some(from) = &cursor {
                    match walk(store, jobs, partition, from).await {
                        Ok(next) => cursor = next,
                        Err(error) => failed(error).await,
                    }
                }
            }
            Ok(None) => tokio::time::sleep(LOOK_EVERY).await,
            Err(error) => failed(error).await,
        }
    }
}

async fn failed(error: impl std::fmt::Display) {
    background_error("retention", error);
    tokio::time::sleep(RETRY).await;
}

/// Enters this replica's retentions, and gives it a partition to walk if they are shorter than the stored ones.
fn take_partition(record: &mut Retentions, jobs: &Jobs, starting: bool, now: Millis) -> Option<Partition> {
    let mut shorter = false;
    for own in &jobs.retentions {
        let longest = record.longest.entry(own.name.into()).or_insert(Millis::MAX);
        shorter |= own.time < *longest;
        *longest = own.time.max(*longest);
    }
    if shorter && starting {
        (record.progress, record.paused_until) = (0, 0);
    }
    if !shorter || now < record.paused_until {
        return None;
    }
    if record.progress >= 2 * ONE_PASS {
        record.longest.extend(jobs.retentions.iter().map(|own| (own.name.into(), own.time)));
        record.progress = 0;
        return None;
    }
    record.progress += 1;
    if record.progress == ONE_PASS {
        record.paused_until = now + PAUSE;
    }
    Some(Partition::of(record.progress as u8))
}

/// Runs the jobs of one page of records, and gives the next page's cursor.
async fn walk(store: &dyn Store, jobs: &Jobs, partition: Partition, cursor: &[u8]) -> Result<Option<Bytes>> {
    let page = store.scan_due(partition, cursor, PAGE).await?;
    let kept =
        page.keys.iter().filter_map(Kind::of).filter(|(kind, _)| jobs.retentions.iter().any(|r| r.kind == *kind));
    let runs: Vec<_> = kept.filter_map(|(kind, id)| Some((jobs.of(kind)?.run)(id))).collect();
    // Each in a task of its own, so that a panic does not stop the scheduler.
    let runs = stream::iter(runs).map(|run| AbortOnDropHandle::new(tokio::spawn(run))).buffer_unordered(AT_ONCE);
    for ended in runs.boxed().collect::<Vec<_>>().await {
        let Err(refusal) = ended.unwrap_or_else(|panic| Err(Refusal::new(ErrorReason::Internal, panic))) else {
            continue;
        };
        match refusal.reason {
            ErrorReason::StoreUnavailable => return Err(refusal),
            ErrorReason::MatchNotFound => {}
            _ => background_error("retention", refusal),
        }
    }
    Ok(page.next)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn walked(record: &mut Retentions, time: Millis, starting: bool, now: Millis) -> usize {
        let (mut jobs, mut starting) = (Jobs::default(), starting);
        jobs.retention(Kind::MATCH, "ended", time);
        let taken = std::iter::from_fn(|| take_partition(record, &jobs, std::mem::take(&mut starting), now));
        taken.collect::<BTreeSet<_>>().len()
    }

    #[test]
    fn only_an_unknown_or_shortened_retention_is_walked_and_that_twice() {
        let record = &mut Retentions::default();
        for (began, time, partitions) in [(0, 30, 64), (1, 30, 0), (2, 60, 0), (3, 30, 64)] {
            let began = began * 10 * PAUSE;
            assert_eq!(walked(record, time, true, began), partitions);
            assert_eq!(walked(record, time, false, began + PAUSE - 1), 0);
            assert_eq!(walked(record, time, false, began + PAUSE), partitions);
            assert_eq!(walked(record, time, false, began + 2 * PAUSE), 0);
        }
    }
}
