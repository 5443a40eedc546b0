//! The due-time queue on Redis: a sorted set in each partition.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::future::join_all;
use rand::seq::SliceRandom;
use redis::{Pipeline, Value, cmd};

use super::request::{Failure, Request};
use super::scripts::{CLAIM, SCAN_DUE};
use super::session::Session;
use super::{Redis, parse};
use crate::{Claim, DuePage, Error, Key, Partition, Result};

const SUBJECT: &str = "the due-time queue";

/// Names of records, and their due times.
type Entries = Vec<(Vec<u8>, f64)>;

impl Redis {
    pub(super) async fn claim(&self, now: u64, lease_until: u64, limit: usize) -> Result<Vec<Claim>> {
        self.survey().await?;
        self.claim_known(now, lease_until, limit).await
    }

    pub(super) async fn poll(&self, now: u64, lease_until: u64, limit: usize) -> Result<Vec<Claim>> {
        if self.agenda.wants_survey(now) {
            self.survey().await?;
        }
        self.claim_known(now, lease_until, limit).await
    }

    /// Reads the head of every queue into the agenda. It writes nothing, and waits for no replica and no partition.
    async fn survey(&self) -> Result<()> {
        let mut heads = Vec::with_capacity(Partition::COUNT.into());
        let mut groups = BTreeMap::new();
        for partition in Partition::all() {
            match self.routes.session(partition) {
                Ok(session) => {
                    groups.entry(Arc::as_ptr(&session).addr()).or_insert((session, Vec::new())).1.push(partition)
                }
                Err(why) => heads.push((partition, Err(Error::Unavailable(why)))),
            }
        }
        let reading = groups.values().map(|(session, group)| self.read_heads(session, group));
        heads.extend(join_all(reading).await.into_iter().flatten());
        self.successes(heads)?.iter().for_each(|(partition, head)| self.note_head(*partition, head));
        Ok(())
    }

    /// Deals `limit` out evenly among the partitions that have work, and again what they leave of it.
    async fn claim_known(&self, now: u64, lease_until: u64, limit: usize) -> Result<Vec<Claim>> {
        let (mut claims, mut busy) = (Vec::new(), self.agenda.take_due(now));
        let mut failure = None;
        while claims.len() < limit && !busy.is_empty() {
            let room = limit - claims.len();
            busy.shuffle(&mut rand::rng());
            let turn = busy.split_off(busy.len().saturating_sub(room));
            let most = room / turn.len();
            let takes = turn.into_iter().map(|it| async move { (it, self.take(it, now, lease_until, most).await) });
            let takes = join_all(takes).await;
            for (partition, taken) in &takes {
                match taken {
                    Ok((_, head)) => self.note_head(*partition, head),
                    Err(_) => self.agenda.note(*partition, now),
                }
            }
            for (partition, (taken, head)) in self.successes(takes).map_err(|it| failure = Some(it)).unwrap_or_default()
            {
                // With a lease that ends at once, the same records would be taken again.
                busy.extend(head.iter().filter(|(_, due)| *due as u64 <= now && lease_until > now).map(|_| partition));
                claims.extend(taken.into_iter().filter_map(|(name, due)| {
                    Some(Claim { key: Key { partition, name: String::from_utf8(name).ok()? }, due: due as u64 })
                }));
            }
        }
        busy.into_iter().for_each(|partition| self.agenda.note(partition, now));
        failure.filter(|_| claims.is_empty()).map_or(Ok(claims), Err)
    }

    fn note_head(&self, partition: Partition, head: &Entries) {
        head.iter().for_each(|(_, due)| self.agenda.note(partition, *due as u64));
    }

    pub(super) async fn scan_queue(&self, partition: Partition, cursor: &[u8], limit: usize) -> Result<DuePage> {
        let (key, cursor) = (self.context.keys.due(partition), if cursor.is_empty() { b"0" } else { cursor });
        let command = || SCAN_DUE.call(1, 96).arg(&key).arg(cursor).arg(limit.clamp(1, 1 << 20)).take();
        let (next, names): (String, Vec<Vec<u8>>) = parse(SUBJECT, self.query(partition, SUBJECT, command).await?)?;
        let keys = names.into_iter().filter_map(|name| Some(Key { partition, name: String::from_utf8(name).ok()? }));
        Ok(DuePage::new(keys.collect(), (next != "0").then(|| next.into())))
    }

    /// One round trip, but a command for each key: a sharded Redis behind one address takes none that spans slots.
    async fn read_heads(&self, session: &Arc<Session>, group: &[Partition]) -> Vec<(Partition, Result<Entries>)> {
        let head =
            |partition| cmd("ZRANGE").arg(self.context.keys.due(partition)).arg(&["0", "0", "WITHSCORES"]).take();
        let failure = |error| Error::from(Failure::new(&self.routes, session, SUBJECT, &error));
        let mut commands = Pipeline::with_capacity(group.len());
        for partition in group {
            commands.add_command(head(*partition));
        }
        let replies = match session.send_all(&commands).await.map_err(failure) {
            Ok(replies) => replies,
            Err(error) => return group.iter().map(|partition| (*partition, Err(error.clone()))).collect(),
        };
        let mut heads = Vec::with_capacity(group.len());
        for (&partition, reply) in group.iter().zip(replies) {
            let reply = match reply {
                Value::ServerError(error) if error.code() == "ASK" => {
                    let request = Request::new(partition, SUBJECT, |_: &Session| head(partition));
                    let reply = Box::pin(request.try_once(&self.routes, session.clone())).await;
                    reply.map(|reply| reply.value).map_err(Error::from)
                }
                reply => reply.extract_error().map_err(failure),
            };
            heads.push((partition, reply.and_then(|reply| parse(SUBJECT, reply))));
        }
        heads
    }

    /// Gives what was taken, and the queue's new head.
    async fn take(&self, partition: Partition, now: u64, lease_until: u64, most: usize) -> Result<(Entries, Entries)> {
        let key = self.context.keys.due(partition);
        let command = |_: &Session| CLAIM.call(1, 96).arg(&key).arg(now).arg(lease_until).arg(most).take();
        let session = self.routes.session(partition).map_err(Error::Unavailable)?;
        let reply = Request::new(partition, SUBJECT, command).try_once(&self.routes, session).await?;
        parse(SUBJECT, reply.value)
    }

    /// Fails only if every partition did. Otherwise the caller sees no error, so one is reported here.
    fn successes<T>(&self, parts: Vec<(Partition, Result<T>)>) -> Result<Vec<(Partition, T)>> {
        if let Some((partition, Err(error))) = parts.iter().find(|(_, part)| part.is_err()) {
            if parts.iter().all(|(_, part)| part.is_err()) {
                return Err(error.clone());
            }
            self.context.claiming.failed(format_args!("no timers fire in partition {}: {error}", partition.number()));
            *self.last_failed.lock() = Some(*partition);
        }
        Ok(parts.into_iter().filter_map(|(partition, part)| Some((partition, part.ok()?))).collect())
    }
}
