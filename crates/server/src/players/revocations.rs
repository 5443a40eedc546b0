//! Tells every replica whose access tokens no longer count, so that checking a token needs no trip to the store.
//!
//! A player's own record is the truth, and refuses new tokens. This list covers the tokens that are still about, so an
//! entry lasts only as long as they do. It is an index, which one small record guards. Each replica reads that record
//! every second, and the list when the record has changed.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use bytes::{Buf, BufMut, Bytes};
use parking_lot::{Mutex, RwLock};
use parlor_store::{Commit, Due, IndexEntry, Key, Outcome, Version};
use tokio::sync::Notify;
use uuid::Uuid;

use super::errors;
use super::repository::Repository;
use super::stored::RevocationList;
use crate::base::clock::{self, Millis};
use crate::base::ids::{Kind, PlayerId};
use crate::base::records::{Attempts, Loaded};
use crate::base::refusal::{Refusal, Result};
use crate::base::telemetry::background_error;

pub(super) const REVOCATIONS: Kind = Kind('r');
const INDEX: &str = "revoked";

const LOOK_EVERY: Duration = Duration::from_secs(1);
/// Long enough for every replica to end the player's streams, and to forget that it has checked a studio's token.
const SHORTEST_LIFE: Millis = 5 * 60_000;
const PAGE: usize = 1_000;

/// The holder of a valid access token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bearer {
    pub player: PlayerId,
    /// The player's `session_generation` when the token was made.
    pub(super) generation: u64,
}

/// What holds for one player's tokens.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Revocation {
    /// Tokens of an earlier generation do not count.
    generation: u64,
    /// 0 if the player is not banned.
    banned_until: Millis,
    keep_until: Millis,
}

impl Revocation {
    /// Part of the stored format.
    fn member(self, player: PlayerId) -> Bytes {
        let mut member = player.as_bytes().to_vec();
        [self.generation, self.banned_until, self.keep_until].into_iter().for_each(|number| member.put_u64(number));
        member.into()
    }

    fn read(member: &[u8]) -> Option<(PlayerId, Self)> {
        let (player, mut rest) = member.split_at_checked(size_of::<Uuid>())?;
        let mut next = || rest.try_get_u64().ok();
        Some((PlayerId::from_bytes(player)?, Self { generation: next()?, banned_until: next()?, keep_until: next()? }))
    }
}

pub(crate) struct Revocations {
    records: Arc<Repository>,
    known: RwLock<HashMap<PlayerId, Revocation>>,
    /// The version of the guarding record that `known` was read at. Held while the list is read or written.
    version: tokio::sync::Mutex<Option<Version>>,
    /// Wakes a player's open streams.
    streams: Mutex<HashMap<PlayerId, Weak<Notify>>>,
}

impl Revocations {
    pub(super) fn new(records: Arc<Repository>) -> Self {
        Self { records, known: RwLock::default(), version: Default::default(), streams: Mutex::default() }
    }

    pub(super) fn check(&self, bearer: Bearer) -> Result<()> {
        match self.known.read().get(&bearer.player) {
            Some(entry) if entry.banned_until > clock::now() => Err(errors::banned(entry.banned_until)),
            Some(entry) if entry.generation > bearer.generation => {
                Err(errors::invalid_token("the token's session has been ended; sign in again"))
            }
            _ => Ok(()),
        }
    }

    /// The least generation that counts for the player. The list can outlast the record that it came from.
    pub(super) fn generation(&self, player: PlayerId) -> u64 {
        self.known.read().get(&player).map_or(0, |entry| entry.generation)
    }

    /// Completes once the token no longer counts, for any other reason than its age.
    pub async fn revoked(self: Arc<Self>, bearer: Bearer) -> Refusal {
        let changes = self.changes_of(bearer.player);
        loop {
            let changed = changes.notified();
            if let Err(refusal) = self.check(bearer) {
                return refusal;
            }
            changed.await;
        }
    }

    fn changes_of(&self, player: PlayerId) -> Arc<Notify> {
        let mut streams = self.streams.lock();
        if streams.len() == streams.capacity() {
            streams.retain(|_, changes| changes.strong_count() > 0);
            let in_use = streams.len();
            streams.reserve(in_use);
        }
        let slot = streams.entry(player).or_default();
        let changes = slot.upgrade().unwrap_or_default();
        *slot = Arc::downgrade(&changes);
        changes
    }

    fn wake(&self, player: PlayerId) {
        if let Some(changes) = self.streams.lock().get(&player).and_then(Weak::upgrade) {
            changes.notify_waiters();
        }
    }

    /// Copies what the player's record says into the list. It holds on this replica at once.
    ///
    /// The player is read after the guarding record, so a slow run cannot undo a later one.
    pub(super) async fn publish(&self, player: PlayerId) -> Result<()> {
        let (_turn, store, mut attempts) = (self.version.lock().await, self.records.store(), Attempts::default());
        loop {
            let guard = Loaded::<RevocationList>::read(store, key()).await?;
            let record = self.records.read(player).await?;
            let next = store.range(guard.key.partition, INDEX, player.as_bytes(), 1).await?;
            let old = next.iter().filter_map(|member| Revocation::read(member)).find(|(other, _)| *other == player);
            let (old, now) = (old.map(|(_, old)| old), clock::now());
            let new = Revocation {
                generation: record.session_generation.max(old.map_or(0, |old| old.generation)),
                banned_until: record.ban.as_ref().map_or(0, |ban| ban.until),
                keep_until: record.active_until.max(now + SHORTEST_LIFE).max(old.map_or(0, |old| old.keep_until)),
            };
            let commit = Commit {
                unindex: old.into_iter().filter(|old| *old != new).map(|old| entry(old.member(player))).collect(),
                index: vec![entry(new.member(player))],
                due: if guard.version.is_some() { Due::Keep } else { Due::At(new.keep_until) },
                cleanup: true,
                ..guard.put(&RevocationList {})
            };
            if store.commit(commit).await? == Outcome::Committed {
                self.known.write().insert(player, new);
                self.wake(player);
                return Ok(());
            }
            attempts.after_conflict().await?;
        }
    }

    /// Keeps this replica's copy of the list fresh. It never returns.
    pub async fn follow(&self) -> ! {
        loop {
            tokio::time::sleep(LOOK_EVERY).await;
            self.refresh().await;
        }
    }

    pub async fn refresh(&self) {
        self.read_if_changed().await.unwrap_or_else(|refusal| background_error("revocations", refusal));
    }

    async fn read_if_changed(&self) -> Result<()> {
        let mut read_at = self.version.lock().await;
        let version = self.records.store().read(&key()).await?.map(|record| record.version);
        if version == *read_at && (version.is_some() || self.known.read().is_empty()) {
            return Ok(());
        }
        let fresh: HashMap<_, _> = self.list().await?.into_iter().collect();
        let before = std::mem::replace(&mut *self.known.write(), fresh.clone());
        fresh
            .into_iter()
            .filter(|(player, new)| before.get(player) != Some(new))
            .for_each(|(player, _)| self.wake(player));
        *read_at = version;
        Ok(())
    }

    async fn list(&self) -> Result<Vec<(PlayerId, Revocation)>> {
        let (mut list, mut after) = (Vec::new(), Bytes::new());
        loop {
            let page = self.records.store().range(key().partition, INDEX, &after, PAGE).await?;
            list.extend(page.iter().filter_map(|member| Revocation::read(member)));
            let Some(last) = page.get(PAGE - 1) else { return Ok(list) };
            after = last.clone();
        }
    }

    /// Drops the entries whose tokens have expired, and the guarding record with the last of them.
    pub(super) async fn prune(&self) -> Result<()> {
        let (guard, now) = (Loaded::<RevocationList>::read(self.records.store(), key()).await?, clock::now());
        let (kept, expired): (Vec<_>, Vec<_>) = self.list().await?.into_iter().partition(|(_, it)| it.keep_until > now);
        let commit = match kept.iter().map(|(_, kept)| kept.keep_until).min() {
            Some(next) => Commit { due: Due::At(next.max(now + SHORTEST_LIFE)), ..guard.put(&RevocationList {}) },
            None => guard.delete(),
        };
        let unindex = expired.into_iter().map(|(player, old)| entry(old.member(player))).collect();
        // After a conflict it just comes due again.
        self.records.store().commit(Commit { unindex, cleanup: true, ..commit }).await.map(drop).map_err(Into::into)
    }
}

fn key() -> Key {
    REVOCATIONS.key(Uuid::nil())
}

fn entry(member: Bytes) -> IndexEntry {
    IndexEntry { index: INDEX.into(), member }
}
