//! Reads a request's JSON. A refusal names the place, and never a value, which may be a password.

use prost::Message;
use prost_reflect::{DeserializeOptions, DynamicMessage, Kind, MessageDescriptor};
use serde::de::DeserializeSeed;
use serde_path_to_error::{Deserializer as Tracked, Segment, Track};

use super::check::{Check, UnknownFields};
use super::shape::Shape;
use crate::base::refusal::{Refusal, Result};

/// How much of a path a sentence shows.
const MAX_SEGMENTS: usize = 8;
const MAX_KEY_BYTES: usize = 48;

/// Gives the message as protobuf.
pub(in crate::edge::connect) fn read(
    message: &MessageDescriptor,
    body: &[u8],
    unknown: UnknownFields,
) -> Result<Vec<u8>> {
    let text = as_text(body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body))?;
    if text.trim_ascii().is_empty() {
        return Ok(Vec::new());
    }
    let root = Shape::One(Kind::Message(message.clone()));

    let (mut reader, mut track) = (serde_json::Deserializer::from_str(text), Track::new());
    let checked = Check::new(root.clone(), unknown).deserialize(Tracked::new(&mut reader, &mut track));
    if let Err(error) = checked.and_then(|_| reader.end()) {
        let path = segments(track);
        return Err(if error.is_data() {
            Refusal::invalid(format_args!("{} {} {}", place(&path), without_position(&error), position(&error)))
        } else {
            malformed(root, &path, &error)
        });
    }

    let (mut reader, mut track) = (serde_json::Deserializer::from_str(text), Track::new());
    let options = DeserializeOptions::new().deny_unknown_fields(false);
    match DynamicMessage::deserialize_with_options(message.clone(), Tracked::new(&mut reader, &mut track), &options) {
        Ok(message) => Ok(message.encode_to_vec()),
        // Only a value of the wrong type is left, and prost-reflect's own words would quote it.
        Err(error) => {
            let path = segments(track);
            let demand = path.iter().fold(root, |shape, segment| step(&shape, segment)).demand();
            Err(Refusal::invalid(format_args!("{} {demand} {}", place(&path), position(&error))))
        }
    }
}

fn as_text(body: &[u8]) -> Result<&str> {
    str::from_utf8(body).map_err(|error| {
        let lines = body[..error.valid_up_to()].split(|byte| *byte == b'\n');
        let (line, column) = lines.fold((0, 0), |(line, _), bytes| (line + 1, bytes.len() + 1));
        Refusal::invalid(format_args!("the request must be JSON in UTF-8 (line {line}, column {column})"))
    })
}

/// Names only fields of the protos, as in broken text a piece of a value may be taken for a key.
fn malformed(root: Shape, path: &[Segment], error: &serde_json::Error) -> Refusal {
    let mut shape = root;
    let known = path.iter().take_while(|segment| {
        let in_map = matches!(shape, Shape::Map(_));
        shape = step(&shape, segment);
        !in_map && !matches!(shape, Shape::Any)
    });
    let within = match known.count() {
        0 => String::new(),
        known => format!(" at {}", place(&path[..known])),
    };
    Refusal::invalid(format_args!(
        "the request is not valid JSON{within}: {} {}",
        without_position(error),
        position(error)
    ))
}

fn segments(track: Track) -> Vec<Segment> {
    track.path().iter().cloned().collect()
}

fn step(shape: &Shape, segment: &Segment) -> Shape {
    match segment {
        Segment::Map { key } => shape.under(key),
        Segment::Seq { .. } => shape.item(),
        _ => Shape::Any,
    }
}

/// Such as `seats[1].bot`, in printable ASCII.
fn place(path: &[Segment]) -> String {
    let mut place = String::new();
    for segment in path.iter().take(MAX_SEGMENTS) {
        if !place.is_empty() && !matches!(segment, Segment::Seq { .. }) {
            place.push('.');
        }
        let name = segment.to_string();
        let mut escaped = name.escape_default();
        place.extend(escaped.by_ref().take(MAX_KEY_BYTES));
        place.push_str(if name.is_empty() { "\"\"" } else { escaped.next().map_or("", |_| "...") });
    }
    match path.len() {
        0 => "the request".into(),
        1..=MAX_SEGMENTS => place,
        _ => place + "...",
    }
}

fn position(error: &serde_json::Error) -> String {
    format!("(line {}, column {})", error.line(), error.column().max(1))
}

fn without_position(error: &serde_json::Error) -> String {
    let words = error.to_string();
    words.rsplit_once(" at line ").map_or(&*words, |(words, _)| words).to_owned()
}
