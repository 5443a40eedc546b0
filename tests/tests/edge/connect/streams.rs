//! Streams, by curl and by `buf curl`.

use parlor_tests::{Launch, Server, Service, table, within};
use serde_json::{Value, json};
use tokio::process::Command;

use super::curl::{HTTP_VERSIONS, JSON_STREAM, STREAM_EVENTS, curl, envelope, gzip};
use crate::http1::Exchange;

const GZIP: &str = "connect-content-encoding: gzip";

/// The request for all events of a match that is over, and their number.
async fn replay(service: &Service) -> (String, usize) {
    let (id, players) = service.running(table("pachisi", 2)).await;
    let events = players[0].resign(&id).await.unwrap().sequence;
    (json!({ "matchId": id, "afterSequence": 0 }).to_string(), events as usize)
}

fn sequences(messages: &[Value]) -> Vec<usize> {
    messages.iter().filter_map(|message| Some(message["event"]["sequence"].as_u64()? as usize)).collect()
}

#[tokio::test]
async fn a_stream_brings_every_event_and_an_empty_end_over_either_http() {
    let service = Service::embedded().await;
    let (request, events) = replay(&service).await;
    for (version, body) in HTTP_VERSIONS.into_iter().zip([envelope(0, &request), envelope(1, gzip(&request))]) {
        let answer = curl(&service.replicas[0], STREAM_EVENTS, &[JSON_STREAM, GZIP, version], body).await;
        let (messages, end) = answer.envelopes();
        assert_eq!((sequences(&messages), end), ((1..=events).collect(), json!({})));
    }
}

#[tokio::test]
async fn a_refused_stream_has_its_reason_and_id_in_its_last_message() {
    let server = Launch::new().start().await;
    let whole = envelope(0, "{}");
    let cases = [
        (envelope(0, r#"{"matchId": "none"}"#), "MATCH_NOT_FOUND", "no such match"),
        (envelope(0, r#"{"match": 1}"#), "INVALID_FIELD", "match is no field"),
        (br#"{"matchId": "bare"}"#.to_vec(), "INVALID_FIELD", "one envelope"),
        (whole[..3].to_vec(), "INVALID_FIELD", "one envelope"),
        (whole[..6].to_vec(), "INVALID_FIELD", "one envelope"),
        (whole.repeat(2), "INVALID_FIELD", "one envelope"),
        (envelope(1, gzip("{}")), "INVALID_FIELD", GZIP),
        (envelope(0, " ".repeat(70_000)), "MESSAGE_TOO_LARGE", "70000 bytes"),
    ];
    for (body, reason, words) in cases {
        let (messages, end) =
            curl(&server, STREAM_EVENTS, &[JSON_STREAM, "x-request-id: mine"], body).await.envelopes();
        assert!(messages.is_empty() && end["error"]["message"].as_str().unwrap().contains(words), "{end}");
        assert_eq!(end["metadata"]["parlor-reason"], json!([reason]));
        assert_eq!(end["metadata"]["x-request-id"], json!(["mine"]));
    }
}

#[tokio::test]
async fn a_stream_is_live_counts_toward_the_limit_and_ends_with_its_reason() {
    let mut server = Launch::new().flag("--max-address-streams", 1).start().await;
    let watch = "/grpc.health.v1.Health/Watch";
    let mut stream = Exchange::send(&server, &format!("POST {watch}"), &[JSON_STREAM], b"").await;
    assert_eq!(stream.chunk().await, envelope(0, r#"{"status":"SERVING"}"#));
    let (_, end) = curl(&server, watch, &[JSON_STREAM], "").await.envelopes();
    assert_eq!(end["metadata"]["parlor-reason"], json!(["TOO_MANY_STREAMS"]));

    server.stop().await;
    let end: Value = loop {
        if let [2, _, _, _, _, end @ ..] = &stream.chunk().await[..] {
            break serde_json::from_slice(end).unwrap();
        }
    };
    assert_eq!(
        (&end["error"]["code"], &end["metadata"]["parlor-reason"]),
        (&json!("unavailable"), &json!(["DRAINING"]))
    );
}

/// Whether it succeeded, and what it printed.
async fn buf_curl(server: &Server, flags: &[&str], path: &str, request: &str) -> (bool, Vec<Value>) {
    let mut command = Command::new("buf");
    command.args(["curl", "--protocol", "connect", "-d", request]).args(flags).arg(format!("{}{path}", server.url()));
    let output =
        within("buf", command.kill_on_drop(true).output()).await.expect("buf is on PATH; `make test` installs it");
    let printed = String::from_utf8(if output.status.success() { output.stdout } else { output.stderr }).unwrap();
    let values: Result<_, _> = serde_json::Deserializer::from_str(&printed).into_iter().collect();
    (output.status.success(), values.expect(&printed))
}

#[tokio::test]
async fn buf_curl_calls_and_streams_with_the_protos_or_by_reflection() {
    let service = Service::embedded().await;
    let (server, (request, events)) = (&service.replicas[0], replay(&service).await);
    for flags in [&["--schema", concat!(env!("CARGO_MANIFEST_DIR"), "/../proto")][..], &["--http2-prior-knowledge"]] {
        let (succeeded, games) = buf_curl(server, flags, crate::http1::LIST_GAMES, "{}").await;
        assert!(succeeded && games[0]["games"][0]["id"] == "battle_sheep", "{games:?}");
        let (succeeded, messages) = buf_curl(server, flags, STREAM_EVENTS, &request).await;
        assert_eq!((succeeded, sequences(&messages)), (true, (1..=events).collect()));
        let (succeeded, error) = buf_curl(server, flags, STREAM_EVENTS, r#"{"matchId": "none"}"#).await;
        assert_eq!((succeeded, &error[0]["code"]), (false, &json!("not_found")));
    }
}
