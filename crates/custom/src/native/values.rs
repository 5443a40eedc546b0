//! A game's values as JSON, within the limits.

use serde::de::DeserializeOwned;
use serde::ser::{Error, Serialize};

use super::inspector::{Inspector, Unfit};
use crate::json;
use crate::limits::{MESSAGE, STATE, one_line};

/// What a value is written as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// Only the game reads it back, so whole numbers of any size stay exact.
    State,
    View,
    Effect,
    /// A move, or options.
    Canonical,
}

pub(super) fn write(value: &impl Serialize, form: Form) -> Result<String, Unfit> {
    let limit = if matches!(form, Form::State | Form::View) { STATE } else { MESSAGE };
    value.serialize(Inspector::new(limit.depth, form == Form::State))?;
    let text = serde_json::to_string(value).map_err(Unfit::custom)?;
    match form {
        Form::Canonical => json::canonical(&text, limit).map_err(Unfit::new),
        _ if text.len() <= limit.bytes => Ok(text),
        _ => {
            Err(Unfit::new(format!("is larger than the limit of {} KiB; keep constants outside it", limit.bytes >> 10)))
        }
    }
}

/// Fails with the place in the value and serde's words, which may quote it.
pub(super) fn read<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    serde_json::from_str(text).map_err(|error| {
        // Tracking the place is slow, so it is done only for a text that has failed.
        let tracked = serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(text));
        let message = tracked.err().map_or_else(|| error.to_string(), |error| error.to_string());
        // A line and a column would be those of the canonical text, which its sender has not seen.
        one_line(message.rsplit_once(" at line ").map_or(&message, |(message, _)| message))
    })
}
