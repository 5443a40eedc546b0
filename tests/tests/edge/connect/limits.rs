//! The limits and CORS hold as they do for gRPC.

use bytes::Bytes;
use futures_util::future::select_all;
use parlor_tests::Launch;

use super::curl::{CREATE_GUEST, JSON, curl};
use crate::http1::{Exchange, LIST_GAMES};
use crate::http2::{Connection, EVERYTHING, post};

#[tokio::test]
async fn a_slow_body_runs_out_of_the_servers_time_or_its_own() {
    for (limit, header) in [("50ms", "connect-timeout-ms: 3600000"), ("1h", "connect-timeout-ms: 50")] {
        let server = Launch::new().flag("--call-timeout", limit).start().await;
        let mut slow = Exchange::begin(&server, &format!("POST {LIST_GAMES}"), &[JSON, header], 2).await;
        slow.finish(b"{").await;
        assert_eq!((slow.status, slow.header("parlor-reason")), (504, Some("CALL_TIMED_OUT")));
    }
}

#[tokio::test]
async fn half_sent_bodies_fill_only_their_own_share_of_memory() {
    let server = Launch::new().start().await;
    let (connection, half) = (Connection::open(&server, EVERYTHING).await, Bytes::from(vec![b' '; 64_000]));
    let mut calls = Vec::new();
    for _ in 0..1000 {
        calls.push(connection.send(post(CREATE_GUEST, "application/json", ""), &half, false).await);
    }
    let (first, ..) = select_all(calls.iter_mut().map(|call| Box::pin(call.outcome()))).await;
    assert_eq!(first, "OVERLOADED");
    assert_eq!(curl(&server, CREATE_GUEST, &[JSON], "{}").await.status, 200);
}

#[tokio::test]
async fn a_page_of_an_allowed_origin_can_read_why_and_how_long_it_is_rate_limited() {
    let launch = Launch::new().without("PARLOR_RATE_LIMITS").flag("--address-rate", "1/1h");
    let server = launch.flag("--cors-origins", "https://a.example").start().await;
    let stranger = curl(&server, LIST_GAMES, &[JSON, "origin: https://b.example"], "{}").await;
    assert_eq!((stranger.status, stranger.header("access-control-allow-origin")), (200, None));

    // The rate comes before any parsing.
    let answer = curl(&server, LIST_GAMES, &[JSON, "origin: https://a.example"], "no JSON").await;
    answer.refused(429, "RATE_LIMITED");
    assert_eq!(answer.header("access-control-allow-origin"), Some("https://a.example"));
    let exposed = answer.header("access-control-expose-headers").unwrap();
    for name in ["parlor-reason", "grpc-retry-pushback-ms", "retry-after", "x-request-id"] {
        assert!(answer.header(name).is_some() && exposed.contains(name), "{name}");
    }
    let wait = |name| answer.header(name).unwrap().parse::<u64>().unwrap();
    assert_eq!(wait("retry-after"), wait("grpc-retry-pushback-ms").div_ceil(1000));
    assert_eq!(answer.json()["details"].as_array().unwrap().len(), 2);
}
