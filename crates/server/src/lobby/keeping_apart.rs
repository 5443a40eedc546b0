//! Keeps players who block each other from meeting in quick match.
//!
//! A queue says only who blocks anybody at all. So most callers read no record for this, and the others a few.

use std::collections::HashMap;

use futures_util::future::try_join_all;

use super::stored::{Queue, QueuedPlayer};
use crate::base::ids::PlayerId;
use crate::base::refusal::{Result, skip_unreadable};
use crate::players::{Players, Profile};

/// Beyond these, whoever has not been read is avoided for now. A table that waits tries again every few seconds.
const READS_PER_ROUND: usize = 32;
const ROUNDS: usize = 3;

/// Those who look for a table together, and what is known of whom they may meet.
pub(super) struct Party<'a> {
    members: Vec<&'a Profile>,
    /// Whether each of these blocks a member.
    objects: HashMap<PlayerId, bool>,
    rounds: usize,
}

impl<'a> Party<'a> {
    pub fn new(members: impl IntoIterator<Item = &'a Profile>) -> Self {
        Self { members: members.into_iter().collect(), objects: HashMap::new(), rounds: 0 }
    }

    pub fn may_meet(&self, other: &QueuedPlayer) -> bool {
        PlayerId::from_bytes(&other.id).is_some_and(|id| {
            let objects = other.has_blocks && self.objects.get(&id).is_none_or(|&objects| objects);
            !objects && self.members.iter().all(|member| !member.blocks(id))
        })
    }

    /// Those in the queue whose records have to be read first.
    pub fn unread(&self, queue: &Queue) -> Vec<PlayerId> {
        let blockers = queue.tables.iter().flat_map(|table| &table.players).filter(|other| other.has_blocks);
        let is_unread = |id: &PlayerId| !self.objects.contains_key(id) && self.members.iter().all(|one| one.id != *id);
        let unread = blockers.filter_map(|other| PlayerId::from_bytes(&other.id)).filter(is_unread);
        unread.take(if self.rounds < ROUNDS { READS_PER_ROUND } else { 0 }).collect()
    }

    pub async fn read(&mut self, players: &Players, ids: Vec<PlayerId>) -> Result<()> {
        let read = async |id| skip_unreadable(players.profile(id).await).map(|profile| (id, profile));
        for (id, profile) in try_join_all(ids.into_iter().map(read)).await? {
            self.objects.insert(id, profile.is_some_and(|other| self.members.iter().any(|one| other.blocks(one.id))));
        }
        self.rounds += 1;
        Ok(())
    }
}
