//! JSON text from outside: reading it within limits, and its canonical form (RFC 8785).

use std::cmp::Ordering;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::limits::Size;

/// The canonical form of `text`: no spaces, keys in order, and numbers as JavaScript spells them.
pub fn canonical(text: &str, limit: Size) -> Result<String, JsonError> {
    Json::parse(text, limit)?.to_text(limit)
}

/// Why a text is refused. It reads on from a subject, as in "the move is …", and quotes nothing of the text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum JsonError {
    /// It is no JSON, or has a key twice.
    #[error("is not JSON: {0}")]
    Malformed(String),
    /// It has more than this many bytes.
    #[error("is larger than the limit of {0} bytes")]
    TooLarge(usize),
    /// It has more than this many levels.
    #[error("is nested deeper than the limit of {0} levels")]
    TooDeep(usize),
}

/// A JSON value, with its keys in canonical order.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Json {
    Null,
    Bool(bool),
    Number(f64),
    String(String),
    List(Vec<Json>),
    Object(Vec<(String, Json)>),
}

impl Json {
    pub fn parse(text: &str, limit: Size) -> Result<Self, JsonError> {
        match serde_json::from_str::<Self>(text).map_err(|error| error.to_string()) {
            Ok(value) if value.depth() <= limit.depth => Ok(value),
            Err(error) if !error.starts_with("recursion limit") => Err(JsonError::Malformed(error)),
            _ => Err(JsonError::TooDeep(limit.depth)),
        }
    }

    pub fn to_text(&self, limit: Size) -> Result<String, JsonError> {
        let mut text = String::new();
        self.write(&mut text);
        if text.len() > limit.bytes { Err(JsonError::TooLarge(limit.bytes)) } else { Ok(text) }
    }

    /// Its type, as a sentence names it.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "true or false",
            Self::Number(_) => "a number",
            Self::String(_) => "a string",
            Self::List(_) => "a list",
            Self::Object(_) => "an object",
        }
    }

    fn depth(&self) -> usize {
        match self {
            Self::List(items) => 1 + items.iter().map(Self::depth).max().unwrap_or(0),
            Self::Object(members) => 1 + members.iter().map(|(_, value)| value.depth()).max().unwrap_or(0),
            _ => 0,
        }
    }

    fn write(&self, text: &mut String) {
        match self {
            Self::Null => text.push_str("null"),
            Self::Bool(value) => text.push_str(if *value { "true" } else { "false" }),
            Self::Number(number) => write_number(*number, text),
            Self::String(string) => write_string(string, text),
            Self::List(items) => {
                text.push('[');
                for item in items {
                    separate(text);
                    item.write(text);
                }
                text.push(']');
            }
            Self::Object(members) => {
                text.push('{');
                for (key, value) in members {
                    separate(text);
                    write_string(key, text);
                    text.push(':');
                    value.write(text);
                }
                text.push('}');
            }
        }
    }
}

/// Writes the comma before an item or a member, unless that is the first.
pub(crate) fn separate(text: &mut String) {
    if !text.ends_with(['[', '{']) {
        text.push(',');
    }
}

pub(crate) fn write_number(finite: f64, text: &mut String) {
    text.push_str(ryu_js::Buffer::new().format_finite(finite));
}

pub(crate) fn write_string(string: &str, text: &mut String) {
    if string.bytes().all(|byte| byte >= b' ' && byte != b'"' && byte != b'\\') {
        text.extend(["\"", string, "\""]);
    } else {
        text.push_str(&serde_json::Value::from(string).to_string());
    }
}

/// Keys sort by their UTF-16 code units, as in JavaScript.
pub(crate) fn key_order(one: &str, other: &str) -> Ordering {
    one.encode_utf16().cmp(other.encode_utf16())
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(JsonVisitor)
    }
}

struct JsonVisitor;

impl<'de> Visitor<'de> for JsonVisitor {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Json, E> {
        Ok(Json::Bool(value))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Json, E> {
        Ok(Json::Number(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Json, E> {
        Ok(Json::Number(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Json, E> {
        Ok(Json::Number(number))
    }

    fn visit_str<E>(self, string: &str) -> Result<Json, E> {
        Ok(Json::String(string.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Json, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Json::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Json, A::Error> {
        let mut members: Vec<(String, Json)> =
            std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>()?;
        members.sort_by(|(one, _), (other, _)| key_order(one, other));
        if members.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return Err(de::Error::custom("an object has the same key twice"));
        }
        Ok(Json::Object(members))
    }
}
