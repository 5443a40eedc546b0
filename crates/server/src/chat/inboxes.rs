//! A record per player of where something was lately said to it. It holds numbers and no words.

use std::ops::RangeInclusive;
use std::sync::Arc;

use parlor_store::{Commit, Due, Key, Store};

use super::stored::{Inbox, InboxEntry};
use crate::base::clock::{self, Millis};
use crate::base::ids::{Kind, MatchId, PlayerId};
use crate::base::locks::KeyLocks;
use crate::base::records::{self, Loaded};
use crate::base::refusal::Result;
use crate::jobs::Jobs;

const INBOX: Kind = Kind('i');

/// A stream that falls further behind than these two misses notices. `ListChat` still has the messages.
const KEEP_FOR: Millis = 60 * 60_000;
const MAX_TABLES: usize = 200;

pub(crate) struct Inboxes {
    store: Arc<dyn Store>,
    locks: KeyLocks,
}

impl Inboxes {
    pub(super) fn new(store: Arc<dyn Store>) -> Self {
        Self { store, locks: KeyLocks::new() }
    }

    pub fn key(player: PlayerId) -> Key {
        INBOX.key(player.0)
    }

    /// The tables, each with the numbers of its recent messages.
    pub async fn of(&self, player: PlayerId) -> Result<Vec<(MatchId, RangeInclusive<u32>)>> {
        let inbox = Loaded::<Inbox>::read(&*self.store, Self::key(player)).await?.value.unwrap_or_default();
        Ok(inbox
            .entries
            .iter()
            .filter_map(|it| Some((MatchId::from_bytes(&it.match_id)?, it.first..=it.last)))
            .collect())
    }

    pub(super) async fn add(&self, player: PlayerId, id: MatchId, numbers: RangeInclusive<u32>) -> Result<()> {
        let _lock = self.locks.lock(&Self::key(player)).await;
        records::update(&*self.store, &Self::key(player), |loaded: &mut Loaded<Inbox>| {
            let mut entries = loaded.value.take().unwrap_or_default().entries;
            let mut entry = InboxEntry { match_id: id.to_bytes(), first: *numbers.start(), last: *numbers.end() };
            for earlier in entries.extract_if(.., |earlier| earlier.match_id == id.as_bytes()) {
                (entry.first, entry.last) = (entry.first.min(earlier.first), entry.last.max(earlier.last));
            }
            entries.push(entry);
            entries.drain(..entries.len().saturating_sub(MAX_TABLES));
            let inbox = Inbox { entries, time: clock::now() };
            Ok((Some(Commit { due: Due::At(inbox.time + KEEP_FOR), notify: true, ..loaded.put(&inbox) }), ()))
        })
        .await
    }

    pub(super) fn register(self: &Arc<Self>, jobs: &mut Jobs) {
        jobs.on(INBOX, "inbox", self, |this, id| async move { this.expire(PlayerId(id)).await });
    }

    async fn expire(&self, player: PlayerId) -> Result<()> {
        records::update(&*self.store, &Self::key(player), |loaded: &mut Loaded<Inbox>| {
            let commit = match loaded.value.as_ref().map(|inbox| (inbox, inbox.time.saturating_add(KEEP_FOR))) {
                Some((inbox, end)) if end > clock::now() => {
                    Commit { due: Due::At(end), cleanup: true, ..loaded.put(inbox) }
                }
                _ => Commit { notify: true, ..loaded.delete() },
            };
            Ok((Some(commit), ()))
        })
        .await
    }
}
