//! The only code that reads or writes a table's chat. Its messages are the members of an index, which changes only along
//! with the transcript's record.

use std::sync::Arc;

use bytes::{Buf, Bytes};
use parlor_proto::v1::{self as pb, ErrorReason};
use parlor_store::{Commit, Due, IndexEntry, Key, Outcome, Store};

use super::stored::{Author, Message, Transcript};
use crate::base::clock::{self, Millis};
use crate::base::format::{self, UnknownFields};
use crate::base::ids::{Kind, MatchId, PlayerId};
use crate::base::locks::KeyLocks;
use crate::base::records::{self, Attempts, Loaded};
use crate::base::refusal::{Refusal, Result};
use crate::jobs::LEASE;
use crate::matches::Attachment;

pub(super) const TRANSCRIPT: Kind = Kind('c');
pub(super) const PAGE: usize = 200;

const MAX_PER_AUTHOR: u32 = 1_000;
const MAX_PER_TABLE: usize = 4_000;

/// A stored message.
pub(super) struct Line {
    pub number: u32,
    pub message: Message,
    member: Bytes,
}

impl Line {
    pub fn shown(&self, id: MatchId) -> pb::ChatMessage {
        self.message.shown(id, self.number)
    }
}

impl Message {
    pub(super) fn shown(&self, id: MatchId, number: u32) -> pb::ChatMessage {
        pb::ChatMessage {
            number,
            player_id: PlayerId::from_bytes(&self.author).map(|id| id.to_string()).unwrap_or_default(),
            text: self.text.clone(),
            time: Some(clock::timestamp(self.time)),
            match_id: id.to_string(),
        }
    }
}

pub(crate) struct Transcripts {
    store: Arc<dyn Store>,
    locks: KeyLocks,
}

impl Transcripts {
    pub fn new(store: Arc<dyn Store>) -> Self {
        Self { store, locks: KeyLocks::new() }
    }

    pub(super) async fn read(&self, id: MatchId) -> Result<Loaded<Transcript>> {
        Loaded::read(&*self.store, key(id)).await
    }

    /// Up to a page of the messages after number `after`.
    pub(super) async fn page(&self, id: MatchId, after: u32) -> Result<Vec<Line>> {
        let first = after.saturating_add(1).to_be_bytes();
        let read = |member: Bytes| {
            let mut rest = member.clone();
            let number = rest.try_get_u32().map_err(|_| Refusal::corrupt(key(id)))?;
            Ok(Line { number, message: format::decode(&key(id), &rest)?, member })
        };
        self.store.range(id.partition(), &index(id), &first, PAGE).await?.into_iter().map(read).collect()
    }

    async fn lines_where(&self, id: MatchId, wanted: impl Fn(&Message) -> bool) -> Result<Vec<Line>> {
        let (mut found, mut after) = (Vec::new(), Some(0));
        while let Some(last) = after {
            let page = self.page(id, last).await?;
            after = page.get(PAGE - 1).map(|line| line.number);
            found.extend(page.into_iter().filter(|line| wanted(&line.message)));
        }
        Ok(found)
    }

    /// All that was said at a table, or all that one `author` said, whoever it was for.
    pub async fn all(&self, id: MatchId, author: Option<PlayerId>) -> Result<Vec<pb::ChatMessage>> {
        let lines = self.lines_where(id, |message| author.is_none_or(|author| message.author == author.as_bytes()));
        Ok(lines.await?.iter().map(|line| line.shown(id)).collect())
    }

    /// Stores a message, unless one with this `request` is stored. Gives its number, and whether it is new.
    pub(super) async fn append(&self, id: MatchId, request: u64, message: &Message) -> Result<(u32, bool)> {
        let _lock = self.locks.lock(&key(id)).await;
        records::update(&*self.store, &key(id), |loaded: &mut Loaded<Transcript>| {
            let mut transcript = loaded.value.take().unwrap_or_default();
            if let Some(place) = transcript.requests.iter().position(|&earlier| earlier == request) {
                return Ok((None, (place as u32 + 1, false)));
            }
            let number = transcript.add(request, &message.author)?;
            let member = [&number.to_be_bytes()[..], &format::encode(message, &UnknownFields::default())].concat();
            let (index, due) = (vec![entry(id, member.into())], Due::At(clock::now() + LEASE));
            Ok((Some(Commit { index, due, ..loaded.put(&transcript) }), (number, true)))
        })
        .await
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
                return Ok(());
            }
            let lines = self.lines_where(id, |message| message.author == player.as_bytes()).await?;
            let unindex = lines.into_iter().map(|line| entry(id, line.member)).collect();
            if self.store.commit(Commit { unindex, cleanup: true, ..loaded.put(&transcript) }).await?
                == Outcome::Committed
            {
                return Ok(());
            }
            attempts.after_conflict().await?;
        }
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

/// A member is a message's number and then the message. That is part of the stored format.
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
