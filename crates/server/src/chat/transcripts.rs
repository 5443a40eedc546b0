//! The only code that reads or writes a table's chat. Its messages are the members of an index, which changes only along
//! with the transcript's record.

use std::sync::Arc;

use bytes::Bytes;
use parlor_proto::v1::{self as pb, ErrorReason};
use parlor_store::{Commit, Due, IndexEntry, Key, Outcome, Store};

use super::archived::{ArchivedChats, Whole};
use super::line::{Line, TRANSCRIPT};
use super::stored::{Author, Message, Transcript};
use crate::archive::Archive;
use crate::base::clock::{self, Millis};
use crate::base::ids::{MatchId, PlayerId};
use crate::base::locks::KeyLocks;
use crate::base::records::{self, Attempts, Loaded};
use crate::base::refusal::{Refusal, Result};
use crate::jobs::LEASE;
use crate::matches::Attachment;
use crate::matches::model::Match;

pub(super) const PAGE: usize = 200;

const MAX_PER_AUTHOR: u32 = 1_000;
const MAX_PER_TABLE: usize = 4_000;

pub(crate) struct Transcripts {
    store: Arc<dyn Store>,
    archived: Option<ArchivedChats>,
    locks: KeyLocks,
}

impl Transcripts {
    pub fn new(store: Arc<dyn Store>, archive: Option<Arc<Archive>>) -> Self {
        Self { store, archived: archive.map(ArchivedChats), locks: KeyLocks::new() }
    }

    pub(super) async fn read(&self, id: MatchId) -> Result<Loaded<Transcript>> {
        Loaded::read(&*self.store, key(id)).await
    }

    /// Up to `limit` of the messages after number `after`, as far as they are in the store.
    pub(super) async fn stored(&self, id: MatchId, after: u32, limit: usize) -> Result<Vec<Line>> {
        let first = after.saturating_add(1).to_be_bytes();
        Line::read_all(id, self.store.range(id.partition(), &index(id), &first, limit).await?)
    }

    /// Like [`Self::stored`], wherever they are.
    pub(super) async fn lines(&self, id: MatchId, after: u32, limit: usize) -> Result<Vec<Line>> {
        let lines = self.stored(id, after, limit).await?;
        if !lines.is_empty() {
            return Ok(lines);
        }
        Ok(self.in_archive(id).await?.lines.into_iter().filter(|line| line.number > after).take(limit).collect())
    }

    /// The archive, if the match has left the store. Before that, it has none of its chat.
    async fn archive_of(&self, id: MatchId) -> Result<Option<&ArchivedChats>> {
        let has_left = self.archived.is_some() && self.store.read(&id.key()).await?.is_none();
        Ok(self.archived.as_ref().filter(|_| has_left))
    }

    async fn in_archive(&self, id: MatchId) -> Result<Whole> {
        let Some(archived) = self.archive_of(id).await? else { return Ok(Whole::default()) };
        archived.read(id).await
    }

    /// All that was said at a table, whoever it was for.
    pub async fn all(&self, table: &Match) -> Result<Vec<pb::ChatMessage>> {
        let lines = self.lines(table.id, 0, MAX_PER_TABLE).await?;
        Ok(lines.iter().filter(|line| !line.is_erased(table)).map(|line| line.shown(table.id)).collect())
    }

    pub async fn said_by(&self, id: MatchId, author: PlayerId) -> Result<Vec<pb::ChatMessage>> {
        let lines = self.lines(id, 0, MAX_PER_TABLE).await?;
        Ok(lines.iter().filter(|line| line.author() == Some(author)).map(|line| line.shown(id)).collect())
    }

    /// Stores a message, unless one with this `request` is stored. Gives its number, and whether it is new.
    pub(super) async fn append(&self, id: MatchId, request: u64, message: &Message) -> Result<(u32, bool)> {
        let (_lock, mut attempts) = (self.locks.lock(&key(id)).await, Attempts::default());
        loop {
            let mut loaded = self.read(id).await?;
            let Whole { mut transcript, mut lines, .. } = match loaded.value.take() {
                Some(transcript) => Whole { transcript, ..Whole::default() },
                None => self.in_archive(id).await?,
            };
            if let Some(place) = transcript.requests.iter().position(|&earlier| earlier == request) {
                return Ok((place as u32 + 1, false));
            }
            let number = transcript.add(request, &message.author)?;
            lines.push(Line::new(number, message.clone()));
            let commit =
                Commit { index: entries(id, &lines), due: Due::At(clock::now() + LEASE), ..loaded.put(&transcript) };
            if self.store.commit(commit).await? == Outcome::Committed {
                return Ok((number, true));
            }
            attempts.after_conflict().await?;
        }
    }

    /// Moves the chat of an archived match to the archive. After a conflict it just comes due again.
    pub(super) async fn archive(&self, table: &Match) -> Result<()> {
        let Some(archived) = &self.archived else { return Ok(()) };
        // In this order, so that a slow run cannot undo a later one.
        let (old, mut loaded) = (archived.read(table.id).await?, self.read(table.id).await?);
        let Some(transcript) = loaded.value.take().filter(|it| it.delivered as usize == it.requests.len()) else {
            return Ok(());
        };
        let mut lines = self.stored(table.id, 0, MAX_PER_TABLE).await?;
        let unindex = entries(table.id, &lines);
        lines.retain(|line| !line.is_erased(table));
        // A store that was restored from a backup may have less.
        let is_behind = transcript.requests.len() < old.transcript.requests.len();
        if is_behind || archived.save(table.id, Whole { version: old.version, transcript, lines }).await? {
            let _ = self.store.commit(Commit { unindex, ..loaded.delete() }).await?;
        }
        Ok(())
    }

    /// Notes that the messages up to `number` are delivered. If those are all, the record is next due at `idle_until`.
    pub(super) async fn mark_delivered(&self, id: MatchId, number: u32, idle_until: Millis) -> Result<()> {
        let _lock = self.locks.lock(&key(id)).await;
        records::update(&*self.store, &key(id), |loaded: &mut Loaded<Transcript>| {
            let Some(mut transcript) = loaded.value.take() else { return Ok((None, ())) };
            let count = transcript.requests.len() as u32;
            transcript.delivered = transcript.delivered.max(number).min(count);
            let due = if transcript.delivered == count { Due::At(idle_until) } else { Due::Keep };
            Ok((Some(Commit { due, cleanup: true, ..loaded.put(&transcript) }), ()))
        })
        .await
    }
}

#[async_trait::async_trait]
impl Attachment for Transcripts {
    async fn forget(&self, id: MatchId, player: PlayerId) -> Result<()> {
        let mut attempts = Attempts::default();
        loop {
            let mut loaded = self.read(id).await?;
            let mut transcript = loaded.value.take().unwrap_or_default();
            if transcript.authors.extract_if(.., |author| author.player == player.as_bytes()).count() == 0 {
                break;
            }
            let mut lines = self.stored(id, 0, MAX_PER_TABLE).await?;
            lines.retain(|line| line.author() == Some(player));
            let commit = Commit { unindex: entries(id, &lines), cleanup: true, ..loaded.put(&transcript) };
            if self.store.commit(commit).await? == Outcome::Committed {
                break;
            }
            attempts.after_conflict().await?;
        }
        let Some(archived) = self.archive_of(id).await? else { return Ok(()) };
        archived.forget(id, player).await
    }

    async fn follow(&self, id: MatchId) -> Result<()> {
        records::update(&*self.store, &key(id), |loaded: &mut Loaded<Transcript>| {
            let soon =
                |transcript| Commit { due: Due::At(clock::now() + LEASE), cleanup: true, ..loaded.put(transcript) };
            Ok((loaded.value.as_ref().map(soon), ()))
        })
        .await
    }

    /// The record goes with the last page of messages.
    async fn delete(&self, id: MatchId) -> Result<()> {
        let mut attempts = Attempts::default();
        loop {
            let loaded = self.read(id).await?;
            let Some(transcript) = &loaded.value else { return Ok(()) };
            let members = self.store.range(id.partition(), &index(id), &[], PAGE).await?;
            let commit = if members.len() < PAGE { loaded.delete() } else { loaded.put(transcript) };
            let unindex = members.into_iter().map(|member| entry(id, member)).collect();
            if self.store.commit(Commit { unindex, cleanup: true, ..commit }).await? == Outcome::Conflict {
                attempts.after_conflict().await?;
            }
        }
    }
}

impl Transcript {
    /// Counts one more message, and gives its number.
    fn add(&mut self, request: u64, player: &Bytes) -> Result<u32> {
        let place = self.authors.iter().position(|author| author.player == player).unwrap_or_else(|| {
            self.authors.push(Author { player: player.clone(), messages: 0 });
            self.authors.len() - 1
        });
        let limit = |sentence: String| Err(Refusal::new(ErrorReason::LimitReached, sentence));
        if self.authors[place].messages >= MAX_PER_AUTHOR {
            return limit(format!("you have sent {MAX_PER_AUTHOR} messages at this table, which is the limit"));
        }
        if self.requests.len() >= MAX_PER_TABLE {
            return limit(format!("this table has {MAX_PER_TABLE} messages, which is the limit"));
        }
        self.authors[place].messages += 1;
        self.requests.push(request);
        Ok(self.requests.len() as u32)
    }
}

fn key(id: MatchId) -> Key {
    TRANSCRIPT.key(id.0)
}

fn index(id: MatchId) -> String {
    format!("chat:{id}")
}

fn entries(id: MatchId, lines: &[Line]) -> Vec<IndexEntry> {
    lines.iter().map(|line| entry(id, line.member.clone())).collect()
}

fn entry(id: MatchId, member: Bytes) -> IndexEntry {
    IndexEntry { index: index(id), member }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_author_cannot_use_up_the_table_and_a_table_has_its_own_limit() {
        let mut transcript = Transcript::default();
        let mut accepted =
            |author: u8| (0..2_000).take_while(|_| transcript.add(0, &vec![author].into()).is_ok()).count();
        assert_eq!([1, 2, 3, 4, 5].map(&mut accepted), [1_000, 1_000, 1_000, 1_000, 0]);
    }
}
