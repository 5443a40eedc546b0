//! The stored form of every value: one byte of format, then a message from `stored/*.proto`.
//!
//! Replicas of different versions share one store, so no replica may lose what a newer one wrote. It keeps a record's
//! unknown top-level fields, and refuses a record in a newer format or with an unknown field further in.

use bytes::{BufMut, Bytes};
use parlor_proto::v1::ErrorReason;
use parlor_store::Key;
use prost::Message;
use prost::encoding::{DecodeContext, decode_key, skip_field};

use super::refusal::{Refusal, Result};

/// A message that is stored. Each has formats of its own.
pub(crate) trait Stored: Message + Default {
    /// The newest format that this replica reads. It reads every older one too.
    const NEWEST: u8 = 1;

    /// The lowest format that holds this value, so that older replicas go on serving all that uses nothing new.
    fn format(&self) -> u8 {
        1
    }
}

/// Top-level fields that a newer replica wrote, to be written back as they are.
#[derive(Clone, Default)]
pub(crate) struct UnknownFields(Vec<u8>);

pub(crate) fn encode(message: &impl Stored, unknown: &UnknownFields) -> Bytes {
    let mut bytes = Vec::with_capacity(512);
    bytes.put_u8(message.format());
    bytes.extend_from_slice(&unknown.0);
    message.encode_raw(&mut bytes);
    bytes.into()
}

/// Reads a value that is never written back, such as an event, passing over its unknown fields.
pub(crate) fn decode<M: Stored>(key: &Key, bytes: &Bytes) -> Result<M> {
    let Some(&format @ 1..) = bytes.first() else { return Err(Refusal::corrupt(key)) };
    match M::decode(bytes.slice(1..)) {
        Ok(message) if format <= message.format() => Ok(message),
        Err(_) if format <= M::NEWEST => Err(Refusal::corrupt(key)),
        // A value is written in the lowest format that holds it, so this one holds more than can be seen here.
        _ => Err(newer(format!("{key} is stored in format {format}, for something that this replica lacks"))),
    }
}

/// Reads a record that may be written back.
pub(crate) fn decode_record<M: Stored>(key: &Key, bytes: &Bytes) -> Result<(M, UnknownFields)> {
    let (message, mut unknown) = (decode::<M>(key, bytes)?, UnknownFields::default());
    // prost drops what it does not know, which then shows in the length.
    let mut rest = if message.encoded_len() + 1 == bytes.len() { &[] } else { &bytes[1..] };
    while !rest.is_empty() {
        let field = next_field(&mut rest).ok_or_else(|| Refusal::corrupt(key))?;
        match M::decode(field).map_err(|_| Refusal::corrupt(key))?.encoded_len() {
            0 => unknown.0.extend_from_slice(field),
            known if known < field.len() => return Err(newer(format!("{key} holds a field that this replica lacks"))),
            _ => {}
        }
    }
    Ok((message, unknown))
}

fn next_field<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let start = *rest;
    let (number, wire_type) = decode_key(rest).ok()?;
    skip_field(wire_type, number, rest, DecodeContext::default()).ok()?;
    Some(&start[..start.len() - rest.len()])
}

/// Refuses what only a newer replica can serve.
pub(crate) fn newer(cause: String) -> Refusal {
    Refusal::new(ErrorReason::NewerFormat, format!("{cause}; upgrade the replica"))
}

#[cfg(test)]
mod tests {
    use parlor_store::Partition;

    use super::*;

    #[derive(Clone, PartialEq, Message)]
    struct Old {
        #[prost(uint32, tag = "1")]
        count: u32,
        #[prost(message, repeated, tag = "2")]
        inner: Vec<Old>,
    }

    #[derive(Clone, PartialEq, Message)]
    struct New {
        #[prost(uint32, tag = "1")]
        count: u32,
        #[prost(message, repeated, tag = "2")]
        inner: Vec<New>,
        #[prost(string, tag = "3")]
        note: String,
        #[prost(bool, tag = "4")]
        vital: bool,
    }

    impl Stored for Old {}

    impl Stored for New {
        const NEWEST: u8 = 2;

        fn format(&self) -> u8 {
            if self.vital { 2 } else { 1 }
        }
    }

    fn through_an_old_replica(written: &New) -> Result<New> {
        let key = Key { partition: Partition::of(0), name: "record".into() };
        let (mut old, unknown) = decode_record::<Old>(&key, &encode(written, &UnknownFields::default()))?;
        old.count += 1;
        decode(&key, &encode(&old, &unknown))
    }

    #[test]
    fn an_unknown_top_level_field_survives_a_change() {
        let written = New { count: 1, inner: vec![New::default()], note: "kept".into(), vital: false };
        assert_eq!(through_an_old_replica(&written), Ok(New { count: 2, ..written }));
    }

    #[test]
    fn a_newer_format_and_an_unknown_nested_field_are_refused() {
        let nested = New { inner: vec![New { note: "lost".into(), ..New::default() }], ..New::default() };
        for written in [nested, New { vital: true, ..New::default() }] {
            assert_eq!(through_an_old_replica(&written).unwrap_err().reason, ErrorReason::NewerFormat);
        }
    }
}
