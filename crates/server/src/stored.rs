//! The stored form of every value: one byte of format version, then a message from `stored/*.proto`.

use bytes::{BufMut, Bytes};
use parlor_proto::v1::ErrorReason;
use parlor_store::Key;
use prost::Message;

use crate::refusal::{Refusal, Result};

#[allow(missing_docs, clippy::all)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/parlor.stored.rs"));
}
pub(crate) use generated::*;

/// Raise it for a change that an older replica would misread or lose, and keep reading every older format.
const FORMAT: u8 = 1;

pub(crate) fn encode(message: &impl Message) -> Bytes {
    let mut bytes = Vec::with_capacity(512);
    bytes.put_u8(FORMAT);
    message.encode_raw(&mut bytes);
    bytes.into()
}

/// Reads a value that was stored under `key`.
pub(crate) fn decode<M: Message + Default>(key: &Key, bytes: &Bytes) -> Result<M> {
    match bytes.first() {
        Some(&FORMAT) => M::decode(bytes.slice(1..)).map_err(|_| Refusal::corrupt(key)),
        Some(&newer) if newer > FORMAT => Err(Refusal::new(
            ErrorReason::NewerFormat,
            format!("{key} is stored in format {newer}, but this replica reads up to {FORMAT}; upgrade the replica"),
        )),
        _ => Err(Refusal::corrupt(key)),
    }
}
