//! Backups of the embedded store, each from one read transaction, and what a restore does to whole tables.

use std::sync::Arc;

use bytes::Bytes;
use redb::{ReadTransaction, ReadableTable, ReadableTableMetadata, WriteTransaction};

use super::file::File;
use super::tables::{DUE, INDEXES, LOGS, MARKER, META, QUEUE, RECORDS, Result, Tables};
use crate::backup::Error;
use crate::backup::item::{Item, RecordCopy};
use crate::backup::sink::Sink;
use crate::{Key, Partition, layout};

const MEMBERS_PER_ITEM: usize = 1_000;

/// Why a dump ended early: the file's own faults are for [`File`] to judge.
enum Stop {
    File(redb::Error),
    Other(Error),
}

impl<E: Into<redb::Error>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::File(error.into())
    }
}

pub(super) async fn dump(file: Arc<File>, sink: Sink) -> std::result::Result<(), Error> {
    let dumping = tokio::task::spawn_blocking(move || {
        let send = |item| sink.blocking_send(item).map_err(Stop::Other);
        file.read_at_leisure(|view| match dump_records(view, send).and_then(|()| dump_indexes(view, send)) {
            Ok(()) => Ok(Ok(())),
            Err(Stop::Other(error)) => Ok(Err(error)),
            Err(Stop::File(error)) => Err(error),
        })
    });
    dumping.await.map_err(Error::new)??
}

type Sent = std::result::Result<(), Stop>;

fn dump_records(view: &ReadTransaction, send: impl Fn(Item) -> Sent) -> Sent {
    let (logs, due) = (view.open_table(LOGS)?, view.open_table(DUE)?);
    for entry in view.open_table(RECORDS)?.iter()? {
        let (at, stored) = entry?;
        let (partition, name) = at.value();
        let key = Key { partition: Partition::of(partition), name: name.to_owned() };
        let record = layout::unpack(&key, stored.value().to_vec()).map_err(|error| Stop::Other(error.into()))?;
        let mut copy = RecordCopy::new(key);
        for entry in logs.range((partition, name, 0)..=(partition, name, u32::MAX))? {
            copy.push(Bytes::copy_from_slice(entry?.1.value())).map_or(Ok(()), &send)?;
        }
        send(copy.finish(record, due.get((partition, name))?.map(|time| time.value())))?;
    }
    Ok(())
}

fn dump_indexes(view: &ReadTransaction, send: impl Fn(Item) -> Sent) -> Sent {
    let table = view.open_table(INDEXES)?;
    let (mut entries, mut members) = (table.iter()?.peekable(), Vec::new());
    while let Some(entry) = entries.next() {
        let (entry, _) = entry?;
        let (partition, index, member) = entry.value();
        members.push(Bytes::copy_from_slice(member));
        let next = entries.peek().and_then(|next| Some(next.as_ref().ok()?.0.value()));
        if members.len() == MEMBERS_PER_ITEM || next.is_none_or(|next| (next.0, next.1) != (partition, index)) {
            send(Item::members(Partition::of(partition), index, std::mem::take(&mut members)))?;
        }
    }
    Ok(())
}

pub(super) fn marker(view: &ReadTransaction) -> Result<Vec<u8>> {
    Ok(view.open_table(META)?.get(MARKER)?.map(|marker| marker.value().to_vec()).unwrap_or_default())
}

pub(super) fn is_empty(view: &ReadTransaction) -> Result<bool> {
    Ok(view.open_table(RECORDS)?.is_empty()? && view.open_table(INDEXES)?.is_empty()?)
}

pub(super) fn clear(transaction: &WriteTransaction) -> Result<()> {
    transaction.delete_table(RECORDS)?;
    transaction.delete_table(LOGS)?;
    transaction.delete_table(INDEXES)?;
    transaction.delete_table(DUE)?;
    transaction.delete_table(QUEUE)?;
    Tables::open(transaction).map(drop)
}
