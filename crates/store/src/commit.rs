//! The one way to write: an atomic change to a record and to what it owns in its partition.

use bytes::Bytes;

use crate::{Key, Partition, Version};

/// Applied whole or not at all, and only if the record still has the `expected` version.
#[derive(Clone, Debug)]
pub struct Commit {
    /// The record to change.
    pub key: Key,
    /// The version that was read, or `None` if there was no record.
    pub expected: Option<Version>,
    /// What becomes of the record.
    pub change: Change,
    /// Entries for the end of the record's log.
    pub append: Vec<Bytes>,
    /// Index entries to remove from the record's partition, before any is added.
    pub unindex: Vec<IndexEntry>,
    /// Index entries to add to the record's partition.
    pub index: Vec<IndexEntry>,
    /// What becomes of the record's place in the due-time queue.
    pub due: Due,
    /// Whether to tell the record's subscribers, on every replica.
    pub notify: bool,
    /// Whether the commit leads to freeing space, so that a full store must still take it. A deletion always does.
    pub cleanup: bool,
}

impl Commit {
    /// A commit that only makes `change`.
    pub fn new(key: Key, expected: Option<Version>, change: Change) -> Self {
        Self {
            key,
            expected,
            change,
            append: Vec::new(),
            unindex: Vec::new(),
            index: Vec::new(),
            due: Due::Keep,
            notify: false,
            cleanup: false,
        }
    }

    /// A commit for index entries alone, which no record guards. It never conflicts, and a full store takes it.
    pub fn of_indexes(partition: Partition) -> Self {
        Self::new(Key { partition, name: "never-stored".to_owned() }, None, Change::Delete)
    }
}

/// What becomes of a record.
#[derive(Clone, Debug)]
pub enum Change {
    /// It is written.
    Put {
        /// Its new version.
        version: Version,
        /// Its new value.
        value: Bytes,
    },
    /// It goes, with its log and its due time.
    Delete,
}

/// A member of an index: a set of byte strings in one partition, in their byte order. An empty index takes no space.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IndexEntry {
    /// The index's name, made like a [`Key`]'s.
    pub index: String,
    /// The member.
    pub member: Bytes,
}

/// A change to a record's one due time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Due {
    /// It stays as it is, and so does a lease on it.
    Keep,
    /// The record is due at this time, in milliseconds since the Unix epoch. That ends a lease.
    At(u64),
    /// The record is not due.
    Never,
}

/// How a commit came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Outcome {
    /// It is stored.
    Committed,
    /// The record has another version. If a reply was lost and the commit sent again, it may all the same have been
    /// stored and then built upon: look for its effect before deciding again.
    Conflict,
}
