//! What both stores write alike: the marker of their layout, and a record's bytes.

use std::num::NonZeroU32;

use bytes::Bytes;

use crate::{Error, Key, OpenError, Partition, Record, Result, Version};

const LAYOUT: u32 = 1;

const RESTORING: &str = "restoring ";

/// What a store is opened for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Serve,
    /// It must be there already.
    Backup,
    /// It may be half restored.
    Restore,
}

/// What a new store is marked with.
pub(crate) fn marker() -> String {
    format!("layout={LAYOUT} partitions={}", Partition::COUNT)
}

/// What a store is marked with while it is restored. Each restore has its own, and version 0.1.0 refuses it too.
pub(crate) fn restoring_marker() -> String {
    format!("{RESTORING}{:016x}", rand::random::<u64>())
}

pub(crate) fn is_restoring(marker: &[u8]) -> bool {
    marker.starts_with(RESTORING.as_bytes())
}

/// Refuses a store that this version would misread. `place` names it for the operator.
pub(crate) fn check_marker(marker: &[u8], place: &str, purpose: Purpose) -> std::result::Result<(), OpenError> {
    let restoring = is_restoring(marker);
    let marker = String::from_utf8_lossy(marker);
    let field = |name| marker.split(' ').find_map(|field| field.strip_prefix(name)?.parse::<u32>().ok());
    let problem = match (field("layout="), field("partitions=")) {
        _ if restoring && purpose == Purpose::Restore => return Ok(()),
        _ if restoring => "is half restored; let `parlor restore` finish, or run it again".to_owned(),
        (Some(layout), _) if layout > LAYOUT => {
            format!("has layout {layout}, and this Parlor reads up to {LAYOUT}; upgrade Parlor")
        }
        (Some(_), Some(count)) if count == u32::from(Partition::COUNT) => return Ok(()),
        (Some(_), Some(count)) => {
            format!("has {count} partitions, and this Parlor uses {}; run the build that wrote it", Partition::COUNT)
        }
        _ => "is not Parlor's; choose another place".to_owned(),
    };
    Err(OpenError(format!("the data {place} {problem}")))
}

pub(crate) fn version_bytes(version: Version) -> [u8; 4] {
    version.0.get().to_be_bytes()
}

/// A record as it is stored: its version, then its value.
pub(crate) fn pack(version: Version, value: &[u8]) -> Vec<u8> {
    [&version_bytes(version), value].concat()
}

pub(crate) fn unpack(key: &Key, stored: Vec<u8>) -> Result<Record> {
    let version = stored.first_chunk().and_then(|bytes| NonZeroU32::new(u32::from_be_bytes(*bytes)));
    let version = version.ok_or_else(|| Error::Corrupt(key.to_string()))?;
    Ok(Record { version: Version(version), value: Bytes::from(stored).split_off(4) })
}
