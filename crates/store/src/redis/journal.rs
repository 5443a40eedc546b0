//! Hears of every commit while a backup is taken. `commit.lua` publishes its keys and arguments if anyone listens.

use std::sync::Arc;

use bytes::{Buf, Bytes};
use futures_util::StreamExt;
use futures_util::future::try_join_all;
use redis::{Value, cmd};
use tokio::io::{AsyncWriteExt, WriteHalf};

use super::connection::{Replies, Socket, explain, with_timeout};
use super::context::Context;
use super::keys::{Contents, Keys};
use super::routes::Routes;
use super::session::Session;
use crate::Partition;
use crate::backup::Error;
use crate::backup::item::{Action, Item, Members, Put, Update};
use crate::backup::sink::Sink;

pub(super) struct Journal<'a> {
    keys: &'a Keys,
    primaries: Vec<Primary>,
}

/// A connection of its own to one primary. Redis keeps what it has not read yet, up to a limit.
struct Primary {
    session: Arc<Session>,
    partitions: Vec<Partition>,
    writer: WriteHalf<Box<dyn Socket>>,
    replies: Replies,
}

impl<'a> Journal<'a> {
    /// It has every commit that is made after this returns.
    pub async fn open(context: &'a Context, routes: &Routes) -> Result<Self, Error> {
        let mut primaries = Vec::<Primary>::new();
        for partition in Partition::all() {
            let session = routes.await_session(partition).await.map_err(Error::new)?;
            match primaries.iter_mut().find(|primary| Arc::ptr_eq(&primary.session, &session)) {
                Some(primary) => primary.partitions.push(partition),
                None => {
                    let (writer, replies) = context.connect(&session.address).await.map_err(Error::new)?.split();
                    primaries.push(Primary { session, partitions: vec![partition], writer, replies });
                }
            }
        }
        for primary in &mut primaries {
            for partition in primary.partitions.clone() {
                primary.send(cmd("SSUBSCRIBE").arg(context.keys.journal(partition))).await?;
            }
            // What comes before the answer is older than every copy.
            primary.send(&cmd("PING")).await?;
            while primary.next_message().await?.is_some() {}
        }
        Ok(Self { keys: &context.keys, primaries })
    }

    /// Passes on every commit up to now.
    pub async fn drain(&mut self, sink: &Sink) -> Result<(), Error> {
        // All are asked first, so that they stop at nearly the same moment.
        try_join_all(self.primaries.iter_mut().map(async |primary| primary.send(&cmd("PING")).await)).await?;
        for primary in &mut self.primaries {
            while let Some(message) = primary.next_message().await? {
                let items = items_of(self.keys, message);
                for item in
                    items.ok_or_else(|| Error::new("a replica of another version writes here; use its `parlor`"))?
                {
                    sink.send(item).await?;
                }
            }
        }
        Ok(())
    }

    /// Drains it a last time, and fails if a failover or a moving slot may have hidden a key or a commit.
    pub async fn close(mut self, routes: &Routes, sink: &Sink) -> Result<(), Error> {
        self.drain(sink).await?;
        for Primary { session, partitions, .. } in self.primaries {
            for partition in partitions {
                // A slot that is being moved redirects every key that it lacks.
                let served = session.send(cmd("GET").arg(self.keys.scratch(partition)), false).await.is_ok();
                if !served || !routes.session(partition).is_ok_and(|now| Arc::ptr_eq(&now, &session)) {
                    return Err(Error::new("Redis failed over or moved a slot during the backup; take it again"));
                }
            }
        }
        Ok(())
    }
}

impl Primary {
    async fn send(&mut self, command: &redis::Cmd) -> Result<(), Error> {
        let sending = async {
            self.writer.write_all(&command.get_packed_command()).await?;
            self.writer.flush().await
        };
        with_timeout(sending).await.map_err(|error| self.lost(error))
    }

    /// The next commit, or `None` at the answer to a PING.
    async fn next_message(&mut self) -> Result<Option<Bytes>, Error> {
        loop {
            let reply = with_timeout(async { self.replies.next().await.unwrap_or(Ok(Value::Nil)) }).await;
            let reply = reply.map_err(|error| self.lost(error))?.extract_error();
            let reply = reply.map_err(|error| Error::new(explain(&self.session.address, &error)))?;
            let mut parts = reply.into_sequence().unwrap_or_default();
            match (parts.pop(), parts.first()) {
                (Some(Value::BulkString(message)), Some(Value::BulkString(kind))) if kind == b"smessage" => {
                    return Ok(Some(message.into()));
                }
                (_, Some(Value::BulkString(kind))) if kind == b"pong" => return Ok(None),
                (_, Some(Value::BulkString(kind))) if kind == b"ssubscribe" => {}
                _ => return Err(self.lost("it ended the subscription")),
            }
        }
    }

    fn lost(&self, why: impl std::fmt::Display) -> Error {
        Error::new(format!(
            "lost track of the commits on Redis at {}: {why}; take the backup again, and if its output is slow, raise \
             Redis's client-output-buffer-limit for pubsub",
            self.session.address
        ))
    }
}

/// A message is the number of keys (4 bytes), and then each key and argument of `commit.lua`, after its length.
fn items_of(keys: &Keys, mut message: Bytes) -> Option<Vec<Item>> {
    let (key_count, mut fields) = (message.try_get_u32().ok()? as usize, Vec::new());
    while let Ok(length) = message.try_get_u32() {
        fields.push((length as usize <= message.len()).then(|| message.split_to(length as usize))?);
    }
    let (names, arguments) = fields.split_at_checked(key_count)?;
    let (expected, mut rest) = (arguments.first()?.clone().try_get_u32().unwrap_or(0), arguments.get(4..)?);
    let mut counted = |each: usize| {
        let count: usize = number(rest.split_off_first()?)?;
        rest.split_off(..count.checked_mul(each)?)
    };
    let mut put = match counted(1)?.split_last() {
        None => None,
        Some((record, append)) => {
            let (mut value, append) = (record.clone(), append.to_vec());
            Some(Put { version: value.try_get_u32().ok()?, value, append, due: None, keep_due: true })
        }
    };
    let (partition, Contents::Record(name)) = keys.contents(names.first()?)? else { return None };
    let mut items = Vec::new();
    for set in &names[1..] {
        let (added, removed) = (counted(2)?, counted(1)?);
        match (keys.contents(set)?.1, &mut put) {
            (Contents::Index(index), _) => {
                let members =
                    Members { add: added.iter().skip(1).step_by(2).cloned().collect(), remove: removed.to_vec() };
                items.push(Item::new(partition, &index, Action::Members(members)));
            }
            (Contents::Due, Some(put)) => (put.due, put.keep_due) = (added.first().and_then(number), false),
            (Contents::Due, None) => {}
            _ => return None,
        }
    }
    if expected != 0 || put.is_some() {
        items.push(Item::new(partition, &name, Action::Update(Update { expected, put })));
    }
    Some(items)
}

fn number<T: std::str::FromStr>(digits: &Bytes) -> Option<T> {
    std::str::from_utf8(digits).ok()?.parse().ok()
}
