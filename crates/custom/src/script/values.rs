//! Writes a script's value as JSON. Where `JSON.stringify` would change a value without a word, this refuses it.

use std::fmt::Write;

use rquickjs::{Array, Ctx, Object, Value};

use crate::json::{key_order, separate, write_number, write_string};
use crate::limits::Size;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum KeyOrder {
    Kept,
    Canonical,
}

/// Why a value cannot be written.
pub(super) enum Unfit {
    /// A getter threw, or the engine failed.
    Thrown(rquickjs::Error),
    /// `problem` reads on from a subject, and holds no secret. `path` leads to it, as in `.hands[2]`.
    Value { problem: String, path: String },
}

impl From<rquickjs::Error> for Unfit {
    fn from(error: rquickjs::Error) -> Self {
        Self::Thrown(error)
    }
}

impl Unfit {
    fn new(problem: impl Into<String>) -> Self {
        Self::Value { problem: problem.into(), path: String::new() }
    }

    fn holds(what: &str, mend: &str) -> Self {
        Self::new(format!("holds {what}, which JSON cannot; {mend}"))
    }

    pub fn within(mut self, step: impl FnOnce() -> String) -> Self {
        if let Self::Value { path, .. } = &mut self {
            path.insert_str(0, &step());
        }
        self
    }
}

pub(super) struct Writer<'js> {
    /// The prototype of `{}`.
    plain: Option<Object<'js>>,
}

struct Output {
    text: String,
    limit: Size,
    order: KeyOrder,
}

impl<'js> Writer<'js> {
    pub fn new(js: &Ctx<'js>) -> rquickjs::Result<Self> {
        Ok(Self { plain: Object::new(js.clone())?.get_prototype() })
    }

    pub fn write(&self, value: &Value<'js>, limit: Size, order: KeyOrder) -> Result<String, Unfit> {
        let mut output = Output { text: String::with_capacity(32), limit, order };
        self.value(value, 0, &mut output)?;
        Ok(output.text)
    }

    fn value(&self, value: &Value<'js>, depth: usize, output: &mut Output) -> Result<(), Unfit> {
        if let Some(whole) = value.as_int() {
            write!(output.text, "{whole}").ok();
        } else if let Some(string) = value.as_string() {
            write_string(whole_text(&string.clone().to_cstring()?, output.limit)?, &mut output.text);
        } else if let Some(truth) = value.as_bool() {
            output.text.push_str(if truth { "true" } else { "false" });
        } else if value.is_null() {
            output.text.push_str("null");
        } else if let Some(number) = value.as_float() {
            if !number.is_finite() {
                return Err(Unfit::holds("NaN or Infinity", "look for a missing value, or a division by zero"));
            }
            write_number(number, &mut output.text);
        } else if value.is_object() && depth == output.limit.depth {
            return Err(Unfit::new(format!("holds itself, or is nested over {depth} deep; refer to things by number")));
        } else if let Some(list) = value.as_array() {
            self.list(list, depth, output)?;
        } else if let Some(object) = value.as_object().filter(|object| self.is_plain(object)) {
            self.object(object, depth, output)?;
        } else {
            return Err(match value.type_name() {
                "undefined" => Unfit::holds("undefined", "use null, or look for a missing `return`"),
                "function" | "constructor" => Unfit::holds("a function", "keep only data"),
                "promise" => Unfit::holds("a promise", "a game's functions must not be async"),
                "big_int" | "symbol" => Unfit::holds("a BigInt or a symbol", "use a number or a string"),
                _ => Unfit::holds("a Map, a Set or an instance of a class", "use a plain object or a list"),
            });
        }
        if output.text.len() > output.limit.bytes { Err(too_large(output.limit)) } else { Ok(()) }
    }

    fn is_plain(&self, object: &Object<'js>) -> bool {
        !object.is_proxy() && object.get_prototype().is_none_or(|prototype| Some(&prototype) == self.plain.as_ref())
    }

    fn list(&self, list: &Array<'js>, depth: usize, output: &mut Output) -> Result<(), Unfit> {
        output.text.push('[');
        for at in 0..length(list)? {
            separate(&mut output.text);
            self.value(&list.get(at)?, depth + 1, output).map_err(|unfit| unfit.within(|| format!("[{at}]")))?;
        }
        output.text.push(']');
        Ok(())
    }

    /// A member that is `undefined` is left out, which reads back the same.
    fn object(&self, object: &Object<'js>, depth: usize, output: &mut Output) -> Result<(), Unfit> {
        let mut members = Vec::new();
        for member in object.props::<rquickjs::String, Value>() {
            let (key, value) = member?;
            if !value.is_undefined() {
                members.push((key.to_cstring()?, value));
            }
        }
        let keyed = members.iter().map(|(key, value)| Ok((whole_text(key, output.limit)?, value)));
        let mut keyed = keyed.collect::<Result<Vec<_>, Unfit>>()?;
        if output.order == KeyOrder::Canonical {
            keyed.sort_by(|(one, _), (other, _)| key_order(one, other));
        }
        output.text.push('{');
        for (key, value) in keyed {
            separate(&mut output.text);
            write_string(key, &mut output.text);
            output.text.push(':');
            self.value(value, depth + 1, output).map_err(|unfit| unfit.within(|| format!(".{key}")))?;
        }
        output.text.push('}');
        Ok(())
    }
}

/// `Array::len` panics on a length that needs all 32 bits.
pub(super) fn length(list: &Array<'_>) -> rquickjs::Result<usize> {
    Ok(list.as_object().get::<_, f64>(rquickjs::atom::PredefinedAtom::Length)? as usize)
}

fn whole_text<'a>(string: &'a rquickjs::CString<'_>, limit: Size) -> Result<&'a str, Unfit> {
    if string.len() > limit.bytes {
        return Err(too_large(limit));
    }
    str::from_utf8(string.as_bytes()).map_err(|_| Unfit::holds("half of a character", "split text with [...text]"))
}

fn too_large(limit: Size) -> Unfit {
    Unfit::new(format!("is larger than the limit of {} KiB; keep constants outside it", limit.bytes >> 10))
}
