//! Stores new deliveries, and makes the tries.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use parlor_proto::admin::v1::WebhookData;
use parlor_store::Store;
use prost::Message;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};
use uuid::Uuid;

use super::event_type::EventType;
use super::queue::{DELIVERY, Queue, RETRY_FOR, Slot};
use super::receiver::{Answer, Receiver};
use super::settings::Config;
use super::stored::Delivery;
use crate::base::clock::{self, Millis};
use crate::base::refusal::Result;
use crate::base::telemetry::background_error;
use crate::jobs::{Jobs, LEASE};

/// How many tries a replica has under way. Each takes a thread while it waits for its answer.
const AT_ONCE: u32 = 32;
/// A try that goes wrong keeps its place for so long. So a dead receiver costs little, however long the backlog is.
const REST: Duration = Duration::from_secs(1);
/// The wait before the next try doubles from the one to the other.
const FIRST_WAIT: Millis = 1_000;
const LONGEST_WAIT: Millis = 10 * 60_000;
const WARN_EVERY: Millis = 10_000;

pub(crate) struct Sender {
    pub(super) queue: Queue,
    /// `None` where webhooks are off. Such a replica still stores what others left in an outbox, for them to send.
    pub(super) outlet: Option<Arc<Outlet>>,
}

/// What a replica with a `--webhook-url` sends with.
pub(super) struct Outlet {
    queue: Queue,
    receiver: Receiver,
    lease: Millis,
    pub places: Arc<Semaphore>,
    pub max_backlog: u64,
    /// When the schedule is next worth a look.
    pub next_look: watch::Sender<Millis>,
    /// Something was left undelivered since the backlog was last held against its limit.
    pub backlog_grew: AtomicBool,
    warned: AtomicU64,
}

impl Sender {
    pub fn new(store: Arc<dyn Store>, config: Option<Config>) -> Self {
        let queue = Queue(store);
        Self { outlet: config.map(|config| Arc::new(Outlet::new(queue.clone(), config))), queue }
    }

    pub fn register(self: &Arc<Self>, jobs: &mut Jobs) {
        jobs.on(DELIVERY, "webhook", self, |this, id| async move { this.queue.expire(id).await });
    }

    /// Stores a delivery, unless one with this id is stored. If there is room, its first try begins at once.
    pub(super) async fn submit(&self, id: Uuid, event: Event) -> Result<()> {
        let now = clock::now();
        let place =
            self.outlet.as_ref().and_then(|outlet| Some((outlet, outlet.places.clone().try_acquire_owned().ok()?)));
        let delivery = Delivery {
            r#type: event.kind.name().into(),
            time: event.time,
            data: event.data.encode_to_vec().into(),
            next_attempt: now + place.as_ref().map_or(0, |(outlet, _)| outlet.lease),
            retry_until: now + RETRY_FOR,
            turn_since: event.turn_since,
            ..Delivery::default()
        };
        let mut slot = Slot::empty(id);
        if self.queue.put(&mut slot, delivery).await? {
            match place {
                Some((outlet, place)) => drop(tokio::spawn(outlet.clone().attempt(slot, place))),
                None => self.outlet.iter().for_each(|outlet| outlet.left_until(now)),
            }
        }
        Ok(())
    }

    /// Completes when the tries that are under way have ended. No other begins after it.
    pub async fn finish(&self) {
        if let Some(outlet) = &self.outlet {
            outlet.places.acquire_many(AT_ONCE).await.map(|places| places.forget()).ok();
        }
    }
}

/// What a new delivery tells of.
pub(super) struct Event {
    pub kind: EventType,
    pub time: Millis,
    pub data: WebhookData,
    /// For a reminder, the event with which the decision began; otherwise 0.
    pub turn_since: u32,
}

impl Outlet {
    fn new(queue: Queue, Config { url, signer, timeout, max_backlog, .. }: Config) -> Self {
        ["delivered", "retried", "failed"].into_iter().for_each(|result| count_attempts(result, 0));
        Self {
            queue,
            receiver: Receiver::new(url, signer, timeout, AT_ONCE as usize),
            lease: clock::millis(timeout) + LEASE,
            places: Arc::new(Semaphore::new(AT_ONCE as usize)),
            max_backlog,
            next_look: watch::Sender::new(0),
            backlog_grew: AtomicBool::new(true),
            warned: AtomicU64::new(0),
        }
    }

    pub fn look_by(&self, time: Millis) {
        self.next_look.send_if_modified(|next| std::mem::replace(next, time.min(*next)) > time);
    }

    /// Notes that a delivery is left to wait until `time`.
    pub fn left_until(&self, time: Millis) {
        self.backlog_grew.store(true, Ordering::Relaxed);
        self.look_by(time);
    }

    /// Has a delivery to this replica alone for one try, unless another was quicker.
    pub async fn take_lease(&self, slot: &mut Slot, delivery: Delivery) -> Result<bool> {
        self.queue.put(slot, Delivery { next_attempt: clock::now() + self.lease, ..delivery }).await
    }

    /// Tries a delivery whose lease is held, and stores how that went. If it cannot, the lease runs out.
    pub async fn attempt(self: Arc<Self>, slot: Slot, _place: OwnedSemaphorePermit) {
        let Some(delivery) = slot.delivery().cloned() else { return };
        let (this, id, sent, began) = (self.clone(), slot.id, delivery.clone(), Instant::now());
        let answer = tokio::task::spawn_blocking(move || this.receiver.post(id, &sent)).await;
        metrics::histogram!("parlor_webhook_seconds").record(began.elapsed());
        let (cause, gone) = match answer {
            Ok(Answer::Accepted) => {
                count_attempts("delivered", 1);
                return self.queue.remove(&slot).await.map_or_else(|error| background_error("webhook", error), drop);
            }
            Ok(Answer::Gone) => ("HTTP 410".into(), true),
            Ok(Answer::Failed(cause)) => (cause, false),
            Err(_) => ("the server hit a fault".into(), false),
        };
        let stored = self.went_wrong(slot, Delivery { last_error: cause, ..delivery }, gone).await;
        stored.unwrap_or_else(|error| background_error("webhook", error));
        tokio::time::sleep(REST).await;
    }

    async fn went_wrong(&self, mut slot: Slot, mut delivery: Delivery, gone: bool) -> Result<()> {
        let now = clock::now();
        let next = next_attempt(&delivery, now).filter(|_| !gone);
        (delivery.next_attempt, delivery.attempts) = (next.unwrap_or(0), delivery.attempts.saturating_add(1));
        count_attempts(if next.is_some() { "retried" } else { "failed" }, 1);
        if now.abs_diff(self.warned.load(Ordering::Relaxed)) >= WARN_EVERY {
            self.warned.store(now, Ordering::Relaxed);
            let (id, r#type, cause) = (slot.id, &delivery.r#type, &delivery.last_error);
            tracing::warn!(%id, r#type, cause, will_retry = next.is_some(), "a webhook was not delivered");
        }
        self.queue.put(&mut slot, delivery).await?;
        self.left_until(next.unwrap_or(Millis::MAX));
        Ok(())
    }
}

/// When to try again after a try that has just gone wrong, unless that was the last.
fn next_attempt(delivery: &Delivery, now: Millis) -> Option<Millis> {
    (now < delivery.retry_until).then(|| now + LONGEST_WAIT.min(FIRST_WAIT << delivery.attempts.min(20)))
}

fn count_attempts(result: &'static str, count: u64) {
    metrics::counter!("parlor_webhook_attempts_total", "result" => result).increment(count);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tries_begin_a_second_apart_slow_down_to_ten_minutes_and_stop_after_three_days() {
        let (mut delivery, mut times) = (Delivery { retry_until: RETRY_FOR, ..Delivery::default() }, vec![0]);
        while let Some(next) = next_attempt(&delivery, times[times.len() - 1]) {
            delivery.attempts += 1;
            times.push(next);
        }
        assert_eq!(times[..4], [0, 1_000, 3_000, 7_000]);
        assert_eq!(times.windows(2).map(|pair| pair[1] - pair[0]).max(), Some(LONGEST_WAIT));
        assert!((RETRY_FOR..RETRY_FOR + LONGEST_WAIT).contains(&times[times.len() - 1]));
    }
}
