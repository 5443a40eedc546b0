//! Keeps a session subscribed to the records that this process listens to, and passes on what it hears.
//!
//! It reads the connection itself, because a cluster node also unsubscribes clients unasked, and a client library
//! that pairs replies with requests cannot tell those notices from answers.
//!
//! Redis may refuse a subscription, as when it is full. That key is then polled: it is tried again at each heartbeat,
//! and its listeners are told to read for themselves.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use bytes::{Buf, Bytes};
use futures_util::StreamExt;
use redis::{RedisResult, Value, cmd};
use tokio::io::{AsyncWriteExt, WriteHalf};
use tokio::sync::{mpsc, oneshot};

use super::connection::{Connection, Reason, Replies, Socket, explain, is_fatal, with_timeout};
use super::context::Context;
use super::keys::Partitions;
use super::session::HEARTBEAT;
use super::url::Address;
use crate::{Key, Signal};

/// The most subscriptions to change in one round trip, and the most refused ones to poll in one heartbeat.
const BATCH: usize = 512;

/// A key whose listeners have come or gone, and who waits for Redis to know.
type Update = (Key, Option<oneshot::Sender<()>>);

pub(super) struct Subscriber(mpsc::UnboundedSender<Update>);

impl Subscriber {
    /// The returned future does the work, until the connection fails.
    pub fn new(
        context: Arc<Context>,
        connection: Connection,
        session: String,
        partitions: Partitions,
    ) -> (Self, impl Future<Output = Reason>) {
        let (updates, queue) = mpsc::unbounded_channel();
        let address = connection.address.clone();
        let (writer, replies) = connection.split();
        let mut worker = Worker {
            context,
            address,
            session,
            writer,
            replies,
            subscribed: HashSet::new(),
            refused: HashSet::new(),
            retry_order: VecDeque::new(),
        };
        (Self(updates), async move { worker.serve(partitions, queue).await.err().unwrap_or_default() })
    }

    /// Says whether the key is now subscribed to or polled.
    pub async fn subscribe(&self, key: &Key) -> bool {
        let (done, confirmed) = oneshot::channel();
        self.0.send((key.clone(), Some(done))).is_ok() && confirmed.await.is_ok()
    }

    pub fn release(&self, key: Key) {
        let _ = self.0.send((key, None));
    }
}

struct Worker {
    context: Arc<Context>,
    address: Address,
    session: String,
    writer: WriteHalf<Box<dyn Socket>>,
    replies: Replies,
    /// What Redis has confirmed.
    subscribed: HashSet<Key>,
    /// Keys that Redis would not subscribe to or leave, and the order in which they are tried again.
    refused: HashSet<Key>,
    retry_order: VecDeque<Key>,
}

/// What came from Redis.
enum Incoming {
    /// A message, or the first half of an answer.
    Nothing,
    /// A command has been carried out.
    Done,
    /// A command has been refused.
    Refused(Reason),
    /// A subscription has ended: as the answer to a command, or because its slot has moved.
    Unsubscribed(Key),
}

impl Worker {
    async fn serve(
        &mut self,
        partitions: Partitions,
        mut queue: mpsc::UnboundedReceiver<Update>,
    ) -> Result<(), Reason> {
        for keys in self.context.listeners.keys(|key| partitions.contains(key.partition)).chunks(BATCH) {
            self.resubscribe(keys).await?;
        }
        let mut heartbeat = tokio::time::interval(HEARTBEAT);
        heartbeat.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        let mut batch = Vec::new();
        loop {
            tokio::select! {
                reply = self.replies.next() => if let Incoming::Unsubscribed(_) = self.receive(reply)? {
                    return Err(self.slot_moved());
                },
                _ = heartbeat.tick() => self.retry_refused().await?,
                count = queue.recv_many(&mut batch, BATCH) => {
                    if count == 0 {
                        return Ok(());
                    }
                    let (keys, waiting): (Vec<_>, Vec<_>) = batch.drain(..).unzip();
                    self.sync(&keys).await?;
                    for done in waiting.into_iter().flatten() {
                        let _ = done.send(());
                    }
                }
            }
        }
    }

    /// Tries the keys that have waited longest, and goes on while Redis takes them all. With none, it only pings.
    async fn retry_refused(&mut self) -> Result<(), Reason> {
        self.refused.retain(|key| self.context.listeners.has_listeners(key) || self.subscribed.contains(key));
        self.retry_order.retain(|key| self.refused.contains(key));
        loop {
            let count = self.retry_order.len().min(BATCH);
            let keys: Vec<_> = self.retry_order.drain(..count).inspect(|key| _ = self.refused.remove(key)).collect();
            let left = self.refused.len();
            self.resubscribe(&keys).await?;
            if left == 0 || self.refused.len() > left {
                return Ok(());
            }
        }
    }

    /// For keys whose commits may have gone unheard.
    async fn resubscribe(&mut self, keys: &[Key]) -> Result<(), Reason> {
        self.sync(keys).await?;
        keys.iter().for_each(|key| self.context.listeners.notify(key, Signal::Missed));
        Ok(())
    }

    /// Subscribes to those of `keys` that have listeners and leaves the others, then waits for the answer to a PING.
    async fn sync(&mut self, keys: &[Key]) -> Result<(), Reason> {
        let (mut commands, mut sent) = (Vec::new(), Vec::new());
        for key in keys.iter().collect::<HashSet<_>>() {
            let wanted = self.context.listeners.has_listeners(key);
            if wanted != self.subscribed.contains(key) {
                // Nothing is sent on the second channel. It lets a commit tell this subscriber from others.
                let channel = self.context.keys.channel(key);
                let mut command = cmd(if wanted { "SSUBSCRIBE" } else { "SUNSUBSCRIBE" });
                command.arg(&channel).arg([&*channel, &self.session].concat()).write_packed_command(&mut commands);
                sent.push((key, wanted));
            }
        }
        cmd("PING").write_packed_command(&mut commands);
        let written = with_timeout(async { self.writer.write_all(&commands).await.and(self.writer.flush().await) });
        written.await.map_err(|error| explain(&self.address, &error.into()))?;
        for (key, wanted) in sent {
            match self.answer((!wanted).then_some(key)).await? {
                Ok(()) if wanted => _ = self.subscribed.insert(key.clone()),
                Ok(()) => _ = self.subscribed.remove(key),
                Err(why) => {
                    self.context.subscribing.failed(format_args!("a subscription is polled until it is taken: {why}"));
                    if self.refused.insert(key.clone()) {
                        self.retry_order.push_back(key.clone());
                    }
                }
            }
        }
        // A refusal is a sign of life too. Redis refuses PING while it cannot save.
        self.answer(None).await.map(drop)
    }

    /// Reads up to the answer to the next command, which may be to leave a key. The inner error is a refusal.
    async fn answer(&mut self, leaving: Option<&Key>) -> Result<Result<(), Reason>, Reason> {
        loop {
            let reply = with_timeout(async { self.replies.next().await.transpose() }).await.transpose();
            match self.receive(reply)? {
                Incoming::Nothing => {}
                Incoming::Unsubscribed(key) if leaving != Some(&key) => return Err(self.slot_moved()),
                Incoming::Unsubscribed(_) | Incoming::Done => return Ok(Ok(())),
                Incoming::Refused(why) => return Ok(Err(why)),
            }
        }
    }

    /// Passes on a message, or says what else has come.
    fn receive(&self, reply: Option<RedisResult<Value>>) -> Result<Incoming, Reason> {
        let mut parts = match reply.unwrap_or(Ok(Value::Nil)).and_then(Value::extract_error) {
            Ok(Value::Array(parts)) => parts,
            Ok(_) => return Ok(Incoming::Done),
            Err(error) if matches!(error.code(), Some("MOVED" | "ASK")) => return Err(self.slot_moved()),
            Err(error) if is_fatal(&error) => return Err(explain(&self.address, &error)),
            Err(error) => return Ok(Incoming::Refused(explain(&self.address, &error))),
        };
        let [Value::BulkString(kind), Value::BulkString(channel), rest @ ..] = &mut parts[..] else {
            return Ok(Incoming::Nothing);
        };
        let (keys, session) = (&self.context.keys, self.session.as_bytes());
        // A command names two channels, and its answer ends with the second.
        Ok(match (&kind[..], channel.strip_suffix(session), rest) {
            (b"pong", ..) | (b"ssubscribe", Some(_), _) => Incoming::Done,
            (b"sunsubscribe", Some(channel), _) => {
                keys.key_of_channel(channel).map_or(Incoming::Nothing, Incoming::Unsubscribed)
            }
            (b"smessage", _, [Value::BulkString(message)]) if !message.starts_with(session) => {
                if let Some(key) = keys.key_of_channel(channel) {
                    // A publish does not wait for replicas, so where they count it only prompts a read, which does.
                    let entries = entries(std::mem::take(message).into(), session.len());
                    let entries = entries.filter(|_| self.context.min_replicas == 0);
                    self.context.listeners.notify(&key, entries.as_deref().map_or(Signal::Missed, Signal::Committed));
                }
                Incoming::Nothing
            }
            _ => Incoming::Nothing,
        })
    }

    fn slot_moved(&self) -> Reason {
        format!("a slot has left Redis at {}", self.address)
    }
}

/// The entries in a message: after the sender's session id, each with its length in four bytes.
fn entries(mut message: Bytes, id_length: usize) -> Option<Vec<Bytes>> {
    (message.len() >= id_length).then(|| message.advance(id_length))?;
    let mut entries = Vec::new();
    while !message.is_empty() {
        let length = message.try_get_u32().ok()? as usize;
        entries.push((length <= message.len()).then(|| message.split_to(length))?);
    }
    Some(entries)
}
