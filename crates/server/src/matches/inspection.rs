//! Any match and its events, as the studio's staff read them.

use std::sync::Arc;

use parlor_proto::admin::v1::InspectMatchResponse;
use parlor_proto::v1::{self as pb, ErrorReason};
use prost::Message;

use super::log::PAGE;
use super::model::{EventId, Match};
use super::repository::Repository;
use super::views::{self, Detail, Viewer};
use crate::base::limiter::Limiter;
use crate::base::paging::Page;
use crate::base::refusal::{Refusal, Result};

/// Leaves room for the snapshot and one more event, within what gRPC clients take by default.
const PAGE_BYTES: usize = 3 << 20;
const AT_ONCE: usize = 2;
const MAX_WAITING: usize = 64;

pub(crate) struct Inspections {
    repository: Arc<Repository>,
    limiter: Limiter,
}

impl Inspections {
    pub(super) fn new(repository: Arc<Repository>) -> Self {
        Self { repository, limiter: Limiter::new(AT_ONCE, MAX_WAITING, "this replica has too many matches to inspect") }
    }

    /// A game whose code fails is the likeliest to need a look, so that costs only the views.
    pub async fn inspect(&self, table: &Match, reveal: bool, token: &str) -> Result<InspectMatchResponse> {
        let page = Page::new(format!("events of {}", table.id), 0, token)?;
        let _turn = self.limiter.turn().await?;
        let spectator = Viewer::new(None, Detail::View);
        match self.read(table, Some(if reveal { spectator.with_secrets() } else { spectator }), &page).await {
            Err(refusal) if refusal.reason == ErrorReason::GameFault || table.rules.code().is_err() => {
                Ok(InspectMatchResponse { game_error: refusal.sentence, ..self.read(table, None, &page).await? })
            }
            answer => answer,
        }
    }

    /// Without a viewer, none of the game's code is run.
    async fn read(&self, table: &Match, viewer: Option<Viewer>, page: &Page) -> Result<InspectMatchResponse> {
        let snapshot = match viewer {
            Some(viewer) => views::snapshot_for(table, viewer).await?,
            None => views::summary(table, None),
        };
        let (mut events, mut bytes, mut last) = (Vec::<pb::Event>::new(), 0, read_cursor(&page.after));
        while last.sequence < table.head.sequence && bytes < PAGE_BYTES {
            let (_, read) =
                self.repository.log.after(table.id, last, PAGE.min(table.head.sequence - last.sequence)).await?;
            if read.is_empty() {
                return Err(Refusal::corrupt(table.id.key()));
            }
            for event in read {
                let shown = match viewer {
                    _ if bytes >= PAGE_BYTES => break,
                    Some(viewer) => views::event(table, &event, viewer).await?,
                    None => views::event_without_game(table, &event),
                };
                (bytes, last) = (bytes + shown.encoded_len(), event.id);
                events.push(shown);
            }
        }
        let next_page_token = (last.sequence < table.head.sequence).then(|| page.token(&cursor(last)));
        Ok(InspectMatchResponse {
            r#match: Some(views::with_labels(snapshot, table)),
            events,
            next_page_token: next_page_token.unwrap_or_default(),
            game_error: String::new(),
        })
    }
}

fn cursor(last: EventId) -> Vec<u8> {
    [last.sequence.to_be_bytes(), last.tag.to_be_bytes()].concat()
}

fn read_cursor(cursor: &[u8]) -> EventId {
    match cursor.as_chunks().0 {
        &[sequence, tag] => EventId { sequence: u32::from_be_bytes(sequence), tag: u32::from_be_bytes(tag) },
        _ => EventId::default(),
    }
}
