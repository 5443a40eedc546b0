//! What both stores write alike: the marker of their layout, and a record's bytes.

use std::num::NonZeroU32;

use bytes::Bytes;

use crate::{Error, Key, OpenError, Partition, Record, Result, Version};

const LAYOUT: u32 = 1;

/// What a new store is marked with.
pub(crate) fn marker() -> String {
    format!("layout={LAYOUT} partitions={}", Partition::COUNT)
}

/// Refuses a store that this version would misread. `place` names it for the operator.
pub(crate) fn check_marker(marker: &[u8], place: &str) -> std::result::Result<(), OpenError> {
    let marker = String::from_utf8_lossy(marker);
    let field = |name| marker.split(' ').find_map(|field| field.strip_prefix(name)?.parse::<u32>().ok());
    let problem = match (field("layout="), field("partitions=")) {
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
