//! Requests may be compressed with gzip. The limit on size holds for what they inflate to.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use parlor_proto::v1::{CreateGuestRequest, CreateGuestResponse, ErrorReason};
use parlor_tests::{Launch, Refused, within};
use prost::Message;
use tonic::codec::CompressionEncoding::Gzip;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;
use tonic_reflection::pb::v1::ServerReflectionRequest;
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;

use crate::http1::{Exchange, GRPC_WEB, LIST_GAMES, framed};

const CREATE_GUEST: &str = "POST /parlor.v1.PlayerService/CreateGuest";
const GZIP: [&str; 2] = [GRPC_WEB, "grpc-encoding: gzip"];

/// A compressed message with its gRPC prefix.
pub fn gzipped(message: &impl Message) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(&message.encode_to_vec()).unwrap();
    let compressed = encoder.finish().unwrap();
    [&[1][..], &(compressed.len() as u32).to_be_bytes(), &compressed].concat()
}

fn guest(name: &str) -> CreateGuestRequest {
    CreateGuestRequest { display_name: name.to_owned() }
}

#[tokio::test]
async fn every_service_takes_gzip() {
    let server = Launch::new().start().await;
    let made = server.anonymous().players().send_compressed(Gzip).create_guest(guest("Ann")).await.unwrap();
    assert_eq!(made.into_inner().player.unwrap().display_name, "Ann");
    for channel in [server.channel(), server.side_channel()] {
        HealthClient::new(channel).send_compressed(Gzip).check(HealthCheckRequest::default()).await.unwrap();
    }
    let message_request = Some(MessageRequest::ListServices(String::new()));
    let questions = futures_util::stream::iter([ServerReflectionRequest { message_request, host: String::new() }]);
    let mut reflection = ServerReflectionClient::new(server.channel()).send_compressed(Gzip);
    let mut answers = reflection.server_reflection_info(questions).await.unwrap().into_inner();
    assert!(within("an answer", answers.message()).await.unwrap().is_some());
}

#[tokio::test]
async fn grpc_web_takes_gzip_and_a_message_that_was_not_worth_compressing() {
    let server = Launch::new().start().await;
    for body in [gzipped(&guest("Ann")), framed(&guest("Ann"))] {
        let made: CreateGuestResponse = Exchange::send(&server, CREATE_GUEST, &GZIP, &body).await.message().await;
        assert_eq!(made.player.unwrap().display_name, "Ann");
    }
}

#[tokio::test]
async fn the_limit_on_size_holds_for_the_inflated_message() {
    let server = Launch::new().flag("--max-message-bytes", 40_000).start().await;
    // `ListGames` ignores the field. Its tag and length take four bytes.
    for (length, reason) in [(39_996, None), (39_997, Some("MESSAGE_TOO_LARGE"))] {
        let answer = Exchange::send(&server, &format!("POST {LIST_GAMES}"), &GZIP, &gzipped(&vec![0_u8; length])).await;
        assert_eq!(answer.header("parlor-reason"), reason);
    }
    let mut players = server.anonymous().players().send_compressed(Gzip);
    players.create_guest(guest(&"a".repeat(1 << 20))).await.refused(ErrorReason::MessageTooLarge);
}

#[tokio::test]
async fn broken_or_undeclared_gzip_is_the_clients_fault() {
    let server = Launch::new().start().await;
    let whole = gzipped(&guest("Ann"));
    let cases: [(&[&str], &[u8]); 4] =
        [(&GZIP, &whole[..whole.len() - 1]), (&GZIP, b"\x01\0\0\0\x03abc"), (&GZIP, b"\x01"), (&[GRPC_WEB], &whole)];
    for (headers, body) in cases {
        let refusal = Exchange::send(&server, CREATE_GUEST, headers, body).await;
        assert_eq!(refusal.header("parlor-reason"), Some("INVALID_FIELD"), "{body:?}");
    }
}

#[tokio::test]
async fn another_encoding_is_refused_with_those_that_are_taken() {
    let server = Launch::new().start().await;
    let refusal = Exchange::send(&server, CREATE_GUEST, &[GRPC_WEB, "grpc-encoding: snappy"], b"\x01\0\0\0\x01a").await;
    assert_eq!(refusal.header("grpc-status"), Some("12"));
    assert_eq!(refusal.header("grpc-accept-encoding"), Some("gzip,identity"));
    assert!(refusal.header("grpc-message").unwrap().contains("snappy"));
}
