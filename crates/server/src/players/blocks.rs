//! Blocking a player. One commit to the blocker's record decides it, and keeps that record due until their friendship
//! has been ended too.

use std::sync::Arc;

use parlor_proto::v1::ErrorReason;

use super::friends::Friends;
use super::repository::Repository;
use super::{errors, profile};
use crate::base::ids::PlayerId;
use crate::base::refusal::{Refusal, Result, skip_unreadable};

const MAX_BLOCKED: usize = 1_000;

pub(crate) struct Blocks {
    records: Arc<Repository>,
    friends: Friends,
}

impl Blocks {
    pub(super) fn new(records: Arc<Repository>) -> Self {
        Self { friends: Friends::new(records.clone()), records }
    }

    /// Whether `blocker` blocks `other`. One whose record cannot be read blocks nobody.
    pub async fn holds(&self, blocker: PlayerId, other: PlayerId) -> Result<bool> {
        Ok(skip_unreadable(self.records.read(blocker).await)?.blocks(other.as_bytes()))
    }

    /// Gives the id of the one who is now blocked.
    pub async fn block(&self, caller: PlayerId, typed: &str) -> Result<PlayerId> {
        self.records.caller(caller).await?;
        let other = self.records.profile(profile::parse_id(typed)?).await?.ok_or_else(errors::not_found)?.id;
        if other == caller {
            return Err(errors::own_id());
        }
        let blocking = self.records.update(caller, |draft| {
            let Err(place) = draft.record.place_of_block(other.as_bytes()) else { return Ok(()) };
            if !draft.record.exists() {
                return Err(errors::deleted());
            }
            if draft.record.blocked.len() >= MAX_BLOCKED {
                let sentence = format!("you block {MAX_BLOCKED} players, which is the limit; unblock one first");
                return Err(Refusal::new(ErrorReason::LimitReached, sentence));
            }
            draft.record.blocked.insert(place, other.to_bytes());
            draft.notify = true;
            draft.save();
            Ok(())
        });
        blocking.await?;
        self.friends.end(caller, other).await.map(|()| other)
    }

    pub async fn unblock(&self, caller: PlayerId, typed: &str) -> Result<()> {
        let (own, other) = (self.records.caller(caller).await?, profile::parse_id(typed)?);
        if !own.blocks(other) {
            return Ok(());
        }
        // A request that came meanwhile must not turn up now.
        self.friends.end(caller, other).await?;
        let unblocking = self.records.update(caller, |draft| {
            if let Ok(place) = draft.record.place_of_block(other.as_bytes()) {
                draft.record.blocked.remove(place);
                draft.notify = true;
                draft.save_even_if_full();
            }
            Ok(())
        });
        unblocking.await
    }

    /// Ends the friendships that a call was cut off from ending.
    pub(super) async fn finish(&self, id: PlayerId) -> Result<()> {
        let record = self.records.read(id).await?;
        let others: Vec<_> = record.links_to_end().filter_map(|link| PlayerId::from_bytes(&link.player)).collect();
        for other in others {
            self.friends.end(id, other).await?;
        }
        Ok(())
    }
}
