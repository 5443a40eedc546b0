//! The tables of the embedded store, and each primitive in their terms.

use std::collections::BTreeSet;

use bytes::Bytes;
use redb::{Database, ReadTransaction, ReadableTable, Table, TableDefinition, WriteTransaction};

use crate::{Change, Claim, Commit, Due, DuePage, Key, Outcome, Partition, layout};

pub(super) type Result<T> = std::result::Result<T, redb::Error>;

/// Partition and name.
type RecordKey = (u8, &'static str);
/// Partition, name and position.
type LogKey = (u8, &'static str, u32);
/// Partition, index and member.
type IndexKey = (u8, &'static str, &'static [u8]);
/// Due time, partition and name.
type QueueKey = (u64, u8, &'static str);

pub(super) const META: TableDefinition<&str, &[u8]> = TableDefinition::new("meta");
pub(super) const RECORDS: TableDefinition<RecordKey, &[u8]> = TableDefinition::new("records");
pub(super) const LOGS: TableDefinition<LogKey, &[u8]> = TableDefinition::new("logs");
pub(super) const INDEXES: TableDefinition<IndexKey, ()> = TableDefinition::new("indexes");
pub(super) const DUE: TableDefinition<RecordKey, u64> = TableDefinition::new("due");
pub(super) const QUEUE: TableDefinition<QueueKey, ()> = TableDefinition::new("queue");

pub(super) const MARKER: &str = "layout";

/// The file's layout marker. A new file is given one, and its tables.
pub(super) fn marker(database: &Database) -> Result<Vec<u8>> {
    let transaction = database.begin_write()?;
    if let Some(marker) = transaction.open_table(META)?.get(MARKER)? {
        return Ok(marker.value().to_vec());
    }
    let marker = layout::marker().into_bytes();
    set_marker(&transaction, &marker)?;
    Tables::open(&transaction)?;
    transaction.commit()?;
    Ok(marker)
}

pub(super) fn set_marker(transaction: &WriteTransaction, marker: &[u8]) -> Result<()> {
    transaction.open_table(META)?.insert(MARKER, marker)?;
    Ok(())
}

pub(super) fn record(view: &ReadTransaction, key: &Key) -> Result<Option<Vec<u8>>> {
    Ok(view.open_table(RECORDS)?.get((key.partition.number(), &*key.name))?.map(|stored| stored.value().to_vec()))
}

pub(super) fn log(view: &ReadTransaction, key: &Key, from: u32, limit: u32) -> Result<Vec<Bytes>> {
    let at = |position| (key.partition.number(), &*key.name, position);
    let logs = view.open_table(LOGS)?;
    let entries = logs.range(at(from)..at(from.saturating_add(limit)))?;
    entries.map(|entry| Ok(Bytes::copy_from_slice(entry?.1.value()))).collect()
}

/// Counts the members up to `last`, or all.
pub(super) fn count(view: &ReadTransaction, index: &str, last: Option<&[u8]>) -> Result<u64> {
    let (table, next_name, mut count) = (view.open_table(INDEXES)?, format!("{index}\0"), 0);
    for number in Partition::all().map(Partition::number) {
        let end = last.map_or((number, &*next_name, &[][..]), |last| (number, index, last));
        for entry in table.range((number, index, &[][..])..=end)? {
            count += entry.map(|_| 1)?;
        }
    }
    Ok(count)
}

pub(super) fn range(
    view: &ReadTransaction,
    partitions: impl IntoIterator<Item = Partition>,
    indexes: &[String],
    after: &[u8],
    limit: usize,
) -> Result<Vec<Bytes>> {
    let table = view.open_table(INDEXES)?;
    let start = if after.is_empty() { Vec::new() } else { [after, &[0]].concat() };
    let mut page = BTreeSet::<Bytes>::new();
    for partition in partitions {
        for index in indexes {
            for entry in table.range((partition.number(), &**index, &start[..])..)? {
                let (entry, _) = entry?;
                let (number, name, member) = entry.value();
                let past_the_page = page.len() == limit && page.last().is_none_or(|last| member > &last[..]);
                if number != partition.number() || name != index || past_the_page {
                    break;
                }
                page.insert(Bytes::copy_from_slice(member));
                if page.len() > limit {
                    page.pop_last();
                }
            }
        }
    }
    Ok(page.into_iter().collect())
}

pub(super) fn any_due(view: &ReadTransaction, now: u64) -> Result<bool> {
    Ok(view.open_table(QUEUE)?.first()?.is_some_and(|(first, _)| first.value().0 <= now))
}

/// Goes by name, which a new due time does not change. The cursor is the first name that is not listed.
pub(super) fn scan_due(view: &ReadTransaction, partition: Partition, from: &str, limit: usize) -> Result<DuePage> {
    let mut keys = Vec::new();
    for entry in view.open_table(DUE)?.range((partition.number(), from)..(partition.number() + 1, ""))? {
        let name = entry?.0.value().1.to_owned();
        if keys.len() == limit.max(1) {
            return Ok(DuePage::new(keys, Some(name.into())));
        }
        keys.push(Key { partition, name });
    }
    Ok(DuePage::new(keys, None))
}

pub(super) fn inventory(view: &ReadTransaction) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for entry in view.open_table(RECORDS)?.iter()? {
        lines.push(format!("record {}", entry?.0.value().1));
    }
    for entry in view.open_table(LOGS)?.iter()? {
        lines.push(format!("record {}", entry?.0.value().1));
    }
    for entry in view.open_table(DUE)?.iter()? {
        lines.push(format!("due {}", entry?.0.value().1));
    }
    for entry in view.open_table(QUEUE)?.iter()? {
        lines.push(format!("due {}", entry?.0.value().2));
    }
    for entry in view.open_table(INDEXES)?.iter()? {
        let (entry, _) = entry?;
        lines.push(format!("index {} {}", entry.value().1, entry.value().2.escape_ascii()));
    }
    Ok(lines)
}

/// The tables, open for writing.
pub(super) struct Tables<'t> {
    records: Table<'t, RecordKey, &'static [u8]>,
    logs: Table<'t, LogKey, &'static [u8]>,
    indexes: Table<'t, IndexKey, ()>,
    due: Table<'t, RecordKey, u64>,
    queue: Table<'t, QueueKey, ()>,
    changed: bool,
}

impl<'t> Tables<'t> {
    pub fn open(transaction: &'t WriteTransaction) -> Result<Self> {
        Ok(Self {
            records: transaction.open_table(RECORDS)?,
            logs: transaction.open_table(LOGS)?,
            indexes: transaction.open_table(INDEXES)?,
            due: transaction.open_table(DUE)?,
            queue: transaction.open_table(QUEUE)?,
            changed: false,
        })
    }

    /// Says whether anything was written.
    pub fn close(self) -> bool {
        self.changed
    }

    pub fn commit(&mut self, commit: &Commit) -> Result<Outcome> {
        let (partition, name) = (commit.key.partition.number(), &*commit.key.name);
        let found = self.records.get((partition, name))?.map(|stored| *stored.value().first_chunk().unwrap_or(&[0; 4]));
        if found != commit.expected.map(layout::version_bytes) {
            let own =
                matches!(commit.change, Change::Put { version, .. } if found == Some(layout::version_bytes(version)));
            return Ok(if own { Outcome::Committed } else { Outcome::Conflict });
        }
        self.changed = true;
        let log = (partition, name, 0)..=(partition, name, u32::MAX);
        match &commit.change {
            Change::Put { version, value } => {
                self.records.insert((partition, name), &layout::pack(*version, value)[..])?;
                let end = self.logs.range(log)?.next_back().transpose()?.map_or(0, |(last, _)| last.value().2 + 1);
                for (position, entry) in (end..).zip(&commit.append) {
                    self.logs.insert((partition, name, position), &entry[..])?;
                }
                match commit.due {
                    Due::Keep => {}
                    Due::At(time) => self.set_due(&commit.key, Some(time))?,
                    Due::Never => self.set_due(&commit.key, None)?,
                }
            }
            Change::Delete => {
                self.records.remove((partition, name))?;
                self.logs.retain_in(log, |_, _| false)?;
                self.set_due(&commit.key, None)?;
            }
        }
        for entry in &commit.unindex {
            self.indexes.remove((partition, &*entry.index, &entry.member[..]))?;
        }
        for entry in &commit.index {
            self.indexes.insert((partition, &*entry.index, &entry.member[..]), ())?;
        }
        Ok(Outcome::Committed)
    }

    /// Takes the longest overdue first, whatever their partition.
    pub fn claim(&mut self, now: u64, lease_until: u64, limit: usize) -> Result<Vec<Claim>> {
        let mut claims = Vec::new();
        for entry in self.queue.iter()?.take(limit) {
            let (entry, _) = entry?;
            let (due, partition, name) = entry.value();
            if due > now {
                break;
            }
            claims.push(Claim { key: Key { partition: Partition::of(partition), name: name.to_owned() }, due });
        }
        for claim in &claims {
            self.changed = true;
            self.set_due(&claim.key, Some(lease_until))?;
        }
        Ok(claims)
    }

    fn set_due(&mut self, key: &Key, time: Option<u64>) -> Result<()> {
        let (partition, name) = (key.partition.number(), &*key.name);
        if let Some(old) = self.due.remove((partition, name))? {
            self.queue.remove((old.value(), partition, name))?;
        }
        if let Some(time) = time {
            self.due.insert((partition, name), time)?;
            self.queue.insert((time, partition, name), ())?;
        }
        Ok(())
    }
}
