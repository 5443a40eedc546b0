//! A player's record while it is being changed, and the commit that stores it.

use parlor_store::{Commit, Due, IndexEntry};

use super::stored::{Ban, PlayerKind, PlayerRecord};
use crate::base::clock::{self, Millis};
use crate::base::records::Loaded;

/// How long a call has to finish what it recorded, before any replica takes it up.
pub(super) const HEAD_START: Millis = 5_000;
/// How soon work that needs a newer replica is tried again.
pub(super) const RETRY_NEWER: Millis = 60 * 60 * 1000;

/// Whoever changes a draft must also call one of its `save` methods. An empty record is an absent one.
pub(super) struct Draft {
    pub record: PlayerRecord,
    /// Whether the player's notice streams must look again.
    pub notify: bool,
    /// In place of the due time that follows from the record.
    pub due: Option<Millis>,
    pub index: Vec<IndexEntry>,
    unindex: Vec<IndexEntry>,
    changed: bool,
    even_if_full: bool,
    loaded: Loaded<PlayerRecord>,
    guest_retention: Millis,
}

impl Draft {
    pub fn new(mut loaded: Loaded<PlayerRecord>, guest_retention: Millis) -> Self {
        let record = loaded.value.take().unwrap_or_default();
        let (notify, due, index, unindex, changed, even_if_full) = Default::default();
        Self { record, notify, due, index, unindex, changed, even_if_full, loaded, guest_retention }
    }

    pub fn save(&mut self) {
        self.changed = true;
    }

    /// For a step that a full store must not refuse: it frees space, or ends work half done.
    pub fn save_even_if_full(&mut self) {
        (self.changed, self.even_if_full) = (true, true);
    }

    /// Keeps nothing of the old record, not even the fields that only a newer replica knows.
    pub fn replace(&mut self, record: PlayerRecord) {
        self.loaded.drop_unknown_fields();
        (self.record, self.due) = (record, None);
    }

    pub fn unindex(&mut self, entry: IndexEntry) {
        self.index.retain(|added| *added != entry);
        self.unindex.push(entry);
    }

    /// When an unused guest goes. Playing takes an access token, so no guest goes in the middle of it.
    pub fn expiry(&self) -> Option<Millis> {
        (self.record.kind() == PlayerKind::Guest).then(|| self.record.active_until.saturating_add(self.guest_retention))
    }

    /// `None` if there is nothing to store.
    pub fn commit(&self) -> Option<Commit> {
        self.changed.then(|| Commit {
            due: self.due.or_else(|| self.next_work()).map_or(Due::Never, Due::At),
            index: self.index.clone(),
            unindex: self.unindex.clone(),
            notify: self.notify,
            cleanup: self.even_if_full,
            ..if self.record == PlayerRecord::default() { self.loaded.delete() } else { self.loaded.put(&self.record) }
        })
    }

    fn next_work(&self) -> Option<Millis> {
        let PlayerRecord { deletion, sign_up, links, ban, unenforced, .. } = &self.record;
        match deletion {
            _ if *unenforced => Some(clock::now() + HEAD_START),
            Some(deletion) if deletion.swept => Some(deletion.purge_time),
            None if sign_up.is_none()
                && links.iter().all(|link| !link.pending)
                && self.record.links_to_end().next().is_none() =>
            {
                self.expiry().into_iter().chain(ban.as_ref().and_then(Ban::end)).min()
            }
            _ => Some(clock::now() + HEAD_START),
        }
    }
}
