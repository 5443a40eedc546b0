//! The deliveries that wait or have failed: counting them, listing them, sending one again, and dropping some.

use std::sync::Arc;

use bytes::Bytes;
use clap::ValueEnum;
use futures_util::future::try_join_all;
use parlor_proto::admin::v1::{self as pb, DeliveryState};
use parlor_proto::v1::ErrorReason;
use prost::Message;
use uuid::Uuid;

use super::event_type::EventType;
use super::queue::{FAILED, RETRY_FOR, WAITING, WAITING_REMINDERS, read_member};
use super::sender::Sender;
use super::stored::Delivery;
use crate::base::clock::{self, Millis};
use crate::base::paging::Page;
use crate::base::records::Attempts;
use crate::base::refusal::{Refusal, Result, known_value, skip_unreadable};

const DROPS_AT_ONCE: usize = 128;

pub(crate) struct Backlog(Arc<Sender>);

/// For the whole service.
#[derive(Clone, Copy)]
pub(crate) struct Counts {
    pub waiting: u64,
    pub failed: u64,
}

impl Backlog {
    pub fn new(sender: Arc<Sender>) -> Self {
        let backlog = Self(sender);
        for event in EventType::value_variants().iter().filter(|_| backlog.is_sent_from_here()) {
            count_dropped(event.name().into(), 0);
        }
        backlog
    }

    pub fn is_sent_from_here(&self) -> bool {
        self.0.outlet.is_some()
    }

    pub async fn count(&self) -> Result<Counts> {
        let count = |index| self.0.queue.0.count_everywhere(index);
        let (waiting, reminders, failed) = tokio::try_join!(count(WAITING), count(WAITING_REMINDERS), count(FAILED))?;
        Ok(Counts { waiting: waiting + reminders, failed })
    }

    /// When the event of the oldest one that waits happened.
    pub async fn oldest(&self) -> Result<Option<Millis>> {
        let first = self.0.queue.members(&[WAITING, WAITING_REMINDERS], &[], 1).await?;
        Ok(first.first().and_then(|member| read_member(member)).map(|(time, _)| time))
    }

    pub async fn list(&self, request: &pb::ListDeliveriesRequest) -> Result<pb::ListDeliveriesResponse> {
        let indexes: &[_] = match known_value("state", request.state)? {
            DeliveryState::Unspecified => &[WAITING, WAITING_REMINDERS, FAILED],
            DeliveryState::Waiting => &[WAITING, WAITING_REMINDERS],
            DeliveryState::Failed => &[FAILED],
        };
        let page = Page::new(format!("deliveries {}", request.state), request.page_size, &request.page_token)?;
        let mut members = self.0.queue.members(indexes, &page.after, page.size + 1).await?;
        let next_page_token = page.cut(&mut members);
        let read = async |(_, id)| skip_unreadable(self.find(id).await);
        let found = try_join_all(members.iter().filter_map(|member| read_member(member)).map(read)).await?;
        Ok(pb::ListDeliveriesResponse { deliveries: found.into_iter().flatten().collect(), next_page_token })
    }

    async fn find(&self, id: Uuid) -> Result<Option<pb::Delivery>> {
        Ok(self.0.queue.read(id).await?.delivery().map(|delivery| shown(id, delivery)))
    }

    /// The id of a delivery that is stored, as it was typed.
    pub async fn look_up(&self, typed: &str) -> Result<Uuid> {
        if typed.trim().is_empty() {
            return Err(Refusal::bad_field("delivery_id", "is empty; send an id from ListDeliveries"));
        }
        let id = Uuid::try_parse(typed.trim()).map_err(|_| not_found())?;
        self.find(id).await?.map(|_| id).ok_or_else(not_found)
    }

    /// Makes a delivery due now, with a whole new round of tries.
    pub async fn redeliver(&self, id: Uuid) -> Result<pb::Delivery> {
        let mut attempts = Attempts::default();
        loop {
            let (mut slot, now) = (self.0.queue.read(id).await?, clock::now());
            let delivery = slot.delivery().cloned().ok_or_else(not_found)?;
            let delivery = Delivery { next_attempt: now, retry_until: now + RETRY_FOR, attempts: 0, ..delivery };
            if self.0.queue.put(&mut slot, delivery.clone()).await? {
                self.0.outlet.iter().for_each(|outlet| outlet.look_by(now));
                return Ok(shown(id, &delivery));
            }
            attempts.after_conflict().await?;
        }
    }

    /// Drops what is over the limit: reminders first, and then the oldest.
    pub(super) async fn trim(&self, limit: u64) -> Result<()> {
        let excess = async || self.count().await.map(|counts| (counts.waiting + counts.failed).saturating_sub(limit));
        let mut dropped = 0;
        for indexes in [&[WAITING_REMINDERS][..], &[WAITING, FAILED]] {
            let mut after = Bytes::new();
            while excess().await? > 0 {
                let page = self.0.queue.members(indexes, &after, DROPS_AT_ONCE).await?;
                let Some(last) = page.last() else { break };
                after = last.clone();
                // Counted again after the page is read, so that replicas which do this together drop the same ones.
                let doomed = page.iter().take(excess().await? as usize);
                let drops =
                    try_join_all(doomed.map(async |member| skip_unreadable(self.drop_one(member).await))).await?;
                dropped += drops.into_iter().filter(|&done| done).count();
            }
        }
        if dropped > 0 {
            tracing::error!(
                dropped,
                limit,
                "webhooks were dropped, as more are undelivered than --webhook-backlog allows"
            );
        }
        Ok(())
    }

    async fn drop_one(&self, member: &Bytes) -> Result<bool> {
        let Some((_, id)) = read_member(member) else { return Ok(false) };
        let mut attempts = Attempts::default();
        loop {
            let slot = self.0.queue.read(id).await?;
            let Some(delivery) = slot.delivery() else {
                return self.0.queue.remove_stray(&slot, member).await.map(|()| false);
            };
            if self.0.queue.remove(&slot).await? {
                count_dropped(delivery.r#type.clone(), 1);
                return Ok(true);
            }
            attempts.after_conflict().await?;
        }
    }
}

fn shown(id: Uuid, delivery: &Delivery) -> pb::Delivery {
    pb::Delivery {
        id: id.to_string(),
        r#type: delivery.r#type.clone(),
        state: if delivery.has_failed() { DeliveryState::Failed } else { DeliveryState::Waiting }.into(),
        create_time: Some(clock::timestamp(delivery.time)),
        attempts: delivery.attempts,
        last_error: delivery.last_error.clone(),
        next_attempt_time: (!delivery.has_failed()).then(|| clock::timestamp(delivery.next_attempt)),
        data: pb::WebhookData::decode(delivery.data.clone()).ok(),
    }
}

fn count_dropped(event_type: String, count: u64) {
    metrics::counter!("parlor_webhook_dropped_total", "type" => event_type).increment(count);
}

fn not_found() -> Refusal {
    Refusal::new(
        ErrorReason::DeliveryNotFound,
        "no delivery with this id waits or has failed; it may have been delivered",
    )
}
