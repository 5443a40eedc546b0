//! `parlor verify`.

use std::time::Duration;

use parlor_client::JsonMessage;
use parlor_proto::v1::{CreateMatchRequest, Move, OnTimeout};
use parlor_tests::{Service, clock, is_over};
use prost_reflect::SerializeOptions;
use serde_json::{Value, json};

use super::{AUCTION, GAMES_DIR, folder, service, table_of};
use crate::command::{Ended, run, start};
use crate::verify::to_json;

/// The export of an auction in which the first seats make these bids.
async fn auction(service: &Service, table: CreateMatchRequest, bids: &[f64]) -> Value {
    let (id, players) = service.running(table).await;
    for (player, bid) in players.iter().zip(bids) {
        player.submit(&id, &Move::from_value(&json!({ "bid": bid })).unwrap(), 0, 0).await.unwrap();
    }
    players[0].get_when(&id, "the end", is_over).await;
    to_json(&players[0].export(&id).await.unwrap(), SerializeOptions::new().skip_default_fields(false))
}

async fn verify(record: &Value) -> Ended {
    start(&["verify", "-", "--games-dir", GAMES_DIR]).typing(record.to_string()).end().await
}

fn first(record: &Value, field: &str) -> usize {
    record["events"].as_array().unwrap().iter().position(|event| event.pointer(field).is_some()).unwrap()
}

fn doctored(record: &Value, field: &str, value: Value) -> Value {
    let mut record = record.clone();
    *record.pointer_mut(field).unwrap() = value;
    record
}

#[tokio::test]
async fn a_match_is_replayed_with_the_file_that_has_its_hash() {
    let service = service().await;
    let record = auction(&service, table_of("auction", 2, json!({})), &[0.1, 20.0]).await;
    let (id, version) = (record["match"]["id"].as_str().unwrap(), record["match"]["gameVersion"].as_str().unwrap());
    let command = ["verify", id, "--server", service.replicas[0].url(), "--games-dir"];
    run(&command[..4]).await.fails_with(version);

    let games = folder(&[("auction.js", &AUCTION.replace("50", "60")), ("broken.js", "}"), ("loops.js", "for (;;);")]);
    let command = [&command[..], &[games.path().to_str().unwrap()]].concat();
    run(&command).await.fails_with(version);
    std::fs::write(games.path().join("older.js"), AUCTION).unwrap();
    assert!(run(&command).await.succeeds().contains("2 moves and 1 draw, places [2, 1], scores [0.1, 20]"));
}

/// Reorders keys, adds spaces, and spells a number another way.
fn respell(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(respell),
        Value::Object(members) => match members.get_mut("json") {
            Some(Value::String(text)) => {
                *text = format!("{:#}", text.parse::<Value>().unwrap()).replace(" 100", " 1.0e2");
            }
            _ => members.values_mut().for_each(respell),
        },
        _ => {}
    }
}

#[tokio::test]
async fn json_may_be_spelt_another_way_but_no_value_may_change() {
    let mut record = auction(&service().await, table_of("auction", 2, json!({})), &[20.0, 7.0]).await;
    respell(&mut record);
    verify(&record).await.succeeds();

    let (moved, ended) = (format!("/events/{}", first(&record, "/moved")), first(&record, "/ended"));
    let state = record["match"]["position"]["view"]["json"].as_str().unwrap();
    for (field, value, named) in [
        (format!("{moved}/moved/move/json"), json!(r#"{"bid":21}"#), "position.view.json.bids[0] is 20, but"),
        (format!("{moved}/moved/move/json"), json!(r#"{"bid":101}"#), "against the rules: Bid a number up to 100"),
        (format!("{moved}/moved/move/json"), json!(r#"{"bid":13}"#), "auction.js:12"),
        (format!("{moved}/moved/effect/json"), json!("null"), "moved.effect.json is null"),
        (format!("{moved}/moved/effect/json"), json!(r#"{"gasp":"vase","x":null}"#), "json.x is null, but"),
        (format!("{moved}/moved/effect/json"), json!(r#"{"gasp":1,"gasp":"vase"}"#), "the same key twice"),
        (format!("/events/{ended}/ended/outcome/scores/1"), json!(8), "ended.outcome.scores[1] is 8"),
        (format!("/events/{ended}/ended/outcome/reason"), json!("END_REASON_GAME_FAULT"), "ended.outcome.reason"),
        ("/match/outcome/scores".into(), json!([]), "match.outcome.scores[0] is absent"),
        ("/match/position/view/json".into(), json!(state.replace("vase", "urn")), "match.position.view.json.lot"),
        ("/match/options/json".into(), json!(r#"{"lot":"urn","most":100}"#), "position.view.json.lot"),
        ("/match/gameId".into(), json!("counter"), "a file of `auction`"),
        ("/match/gameVersion".into(), json!("1.2"), "lacks version `1.2`"),
    ] {
        verify(&doctored(&record, &field, value)).await.fails_with(named);
    }
}

#[tokio::test]
async fn seats_that_time_out_together_share_a_place() {
    let settings = Some(clock(Duration::from_secs(3), OnTimeout::Forfeit));
    let table = CreateMatchRequest { settings, ..table_of("auction", 3, json!({})) };
    let record = auction(&service().await, table, &[7.0]).await;
    assert!(verify(&record).await.succeeds().contains("places [1, 2, 2]"));

    let second = first(&record, "/forfeited") + 1;
    verify(&doctored(&record, &format!("/events/{second}/tag"), json!(0))).await.fails_with("seatsToMove");
    verify(&doctored(&record, &format!("/events/{second}/forfeited/seat"), json!(1)))
        .await
        .fails_with("seat 1 forfeits");
    verify(&doctored(&record, &format!("/events/{second}/forfeited/seat"), json!(0))).await.fails_with("not to move");
}
