//! The form of a refusal, and requests that are wrongly made.

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use parlor_tests::Launch;
use prost::Message;
use serde_json::json;

use super::curl::{CREATE_GUEST, HTTP_VERSIONS, JSON, JSON_STREAM, PROTO, STREAM_EVENTS, curl, gzip};
use crate::http1::LIST_GAMES;

const CREATE_MATCH: &str = "/parlor.v1.MatchService/CreateMatch";

#[tokio::test]
async fn a_refusal_has_connects_status_and_body_and_its_reason_and_id_as_headers() {
    let server = Launch::new().start().await;
    let token = format!("authorization: Bearer {}", server.guest("Ann").await.session.access_token);
    let cases = [
        ("CreateMatch", "{}", "authorization:", 401, "unauthenticated", "TOKEN_MISSING"),
        ("CreateMatch", r#"{"gameId": "chess"}"#, &token, 400, "invalid_argument", "UNKNOWN_GAME"),
        ("GetMatch", r#"{"matchId": "none"}"#, &token, 404, "not_found", "MATCH_NOT_FOUND"),
        ("GetMatch", "{}", "connect-timeout-ms: 0", 504, "deadline_exceeded", "CALL_TIMED_OUT"),
    ];
    for (method, body, header, status, code, reason) in cases {
        let path = format!("/parlor.v1.MatchService/{method}");
        let answer = curl(&server, &path, &[JSON, header, "x-request-id: mine"], body).await;
        assert!(!answer.refused(status, reason).is_empty());
        assert_eq!((answer.header("x-request-id"), answer.header("grpc-status")), (Some("mine"), None));

        let error = answer.json();
        assert_eq!((&error["code"], &error["details"][0]["type"]), (&json!(code), &json!("google.rpc.ErrorInfo")));
        let info = BASE64_STANDARD_NO_PAD.decode(error["details"][0]["value"].as_str().unwrap()).unwrap();
        assert_eq!(tonic_types::pb::ErrorInfo::decode(&*info).unwrap().reason, reason);
    }
    curl(&server, CREATE_MATCH, &[PROTO], "").await.refused(401, "TOKEN_MISSING");
}

#[tokio::test]
async fn a_request_of_the_wrong_kind_is_told_what_to_send() {
    let server = Launch::new().start().await;
    let reflection = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo";
    let cases: [(&str, &[&str], u16, &str); 11] = [
        (LIST_GAMES, &[], 415, "content-type: application/json"),
        (LIST_GAMES, &["content-type:"], 415, "content-type: application/json"),
        (LIST_GAMES, &["content-type: application/json; charset=utf-16"], 415, "UTF-8"),
        (LIST_GAMES, &[JSON_STREAM], 415, "content-type: application/json"),
        (STREAM_EVENTS, &[JSON], 415, "content-type: application/connect+json"),
        (reflection, &[JSON_STREAM], 415, "application/connect+proto"),
        (LIST_GAMES, &[JSON, "-XGET"], 405, "POST"),
        (LIST_GAMES, &[JSON, "connect-protocol-version: 2"], 400, "`connect-protocol-version` must be 1"),
        (LIST_GAMES, &[JSON, "connect-timeout-ms: 5s"], 400, "`connect-timeout-ms` must be a whole number"),
        (LIST_GAMES, &[JSON, "content-encoding: gzip"], 400, "not valid gzip"),
        (CREATE_GUEST, &[PROTO], 400, "not this method's message"),
    ];
    for (path, options, status, words) in cases {
        let answer = curl(&server, path, options, "{}").await;
        let sentence = answer.refused(status, "INVALID_FIELD");
        assert!(sentence.contains(words), "{options:?}: {sentence}");
        assert_eq!(answer.header("accept-post").is_some(), status == 415);
        assert_eq!(answer.header("allow"), (status == 405).then_some("POST"));
    }
    let brotli = curl(&server, LIST_GAMES, &[JSON, "content-encoding: br"], "{}").await;
    let error = json!({ "code": "unimplemented", "message": "`content-encoding` must be gzip or identity" });
    assert_eq!((brotli.status, brotli.json()), (501, error));
    assert!(!server.logs().contains("ERROR"));
}

#[tokio::test]
async fn an_unknown_path_is_unimplemented_and_coins_no_label() {
    let server = Launch::new().start().await;
    let path = "/parlor.v1.MatchService/Coined";
    let answer = curl(&server, path, &[JSON], r#"{"any": 1}"#).await;
    assert_eq!((answer.status, &answer.json()["code"]), (404, &json!("unimplemented")));
    assert_eq!(curl(&server, path, &[JSON_STREAM], "").await.envelopes().1["error"]["code"], "unimplemented");
    assert_eq!(server.metric("parlor_calls_total", &[("method", "unknown"), ("code", "UNIMPLEMENTED")]).await, 2.0);
    assert!(!server.metrics().await.contains("Coined"));
}

#[tokio::test]
async fn an_unknown_field_is_a_typing_error_unless_a_generated_client_sends_it() {
    let server = Launch::new().start().await;
    let token = format!("authorization: Bearer {}", server.guest("Ann").await.session.access_token);
    let body = r#"{"gameId": "pachisi", "settings": {"turnTimout": "9s"}}"#;
    let sentence = curl(&server, CREATE_MATCH, &[JSON, &token], body).await.refused(400, "INVALID_FIELD");
    assert!(sentence.starts_with("settings.turnTimout is no field") && sentence.contains("turnTimeout"), "{sentence}");
    let generated = [JSON, &token, "connect-protocol-version: 1", "connect-timeout-ms: 9999999999"];
    assert_eq!(curl(&server, CREATE_MATCH, &generated, body).await.status, 200);
}

#[tokio::test]
async fn bad_json_is_counted_and_logged_without_its_values() {
    let server = Launch::new().flag("--log-level", "debug").start().await;
    let deep = format!(r#"{{"password": "hunter2", "new": {}"#, "[".repeat(50_000));
    let cases = [
        (r#"{"password": "hunter2"#, "not valid JSON at password"),
        (r#"{"password": ["hunter2"]}"#, "password must be a string"),
        (&deep, "nested more than 64 deep"),
    ];
    for (body, words) in cases {
        let answer =
            curl(&server, "/parlor.v1.PlayerService/SignIn", &[JSON, "connect-protocol-version: 1"], body).await;
        assert!(answer.refused(400, "INVALID_FIELD").contains(words), "{}", answer.json());
        server.logged(answer.header("x-request-id").unwrap()).await;
    }
    assert_eq!(server.metric("parlor_calls_total", &[("method", "SignIn"), ("code", "INVALID_ARGUMENT")]).await, 3.0);
    assert!(!server.logs().contains("hunter2"));
}

#[tokio::test]
async fn json_at_the_limit_is_taken_and_one_byte_more_is_refused_however_it_is_sent() {
    let server = Launch::new().flag("--max-message-bytes", 1000).start().await;
    for (length, status) in [(1000, 200), (1001, 429)] {
        let body = format!("{:length$}", "{}");
        for option in HTTP_VERSIONS.into_iter().chain(["transfer-encoding: chunked"]) {
            assert_eq!(curl(&server, LIST_GAMES, &[JSON, option], &body).await.status, status, "{option}");
        }
        assert_eq!(curl(&server, LIST_GAMES, &[JSON, "content-encoding: gzip"], gzip(&body)).await.status, status);
    }
    for version in HTTP_VERSIONS {
        let huge = curl(&server, LIST_GAMES, &[JSON, version], " ".repeat(5 << 20)).await;
        assert!(huge.refused(429, "MESSAGE_TOO_LARGE").contains("5242880 bytes"));
        assert_eq!((huge.header("grpc-retry-pushback-ms"), huge.header("retry-after")), (Some("-1"), None));
    }
}
