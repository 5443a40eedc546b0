//! The whole record of a match that is over.

use std::sync::Arc;

use parlor_proto::v1::{self as pb, ErrorReason};
use prost::Message;

use super::model::{EventId, Match};
use super::repository::Repository;
use super::views::{self, Detail, Viewer};
use crate::base::ids::PlayerId;
use crate::base::limiter::Limiter;
use crate::base::refusal::{Refusal, Result};

/// What gRPC clients take by default, less room for the framing. A longer export leaves its events' views out.
const MAX_BYTES: usize = 4 * 1024 * 1024 - 128 * 1024;
const MAX_BYTES_WITHOUT_VIEWS: usize = 32 << 20;
const PAGE: u32 = 512;

/// A long match takes tens of megabytes while its export is built.
const AT_ONCE: usize = 2;
const MAX_WAITING: usize = 64;

pub(crate) struct Exports {
    repository: Arc<Repository>,
    limiter: Limiter,
}

impl Exports {
    pub(super) fn new(repository: Arc<Repository>) -> Self {
        Self { repository, limiter: Limiter::new(AT_ONCE, MAX_WAITING, "this replica has too many exports to make") }
    }

    pub async fn export(&self, table: &Match, caller: Option<PlayerId>) -> Result<pb::ExportMatchResponse> {
        if !table.is_over() {
            let sentence = "the match is not over, so its record is still secret; export it after its Ended event";
            return Err(Refusal::new(ErrorReason::MatchNotOver, sentence));
        }
        let _turn = self.limiter.turn().await?;

        // A built-in game opens its secrets at its end by itself.
        let viewer = Viewer::new(caller.and_then(|caller| table.seat_of(caller)), Detail::View);
        let viewer = if table.rules.is_built_in() { viewer } else { viewer.with_secrets() };
        let snapshot = views::snapshot_for(table, viewer).await?;
        let (mut events, mut bytes) = (Vec::<pb::Event>::new(), snapshot.encoded_len());
        let (mut last, mut detail) = (EventId::default(), Detail::View);
        while last != table.head {
            let (_, page) = self.repository.log.after(table.id, last, PAGE).await?;
            last = page.last().ok_or_else(|| Refusal::corrupt(table.id.key()))?.id;
            for event in &page {
                let seat = caller.and_then(|caller| table.seat_at(caller, event));
                let shown = views::event(table, event, Viewer::new(seat, detail).with_secrets()).await?;
                bytes += shown.encoded_len();
                events.push(shown);
                if bytes > MAX_BYTES && detail == Detail::View {
                    events.iter_mut().filter_map(|event| event.position.as_mut()).for_each(|at| at.view = None);
                    (detail, bytes) = (Detail::Summary, events.iter().map(Message::encoded_len).sum());
                }
            }
            if bytes > MAX_BYTES_WITHOUT_VIEWS {
                let most = MAX_BYTES_WITHOUT_VIEWS >> 20;
                let sentence = format!("the match's moves and effects take over {most} MiB; read it with StreamEvents");
                return Err(Refusal::new(ErrorReason::LimitReached, sentence));
            }
        }
        Ok(pb::ExportMatchResponse { r#match: Some(snapshot), events })
    }
}
