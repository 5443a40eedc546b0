//! What a backup consists of. Applied in order to an empty store, its items rebuild the store that was backed up.
//!
//! These messages are a stored format. A field that a restore must not ignore needs a new version in `file.rs`.

use std::num::NonZeroU32;

use bytes::Bytes;

use crate::{Key, Partition, Record, Version};

/// A record's log is cut into items of about this size.
const LOG_BYTES: usize = 256 << 10;

#[derive(Clone, PartialEq, prost::Message)]
pub(crate) struct Item {
    #[prost(uint32, tag = "1")]
    pub partition: u32,
    /// Of the record or the index.
    #[prost(string, tag = "2")]
    pub name: String,
    #[prost(oneof = "Action", tags = "3, 4, 5")]
    pub action: Option<Action>,
}

#[derive(Clone, PartialEq, prost::Oneof)]
pub(crate) enum Action {
    /// Takes the place of whatever is there.
    #[prost(message, tag = "3")]
    Replace(Put),
    #[prost(message, tag = "4")]
    Update(Update),
    #[prost(message, tag = "5")]
    Members(Members),
}

#[derive(Clone, PartialEq, prost::Message)]
pub(crate) struct Put {
    #[prost(fixed32, tag = "1")]
    pub version: u32,
    #[prost(bytes = "bytes", tag = "2")]
    pub value: Bytes,
    /// For the end of its log.
    #[prost(bytes = "bytes", repeated, tag = "3")]
    pub append: Vec<Bytes>,
    #[prost(uint64, optional, tag = "4")]
    pub due: Option<u64>,
    /// Without `due`, the due time stays as it is, and does not go.
    #[prost(bool, tag = "5")]
    pub keep_due: bool,
}

/// A compare-and-set. It is passed over if the record has another version, as its copy is then the newer of the two.
#[derive(Clone, PartialEq, prost::Message)]
pub(crate) struct Update {
    /// 0 for no record.
    #[prost(fixed32, tag = "1")]
    pub expected: u32,
    /// None deletes the record.
    #[prost(message, optional, tag = "2")]
    pub put: Option<Put>,
}

/// A change to an index. Removals come first.
#[derive(Clone, PartialEq, prost::Message)]
pub(crate) struct Members {
    #[prost(bytes = "bytes", repeated, tag = "1")]
    pub add: Vec<Bytes>,
    #[prost(bytes = "bytes", repeated, tag = "2")]
    pub remove: Vec<Bytes>,
}

impl Item {
    pub fn new(partition: Partition, name: &str, action: Action) -> Self {
        Self { partition: partition.number().into(), name: name.to_owned(), action: Some(action) }
    }

    pub fn members(partition: Partition, index: &str, add: Vec<Bytes>) -> Self {
        Self::new(partition, index, Action::Members(Members { add, remove: Vec::new() }))
    }

    /// Whether a store can take it.
    pub(super) fn is_sound(&self) -> bool {
        let put = match &self.action {
            None => return false,
            Some(Action::Replace(put)) => Some(put),
            Some(Action::Update(update)) => update.put.as_ref(),
            Some(Action::Members(_)) => None,
        };
        self.partition < Partition::COUNT.into() && put.is_none_or(|put| put.version != 0)
    }
}

pub(super) fn version(number: u32) -> Option<Version> {
    NonZeroU32::new(number).map(Version)
}

/// Turns one record into items. A long log takes several, and the record has a passing version between them.
pub(crate) struct RecordCopy {
    key: Key,
    entries: Vec<Bytes>,
    bytes: usize,
    /// The version that the last item left.
    last: Option<u32>,
}

impl RecordCopy {
    pub fn new(key: Key) -> Self {
        Self { key, entries: Vec::new(), bytes: 0, last: None }
    }

    pub fn push(&mut self, entry: Bytes) -> Option<Item> {
        self.bytes += entry.len() + size_of::<Bytes>();
        self.entries.push(entry);
        (self.bytes >= LOG_BYTES).then(|| self.put(Version::random(), Bytes::new(), None))
    }

    pub fn finish(mut self, record: Record, due: Option<u64>) -> Item {
        self.put(record.version, record.value, due)
    }

    /// For a record that was deleted while it was being read.
    pub fn abandon(self) -> Option<Item> {
        let update = Update { expected: self.last?, put: None };
        Some(Item::new(self.key.partition, &self.key.name, Action::Update(update)))
    }

    fn put(&mut self, version: Version, value: Bytes, due: Option<u64>) -> Item {
        let (version, append) = (version.0.get(), std::mem::take(&mut self.entries));
        let put = Put { version, value, append, due, keep_due: false };
        self.bytes = 0;
        let action = match self.last.replace(version) {
            None => Action::Replace(put),
            Some(expected) => Action::Update(Update { expected, put: Some(put) }),
        };
        Item::new(self.key.partition, &self.key.name, action)
    }
}
