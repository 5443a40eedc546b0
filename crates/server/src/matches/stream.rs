//! One viewer's stream of a match: gapless, once, in order and resumable.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{self, OptionFuture};
use futures_util::stream::{self, Stream};
use parlor_proto::v1 as pb;
use parlor_proto::v1::stream_events_response::Item;
use parlor_store::Store;
use tokio::sync::watch;
use tokio::time::{Instant, Sleep};

use super::access::{Access, Lookup};
use super::feed::{Feed, Feeds, Recent, SharedEvent};
use super::log::PAGE;
use super::model::EventId;
use super::seat_presence::SeatPresence;
use super::views::{self, Detail};
use crate::base::clock;
use crate::base::ids::{MatchId, PlayerId};
use crate::base::refusal::Result;
use crate::presence::{Hold, Mark, Presence};

pub(crate) struct Streams {
    access: Arc<Access>,
    feeds: Arc<Feeds>,
    presence: Arc<Presence>,
    heartbeat: Duration,
}

impl Streams {
    pub(super) fn new(
        store: Arc<dyn Store>,
        access: Arc<Access>,
        presence: Arc<Presence>,
        heartbeat: Duration,
    ) -> Self {
        Self { feeds: Arc::new(Feeds::new(store, access.repository.clone())), access, presence, heartbeat }
    }

    pub async fn open(&self, caller: Option<PlayerId>, request: &pb::StreamEventsRequest) -> Result<Box<EventStream>> {
        let lookup = Lookup { caller, match_id: &request.match_id, invite_code: &request.invite_code };
        let table = self.access.get(&lookup).await?;
        let detail = if request.omit_legal_moves { Detail::View } else { Detail::Moves };
        let (feed, recent) = self.feeds.follow(table.id);
        let mut stream = EventStream {
            access: self.access.clone(),
            heartbeat: self.heartbeat,
            caller,
            detail,
            snapshot: None,
            last: table.head,
            backlog: VecDeque::new(),
            behind: false,
            feed,
            recent,
            doubted: None,
            keeps_seat: caller.is_some() && table.seats_need_keeping(),
            _present: caller.map(|caller| {
                [Mark::online(caller), Mark::at_table(caller, table.id)].map(|mark| self.presence.hold(mark))
            }),
            seats: request.include_presence.then(|| Box::new(SeatPresence::new(&self.presence, &table))),
            ended: false,
            last_sent: Instant::now(),
            timer: Box::pin(tokio::time::sleep_until(Instant::now())),
        };
        if let Some(sequence) = request.after_sequence {
            stream.last = EventId { sequence, tag: request.after_tag };
            stream.read_log().await?;
        } else {
            stream.snapshot = Some(Box::new(views::snapshot(&table, caller, detail).await?));
        }
        stream.ended = table.is_over() && stream.last == table.head;
        stream.set_timer();
        Ok(Box::new(stream))
    }
}

/// What a stream that also waits for something else comes up with.
#[allow(clippy::large_enum_variant, reason = "it is taken apart at once")]
pub(crate) enum Step<T> {
    Send(pb::StreamEventsResponse),
    Other(T),
}

/// It reads only when its client does, and holds at most a page of events.
pub(crate) struct EventStream {
    access: Arc<Access>,
    heartbeat: Duration,
    caller: Option<PlayerId>,
    detail: Detail,
    /// To be sent first.
    snapshot: Option<Box<pb::Match>>,
    /// The last event that the client has.
    last: EventId,
    /// Events read from the log and not yet sent.
    backlog: VecDeque<Arc<SharedEvent>>,
    /// The log had more than the backlog holds.
    behind: bool,
    feed: Arc<Feed>,
    recent: watch::Receiver<Recent>,
    /// A head of the feed that the log did not bear out.
    doubted: Option<EventId>,
    /// The match was a waiting quick table or rematch when last read, so the stream keeps its player's seat.
    keeps_seat: bool,
    _present: Option<[Hold; 2]>,
    /// Set if the client asked who else is here.
    seats: Option<Box<SeatPresence>>,
    ended: bool,
    last_sent: Instant,
    /// Fires no later than the next heartbeat. It is not reset for each event, which would cost more than it saves.
    timer: Pin<Box<Sleep>>,
}

impl EventStream {
    pub fn match_id(&self) -> MatchId {
        self.feed.id
    }

    pub fn messages(self: Box<Self>) -> impl Stream<Item = Result<pb::StreamEventsResponse>> {
        stream::unfold(self, |mut stream| async move {
            let step = stream.next_or(future::pending::<Infallible>()).await?;
            Some((step.map(|Step::Send(message)| message), stream))
        })
    }

    /// The next message, or what `other` gives; `None` at the end. Only an idle stream turns to `other`, so it holds
    /// nothing that other streams wait for while its caller attends to that.
    pub async fn next_or<T>(&mut self, other: impl Future<Output = T>) -> Option<Result<Step<T>>> {
        if let Some(snapshot) = self.snapshot.take() {
            return Some(Ok(Step::Send(timed(Item::Snapshot(*snapshot)))));
        }
        if self.ended {
            return None;
        }
        let step = self.step(pin!(other)).await;
        self.ended |= step.is_err();
        Some(step)
    }

    async fn step<T>(&mut self, mut other: Pin<&mut impl Future<Output = T>>) -> Result<Step<T>> {
        loop {
            if let Some(shared) = self.backlog.pop_front() {
                return self.send(&shared).await.map(Step::Send);
            }
            if self.behind {
                Box::pin(self.read_log()).await?;
                continue;
            }
            self.backlog.shrink_to_fit();
            let (shared, head) = {
                let recent = self.recent.borrow_and_update();
                (recent.after(self.last), recent.head)
            };
            if let Some(shared) = shared {
                return self.send(&shared).await.map(Step::Send);
            }
            if head.is_some_and(|head| head != self.last) {
                Box::pin(self.read_log()).await?;
                if !self.backlog.is_empty() {
                    continue;
                }
                if std::mem::replace(&mut self.doubted, head) != head {
                    self.feed.unsure.notify_one();
                }
            }
            if let Some(presence) = self.seats.as_mut().and_then(|seats| seats.news()) {
                return Ok(Step::Send(pb::StreamEventsResponse {
                    item: Some(Item::Presence(presence)),
                    server_time: None,
                }));
            }
            tokio::select! {
                biased;
                Ok(()) = self.recent.changed() => {}
                Some(()) = OptionFuture::from(self.seats.as_ref().map(|seats| Box::pin(seats.changed()))) => {}
                () = &mut self.timer => {
                    if let Some(heartbeat) = Box::pin(self.on_timer()).await? {
                        return Ok(Step::Send(heartbeat));
                    }
                }
                other = &mut other => return Ok(Step::Other(other)),
            }
        }
    }

    async fn send(&mut self, shared: &SharedEvent) -> Result<pb::StreamEventsResponse> {
        (self.last, self.last_sent, self.ended) = (shared.event.id, Instant::now(), shared.event.is_end());
        if let Some(seats) = self.seats.as_mut().filter(|_| !shared.event.is_move()) {
            seats.follow(&shared.table);
        }
        let item = Some(Item::Event(shared.show(self.caller, self.detail).await?));
        Ok(pb::StreamEventsResponse { item, server_time: None })
    }

    /// Fills the backlog from the log, which also checks that the client's history still holds.
    async fn read_log(&mut self) -> Result<()> {
        let Feed { id, repository, .. } = &*self.feed;
        let (last, events) = repository.log.after(*id, self.last, PAGE).await?;
        (self.last, self.behind) = (last, events.len() == PAGE as usize);
        if !events.is_empty() {
            let table = repository.load(*id).await?;
            self.backlog.extend(events.into_iter().map(|event| SharedEvent::new(event, table.clone())));
        }
        Ok(())
    }

    /// Keeps a seat at a waiting table, and after enough silence gives a heartbeat, if the log has nothing new.
    async fn on_timer(&mut self) -> Result<Option<pb::StreamEventsResponse>> {
        let silent = self.last_sent.elapsed() >= self.heartbeat;
        let mut heartbeat = None;
        if silent || self.keeps_seat {
            let read = self.feed.repository.find(self.feed.id);
            // The shared read is younger than this stream's silence.
            let table = if self.keeps_seat {
                read.await?
            } else {
                self.feed.checked.get(self.heartbeat / 2, None, read).await?
            };
            if let Some(table) = table.as_ref().filter(|_| self.keeps_seat) {
                self.access.keep_seat(table, self.caller).await;
                self.keeps_seat = table.seats_need_keeping();
            }
            match table.filter(|table| table.head == self.last) {
                Some(table) if silent => {
                    let (EventId { sequence, tag }, deadline) = (self.last, table.deadline().map(clock::timestamp));
                    heartbeat = Some(timed(Item::Heartbeat(pb::Heartbeat { sequence, tag, deadline })));
                }
                Some(_) => {}
                None => self.read_log().await?,
            }
        }
        if silent {
            self.last_sent = Instant::now();
        }
        self.set_timer();
        Ok(heartbeat)
    }

    fn set_timer(&mut self) {
        let heartbeat = self.last_sent + self.heartbeat;
        let presence = Instant::now() + Duration::from_millis(self.feed.repository.policy.presence_period());
        self.timer.as_mut().reset(if self.keeps_seat { presence.min(heartbeat) } else { heartbeat });
    }
}

fn timed(item: Item) -> pb::StreamEventsResponse {
    pb::StreamEventsResponse { item: Some(item), server_time: Some(clock::timestamp(clock::now())) }
}
