//! Takes up the deliveries that are due again, whichever replica left them, and keeps the backlog within its limit.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use bytes::Bytes;
use parlor_engine::Seat;
use parlor_proto::admin::v1::WebhookData;
use prost::Message;
use rand::seq::SliceRandom;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::{sleep, timeout};

use super::backlog::Backlog;
use super::queue::{Queue, SCHEDULE, read_member};
use super::sender::{Outlet, Sender};
use super::stored::Delivery;
use crate::base::clock::{self, Millis};
use crate::base::ids::MatchId;
use crate::base::refusal::{Result, skip_unreadable};
use crate::base::telemetry::background_error;
use crate::matches::Repository;

const PAGE: usize = 256;
/// A look costs a command in every partition. A replica knows when its own deliveries are due, so these two bound only
/// how often it looks, and how late it finds those that another has left.
const SHORTEST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Millis = 10_000;
const PAUSE_AFTER_ERROR: Millis = 1_000;
const TRIM_EVERY: Duration = Duration::from_secs(2);

pub(crate) struct Dispatcher {
    queue: Queue,
    outlet: Arc<Outlet>,
    backlog: Backlog,
    matches: Arc<Repository>,
}

impl Dispatcher {
    /// `None` where webhooks are off.
    pub fn new(sender: &Arc<Sender>, matches: Arc<Repository>) -> Option<Self> {
        let (queue, outlet) = (sender.queue.clone(), sender.outlet.clone()?);
        Some(Self { queue, outlet, backlog: Backlog::new(sender.clone()), matches })
    }

    /// Works until it is dropped.
    pub async fn run(self) {
        let this = Arc::new(self);
        tokio::join!(this.dispatch(), this.trim());
    }

    async fn dispatch(self: &Arc<Self>) {
        let mut next_look = self.outlet.next_look.subscribe();
        loop {
            self.outlet.next_look.send_replace(clock::now() + LONGEST_PAUSE);
            if let Err(refusal) = self.take_up_due().await {
                background_error("webhook", refusal);
                self.outlet.look_by(clock::now() + PAUSE_AFTER_ERROR);
            }
            sleep(SHORTEST_PAUSE).await;
            loop {
                let wait = Duration::from_millis(next_look.borrow_and_update().saturating_sub(clock::now()));
                if timeout(wait, next_look.changed()).await.is_err() {
                    break;
                }
            }
        }
    }

    /// Goes through the schedule once, as far as it is due.
    async fn take_up_due(self: &Arc<Self>) -> Result<()> {
        let mut after = Some(Bytes::new());
        while let Some(from) = after {
            let (mut page, now) = (self.queue.members(&[SCHEDULE], &from, PAGE).await?, clock::now());
            let time = |member: &Bytes| read_member(member).map_or(0, |(time, _)| time);
            let later = page.split_off(page.partition_point(|member| time(member) <= now));
            later.first().into_iter().for_each(|next| self.outlet.look_by(time(next)));
            after = page.get(PAGE - 1).cloned();
            // So that replicas seldom reach for the same one at the same time.
            page.shuffle(&mut rand::rng());
            for member in page {
                let Ok(place) = self.outlet.places.clone().acquire_owned().await else { return Ok(()) };
                let trying = self.clone().try_again(member, place);
                tokio::spawn(async { trying.await.unwrap_or_else(|refusal| background_error("webhook", refusal)) });
            }
        }
        Ok(())
    }

    async fn try_again(self: Arc<Self>, member: Bytes, place: OwnedSemaphorePermit) -> Result<()> {
        let Some((due, id)) = read_member(&member) else { return Ok(()) };
        let mut slot = self.queue.read(id).await?;
        match slot.delivery().cloned() {
            None => self.queue.remove_stray(&slot, &member).await?,
            Some(delivery) if delivery.next_attempt != due => {}
            Some(delivery) if self.is_stale(&delivery).await? => drop(self.queue.remove(&slot).await?),
            Some(delivery) => {
                if self.outlet.take_lease(&mut slot, delivery).await? {
                    self.outlet.clone().attempt(slot, place).await;
                }
            }
        }
        Ok(())
    }

    /// Whether it reminds of a decision that has since been made.
    async fn is_stale(&self, delivery: &Delivery) -> Result<bool> {
        let Some((id, seat)) = delivery.is_reminder().then(|| reminded_seat(delivery)).flatten() else {
            return Ok(false);
        };
        let table = skip_unreadable(self.matches.find_stored(id).await)?;
        Ok(table.is_none_or(|table| table.awaited(seat, delivery.turn_since).is_none()))
    }

    async fn trim(&self) {
        loop {
            if self.outlet.backlog_grew.swap(false, Ordering::Relaxed)
                && let Err(refusal) = self.backlog.trim(self.outlet.max_backlog).await
            {
                background_error("webhook", refusal);
                self.outlet.backlog_grew.store(true, Ordering::Relaxed);
            }
            sleep(TRIM_EVERY).await;
        }
    }
}

fn reminded_seat(delivery: &Delivery) -> Option<(MatchId, Seat)> {
    let data = WebhookData::decode(delivery.data.clone()).ok()?;
    Some((MatchId::parse(&data.r#match?.id)?, Seat(data.players.first()?.seat?.try_into().ok()?)))
}
