//! Remembers what this replica last committed to each watched match, so that the next move and the players' notices
//! need not read it.
//!
//! It is only a guess. A commit's version check proves it right, and a refusal is checked by a fresh read.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use parlor_proto::v1::MatchState;
use parlor_store::Version;

use super::model::{EventId, Match};
use crate::base::clock::Millis;
use crate::base::format::UnknownFields;
use crate::base::ids::MatchId;

/// A match, with what a commit on it needs of its record.
pub(super) struct Versioned {
    pub table: Arc<Match>,
    /// `None` for a table that is being opened.
    pub version: Option<Version>,
    /// The due time last written to the store.
    pub scheduled: Millis,
    /// Under which state it is indexed. Version 0.1.0 keeps no such index, and leaves this unspecified.
    pub indexed_as: MatchState,
    pub unknown: UnknownFields,
}

#[derive(Default)]
pub(super) struct LastCommits(Mutex<HashMap<MatchId, Option<Versioned>>>);

impl LastCommits {
    pub fn watch(&self, id: MatchId) {
        self.0.lock().insert(id, None);
    }

    pub fn unwatch(&self, id: MatchId) {
        self.0.lock().remove(&id);
    }

    pub fn put(&self, committed: Versioned) {
        if let Some(entry) = self.0.lock().get_mut(&committed.table.id) {
            *entry = Some(committed);
        }
    }

    pub fn take(&self, id: MatchId) -> Option<Versioned> {
        self.0.lock().get_mut(&id)?.take()
    }

    pub fn table(&self, id: MatchId) -> Option<Arc<Match>> {
        Some(self.0.lock().get(&id)?.as_ref()?.table.clone())
    }

    /// Drops the guess if the match is known to have gone on to `head` without it.
    pub fn heard(&self, id: MatchId, head: EventId) {
        if let Some(entry) = self.0.lock().get_mut(&id) {
            entry.take_if(|committed| committed.table.head != head);
        }
    }
}
