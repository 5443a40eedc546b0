//! Seeded nonsense for property tests, and what the server may answer to it.

use parlor_proto::v1::ErrorReason;
use parlor_tests::{Answer, Refused, reason_of};
use prost_reflect::{DynamicMessage, FieldDescriptor, Kind, MessageDescriptor, Value};
use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;

/// How many cases to try: `quick`, or `PROPTEST_CASES` for a longer search.
pub fn rounds(quick: usize) -> usize {
    std::env::var("PROPTEST_CASES").map_or(quick, |cases| cases.parse().expect("PROPTEST_CASES is a number"))
}

/// Lets through an answer or a well-formed refusal, but not a fault in the server.
#[track_caller]
pub fn assert_calm<T>(answer: Answer<T>) -> Option<T> {
    let status = match answer {
        Ok(answer) => return Some(answer),
        Err(status) => status,
    };
    let Some(reason) = reason_of(&status).filter(|&reason| reason != ErrorReason::Internal) else {
        panic!("the server faulted: {status:?}");
    };
    status.refused(reason);
    None
}

/// Damages bytes. Small changes are the likeliest, because they get past the decoder.
pub fn garble(bytes: &mut Vec<u8>, random: &mut StdRng) {
    let at = random.random_range(0..bytes.len().max(1));
    match (random.random_range(0..8), bytes.get_mut(at)) {
        (0..=2, Some(byte)) => *byte ^= 1 << random.random_range(0..7),
        (3..=5, Some(byte)) => *byte = random.random(),
        (6, Some(_)) => bytes.truncate(at),
        _ => *bytes = (0..random.random_range(0..80)).map(|_| random.random()).collect(),
    }
}

/// A well-formed message with awkward values. `known` gives real values, by field name, so that it gets far.
pub fn message(descriptor: &MessageDescriptor, known: &[(&str, &str)], random: &mut StdRng) -> DynamicMessage {
    let mut built = DynamicMessage::new(descriptor.clone());
    for field in descriptor.fields() {
        let real: Vec<_> = known.iter().filter(|(name, _)| *name == field.name()).collect();
        if let Some((_, real)) = real.choose(random).filter(|_| random.random_ratio(7, 8)) {
            built.set_field(&field, Value::String((*real).to_owned()));
        } else if let Some(entry) = field.kind().as_message().filter(|_| field.is_map()) {
            let count = random.random_range(0..3);
            let mut part = |field: FieldDescriptor| value(&field.kind(), known, random);
            let entries = (0..count).map(|_| {
                (part(entry.map_entry_key_field()).into_map_key().expect("a key"), part(entry.map_entry_value_field()))
            });
            built.set_field(&field, Value::Map(entries.collect()));
        } else if field.is_list() {
            let items = (0..random.random_range(0..14)).map(|_| value(&field.kind(), known, random));
            built.set_field(&field, Value::List(items.collect()));
        } else if random.random_ratio(if field.kind().as_message().is_some() { 3 } else { 2 }, 4) {
            built.set_field(&field, value(&field.kind(), known, random));
        }
    }
    built
}

fn value(kind: &Kind, known: &[(&str, &str)], random: &mut StdRng) -> Value {
    const EDGES: [i64; 9] = [-1, 127, 128, 255, 256, i32::MIN as i64, i32::MAX as i64, i64::MIN, i64::MAX];
    const TEXTS: [&str; 8] = ["", " ", "x", "\0", "{a}*\r\n", "\u{202e}\u{1b}[2J", "İß🐑", "%s%00../"];
    let number = if random.random() { random.random_range(0..5) } else { EDGES[random.random_range(0..EDGES.len())] };
    let length = [1, 1, 3, 32, 33, 200][random.random_range(0..6)];
    match kind {
        Kind::Message(descriptor) => Value::Message(message(descriptor, known, random)),
        Kind::String => Value::String(TEXTS[random.random_range(0..TEXTS.len())].repeat(length)),
        Kind::Bytes => Value::Bytes((0..length).map(|_| random.random::<u8>()).collect()),
        Kind::Bool => Value::Bool(random.random()),
        Kind::Enum(_) => Value::EnumNumber(number as i32),
        Kind::Int32 | Kind::Sint32 | Kind::Sfixed32 => Value::I32(number as i32),
        Kind::Uint32 | Kind::Fixed32 => Value::U32(number as u32),
        Kind::Int64 | Kind::Sint64 | Kind::Sfixed64 => Value::I64(number),
        Kind::Uint64 | Kind::Fixed64 => Value::U64(number as u64),
        Kind::Float => Value::F32(number as f32),
        Kind::Double => Value::F64(number as f64),
    }
}
