//! Names the first field in which a record differs from what it should be.

use anyhow::bail;
use serde_json::Value;

use crate::json::Json;

const LONGEST_VALUE: usize = 80;

/// Fails unless `recorded`, the record's field `name`, equals what `source` gives.
pub fn same<M: Json>(name: &str, recorded: Option<&M>, source: &str, expected: &M) -> anyhow::Result<()> {
    let Some(recorded) = recorded else { bail!("{name} is missing") };
    if recorded == expected {
        return Ok(());
    }
    let (recorded, expected) = (recorded.to_json()?, expected.to_json()?);
    let (path, recorded, expected) = first(name.to_owned(), &recorded, &expected);
    bail!("{path} is {}, but {source} gives {}", brief(recorded), brief(expected))
}

fn first<'a>(path: String, left: &'a Value, right: &'a Value) -> (String, &'a Value, &'a Value) {
    let inner = match (left, right) {
        (Value::Object(a), Value::Object(b)) => a
            .keys()
            .chain(b.keys())
            .find(|&key| left[key] != right[key])
            .map(|key| (format!(".{key}"), &left[key], &right[key])),
        (Value::Array(a), Value::Array(b)) => (0..a.len().max(b.len()))
            .find(|&at| left[at] != right[at])
            .map(|at| (format!("[{at}]"), &left[at], &right[at])),
        _ => None,
    };
    match inner {
        Some((step, left, right)) => first(path + &step, left, right),
        None => (path, left, right),
    }
}

fn brief(value: &Value) -> String {
    match value {
        Value::Null => "absent".into(),
        _ => console::truncate_str(&value.to_string(), LONGEST_VALUE, "…").into_owned(),
    }
}
