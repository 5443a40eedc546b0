//! gRPC-Web, CORS and the page, on the main port.

use base64::prelude::{BASE64_STANDARD, Engine};
use parlor_proto::v1::stream_events_response::Item;
use parlor_proto::v1::{GetMatchRequest, ListGamesResponse, StreamEventsRequest, StreamEventsResponse};
use parlor_tests::{Launch, Server, Service, table};
use prost::Message;

use crate::http1::{Exchange, LIST_GAMES, framed};

#[tokio::test]
async fn a_call_works_over_grpc_web_in_binary_and_in_text() {
    let server = Launch::new().start().await;
    let mut binary = Exchange::call(&server, LIST_GAMES, &[], &()).await;
    let games: ListGamesResponse = binary.message().await;
    assert!(games.games.iter().any(|game| game.id == "pachisi"));
    assert!(binary.trailers().await.contains("grpc-status:0"));

    let headers = ["content-type: application/grpc-web-text", "accept: application/grpc-web-text"];
    let body = BASE64_STANDARD.encode(framed(&()));
    let mut text = Exchange::send(&server, &format!("POST {LIST_GAMES}"), &headers, body.as_bytes()).await;
    let frame = BASE64_STANDARD.decode(text.chunk().await).unwrap();
    assert_eq!(ListGamesResponse::decode(&frame[5..]).unwrap(), games);
}

#[tokio::test]
async fn a_stream_is_live_over_grpc_web_and_ends_with_its_reason() {
    let mut service = Service::embedded().await;
    let [ann, bob] = service.guests().await;
    let id = ann.create(table("pachisi", 3)).await.unwrap().id;
    let request = StreamEventsRequest { match_id: id.clone(), ..Default::default() };
    let token = format!("authorization: bearer {}", ann.session.access_token);
    let server = &mut service.replicas[0];
    let mut stream = Exchange::call(server, "/parlor.v1.MatchService/StreamEvents", &[&token], &request).await;

    let first: StreamEventsResponse = stream.message().await;
    assert!(matches!(first.item, Some(Item::Snapshot(snapshot)) if snapshot.your_seat == Some(0)));
    bob.join(&id).await.unwrap();
    while !matches!(stream.message::<StreamEventsResponse>().await.item, Some(Item::Event(_))) {}

    server.stop().await;
    let trailers = stream.trailers().await;
    assert!(trailers.contains("grpc-status:14") && trailers.contains("parlor-reason:DRAINING"), "{trailers}");
}

async fn preflight(server: &Server, origin: &str) -> Exchange {
    let origin = format!("origin: {origin}");
    let headers = [&origin, "access-control-request-method: POST", "access-control-request-headers: authorization"];
    Exchange::send(server, &format!("OPTIONS {LIST_GAMES}"), &headers, b"").await
}

const ALLOW_ORIGIN: &str = "access-control-allow-origin";

#[tokio::test]
async fn only_configured_origins_may_call_and_they_can_read_refusals() {
    let server = Launch::new().flag("--cors-origins", "https://a.example, HTTPS://B.example/").start().await;
    let allowed = preflight(&server, "https://b.example").await;
    assert_eq!(allowed.header(ALLOW_ORIGIN), Some("https://b.example"));
    assert_eq!(allowed.header("access-control-allow-headers"), Some("authorization"));
    assert_eq!(preflight(&server, "https://a.example.evil.example").await.header(ALLOW_ORIGIN), None);

    let (path, request) = ("/parlor.v1.MatchService/GetMatch", GetMatchRequest::default());
    let refusal = Exchange::call(&server, path, &["origin: https://a.example"], &request).await;
    assert_eq!(refusal.header(ALLOW_ORIGIN), Some("https://a.example"));
    for header in ["grpc-status", "grpc-message", "grpc-status-details-bin", "parlor-reason", "parlor-field"] {
        assert!(refusal.header(header).is_some(), "{header}");
        assert!(refusal.header("access-control-expose-headers").unwrap().contains(header), "{header}");
    }
    assert_eq!(
        Exchange::call(&server, path, &["origin: https://c.example"], &request).await.header(ALLOW_ORIGIN),
        None
    );
}

#[tokio::test]
async fn no_other_origin_may_call_by_default() {
    let server = Launch::new().start().await;
    assert_eq!(preflight(&server, "https://a.example").await.header(ALLOW_ORIGIN), None);
}

#[tokio::test]
async fn the_page_can_be_turned_off_while_grpc_web_stays() {
    let mut server = Launch::new().start().await;
    assert_eq!(Exchange::send(&server, "GET /", &[], b"").await.status, 200);
    assert!(server.stdout().contains("browser"));

    server.restart_with(|launch| launch.flag("--web", "off")).await;
    assert_eq!(Exchange::send(&server, "GET /", &[], b"").await.status, 404);
    assert!(!server.stdout().contains("browser"));
    assert!(Exchange::call(&server, LIST_GAMES, &[], &()).await.trailers().await.contains("grpc-status:0"));
}
