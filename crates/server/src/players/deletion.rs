//! Deleting a player, on request or as an unused guest.
//!
//! One commit turns the record into a tombstone without names, password, sessions or ratings. The tombstone lists what
//! other records still hold of the player, and goes once those are swept.

use std::net::IpAddr;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use parlor_proto::v1::ErrorReason;
use parlor_store::IndexEntry;
use tokio::sync::Semaphore;
use uuid::Uuid;

use super::accounts::Accounts;
use super::draft::{Draft, RETRY_NEWER};
use super::friends::{FRIENDS_AT_ONCE, Friends};
use super::repository::Repository;
use super::revocations::Revocations;
use super::stored::{Deletion, PlayerKind, PlayerRecord, Subject};
use super::usernames::Usernames;
use super::{errors, ratings};
use crate::base::clock::{self, Millis};
use crate::base::ids::PlayerId;
use crate::base::refusal::{Result, skip_unreadable};

/// A call that was under way at the deletion may still seat the player, so matches are swept again after this long.
const SECOND_SWEEP_AFTER: Millis = 60_000;
/// A studio's token makes its player on sight, so the tombstone has to outlast the tokens that are about.
const EXTERNAL_TOMBSTONE_LIFE: Millis = 24 * 60 * 60 * 1000;
const NOTES_PER_COMMIT: usize = 500;
/// A sweep reads many friends and matches at once, so further deletions wait, which takes little memory.
const SWEEPS_AT_ONCE: usize = 64;

/// Takes a banned or deleted player out of matches.
#[async_trait::async_trait]
pub(crate) trait Unseat: Send + Sync {
    /// Leaves the player's matches that are not over. Safe to repeat.
    async fn leave_all(&self, player: PlayerId) -> Result<()>;

    /// Leaves the player's matches and erases its names. Safe to repeat; a deletion is retried until this succeeds.
    /// False if it had to pass over a match that only a newer replica can serve.
    async fn forget(&self, player: PlayerId) -> Result<bool>;
}

/// Hears of each deletion, at least once, after the player has been cleared out of other records.
#[async_trait::async_trait]
pub(crate) trait DeletionListener: Send + Sync {
    async fn deleted(&self, player: PlayerId, subject: Option<&Subject>, time: Millis) -> Result<()>;
}

pub(crate) struct Deletions {
    listeners: Vec<Arc<dyn DeletionListener>>,
    revocations: Arc<Revocations>,
    records: Arc<Repository>,
    accounts: Arc<Accounts>,
    friends: Friends,
    usernames: Usernames,
    sweeps: Semaphore,
}

impl Deletions {
    pub(super) fn new(
        records: Arc<Repository>,
        accounts: Arc<Accounts>,
        revocations: Arc<Revocations>,
        listeners: Vec<Arc<dyn DeletionListener>>,
    ) -> Self {
        let (friends, usernames) = (Friends::new(records.clone()), Usernames::new(records.clone()));
        Self { listeners, revocations, records, accounts, friends, usernames, sweeps: Semaphore::new(SWEEPS_AT_ONCE) }
    }

    pub async fn delete(&self, id: PlayerId, password: &str, from: IpAddr, matches: &dyn Unseat) -> Result<()> {
        let mut record = self.records.read(id).await?;
        // A loop, as a guest can become an account meanwhile.
        while record.deletion.is_none() {
            if !record.exists() {
                return Err(errors::deleted());
            }
            if !record.password_hash.is_empty() {
                self.accounts.check_password(&record.username, password, Some(&record), from).await?;
            }
            let erasing = self.records.update(id, |draft| {
                if draft.record.exists() && draft.record.password_hash == record.password_hash {
                    erase(id, draft, tombstone_life(&record));
                }
                Ok(Arc::new(draft.record.clone()))
            });
            record = erasing.await?;
        }
        self.finish(id, matches).await
    }

    /// Like [`Self::delete`], on the word of the studio's backend.
    pub async fn erase(&self, id: PlayerId, matches: &dyn Unseat) -> Result<()> {
        let erasing = self.records.update(id, |draft| {
            if draft.record.exists() {
                erase(id, draft, tombstone_life(&draft.record));
            }
            Ok(())
        });
        erasing.await?;
        self.finish(id, matches).await
    }

    /// Deletes a guest whose time is up, and otherwise sets the player's due time afresh.
    pub(super) async fn expire_guest(&self, id: PlayerId) -> Result<()> {
        let expiring = self.records.update(id, |draft| {
            if draft.expiry().is_some_and(|expiry| expiry <= clock::now()) {
                erase(id, draft, 0);
            } else if draft.record.exists() {
                draft.save_even_if_full();
            }
            Ok(())
        });
        expiring.await
    }

    /// Sweeps up after the player, if it is deleted, and removes its tombstone when the time has come.
    pub async fn finish(&self, id: PlayerId, matches: &dyn Unseat) -> Result<()> {
        let (began, tombstone) = (clock::now(), self.records.read(id).await?);
        let Some(deletion) = &tombstone.deletion else { return Ok(()) };
        let _turn = self.sweeps.acquire().await;
        if tombstone.unenforced {
            self.revocations.publish(id).await?;
        }
        while self.drop_notes(id).await? {}
        let claims = sweep(deletion.claims.clone(), |name| self.usernames.release(name, id)).await?;
        let friends = tombstone.links.iter().map(|link| link.player.clone()).collect();
        let friends = sweep(friends, |friend| self.friends.unlink(PlayerId(friend), id)).await?;
        let done = matches.forget(id).await? && claims.is_empty() && friends.is_empty();
        for listener in self.listeners.iter().filter(|_| !deletion.swept) {
            listener.deleted(id, tombstone.subject.as_ref(), deletion.time).await?;
        }
        let finishing = self.records.update(id, |draft| {
            if draft.record.deletion.as_ref().is_none_or(|own| own.time != deletion.time) {
                return Ok(());
            }
            draft.record.deletion = Some(Deletion { claims: claims.clone(), swept: true, ..*deletion });
            draft.record.subject = None;
            // A change to the ban since then is still to be enforced.
            draft.record.unenforced &= !tombstone.unenforced || draft.record.ban != tombstone.ban;
            draft.record.links.retain(|link| friends.contains(&link.player));
            let purge_time = Some(deletion.purge_time).filter(|&time| time > began);
            if !done {
                draft.due = Some(purge_time.unwrap_or(Millis::MAX).min(began + RETRY_NEWER));
            } else if purge_time.is_none() && draft.record.ban.is_some() {
                draft.start_afresh();
            } else if purge_time.is_none() {
                draft.replace(PlayerRecord::default());
            }
            draft.save_even_if_full();
            Ok(())
        });
        finishing.await
    }

    /// Drops some of a deleted player's notes of counted matches. False if there were none.
    async fn drop_notes(&self, id: PlayerId) -> Result<bool> {
        let index = ratings::counted_index(id);
        let notes = self.records.store().range(id.partition(), &index, &[], NOTES_PER_COMMIT).await?;
        if notes.is_empty() {
            return Ok(false);
        }
        let dropping = self.records.update(id, |draft| {
            if draft.record.deletion.is_some() {
                for member in notes.iter().cloned() {
                    draft.unindex(IndexEntry { index: index.clone(), member });
                }
                draft.save_even_if_full();
            }
            Ok(draft.record.deletion.is_some())
        });
        dropping.await
    }
}

/// Runs `step` on each id, passing over unreadable records. Gives the ids of those that a newer replica can read.
async fn sweep<F: Future<Output = Result<()>>>(ids: Vec<Bytes>, step: impl Fn(Uuid) -> F) -> Result<Vec<Bytes>> {
    let step = &step;
    let steps = stream::iter(ids).map(|stored| async move {
        let Ok(id) = Uuid::from_slice(&stored) else { return Ok(None) };
        let result = step(id).await;
        let newer = result.as_ref().is_err_and(|refusal| refusal.reason == ErrorReason::NewerFormat);
        skip_unreadable(result).map(|()| newer.then_some(stored))
    });
    Ok(steps.buffer_unordered(FRIENDS_AT_ONCE).try_collect::<Vec<_>>().await?.into_iter().flatten().collect())
}

fn tombstone_life(record: &PlayerRecord) -> Millis {
    if record.kind() == PlayerKind::External { EXTERNAL_TOMBSTONE_LIFE } else { SECOND_SWEEP_AFTER }
}

fn erase(id: PlayerId, draft: &mut Draft, tombstone_life: Millis) {
    let (time, old) = (clock::now(), std::mem::take(&mut draft.record));
    let claims = old.claims().map(|name| Bytes::copy_from_slice(name.as_bytes())).collect();
    let deletion = Deletion { time, claims, swept: false, purge_time: time + tombstone_life };
    old.ratings.iter().for_each(|rating| draft.unindex(ratings::rank(id, rating)));
    let is_external = old.kind() == PlayerKind::External;
    let mut tombstone = PlayerRecord { deletion: Some(deletion), links: old.links, ..Default::default() };
    // Only a studio's user can come back under the same id. Its ban must then still hold, and its old tokens must not.
    if is_external {
        (tombstone.subject, tombstone.ban, tombstone.unenforced) = (old.subject, old.ban, old.unenforced);
        if old.active_until > time {
            tombstone.active_until = old.active_until;
            tombstone.end_sessions();
        }
    }
    draft.replace(tombstone);
    draft.notify = true;
    draft.save_even_if_full();
}
