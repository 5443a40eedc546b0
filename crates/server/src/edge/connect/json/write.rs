//! Writes an answer as JSON, whole or in pieces.

use std::fmt::Display;
use std::iter;
use std::panic::{AssertUnwindSafe, catch_unwind};

use bytes::{Buf, Bytes};
use parlor_proto::v1::ErrorReason;
use prost::encoding::{DecodeContext, decode_key, decode_varint, skip_field};
use prost_reflect::{DynamicMessage, FieldDescriptor, MessageDescriptor};

use crate::base::refusal::{Refusal, Result};

/// A piece ends with the first item that takes it past this.
const PIECE: usize = 32 << 10;

pub(in crate::edge::connect) fn write(message: &MessageDescriptor, protobuf: Bytes) -> Result<Vec<u8>> {
    let convert =
        || serde_json::to_vec(&DynamicMessage::decode(message.clone(), protobuf).map_err(fault)?).map_err(fault);
    // A body is polled outside the layer that contains panics.
    catch_unwind(AssertUnwindSafe(convert)).unwrap_or_else(|_| Err(fault("the server's log has the cause")))
}

/// The same JSON, with the message's lists of messages last. Their items are converted one by one, when a piece is asked
/// for. Only such lists make an answer large.
pub(in crate::edge::connect) fn write_in_pieces(
    message: &MessageDescriptor,
    protobuf: Bytes,
) -> Result<impl Iterator<Item = Result<Vec<u8>>> + Send + use<>> {
    let (mut lists, mut rest) = (Vec::<(FieldDescriptor, MessageDescriptor)>::new(), Vec::new());
    for record in records(protobuf.clone()) {
        let Record { number, whole, .. } = record?;
        if lists.iter().any(|(list, _)| list.number() == number) {
            continue;
        }
        let list = message.get_field(number).filter(FieldDescriptor::is_list);
        match list.and_then(|list| Some((list.clone(), list.kind().as_message()?.clone()))) {
            Some(list) => lists.push(list),
            None => rest.extend_from_slice(&whole),
        }
    }
    let mut start = write(message, rest.into())?;
    start.pop();
    let has_fields = start.len() > 1;
    let lists = lists.into_iter().enumerate().flat_map(move |(index, (list, item))| {
        let name = format!("{}\"{}\":[", if has_fields || index > 0 { "," } else { "" }, list.json_name());
        iter::once(Ok(name.into())).chain(items(protobuf.clone(), list.number(), item)).chain([Ok(b"]".into())])
    });
    Ok(gathered(iter::once(Ok(start)).chain(lists).chain([Ok(b"}".into())])))
}

/// Each item of one list, with the comma before it.
fn items(protobuf: Bytes, number: u32, item: MessageDescriptor) -> impl Iterator<Item = Result<Vec<u8>>> {
    records(protobuf).flatten().filter(move |record| record.number == number).enumerate().map(move |(index, record)| {
        let mut value = record.value;
        decode_varint(&mut value).map_err(fault)?;
        Ok([if index > 0 { &b","[..] } else { b"" }, &write(&item, value)?].concat())
    })
}

fn gathered(mut parts: impl Iterator<Item = Result<Vec<u8>>>) -> impl Iterator<Item = Result<Vec<u8>>> {
    iter::from_fn(move || {
        let mut piece = Vec::new();
        while piece.len() < PIECE {
            match parts.next() {
                Some(Ok(part)) => piece.extend(part),
                Some(Err(refusal)) => return Some(Err(refusal)),
                None => break,
            }
        }
        (!piece.is_empty()).then_some(Ok(piece))
    })
}

/// One field of a message, or one item of a list, as it is encoded.
struct Record {
    number: u32,
    whole: Bytes,
    /// What follows the key.
    value: Bytes,
}

fn records(mut protobuf: Bytes) -> impl Iterator<Item = Result<Record>> {
    let split = |protobuf: &mut Bytes| {
        let mut rest = &protobuf[..];
        let (number, wire_type) = decode_key(&mut rest)?;
        let key = protobuf.len() - rest.len();
        skip_field(wire_type, number, &mut rest, DecodeContext::default())?;
        let whole = protobuf.split_to(protobuf.len() - rest.len());
        Ok::<_, prost::DecodeError>(Record { number, value: whole.slice(key..), whole })
    };
    iter::from_fn(move || {
        protobuf.has_remaining().then(|| split(&mut protobuf).map_err(fault).inspect_err(|_| protobuf.clear()))
    })
}

fn fault(cause: impl Display) -> Refusal {
    Refusal::new(ErrorReason::Internal, format_args!("the answer cannot be written as JSON: {cause}"))
}
