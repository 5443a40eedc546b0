//! A replica's roster in the store: a log of who came and went, under a lease. One index lists all rosters with their
//! lengths, so that one command tells a replica whether there is any news.

use bytes::{Buf, BufMut, Bytes};
use parlor_store::{Commit, Due, IndexEntry, Outcome, Store};
use uuid::Uuid;

use super::local::Local;
use super::mark::Mark;
use super::stored::{Change, Roster};
use crate::base::clock::Millis;
use crate::base::format::{self, UnknownFields};
use crate::base::ids::Kind;
use crate::base::records::Loaded;
use crate::base::refusal::Result;

pub(super) const ROSTER: Kind = Kind('o');
const INDEX: &str = "rosters";
const MAX_ROSTERS: usize = 10_000;

/// How long the players of a replica that has died stay online.
pub(super) const LEASE: Millis = 20_000;
const RENEW_AFTER: Millis = 5_000;
const MARKS_PER_CHANGE: usize = 4_096;
/// A log may hold so many marks, beyond twice those that are present, before it is started afresh.
const SLACK: usize = 1_000;

/// The rosters whose lease still runs, each with the length of its log.
pub(super) async fn list(store: &dyn Store, now: Millis) -> Result<Vec<(Uuid, u32)>> {
    let read = |mut member: Bytes| {
        let (id, length, lease) = (member.try_get_u128().ok()?, member.try_get_u32().ok()?, member.try_get_u64().ok()?);
        (lease > now).then_some((Uuid::from_u128(id), length))
    };
    Ok(store
        .range(ROSTER.key(Uuid::nil()).partition, INDEX, &[], MAX_ROSTERS)
        .await?
        .into_iter()
        .filter_map(read)
        .collect())
}

/// Part of the stored format.
fn entry(id: Uuid, roster: &Roster) -> IndexEntry {
    let mut member = id.as_bytes().to_vec();
    member.put_u32(roster.length);
    member.put_u64(roster.lease);
    IndexEntry { index: INDEX.into(), member: member.into() }
}

/// Deletes a roster whose lease has run out. One that was renewed has had its due time set by that.
pub(super) async fn expire(store: &dyn Store, id: Uuid, now: Millis) -> Result<()> {
    let loaded = Loaded::<Roster>::read(store, ROSTER.key(id)).await?;
    if loaded.value.is_some_and(|roster| roster.lease > now) { Ok(()) } else { delete(store, id, &loaded).await }
}

async fn delete(store: &dyn Store, id: Uuid, loaded: &Loaded<Roster>) -> Result<()> {
    let unindex = loaded.value.iter().map(|roster| entry(id, roster)).collect();
    Ok(store.commit(Commit { unindex, ..loaded.delete() }).await.map(drop)?)
}

/// This replica's roster, as it was last written.
pub(super) struct OwnRoster {
    pub id: Uuid,
    loaded: Loaded<Roster>,
    marks_logged: usize,
}

impl OwnRoster {
    /// Brings the store up to date, and gives the roster that now stands for this replica, if it needs one.
    ///
    /// After a failure nobody knows what is stored. That roster is left to its lease, and the next call begins another.
    pub async fn publish(own: Option<Self>, store: &dyn Store, local: &Local, now: Millis) -> Result<Option<Self>> {
        let ((came, went), count) = (local.take_changes(), local.count());
        match own {
            Some(own) if count > 0 && own.marks_logged <= 2 * count + SLACK => {
                own.append(store, &came, &went, now).await
            }
            old => {
                let new = if count > 0 { Self::empty().append(store, &local.all(), &[], now).await? } else { None };
                if let Some(old) = old {
                    delete(store, old.id, &old.loaded).await?;
                }
                Ok(new)
            }
        }
    }

    /// All rosters are in the partition of their index, which an id's first byte decides.
    fn empty() -> Self {
        let id = Uuid::from_u128(rand::random::<u128>() >> u8::BITS);
        Self { id, loaded: Loaded::absent(ROSTER.key(id)), marks_logged: 0 }
    }

    async fn append(mut self, store: &dyn Store, came: &[Mark], went: &[Mark], now: Millis) -> Result<Option<Self>> {
        let before = self.loaded.value.unwrap_or_default();
        if came.is_empty() && went.is_empty() && now + LEASE < before.lease + RENEW_AFTER {
            return Ok(Some(self));
        }
        let arrivals =
            came.chunks(MARKS_PER_CHANGE).map(|marks| Change { came: Mark::pack(marks), went: Bytes::new() });
        let departures =
            went.chunks(MARKS_PER_CHANGE).map(|marks| Change { came: Bytes::new(), went: Mark::pack(marks) });
        let append: Vec<_> =
            arrivals.chain(departures).map(|change| format::encode(&change, &UnknownFields::default())).collect();
        let roster = Roster { length: before.length + append.len() as u32, lease: now + LEASE };
        let commit = Commit {
            append,
            unindex: vec![entry(self.id, &before)],
            index: vec![entry(self.id, &roster)],
            due: Due::At(roster.lease),
            cleanup: came.is_empty(),
            ..self.loaded.put(&roster)
        };
        self.loaded.assume(&commit, roster);
        self.marks_logged += came.len() + went.len();
        Ok((store.commit(commit).await? == Outcome::Committed).then_some(self))
    }
}
