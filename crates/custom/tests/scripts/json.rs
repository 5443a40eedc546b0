//! The JSON boundary: text from a client, and values on their way into a script and out of it.

use parlor_custom::json::{JsonError, canonical};
use parlor_custom::limits::MESSAGE;
use parlor_engine::{Seat, Viewer};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use crate::table::*;

fn any_json() -> impl Strategy<Value = Value> {
    let text = || {
        prop_oneof![
            any::<String>(),
            "[\\x00-\\x20\"\\\\/\\[\\]{},\u{2028}\u{ffff}😀]{0,4}",
            "[0-9]{1,2}|__proto__|toJSON"
        ]
    };
    let finite = any::<u64>().prop_map(f64::from_bits).prop_filter("finite", |number| number.is_finite());
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(|number| Value::from(number >> (number & 63))),
        finite.prop_map(Value::from),
        text().prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 24, 5, move |inner| {
        let object = prop::collection::vec((text(), inner.clone()), 0..5).prop_map(Value::from_iter);
        prop_oneof![prop::collection::vec(inner, 0..5).prop_map(Value::from), object]
    })
}

/// The same value with spaces, escaped strings, keys in reverse, and numbers with exponents.
fn respelt(value: &Value) -> String {
    let escaped =
        |text: &str| format!("\"{}\"", text.encode_utf16().map(|unit| format!("\\u{unit:04X}")).collect::<String>());
    match value {
        Value::Number(number) => format!("{:E}", number.as_f64().unwrap_or_default()),
        Value::String(text) => escaped(text),
        Value::Array(items) => format!("[ {} ]", items.iter().map(respelt).collect::<Vec<_>>().join(" ,\n")),
        Value::Object(members) => {
            let members = members.iter().rev().map(|(key, value)| format!("{} :\t{}", escaped(key), respelt(value)));
            format!("{{\r\n{}}}", members.collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_spelling_has_one_canonical_form_which_is_its_own(value in any_json()) {
        let form = canonical(&value.to_string(), MESSAGE).unwrap();
        prop_assert_eq!(&canonical(&respelt(&value), MESSAGE).unwrap(), &form);
        prop_assert_eq!(&canonical(&form, MESSAGE).unwrap(), &form);
    }

    #[test]
    fn a_value_comes_back_from_a_script_as_it_went_in(value in any_json()) {
        let members = "check() {}, legalMoves: (state) => ['last' in state ? state.last : 0], \
            apply(state, seat, move, ctx) { state.last = move; ctx.announce(move); }, \
            view: (state) => ({ ours: state.last, theirs: JSON.stringify(state.last) }),";
        let (mut table, form) = (Table::new(members, 1), canonical(&value.to_string(), MESSAGE).unwrap());
        let announced = effect(table.play(0, &respelt(&value)).unwrap());
        let (view, moves) = table.show(Viewer::Seat(Seat(0)));
        prop_assert_eq!(&moves[0], &form);
        prop_assert_eq!(canonical(&announced, MESSAGE).unwrap(), form);
        // The engine's own JSON.stringify is an independent witness of numbers, escapes and key order.
        prop_assert_eq!(&serde_json::from_str::<Value>(&view).unwrap()["theirs"], &announced);
    }

    #[test]
    fn damaged_text_is_refused_or_read_as_serde_json_reads_it(value in any_json(), at: prop::sample::Index, put in "[\\[\\]{}\",:0-9eE.\\\\ -]{0,2}") {
        let mut text: Vec<char> = value.to_string().chars().collect();
        let at = at.index(text.len());
        text.splice(at..=at, put.chars());
        let text: String = text.into_iter().collect();
        match (canonical(&text, MESSAGE), serde_json::from_str::<Value>(&text)) {
            (Ok(form), Ok(read)) => prop_assert_eq!(Ok(form), canonical(&read.to_string(), MESSAGE)),
            (Err(error), read) => prop_assert!(read.is_err() || error.to_string().contains("twice")),
            (Ok(_), Err(_)) => prop_assert!(false, "{} is accepted", text),
        }
    }
}

#[test]
fn numbers_and_keys_are_written_as_javascript_would() {
    let numbers = "[-0, 1.50, 1E21, 100000000000000000000, 0.000001, 1e-7, 9007199254740993, 5e-324]";
    assert_eq!(
        canonical(numbers, MESSAGE).unwrap(),
        "[0,1.5,1e+21,100000000000000000000,0.000001,1e-7,9007199254740992,5e-324]"
    );
    assert_eq!(
        canonical(r#"{"\uffff":1,"😀":2,"9":3,"10":4}"#, MESSAGE).unwrap(),
        "{\"10\":4,\"9\":3,\"😀\":2,\"\u{ffff}\":1}"
    );
}

#[test]
fn the_limits_are_exact_and_spaces_do_not_count() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    let string = |bytes: usize| format!("  \"{}\"  ", "x".repeat(bytes - 2));
    assert!(canonical(&nested(64), MESSAGE).is_ok() && canonical(&string(16_384), MESSAGE).is_ok());
    for depth in [65, 30_000] {
        assert_eq!(canonical(&nested(depth), MESSAGE), Err(JsonError::TooDeep(64)));
    }
    assert_eq!(canonical(&string(16_385), MESSAGE), Err(JsonError::TooLarge(16_384)));
}

#[test]
fn what_rfc_8785_forbids_is_refused() {
    for text in ["", "NaN", "1e999", r#"{"a":1,"a":1}"#, r#""\ud800""#, "1 2", "{a:1}", "\u{feff}1"] {
        assert!(matches!(canonical(text, MESSAGE), Err(JsonError::Malformed(_))), "{text}");
    }
}
