//! What names a record and its versions.

use std::fmt;
use std::num::NonZeroU32;

/// A share of the data within which a commit is atomic. On Redis Cluster, each lives in one slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Partition(u8);

impl Partition {
    /// How many there are. It is part of the stored format.
    pub const COUNT: u8 = 64;

    /// The partition that an evenly distributed byte falls in.
    pub const fn of(byte: u8) -> Self {
        Self(byte % Self::COUNT)
    }

    /// Every partition, in order.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT).map(Self)
    }

    /// Its number, below [`Self::COUNT`].
    pub const fn number(self) -> u8 {
        self.0
    }
}

/// Names a record, and with it the record's log, due time and notifications.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    /// Where it lives.
    pub partition: Partition,
    /// Unique in the partition. Made by the server from ids and hashes, never from a user's text.
    pub name: String,
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// The random tag of the commit that last wrote a record. Unlike a counter, it is not used again after a rollback.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Version(pub NonZeroU32);

impl Version {
    /// A fresh version for a commit.
    pub fn random() -> Self {
        Self(rand::random())
    }
}
