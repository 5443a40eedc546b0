//! The names of keys and channels, and the cluster slot of each partition. All of it is stored format.

use crate::{Key, OpenError, Partition};

const SLOTS_PER_PARTITION: u16 = 16384 / Partition::COUNT as u16;

/// A set of partitions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Partitions(u64);

impl Partitions {
    pub const ALL: Self = Self(u64::MAX);

    pub fn insert(&mut self, partition: Partition) {
        self.0 |= 1 << partition.number();
    }

    pub fn contains(self, partition: Partition) -> bool {
        self.0 & (1 << partition.number()) != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Partition> {
        Partition::all().filter(move |partition| self.contains(*partition))
    }
}

/// What a key holds, by its name.
pub(super) enum Contents {
    Record(String),
    Index(String),
    Due,
    Layout,
    Unknown(String),
}

pub(super) struct Keys {
    prefix: String,
    /// By partition: `prefix:{tag}:`, and the tag's slot.
    prefixes: Vec<(String, u16)>,
    /// Channels are shared by all of a server's databases, so their names end in its number.
    channel_end: String,
    /// By partition.
    journals: Vec<String>,
}

impl Keys {
    pub fn new(prefix: &str, database: u32) -> Result<Self, OpenError> {
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.:".contains(&byte);
        if !(1..=64).contains(&prefix.len()) || !prefix.bytes().all(allowed) {
            return Err(OpenError(
                "--redis-key-prefix must be 1 to 64 letters, digits, '-', '_', '.' or ':'".to_owned(),
            ));
        }
        let prefixes: Vec<_> =
            Partition::all().map(tag).map(|(tag, slot)| (format!("{prefix}:{{{tag}}}:"), slot)).collect();
        let journals = prefixes.iter().map(|(prefix, _)| format!("{prefix}journal#{database}")).collect();
        Ok(Self { prefix: prefix.to_owned(), prefixes, channel_end: format!("@{database}"), journals })
    }

    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    pub fn slot(&self, partition: Partition) -> u16 {
        self.prefixes[usize::from(partition.number())].1
    }

    fn partition_prefix(&self, partition: Partition) -> &str {
        &self.prefixes[usize::from(partition.number())].0
    }

    pub fn record(&self, key: &Key) -> String {
        [self.partition_prefix(key.partition), "r:", &key.name].concat()
    }

    pub fn index(&self, partition: Partition, index: &str) -> String {
        [self.partition_prefix(partition), "i:", index].concat()
    }

    pub fn due(&self, partition: Partition) -> String {
        [self.partition_prefix(partition), "due"].concat()
    }

    /// A key that never exists outside a script.
    pub fn scratch(&self, partition: Partition) -> String {
        [self.partition_prefix(partition), "scratch"].concat()
    }

    pub fn layout(&self) -> (Partition, String) {
        (Partition::of(0), [self.partition_prefix(Partition::of(0)), "layout"].concat())
    }

    pub fn channel(&self, key: &Key) -> String {
        [self.partition_prefix(key.partition), &key.name, &self.channel_end].concat()
    }

    /// The channel on which a backup hears of every commit in a partition.
    pub fn journal(&self, partition: Partition) -> &str {
        &self.journals[usize::from(partition.number())]
    }

    pub fn key_of_channel(&self, channel: &[u8]) -> Option<Key> {
        let (partition, rest) = self.split(channel)?;
        Some(Key { partition, name: rest.strip_suffix(&self.channel_end)?.to_owned() })
    }

    pub fn contents(&self, key: &[u8]) -> Option<(Partition, Contents)> {
        let (partition, name) = self.split(key)?;
        let contents = match name.split_once(':') {
            Some(("r", record)) => Contents::Record(record.to_owned()),
            Some(("i", index)) => Contents::Index(index.to_owned()),
            None if name == "due" => Contents::Due,
            None if name == "layout" => Contents::Layout,
            _ => Contents::Unknown(name.to_owned()),
        };
        Some((partition, contents))
    }

    /// The partition of a key or channel, and what follows its prefix.
    fn split<'a>(&self, name: &'a [u8]) -> Option<(Partition, &'a str)> {
        let name = std::str::from_utf8(name).ok()?;
        let number = name.strip_prefix(&self.prefix)?.strip_prefix(":{")?.split('.').next()?;
        let partition = Partition::of(number.parse().ok()?);
        Some((partition, name.strip_prefix(self.partition_prefix(partition))?))
    }
}

/// The first `partition.n` whose slot is in the middle half of the partition's share of the slots, so that primaries
/// with equal ranges of slots hold equally many partitions.
fn tag(partition: Partition) -> (String, u16) {
    let first = u16::from(partition.number()) * SLOTS_PER_PARTITION + SLOTS_PER_PARTITION / 4;
    let mut n = 0;
    loop {
        let tag = format!("{}.{n}", partition.number());
        let slot = crc16::State::<crc16::XMODEM>::calculate(tag.as_bytes()) % 16384;
        if (first..first + SLOTS_PER_PARTITION / 2).contains(&slot) {
            return (tag, slot);
        }
        n += 1;
    }
}
