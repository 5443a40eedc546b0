//! Reads a move that is not listed, by the shape of those that are: beside `{"bid": 5}`, `7` and `bid 7` are `{"bid": 7}`.

use std::collections::BTreeMap;
use std::mem::discriminant;

use serde_json::{Map, Value};

type Object = Map<String, Value>;

/// The move that `line` most likely means. If it fits no listed move's shape, it is a bare number or string.
pub fn read(line: &str, listed: &[Value]) -> Value {
    let words: Vec<&str> = line.split([' ', '\t', ',']).filter(|word| !word.is_empty()).collect();
    let literal = literal(line);
    let mut shapes = BTreeMap::<Vec<&String>, Vec<&Object>>::new();
    for object in listed.iter().filter_map(Value::as_object) {
        shapes.entry(object.keys().collect()).or_default().push(object);
    }
    let with_keys = shapes.values().filter_map(|shape| Some((shape.len(), with_keys(&words, shape)?)));
    if let Some((_, chosen)) = with_keys.max_by_key(|(count, _)| *count) {
        return chosen.into();
    }

    // Each listed move that could hold the line votes for what it would be then. An object wins a tie.
    let bare = listed.iter().filter_map(|example| like(example, line)).map(|value| (value.clone(), value, 1));
    let wrapped = shapes.values().filter_map(|shape| {
        let [key] = open_keys(shape)[..] else { return None };
        let (mut chosen, value) = (shape[0].clone(), like(&shape[0][key], line)?);
        chosen.insert(key.clone(), value.clone());
        Some((chosen.into(), value, shape.len()))
    });
    let mut votes: Vec<(Value, bool, usize)> = Vec::new();
    for (chosen, value, count) in bare.chain(wrapped) {
        match votes.iter_mut().find(|(other, ..)| *other == chosen) {
            Some((.., total)) => *total += count,
            None => votes.push((chosen, value == literal, count)),
        }
    }
    votes.into_iter().max_by_key(|&(_, as_typed, count)| (as_typed, count)).map_or(literal, |(chosen, ..)| chosen)
}

/// Reads `from a1, to b2`. A key may be left out if all the moves of this shape agree on it.
fn with_keys(words: &[&str], shape: &[&Object]) -> Option<Object> {
    let key = |word: &str| shape[0].keys().find(|key| key.eq_ignore_ascii_case(word));
    let mut given: Vec<(&String, Vec<&str>)> = Vec::new();
    for &word in words {
        match key(word).filter(|&key| given.iter().all(|(other, _)| *other != key)) {
            Some(key) => given.push((key, Vec::new())),
            None => given.last_mut()?.1.push(word),
        }
    }
    let mut chosen = shape[0].clone();
    for (key, words) in &given {
        let value = match (&chosen[*key], &words[..]) {
            (Value::Bool(_), []) => true.into(),
            (_, []) => return None,
            (example, _) => like(example, &words.join(" ")).unwrap_or_else(|| literal(&words.join(" "))),
        };
        chosen.insert((*key).clone(), value);
    }
    let complete = varying_keys(shape).iter().all(|key| given.iter().any(|(other, _)| other == key));
    (complete && !given.is_empty()).then_some(chosen)
}

fn varying_keys<'a>(shape: &[&'a Object]) -> Vec<&'a String> {
    shape[0].keys().filter(|&key| shape.iter().any(|other| other[key] != shape[0][key])).collect()
}

/// The keys that a player may mean without naming them.
fn open_keys<'a>(shape: &[&'a Object]) -> Vec<&'a String> {
    Some(varying_keys(shape)).filter(|keys| !keys.is_empty()).unwrap_or_else(|| shape[0].keys().collect())
}

/// The text as a value of the example's type, if it can be one.
fn like(example: &Value, text: &str) -> Option<Value> {
    match example {
        Value::String(_) => Some(text.into()),
        Value::Array(items) => {
            let words = text.split([' ', '\t', ',']).filter(|word| !word.is_empty());
            words.map(|word| items.first().map_or_else(|| Some(literal(word)), |item| like(item, word))).collect()
        }
        Value::Bool(_) if ["yes", "no"].contains(&text) => Some((text == "yes").into()),
        _ => Some(literal(text)).filter(|value| discriminant(value) == discriminant(example)),
    }
}

fn literal(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_typed_move_takes_the_shape_of_the_listed_ones() {
        let bids = json!(["pass", { "bid": 1 }, { "bid": 2 }]);
        let words = json!([{ "word": "cat" }, "pass"]);
        let tagged = json!([{ "type": "raise", "by": 1 }, { "type": "raise", "by": 2 }, { "type": "fold" }]);
        let steps = json!([{ "from": "a1", "to": "a2" }, { "from": "b1", "to": "b2" }]);
        for (listed, line, meant) in [
            (&bids, "17", json!({ "bid": 17 })),
            (&bids, "Bid -2.5", json!({ "bid": -2.5 })),
            (&bids, "bid lots", json!({ "bid": "lots" })),
            (&bids, "double", json!("double")),
            (&words, "ice cream", json!({ "word": "ice cream" })),
            (&words, "word", json!({ "word": "word" })),
            (&words, "word help", json!({ "word": "help" })),
            (&words, "null", json!({ "word": "null" })),
            (&tagged, "40", json!({ "type": "raise", "by": 40 })),
            (&tagged, "by 40", json!({ "type": "raise", "by": 40 })),
            (&steps, "to c4, from c2", json!({ "from": "c2", "to": "c4" })),
            (&steps, "to c4", json!("to c4")),
            (&json!(["cat", "dog", { "action": "pass" }]), "emu", json!("emu")),
            (&json!(["0000", "1111"]), "1234", json!("1234")),
            (&json!([0, 1, "pass"]), "12", json!(12)),
            (&json!([{ "guess": [0, 0] }]), "3 4", json!({ "guess": [3, 4] })),
        ] {
            assert_eq!(read(line, listed.as_array().unwrap()), meant, "{line} among {listed}");
        }
    }
}
