//! Names the first field in which a record differs from what it should be.

use anyhow::{Result, anyhow, bail};
use parlor_client::JsonMessage;
use parlor_custom::json::canonical;
use parlor_custom::limits::STATE;
use serde_json::Value;

use crate::json::Json;

const LONGEST_VALUE: usize = 80;

/// Fails unless `recorded`, the record's field `name`, equals what `source` gives.
pub fn same<M: Json>(name: &str, recorded: Option<&M>, source: &str, expected: &M) -> Result<()> {
    let Some(recorded) = recorded else { bail!("{name} is missing") };
    if recorded == expected {
        return Ok(());
    }
    Err(first(name.into(), Some(&recorded.to_json()?), source, Some(&expected.to_json()?)))
}

/// Like [`same`], against the replay. JSON is compared by its value, however it is spelt.
pub fn same_value<M: Json + JsonMessage>(name: &str, recorded: Option<&M>, expected: &M) -> Result<()> {
    let texts = recorded.and_then(M::json_text).zip(expected.json_text()).filter(|(one, other)| one != other);
    let Some((recorded, expected)) = texts else { return same(name, recorded, "the replay", expected) };
    let read = |text| canonical(text, STATE).map_err(|error| anyhow!("{name}.json {error}"));
    let (recorded, expected) = (read(recorded)?, read(expected)?);
    if recorded == expected {
        return Ok(());
    }
    let (recorded, expected) = (serde_json::from_str(&recorded)?, serde_json::from_str(&expected)?);
    Err(first(format!("{name}.json"), Some(&recorded), "the replay", Some(&expected)))
}

fn first(path: String, left: Option<&Value>, source: &str, right: Option<&Value>) -> anyhow::Error {
    let inner = match (left, right) {
        (Some(Value::Object(a)), Some(Value::Object(b))) => a
            .keys()
            .chain(b.keys())
            .find(|&key| a.get(key) != b.get(key))
            .map(|key| (format!(".{}", cut(key)), a.get(key), b.get(key))),
        (Some(Value::Array(a)), Some(Value::Array(b))) => (0..a.len().max(b.len()))
            .find(|&at| a.get(at) != b.get(at))
            .map(|at| (format!("[{at}]"), a.get(at), b.get(at))),
        _ => None,
    };
    match inner {
        Some((step, left, right)) => first(path + &step, left, source, right),
        None => anyhow!("{path} is {}, but {source} gives {}", brief(left), brief(right)),
    }
}

fn brief(value: Option<&Value>) -> String {
    value.map_or_else(|| "absent".into(), |value| cut(&value.to_string()))
}

fn cut(text: &str) -> String {
    console::truncate_str(text, LONGEST_VALUE, "…").into_owned()
}
