//! Friendships.
//!
//! Both players' records list a friendship, but only the one with the lower id decides it, so racing changes have one
//! order. A change takes three commits: it is made there and marked as pending, it is copied to the other record, and
//! the mark is cleared.

use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use parlor_proto::v1::{self as pb, ErrorReason, Friendship};

use super::draft::RETRY_NEWER;
use super::repository::Repository;
use super::stored::{FriendLink, PlayerRecord};
use super::{errors, profile};
use crate::base::clock;
use crate::base::ids::PlayerId;
use crate::base::refusal::{Refusal, Result, skip_unreadable};

/// Friends and sent requests: what a player has chosen.
pub(super) const MAX_FRIENDS: usize = 1000;
/// Received requests are counted apart, so that strangers cannot use up the room for friends.
pub(super) const MAX_REQUESTS: usize = 200;
pub(super) const FRIENDS_AT_ONCE: usize = 64;

pub(crate) struct Friends {
    records: Arc<Repository>,
}

/// What became of a change. Friendships are as the deciding player sees them.
enum Change {
    Made(Friendship),
    /// The deciding player is gone, or has no room.
    Refused,
    /// The other player is gone, or has no room for this.
    NotCopied(Friendship),
}

impl Friends {
    pub(super) fn new(records: Arc<Repository>) -> Self {
        Self { records }
    }

    pub async fn add(&self, caller: PlayerId, typed: &str) -> Result<pb::Friend> {
        let (other, player) = self.check_add(caller, typed).await?;
        let seen = |friendship| if caller < other { friendship } else { reverse(friendship) };
        let changed = self.change(caller.min(other), caller.max(other), |before| seen(added(seen(before)))).await?;
        let friendship = match changed.map(seen) {
            // One of the two was deleted, or ran out of room, since the check.
            None => return Err(self.check_add(caller, typed).await.err().unwrap_or_else(too_many_requests)),
            // Undone already: by a removal, or by someone who found no room for the copy.
            Some(Friendship::Unspecified) => self.check_add(caller, typed).await.map(|_| Friendship::Sent)?,
            Some(Friendship::Mutual) => Friendship::Mutual,
            Some(_) => Friendship::Sent,
        };
        Ok(pb::Friend { player: Some(player), friendship: friendship.into(), online: false })
    }

    pub async fn remove(&self, caller: PlayerId, typed: &str) -> Result<()> {
        self.records.caller(caller).await?;
        self.end(caller, profile::parse_id(typed)?).await
    }

    pub(super) async fn end(&self, own: PlayerId, other: PlayerId) -> Result<()> {
        let removed = self.change(own.min(other), own.max(other), |_| Friendship::Unspecified).await;
        self.unlink_if_corrupt(removed.map(drop), own, other).await
    }

    /// Checks that both players exist and have room, and gives the other one.
    async fn check_add(&self, caller: PlayerId, typed: &str) -> Result<(PlayerId, pb::Player)> {
        let (own, other) = (self.records.caller(caller).await?, profile::parse_id(typed)?);
        if other == caller {
            return Err(errors::own_id());
        }
        own.refuse_own_block(other)?;
        let own = own.record;
        let theirs = self.records.profile(other).await?.ok_or_else(errors::not_found)?;
        let wanted = added(own.friendship(other));
        if !own.has_room(other, wanted) {
            let sentence = format!("you have {MAX_FRIENDS} friends and sent requests; remove one first");
            return Err(Refusal::new(ErrorReason::LimitReached, sentence));
        }
        if !theirs.record.has_room(caller, reverse(wanted)) {
            return Err(too_many_requests());
        }
        Ok((other, theirs.public()))
    }

    /// Applies `change` to the friendship as `low` sees it. `None` if either player is gone or has no room.
    async fn change(
        &self,
        low: PlayerId,
        high: PlayerId,
        change: impl Fn(Friendship) -> Friendship,
    ) -> Result<Option<Friendship>> {
        match self.try_change(low, high, change).await? {
            Change::Made(friendship) => Ok(Some(friendship)),
            Change::Refused => Ok(None),
            Change::NotCopied(refused) => {
                let undo = |now| if now == refused { Friendship::Unspecified } else { now };
                self.try_change(low, high, undo).await.map(|_| None)
            }
        }
    }

    async fn try_change(
        &self,
        low: PlayerId,
        high: PlayerId,
        change: impl Fn(Friendship) -> Friendship,
    ) -> Result<Change> {
        let name = high.to_string();
        let deciding = self.records.update(low, |draft| {
            let before = draft.record.friendship(high);
            let after = change(before);
            if !draft.record.exists() || !draft.record.has_room(high, after) {
                return Ok(None);
            }
            if after != before || (draft.record.is_pending(high) && !draft.record.change_ids.contains_key(&name)) {
                draft.record.set_link(high, after, true);
                draft.record.change_ids.insert(name.clone(), rand::random());
                draft.notify = true;
                if after == before || after == Friendship::Unspecified {
                    draft.save_even_if_full()
                } else {
                    draft.save()
                }
            }
            Ok(Some((after, draft.record.change_ids.get(&name).copied())))
        });
        let Some((after, change_id)) = deciding.await? else { return Ok(Change::Refused) };
        let Some(change_id) = change_id else { return Ok(Change::Made(after)) };
        if let Some(refused) = self.copy(low, high).await? {
            return Ok(Change::NotCopied(refused));
        }
        // A later change has another id, and whoever made it clears its mark.
        let clearing = self.records.update(low, |draft| {
            if draft.record.change_ids.get(&name) == Some(&change_id) {
                draft.record.set_link(high, after, false);
                draft.save_even_if_full();
            }
            Ok(Change::Made(draft.record.friendship(high)))
        });
        clearing.await
    }

    /// Brings the copy in line with the deciding record, or gives the friendship that it cannot take.
    ///
    /// The copy is read first, and written even if it looks right. So whoever read an older decision has also read an
    /// older version of the copy, and cannot write over this one.
    async fn copy(&self, low: PlayerId, high: PlayerId) -> Result<Option<Friendship>> {
        let read_decision = || self.records.read(low);
        let copying = self.records.update_with(high, read_decision, |draft, decider| {
            let (decided, copy) = (decider.friendship(high), &mut draft.record);
            if !decider.exists() || !decider.is_pending(high) {
                return Ok(None);
            }
            if !copy.exists() || (copy.link(low).is_none() && !copy.has_room(low, reverse(decided))) {
                return Ok((decided != Friendship::Unspecified).then_some(decided));
            }
            copy.set_link(low, reverse(decided), false);
            draft.notify = true;
            draft.save_even_if_full();
            Ok(None)
        });
        copying.await
    }

    /// Finishes the changes that calls left pending in a player's record.
    pub(super) async fn copy_pending(&self, id: PlayerId) -> Result<()> {
        let record = self.records.read(id).await?;
        let pending = record.links.iter().filter(|link| link.pending && record.exists());
        let others: Option<Vec<_>> = pending.map(|link| PlayerId::from_bytes(&link.player)).collect();
        let copy = |other| async move {
            let copied = self.change(id, other, |same| same).await.map(drop);
            skip_unreadable(self.unlink_if_corrupt(copied, id, other).await.map(|()| true))
        };
        let copies = stream::iter(others.ok_or_else(|| Refusal::corrupt(id.key()))?).map(copy);
        if !copies.buffer_unordered(FRIENDS_AT_ONCE).try_collect::<Vec<_>>().await?.contains(&false) {
            return Ok(());
        }
        let postponing = self.records.update(id, |draft| {
            if draft.record.exists() {
                draft.due = Some(clock::now() + RETRY_NEWER);
                draft.save_even_if_full();
            }
            Ok(())
        });
        postponing.await
    }

    /// A friend whose record is damaged must not keep a place in the list, or its holder due, for ever.
    async fn unlink_if_corrupt(&self, result: Result<()>, holder: PlayerId, other: PlayerId) -> Result<()> {
        match result {
            Err(refusal) if refusal.reason == ErrorReason::CorruptData => self.unlink(holder, other).await,
            result => result,
        }
    }

    /// Takes a player who is gone out of another's record, which is written in any case, for the reason in `copy`.
    pub(super) async fn unlink(&self, holder: PlayerId, gone: PlayerId) -> Result<()> {
        let unlinking = self.records.update(holder, |draft| {
            if draft.record.exists() {
                draft.record.set_link(gone, Friendship::Unspecified, false);
                draft.notify = true;
                draft.save_even_if_full();
            }
            Ok(())
        });
        unlinking.await
    }
}

impl PlayerRecord {
    fn place_of(&self, other: PlayerId) -> std::result::Result<usize, usize> {
        self.links.binary_search_by(|link| link.player[..].cmp(other.as_bytes()))
    }

    fn link(&self, other: PlayerId) -> Option<&FriendLink> {
        self.links.get(self.place_of(other).ok()?)
    }

    fn friendship(&self, other: PlayerId) -> Friendship {
        self.link(other).map_or(Friendship::Unspecified, FriendLink::friendship)
    }

    fn is_pending(&self, other: PlayerId) -> bool {
        self.link(other).is_some_and(|link| link.pending)
    }

    pub(super) fn set_link(&mut self, other: PlayerId, friendship: Friendship, pending: bool) {
        let link = FriendLink { player: other.to_bytes(), friendship: friendship.into(), pending };
        let old = self.place_of(other).map_or_else(|place| place..place, |place| place..place + 1);
        self.links.splice(old, (pending || friendship != Friendship::Unspecified).then_some(link));
        self.change_ids.remove(&other.to_string());
    }

    fn has_room(&self, other: PlayerId, wanted: Friendship) -> bool {
        let (alike, most): (&[_], _) = match wanted {
            Friendship::Unspecified => return true,
            Friendship::Received => (&[Friendship::Received], MAX_REQUESTS),
            Friendship::Sent | Friendship::Mutual => (&[Friendship::Sent, Friendship::Mutual], MAX_FRIENDS),
        };
        // The hidden requests of blocked players take no room, and are bounded by the limit on blocks.
        let counts = |link: &&FriendLink| alike.contains(&link.friendship()) && !self.blocks(&link.player);
        alike.contains(&self.friendship(other)) || self.links.iter().filter(counts).count() < most
    }
}

fn added(before: Friendship) -> Friendship {
    match before {
        Friendship::Unspecified | Friendship::Sent => Friendship::Sent,
        Friendship::Received | Friendship::Mutual => Friendship::Mutual,
    }
}

/// The same friendship from the other side.
pub(super) fn reverse(friendship: Friendship) -> Friendship {
    match friendship {
        Friendship::Sent => Friendship::Received,
        Friendship::Received => Friendship::Sent,
        same => same,
    }
}

fn too_many_requests() -> Refusal {
    let sentence = format!("that player has {MAX_REQUESTS} unanswered friend requests; ask them to add you instead");
    Refusal::new(ErrorReason::LimitReached, sentence)
}
