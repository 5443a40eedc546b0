//! The records of deliveries, and the indexes that find them. Their names and members are part of the stored format.

use std::sync::Arc;

use bytes::Bytes;
use parlor_store::{Commit, Due, IndexEntry, Outcome, Store};
use uuid::Uuid;

use super::event_type::EventType;
use super::stored::Delivery;
use crate::base::clock::{self, Millis};
use crate::base::ids::Kind;
use crate::base::records::Loaded;
use crate::base::refusal::Result;

pub(super) const DELIVERY: Kind = Kind('d');

/// Those that wait, by the time of their next try.
pub(super) const SCHEDULE: &str = "webhooks-due";
/// Every delivery is in one of these three, by the time of its event.
pub(super) const WAITING: &str = "webhooks-waiting";
pub(super) const WAITING_REMINDERS: &str = "webhooks-reminders";
pub(super) const FAILED: &str = "webhooks-failed";

const DAY: Millis = 24 * 60 * 60 * 1000;
pub(super) const RETRY_FOR: Millis = 3 * DAY;
/// How long a delivery is kept after its last try was due, for staff to see and to send again.
const KEEP_FOR: Millis = 7 * DAY;

impl Delivery {
    pub(super) fn has_failed(&self) -> bool {
        self.next_attempt == 0
    }

    pub(super) fn is_reminder(&self) -> bool {
        self.r#type == EventType::TurnWaiting.name()
    }

    fn entries(&self, id: Uuid) -> Vec<IndexEntry> {
        match self.is_reminder() {
            _ if self.has_failed() => vec![entry(FAILED, self.time, id)],
            true => vec![entry(WAITING_REMINDERS, self.time, id), entry(SCHEDULE, self.next_attempt, id)],
            false => vec![entry(WAITING, self.time, id), entry(SCHEDULE, self.next_attempt, id)],
        }
    }
}

fn entry(index: &str, time: Millis, id: Uuid) -> IndexEntry {
    IndexEntry { index: index.into(), member: [&time.to_be_bytes()[..], id.as_bytes()].concat().into() }
}

/// The time and the delivery that a member of any of the indexes stands for.
pub(super) fn read_member(member: &[u8]) -> Option<(Millis, Uuid)> {
    let (time, id) = member.split_first_chunk()?;
    Some((Millis::from_be_bytes(*time), Uuid::from_slice(id).ok()?))
}

/// A delivery's record as it was last read or written.
pub(super) struct Slot {
    pub id: Uuid,
    loaded: Loaded<Delivery>,
}

impl Slot {
    /// For a delivery that is not stored yet.
    pub fn empty(id: Uuid) -> Self {
        Self { id, loaded: Loaded::absent(DELIVERY.key(id)) }
    }

    pub fn delivery(&self) -> Option<&Delivery> {
        self.loaded.value.as_ref()
    }

    fn entries(&self) -> Vec<IndexEntry> {
        self.delivery().map(|delivery| delivery.entries(self.id)).unwrap_or_default()
    }
}

#[derive(Clone)]
pub(super) struct Queue(pub Arc<dyn Store>);

impl Queue {
    pub async fn read(&self, id: Uuid) -> Result<Slot> {
        Ok(Slot { id, loaded: Loaded::read(&*self.0, DELIVERY.key(id)).await? })
    }

    /// Writes the delivery. False if its record has changed meanwhile.
    ///
    /// A full store takes it too: the backlog has a limit of its own, and a match cannot expire while it owes a webhook.
    pub async fn put(&self, slot: &mut Slot, delivery: Delivery) -> Result<bool> {
        let (mut old, mut new) = (slot.entries(), delivery.entries(slot.id));
        let kept: Vec<_> = new.extract_if(.., |entry| old.contains(entry)).collect();
        old.retain(|entry| !kept.contains(entry));
        let due = Due::At(delivery.retry_until + KEEP_FOR);
        let commit = Commit { unindex: old, index: new, due, cleanup: true, ..slot.loaded.put(&delivery) };
        let committed = self.0.commit(commit.clone()).await? == Outcome::Committed;
        if committed {
            slot.loaded.assume(&commit, delivery);
        }
        Ok(committed)
    }

    /// Deletes the delivery. False if its record has changed meanwhile.
    pub async fn remove(&self, slot: &Slot) -> Result<bool> {
        Ok(self.0.commit(Commit { unindex: slot.entries(), ..slot.loaded.delete() }).await? == Outcome::Committed)
    }

    /// Takes a member whose record is gone out of the indexes.
    pub async fn remove_stray(&self, slot: &Slot, member: &Bytes) -> Result<()> {
        let unindex = [SCHEDULE, WAITING, WAITING_REMINDERS, FAILED]
            .map(|index| IndexEntry { index: index.into(), member: member.clone() });
        Ok(self.0.commit(Commit { unindex: unindex.into(), ..slot.loaded.delete() }).await.map(drop)?)
    }

    /// Deletes a delivery whose time is up, also where webhooks have since been turned off.
    pub async fn expire(&self, id: Uuid) -> Result<()> {
        let mut slot = self.read(id).await?;
        match slot.delivery().filter(|delivery| delivery.retry_until + KEEP_FOR > clock::now()).cloned() {
            Some(delivery) => self.put(&mut slot, delivery).await.map(drop),
            None => self.remove(&slot).await.map(drop),
        }
    }

    /// The first members of these indexes after `after`.
    pub async fn members(&self, indexes: &[&str], after: &[u8], limit: usize) -> Result<Vec<Bytes>> {
        let indexes: Vec<_> = indexes.iter().map(|&index| index.to_owned()).collect();
        Ok(self.0.range_everywhere(&indexes, after, limit).await?)
    }
}
