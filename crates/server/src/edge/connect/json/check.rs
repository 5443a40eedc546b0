//! Finds what prost-reflect would let pass or leave unexplained: unknown fields and names, repeats, and deep nesting.
//!
//! Each complaint is the rest of a sentence about a place, and quotes nothing of the request.

use std::collections::HashSet;
use std::fmt;

use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::shape::Shape;

const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::edge::connect) enum UnknownFields {
    Skip,
    Refuse,
}

/// Checks one value, and gives whether it is other than `null`.
pub(super) struct Check {
    shape: Shape,
    unknown: UnknownFields,
    depth: usize,
    /// Against the value's key. It is raised here, so that the error's path has that key.
    complaint: Option<String>,
}

impl Check {
    pub fn new(shape: Shape, unknown: UnknownFields) -> Self {
        Self { shape, unknown, depth: 0, complaint: None }
    }

    fn inner(&self, shape: Shape, complaint: Option<String>) -> Self {
        Self { shape, unknown: self.unknown, depth: self.depth + 1, complaint }
    }

    fn enter<E: Error>(&self, fits: bool) -> Result<(), E> {
        if self.depth >= MAX_DEPTH {
            Err(E::custom(format_args!("is nested more than {MAX_DEPTH} deep")))
        } else if fits || matches!(self.shape, Shape::Any) {
            Ok(())
        } else {
            Err(E::custom(self.shape.demand()))
        }
    }

    fn fields<'de, A: MapAccess<'de>>(&self, message: &MessageDescriptor, mut map: A) -> Result<(), A::Error> {
        let (mut seen, mut set) = (HashSet::new(), Vec::<FieldDescriptor>::new());
        while let Some(key) = map.next_key::<String>()? {
            let Some(field) = self.shape.field(&key) else {
                let complaint = (self.unknown == UnknownFields::Refuse).then(|| no_such_field(message));
                map.next_value_seed(self.inner(Shape::Any, complaint))?;
                continue;
            };
            let is_set = map.next_value_seed(self.inner(Shape::of(&field), repeated(seen.insert(field.number()))))?;
            if let Some(oneof) = field.containing_oneof().filter(|_| is_set) {
                if let Some(rival) = set.iter().find(|rival| rival.containing_oneof().as_ref() == Some(&oneof)) {
                    let (one, other) = (rival.json_name(), field.json_name());
                    return Err(Error::custom(format_args!("may have only one of {one} and {other}")));
                }
                set.push(field);
            }
        }
        Ok(())
    }
}

fn repeated(is_first: bool) -> Option<String> {
    (!is_first).then(|| "is given twice".into())
}

fn no_such_field(message: &MessageDescriptor) -> String {
    let names: Vec<_> = message.fields().map(|field| field.json_name().to_owned()).collect();
    let names = if names.is_empty() { "none".into() } else { names.join(", ") };
    format!("is no field of {}, which has {names}", message.name())
}

impl<'de> DeserializeSeed<'de> for Check {
    type Value = bool;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<bool, D::Error> {
        match self.complaint {
            Some(complaint) => Err(Error::custom(complaint)),
            None => deserializer.deserialize_any(self),
        }
    }
}

impl<'de> Visitor<'de> for Check {
    type Value = bool;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<bool, A::Error> {
        self.enter(matches!(self.shape, Shape::Map(_) | Shape::One(Kind::Message(_))))?;
        if let Some(message) = self.shape.message() {
            return self.fields(message, map).map(|()| true);
        }
        let mut seen = HashSet::new();
        while let Some(key) = map.next_key::<String>()? {
            map.next_value_seed(self.inner(self.shape.under(&key), repeated(seen.insert(key))))?;
        }
        Ok(true)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<bool, A::Error> {
        self.enter(matches!(self.shape, Shape::List(_)))?;
        while list.next_element_seed(self.inner(self.shape.item(), None))?.is_some() {}
        Ok(true)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<bool, E> {
        match &self.shape {
            Shape::One(Kind::Enum(names)) if names.get_value_by_name(text).is_none() => {
                Err(E::custom(self.shape.demand()))
            }
            _ => Ok(true),
        }
    }

    fn visit_unit<E>(self) -> Result<bool, E> {
        Ok(false)
    }

    fn visit_bool<E>(self, _: bool) -> Result<bool, E> {
        Ok(true)
    }

    fn visit_i64<E>(self, _: i64) -> Result<bool, E> {
        Ok(true)
    }

    fn visit_u64<E>(self, _: u64) -> Result<bool, E> {
        Ok(true)
    }

    fn visit_f64<E>(self, _: f64) -> Result<bool, E> {
        Ok(true)
    }
}
