//! Finds what JSON would change without a word, or write differently each time.

use std::any::type_name;
use std::fmt;

use serde::ser::{self, Serialize, Serializer};

use crate::limits::one_line;

/// Beyond it, a double no longer tells neighbouring whole numbers apart.
const LARGEST_EXACT: u128 = (1 << 53) - 1;

/// Why a value cannot be written.
#[derive(Debug, thiserror::Error)]
#[error("{problem}")]
pub(super) struct Unfit {
    /// It reads on from a subject, and holds no secret.
    pub problem: String,
    /// It leads to the problem, as in `.hands[2]`.
    pub path: String,
    /// What serde or the game's own `Serialize` said.
    pub message: Option<String>,
}

impl Unfit {
    pub fn new(problem: impl ToString) -> Self {
        Self { problem: problem.to_string(), path: String::new(), message: None }
    }

    fn within(mut self, step: impl fmt::Display) -> Self {
        self.path.insert_str(0, &step.to_string());
        self
    }
}

impl ser::Error for Unfit {
    fn custom<T: fmt::Display>(message: T) -> Self {
        let problem = "cannot be written as JSON; look for a map whose keys are not strings or numbers";
        Self { message: Some(one_line(&message.to_string())), ..Self::new(problem) }
    }
}

type Verdict = Result<(), Unfit>;

/// Walks through a value, and writes nothing.
#[derive(Clone, Copy)]
pub(super) struct Inspector {
    takes_large_numbers: bool,
    depth: usize,
    deepest: usize,
    /// How many items of the present list it has seen.
    at: usize,
}

impl Inspector {
    pub fn new(deepest: usize, takes_large_numbers: bool) -> Self {
        Self { takes_large_numbers, depth: 0, deepest, at: 0 }
    }

    /// Enters a list or an object.
    fn enter(self) -> Result<Self, Unfit> {
        if self.depth == self.deepest {
            return Err(Unfit::new(format!("is nested over {} deep; refer to things by number", self.deepest)));
        }
        Ok(Self { depth: self.depth + 1, at: 0, ..self })
    }

    /// Serde presents a hash table as it does a sorted one, so only the type's name tells them apart.
    fn enter_collection<C>(self) -> Result<Self, Unfit> {
        let name = type_name::<C>().split('<').next().unwrap_or_default();
        if name.ends_with("HashMap") || name.ends_with("HashSet") {
            return Err(Unfit::new(
                "holds a HashMap or a HashSet, whose order differs in a replay; use a BTreeMap or a BTreeSet",
            ));
        }
        self.enter()
    }

    fn item(&mut self, item: &(impl Serialize + ?Sized)) -> Verdict {
        self.at += 1;
        item.serialize(*self).map_err(|unfit| unfit.within(format_args!("[{}]", self.at - 1)))
    }

    fn field(self, name: &str, value: &(impl Serialize + ?Sized)) -> Verdict {
        value.serialize(self).map_err(|unfit| unfit.within(format_args!(".{name}")))
    }
}

macro_rules! accept {
    ($($method:ident($($type:ty),*))*) => {
        $(fn $method(self, $(_: $type),*) -> Verdict {
            Ok(())
        })*
    };
}

impl Serializer for Inspector {
    type Ok = ();
    type Error = Unfit;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    accept! {
        serialize_bool(bool) serialize_char(char) serialize_str(&str) serialize_none() serialize_unit()
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_u8(u8) serialize_u16(u16) serialize_u32(u32)
        serialize_unit_struct(&'static str) serialize_unit_variant(&'static str, u32, &'static str)
    }

    fn serialize_i64(self, number: i64) -> Verdict {
        self.serialize_i128(number.into())
    }

    fn serialize_i128(self, number: i128) -> Verdict {
        self.serialize_u128(number.unsigned_abs())
    }

    fn serialize_u64(self, number: u64) -> Verdict {
        self.serialize_u128(number.into())
    }

    fn serialize_u128(self, number: u128) -> Verdict {
        if number <= LARGEST_EXACT || self.takes_large_numbers {
            return Ok(());
        }
        Err(Unfit::new("holds a whole number of 2^53 or more, which JSON readers round; use a string or a list"))
    }

    fn serialize_f32(self, number: f32) -> Verdict {
        self.serialize_f64(number.into())
    }

    fn serialize_f64(self, number: f64) -> Verdict {
        if number.is_finite() {
            return Ok(());
        }
        Err(Unfit::new("holds NaN or an infinity, which JSON cannot; use an Option, or look for a division by zero"))
    }

    fn serialize_bytes(self, _: &[u8]) -> Verdict {
        self.enter().map(drop)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Verdict {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Verdict {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, _: u32, variant: &str, value: &T) -> Verdict {
        self.enter()?.field(variant, value)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self, Unfit> {
        self.enter()
    }

    fn serialize_tuple(self, _: usize) -> Result<Self, Unfit> {
        self.enter()
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Self, Unfit> {
        self.enter()
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, _: &str, _: usize) -> Result<Self, Unfit> {
        self.enter()?.enter()
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self, Unfit> {
        self.enter()
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Self, Unfit> {
        self.enter()
    }

    fn serialize_struct_variant(self, _: &str, _: u32, _: &str, _: usize) -> Result<Self, Unfit> {
        self.enter()?.enter()
    }

    fn collect_seq<C: IntoIterator<Item: Serialize>>(self, items: C) -> Verdict {
        let mut list = self.enter_collection::<C>()?;
        items.into_iter().try_for_each(|item| list.item(&item))
    }

    fn collect_map<K: Serialize, V: Serialize, C: IntoIterator<Item = (K, V)>>(self, entries: C) -> Verdict {
        let mut map = self.enter_collection::<C>()?;
        entries.into_iter().try_for_each(|(_, value)| map.item(&value))
    }
}

macro_rules! inspect_items {
    ($($name:ident::$method:ident)*) => {
        $(impl ser::$name for Inspector {
            type Ok = ();
            type Error = Unfit;

            fn $method<T: Serialize + ?Sized>(&mut self, item: &T) -> Verdict {
                self.item(item)
            }

            accept!(end());
        })*
    };
}

inspect_items! {
    SerializeSeq::serialize_element SerializeTuple::serialize_element
    SerializeTupleStruct::serialize_field SerializeTupleVariant::serialize_field
}

macro_rules! inspect_fields {
    ($($name:ident)*) => {
        $(impl ser::$name for Inspector {
            type Ok = ();
            type Error = Unfit;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Verdict {
                self.field(name, value)
            }

            accept!(end());
        })*
    };
}

inspect_fields!(SerializeStruct SerializeStructVariant);

impl ser::SerializeMap for Inspector {
    type Ok = ();
    type Error = Unfit;

    /// A key becomes a string, which loses nothing.
    fn serialize_key<T: Serialize + ?Sized>(&mut self, _: &T) -> Verdict {
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Verdict {
        self.item(value)
    }

    accept!(end());
}
