//! One feed per watched match and replica: one subscription, and the newest events for all its streams to share.
//!
//! The log is the truth. A notification is taken only if it continues the feed's history; otherwise the feed reads the
//! log. A feed never waits for a stream, and a stream that falls behind reads the log by itself.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use futures_util::TryFutureExt;
use parking_lot::Mutex;
use parlor_proto::v1::{self as pb, ErrorReason};
use parlor_store::{Key, Listener, Signal, Store};
use tokio::sync::{Notify, OnceCell, watch};

use super::log::{self, PAGE};
use super::model::{Event, EventId, Match};
use super::repository::Repository;
use super::views::{self, Detail, Viewer};
use crate::base::cache::Cached;
use crate::base::ids::{MatchId, PlayerId};
use crate::base::refusal::Result;
use crate::base::telemetry::background_error;

const RETRY: Duration = Duration::from_millis(200);

/// A feed keeps a few events, and more the more streams it has, as some of them will lag.
const KEPT: std::ops::RangeInclusive<usize> = 4..=256;

pub(super) struct Feeds {
    store: Arc<dyn Store>,
    repository: Arc<Repository>,
    by_match: Mutex<HashMap<MatchId, Arc<Feed>>>,
}

pub(super) struct Feed {
    pub id: MatchId,
    pub repository: Arc<Repository>,
    key: Key,
    recent: watch::Sender<Recent>,
    /// Asks the feed's task to read the log.
    pub unsure: Notify,
    /// The read that vouches for its streams' heartbeats.
    pub checked: Cached<Option<Arc<Match>>>,
}

/// What a feed knows.
#[derive(Default)]
pub(super) struct Recent {
    /// Where its history ends; `None` until it has subscribed and looked.
    pub head: Option<EventId>,
    /// The match, with everyone who is in `events`.
    table: Option<Arc<Match>>,
    events: VecDeque<Arc<SharedEvent>>,
}

/// An event on its way to streams.
pub(super) struct SharedEvent {
    pub event: Event,
    pub table: Arc<Match>,
    for_spectators: OnceCell<Box<pb::Event>>,
}

impl SharedEvent {
    pub fn new(event: Event, table: Arc<Match>) -> Arc<Self> {
        Arc::new(Self { event, table, for_spectators: OnceCell::new() })
    }

    /// The event as `caller` sees it. All spectators share one redaction.
    pub async fn show(&self, caller: Option<PlayerId>, detail: Detail) -> Result<pb::Event> {
        let seat = caller.and_then(|caller| self.table.seat_at(caller, &self.event));
        let redact = || {
            metrics::counter!("parlor_redactions_total").increment(1);
            views::event(&self.table, &self.event, Viewer::new(seat, detail))
        };
        if seat.is_some() {
            return redact().await;
        }
        let shared = self.for_spectators.get_or_try_init(|| Box::pin(redact().map_ok(Box::new))).await?;
        Ok(pb::Event::clone(shared))
    }
}

impl Recent {
    /// The event that continues the history ending at `last`, if it is at hand.
    pub fn after(&self, last: EventId) -> Option<Arc<SharedEvent>> {
        let offset = last.sequence.checked_sub(self.events.front()?.event.id.sequence.checked_sub(1)?)?;
        self.events.get(offset as usize).filter(|shared| shared.event.follows(last)).cloned()
    }

    /// Takes the event if it is the very next one.
    fn push(&mut self, event: Event, streams: usize) -> bool {
        let Some(table) = self.table.clone().filter(|_| self.head.is_some_and(|head| event.follows(head))) else {
            return false;
        };
        metrics::counter!("parlor_feed_events_total").increment(1);
        self.head = Some(event.id);
        while self.events.len() >= streams.clamp(*KEPT.start(), *KEPT.end()) {
            self.events.pop_front();
        }
        self.events.push_back(SharedEvent::new(event, table));
        true
    }
}

impl Feeds {
    pub fn new(store: Arc<dyn Store>, repository: Arc<Repository>) -> Self {
        Self { store, repository, by_match: Mutex::default() }
    }

    /// Follows a match. The receiver changes with each event, and each time the feed has checked the log.
    pub fn follow(self: &Arc<Self>, id: MatchId) -> (Arc<Feed>, watch::Receiver<Recent>) {
        let mut feeds = self.by_match.lock();
        let feed = feeds.entry(id).or_insert_with(|| {
            let (recent, unsure, checked) = Default::default();
            let feed =
                Arc::new(Feed { id, repository: self.repository.clone(), key: id.key(), recent, unsure, checked });
            self.repository.last_commits.watch(id);
            tokio::spawn(self.clone().run(feed.clone()));
            feed
        });
        (feed.clone(), feed.recent.subscribe())
    }

    async fn run(self: Arc<Self>, feed: Arc<Feed>) {
        let unwatched = async {
            loop {
                feed.recent.closed().await;
                let mut feeds = self.by_match.lock();
                if feed.recent.is_closed() {
                    self.repository.last_commits.unwatch(feed.id);
                    return feeds.remove(&feed.id);
                }
            }
        };
        let listening = async {
            let _subscription = loop {
                match self.store.subscribe(&feed.key, feed.clone()).await {
                    Ok(subscription) => break subscription,
                    Err(error) => background_error("feed", error),
                }
                tokio::time::sleep(RETRY).await;
            };
            loop {
                match Box::pin(feed.catch_up()).await {
                    Ok(true) => feed.unsure.notified().await,
                    Ok(false) => {}
                    Err(refusal) if refusal.is_outage() => {
                        background_error("feed", refusal);
                        tokio::time::sleep(RETRY).await;
                    }
                    Err(_) => {
                        // At a head that no stream has, each reads the log and meets the fault for itself.
                        feed.recent.send_replace(Recent { head: Some(EventId::default()), ..Recent::default() });
                        feed.unsure.notified().await;
                    }
                }
            }
        };
        tokio::select! {
            _ = unwatched => {}
            () = listening => {}
        }
    }
}

impl Feed {
    /// Reads what the feed has missed, and says whether that was all.
    async fn catch_up(&self) -> Result<bool> {
        let head = self.recent.borrow().head.filter(|head| head.sequence != 0);
        let missed = match head {
            Some(head) => match self.repository.log.after(self.id, head, PAGE).await {
                Err(refusal) if refusal.reason == ErrorReason::HistoryChanged => None,
                read => Some(read?.1),
            },
            None => None,
        };
        let only_moves = missed.as_ref().is_some_and(|events| events.iter().all(Event::is_move));
        let table = if only_moves { None } else { Some(self.repository.load(self.id).await?) };
        let complete = missed.as_ref().is_none_or(|events| events.len() < PAGE as usize);
        let streams = self.recent.receiver_count();
        self.recent.send_modify(|recent| match missed {
            Some(events) => {
                recent.table = table.or(recent.table.take());
                let streams = streams.max(events.len());
                events.into_iter().for_each(|event| _ = recent.push(event, streams));
            }
            None => *recent = Recent { head: table.as_ref().map(|table| table.head), table, events: VecDeque::new() },
        });
        self.repository.last_commits.heard(self.id, self.recent.borrow().head.unwrap_or_default());
        Ok(complete)
    }
}

impl Listener for Feed {
    fn hear(&self, signal: Signal<'_>) {
        let take = |entry| {
            // Only a move can be shown without reading who sits at the table now.
            let Some(event) = log::decode(&self.key, entry).ok().filter(Event::is_move) else { return false };
            self.repository.last_commits.heard(self.id, event.id);
            let streams = self.recent.receiver_count();
            self.recent.send_if_modified(|recent| recent.push(event, streams))
        };
        if !matches!(signal, Signal::Committed(entries) if entries.iter().all(take)) {
            self.unsure.notify_one();
        }
    }
}
