//! Reading a match's log: catching up, and recognising what has been done before.

use std::sync::Arc;

use bytes::Bytes;
use parlor_proto::v1::ErrorReason;
use parlor_store::{Key, Store};

use super::mapping;
use super::model::{Command, Event, EventId, EventKind, Match, Submission};
use crate::archive::Archive;
use crate::base::format;
use crate::base::ids::MatchId;
use crate::base::refusal::{Refusal, Result};

/// The most events read at once, which bounds what a slow reader holds.
pub(super) const PAGE: u32 = 64;

pub(super) struct Log {
    pub store: Arc<dyn Store>,
    pub archive: Option<Arc<Archive>>,
}

pub(super) fn decode(key: &Key, entry: &Bytes) -> Result<Event> {
    mapping::read_event(format::decode(key, entry)?).ok_or_else(|| Refusal::corrupt(key))
}

impl Log {
    /// Reads up to `limit` events after `last`, and gives them along with `last`, whose tag is filled in if it was 0.
    /// Fails if the history does not pass through `last`.
    pub async fn after(&self, id: MatchId, last: EventId, limit: u32) -> Result<(EventId, Vec<Event>)> {
        let (key, own) = (id.key(), u32::from(last.sequence != 0));
        let entries = self.entries(id, last.sequence - own, limit + own).await?;
        let mut events = entries.iter().map(|entry| decode(&key, entry)).collect::<Result<Vec<_>>>()?;
        let start = match events.first() {
            _ if own == 0 => EventId::default(),
            Some(event) if last.tag == 0 || last.tag == event.id.tag => {
                EventId { tag: events.remove(0).id.tag, ..last }
            }
            _ => return Err(history_changed(last)),
        };
        let chained = events.iter().try_fold(start, |last, event| event.follows(last).then_some(event.id));
        chained.map(|_| (start, events)).ok_or_else(|| Refusal::corrupt(&key))
    }

    async fn entries(&self, id: MatchId, from: u32, limit: u32) -> Result<Vec<Bytes>> {
        let entries = self.store.read_log(&id.key(), from, limit).await?;
        match &self.archive {
            Some(archive) if entries.is_empty() && limit > 0 && self.store.read(&id.key()).await?.is_none() => {
                Box::pin(archive.log(id, from, limit)).await
            }
            _ => Ok(entries),
        }
    }

    /// The events of an earlier run of this command: of `unsure`, the last attempt's, if that was stored after all,
    /// or of a move that is being sent again.
    pub async fn done_before(
        &self,
        table: &Match,
        command: &Command,
        unsure: Vec<Event>,
    ) -> Result<Option<Vec<Event>>> {
        if let Some(first) = unsure.first() {
            match self.after(table.id, first.id, 0).await {
                Ok(_) => return Ok(Some(unsure)),
                Err(refusal) if refusal.reason == ErrorReason::HistoryChanged => {}
                Err(refusal) => return Err(refusal),
            }
        }
        match command {
            Command::Move(submission) => Ok(self.repeated(table, submission).await?.map(|event| vec![event])),
            _ => Ok(None),
        }
    }

    /// The seat's first move after the position that `submission` was chosen from, if it is this very move.
    async fn repeated(&self, table: &Match, submission: &Submission) -> Result<Option<Event>> {
        let mut last = submission.expected;
        let Some(mover) = table.participant(submission.player).filter(|_| last.sequence != 0) else { return Ok(None) };
        if last.sequence >= table.head.sequence {
            return if submission.is_from(table.head) { Ok(None) } else { Err(history_changed(last)) };
        }
        let last_move = mover.seat.and_then(|seat| table.seats.get(seat.index())).map_or(0, |state| state.last_move);
        loop {
            let (_, events) = self.after(table.id, last, last_move.saturating_sub(last.sequence).min(PAGE)).await?;
            let Some(newest) = events.last() else { return Ok(None) };
            last = newest.id;
            for event in events {
                if let EventKind::Moved { seat, made, automatic, .. } = &event.kind
                    && Some(*seat) == mover.seat
                {
                    let own = !automatic && table.seat_at(mover.player, &event) == mover.seat;
                    return Ok((own && *made == submission.chosen).then_some(event));
                }
            }
        }
    }
}

fn history_changed(last: EventId) -> Refusal {
    let sentence =
        format!("the match's history has no event {} with that tag; start again from a snapshot", last.sequence);
    Refusal::new(ErrorReason::HistoryChanged, sentence)
}
