use parlor_proto::v1::{self as pb, ErrorReason};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use prost::Message;
use prost_reflect::MessageDescriptor;
use serde_json::{Value, json};

use super::UnknownFields::{Refuse, Skip};
use super::*;
use crate::base::descriptors::POOL;

const CREATE: &str = "v1.CreateMatchRequest";
const ARRANGE: &str = "admin.v1.ArrangeMatchRequest";
const SECRET: &str = "hunter2";

fn message(name: &str) -> MessageDescriptor {
    POOL.get_message_by_name(&format!("parlor.{name}")).expect("a message of the protos")
}

fn sentence(name: &str, body: impl AsRef<[u8]>, unknown: UnknownFields) -> String {
    let refusal = read(&message(name), body.as_ref(), unknown).expect_err("a refusal");
    assert_eq!(refusal.reason, ErrorReason::InvalidField);
    refusal.sentence
}

#[test]
fn blanks_a_bom_either_spelling_nulls_and_numbers_in_strings_are_taken() {
    let create =
        |body: &str| pb::CreateMatchRequest::decode(&*read(&message(CREATE), body.as_bytes(), Refuse).unwrap());
    for empty in ["", " \r\n\t", "\u{feff}", "{}", r#"{"settings": null, "gameId": null}"#] {
        assert_eq!(create(empty).unwrap(), Default::default(), "{empty:?}");
    }
    let two = pb::CreateMatchRequest { seat_count: 2, ..Default::default() };
    for body in ["\u{feff}{\"seatCount\": 2}\r\n", r#"{"seat_count": "2"}"#, r#"{"seatCount": 2.0}"#] {
        assert_eq!(create(body).unwrap(), two, "{body}");
    }
    assert!(create(r#"{"options": {"json": null, "pachisi": {}}, "settings": {"access": 1}}"#).is_ok());
}

#[test]
fn a_refusal_names_the_place_and_what_belongs_there() {
    let cases = [
        (CREATE, "{\n\"settings\": {\n  \"turnTimeout\": 5}}", "settings.turnTimeout must be a string of seconds"),
        (CREATE, r#"{"settings": {"on_timeout": "hunter2"}}"#, "settings.on_timeout must be one of ON_TIMEOUT_"),
        (CREATE, r#"{"settings": "hunter2"}"#, "settings must be an object"),
        (CREATE, r#"{"seatCount": "hunter2"}"#, "seatCount must be a whole number from 0 to 4294967295"),
        (CREATE, r#"{"seatCount": 1.5}"#, "seatCount must be a whole number"),
        (CREATE, r#"{"entropy": "hunter2!"}"#, "entropy must be a string of base64"),
        (CREATE, r#"{"gameId": ["hunter2"]}"#, "gameId must be a string"),
        (CREATE, r#"{"gameId": "a", "game_id": "hunter2"}"#, "game_id is given twice"),
        (CREATE, r#"{"options": {"json": "", "pachisi": {}}}"#, "options may have only one of json and pachisi"),
        (CREATE, r#""hunter2""#, "the request must be an object"),
        (CREATE, "null", "the request must be an object"),
        (CREATE, "{} hunter2", "the request is not valid JSON: trailing characters"),
        (CREATE, r#"{"gameId": "hunter2"#, "the request is not valid JSON at gameId: EOF"),
        (CREATE, r#"{"gameId": "a","hunter2"}"#, "the request is not valid JSON: expected `:`"),
        (CREATE, r#"{"gameId": "\ud800"}"#, "the request is not valid JSON at gameId"),
        (ARRANGE, r#"{"seats": [{}, {"bot": true}]}"#, "seats[1].bot must be one of BOT_LEVEL_"),
        (ARRANGE, r#"{"seats": [null]}"#, "seats[0] must be an object"),
        (ARRANGE, r#"{"seats": {}}"#, "seats must be a list"),
        (ARRANGE, r#"{"labels": {"round": 1}}"#, "labels.round must be a string"),
        (ARRANGE, r#"{"labels": {"round": "1", "round": "2"}}"#, "labels.round is given twice"),
        (ARRANGE, r#"{"labels": {"a": "b","hunter2"}}"#, "the request is not valid JSON at labels: expected `:`"),
    ];
    for unknown in [Refuse, Skip] {
        for (name, body, start) in cases {
            let said = sentence(name, body, unknown);
            let line = format!(" (line {}, column ", body.lines().count());
            assert!(said.starts_with(start) && said.contains(&line) && !said.contains(SECRET), "{body}: {said}");
        }
    }
    let latin = sentence(CREATE, b"{\n\"gameId\": \"\xe9\"}", Refuse);
    assert_eq!(latin, "the request must be JSON in UTF-8 (line 2, column 12)");
}

#[test]
fn an_unknown_field_at_any_depth_is_named_with_those_that_exist_unless_it_is_to_be_skipped() {
    let body = r#"{"seats": [{"player": {"deep": [1]}}]}"#;
    let said = sentence(ARRANGE, body, Refuse);
    assert!(said.starts_with("seats[0].player is no field of ArrangedSeat, which has playerId, bot ("), "{said}");
    assert_eq!(read(&message(ARRANGE), body.as_bytes(), Skip), read(&message(ARRANGE), br#"{"seats": [{}]}"#, Refuse));

    let odd = sentence(CREATE, json!({ format!("\u{1b}\u{202e}{}", "a".repeat(9000)): 1 }).to_string(), Refuse);
    assert!(odd.starts_with(r"\u{1b}\u{202e}aaa") && odd.contains("a... is no field") && odd.len() < 300, "{odd}");
}

#[test]
fn nesting_is_limited_even_in_a_field_that_is_skipped() {
    let nested = |depth: usize| format!(r#"{{"new": {}{}}}"#, "[".repeat(depth - 1), "]".repeat(depth - 1));
    assert!(read(&message(CREATE), nested(64).as_bytes(), Skip).is_ok());
    for depth in [65, 30_000] {
        let said = sentence(CREATE, nested(depth), Skip);
        assert!(said.starts_with("new[0][0][0][0][0][0][0]... is nested more than 64 deep ("), "{said}");
    }
}

#[test]
fn an_enum_number_without_a_name_is_written_as_that_number() {
    let table = pb::Match { state: 99, ..Default::default() }.encode_to_vec();
    assert_eq!(write(&message("v1.Match"), table.into()).unwrap(), br#"{"state":99}"#);
}

/// Objects whose keys are mostly the protos' own, so that many get deep into a request.
fn plausible() -> impl Strategy<Value = Value> {
    let requests = [CREATE, ARRANGE, "v1.TableSettings", "v1.GameOptions", "admin.v1.ArrangedSeat"].map(message);
    let names: Vec<_> = requests.iter().flat_map(|it| it.fields()).map(|field| field.json_name().to_owned()).collect();
    let key = prop_oneof![9 => prop::sample::select(names), 1 => "(?s).{0,80}"];
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        "-?[0-9]{1,22}(\\.[0-9]{0,12})?s?".prop_map(Value::from),
        "(?s).{0,3}hunter2.{0,3}".prop_map(Value::from),
    ];
    let objects = move |value| prop::collection::vec((key.clone(), value), 0..3).prop_map(Value::from_iter);
    let inner = objects.clone();
    objects(
        leaf.prop_recursive(4, 12, 3, move |value| {
            prop_oneof![3 => inner(value.clone()), 1 => prop::collection::vec(value, 0..3).prop_map(Value::from)]
        })
        .boxed(),
    )
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_body_gives_a_message_or_a_short_plain_sentence_without_its_values(
        value in plausible(),
        damage in prop::option::of(any::<(prop::sample::Index, u8)>()),
    ) {
        let mut body = value.to_string().into_bytes();
        if let Some((at, byte)) = damage {
            *at.get_mut(&mut body) = byte;
        }
        for (request, unknown) in [CREATE, ARRANGE].into_iter().flat_map(|it| [(message(it), Refuse), (message(it), Skip)]) {
            match read(&request, &body, unknown) {
                Ok(protobuf) => prop_assert!(write(&request, protobuf.into()).is_ok()),
                Err(refusal) => {
                    let said = refusal.sentence;
                    prop_assert_eq!(refusal.reason, ErrorReason::InvalidField);
                    prop_assert!(said.len() < 700 && said.bytes().all(|byte| (b' '..=b'~').contains(&byte)), "{said}");
                    prop_assert!(said.contains(" (line ") && !said.contains(SECRET), "{said}");
                }
            }
        }
    }

    #[test]
    fn the_pieces_of_an_answer_are_its_json(
        issuer in "(?s).{0,2}",
        friends in 0..3_usize,
        matches in prop::collection::vec(prop_oneof![Just(0), Just(1), Just(20_000)], 0..4),
        invited in 0..2_usize,
    ) {
        let answer = parlor_proto::admin::v1::ExportPlayerResponse {
            issuer,
            friends: vec![Default::default(); friends],
            matches: matches.iter().map(|&length| pb::Match { id: "m".repeat(length), ..Default::default() }).collect(),
            invited_match_ids: vec!["id".into(); invited],
            ..Default::default()
        };
        let (export, protobuf) = (message("admin.v1.ExportPlayerResponse"), bytes::Bytes::from(answer.encode_to_vec()));
        let pieces: Vec<u8> = write_in_pieces(&export, protobuf.clone()).unwrap().map(Result::unwrap).collect::<Vec<_>>().concat();
        let whole = write(&export, protobuf).unwrap();
        prop_assert_eq!(pieces.len(), whole.len());
        prop_assert_eq!(serde_json::from_slice::<Value>(&pieces).unwrap(), serde_json::from_slice::<Value>(&whole).unwrap());
    }
}
