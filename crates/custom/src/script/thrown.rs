//! What a script has thrown, and where.

use rquickjs::convert::Coerced;
use rquickjs::{Ctx, Error};

use super::host::OWN_WORDS;
use crate::limits::one_line;

/// What stack traces call the game's file, whatever its name.
pub(super) const MODULE: &str = "<game>";

pub(super) struct Thrown {
    /// The innermost line of the game's own file.
    pub line: Option<u32>,
    /// Such as `TypeError: not a function`.
    pub message: String,
    pub kind: Kind,
}

#[derive(PartialEq, Eq)]
pub(super) enum Kind {
    /// The message is Parlor's own, and so holds no secret.
    Explained,
    OutOfMemory,
    OutOfStack,
    Other,
}

impl Thrown {
    pub fn catch(js: &Ctx<'_>, error: Error) -> Self {
        let other = |message: &str| Self { line: None, message: message.into(), kind: Kind::Other };
        match error {
            Error::Exception => {}
            Error::WouldBlock => return other("it awaits something that never comes"),
            Error::Allocation => return Self { kind: Kind::OutOfMemory, ..other("out of memory") },
            error => return other(&error.to_string()),
        }
        let value = js.catch();
        let text = |name: &str| Some(value.as_object()?.get::<_, Option<Coerced<String>>>(name).ok()??.0);
        let (kind, message) = match (text("name"), text("message")) {
            (_, Some(message)) if text(OWN_WORDS).is_some() => (Kind::Explained, message),
            (_, Some(message)) if message.starts_with("out of memory") => (Kind::OutOfMemory, message),
            (_, Some(message)) if message.starts_with("Maximum call stack") => (Kind::OutOfStack, message),
            (Some(name), Some(message)) => (Kind::Other, format!("{name}: {message}")),
            // With no room even for an error, QuickJS throws null.
            _ if value.is_null() => (Kind::OutOfMemory, "out of memory".into()),
            _ => (Kind::Other, value.get::<Coerced<String>>().map_or_else(|_| "a value".into(), |text| text.0)),
        };
        let line = text("stack").and_then(|stack| {
            let (_, place) = stack.split_once(MODULE)?;
            place.split([':', ')', '\n']).nth(1)?.parse().ok().filter(|&line| line > 0)
        });
        // Reading the value may have thrown again.
        js.catch();
        Self { line, message: one_line(&message), kind }
    }
}
