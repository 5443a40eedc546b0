//! Unary calls that succeed.

use parlor_proto::v1::{CreateGuestRequest, CreateGuestResponse, ExportMatchResponse};
use parlor_tests::{Launch, Service, play_out, table};
use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage};
use serde_json::json;

use super::curl::{CREATE_GUEST, HTTP_VERSIONS, JSON, PROTO, curl, gzip};
use crate::http1::{Exchange, LIST_GAMES};

#[tokio::test]
async fn a_call_works_in_json_and_protobuf_over_either_http() {
    let server = Launch::new().start().await;
    for version in HTTP_VERSIONS {
        let made = curl(&server, CREATE_GUEST, &[JSON, version], r#"{"displayName": "Zoë"}"#).await;
        assert_eq!((made.status, &made.json()["player"]["displayName"]), (200, &json!("Zoë")));

        let request = CreateGuestRequest { display_name: "Zoë".into() }.encode_to_vec();
        let made = curl(&server, CREATE_GUEST, &[PROTO, version], request).await;
        assert_eq!(made.header("content-type"), Some("application/proto"));
        assert_eq!(CreateGuestResponse::decode(&*made.body).unwrap().player.unwrap().display_name, "Zoë");
    }
}

#[tokio::test]
async fn every_unary_method_answers_an_empty_body_as_it_answers_grpc() {
    let server = Launch::new().start().await;
    let pools = [parlor_proto::DESCRIPTORS, tonic_health::pb::FILE_DESCRIPTOR_SET].map(DescriptorPool::decode);
    let services = pools.iter().flatten().flat_map(DescriptorPool::services);
    let methods = services.flat_map(|service| service.methods().collect::<Vec<_>>());
    for method in methods.filter(|method| !method.is_server_streaming()) {
        let path = format!("/{}/{}", method.parent_service().full_name(), method.name());
        let (grpc, json) = (Exchange::call(&server, &path, &[], &()).await, curl(&server, &path, &[JSON], "").await);
        assert_eq!(json.header("parlor-reason"), grpc.header("parlor-reason"), "{path}");
        assert_eq!(json.status == 200, grpc.header("grpc-status").is_none(), "{path}");
        if json.status == 200 {
            DynamicMessage::deserialize(method.output(), json.json()).unwrap();
        }
    }
}

#[tokio::test]
async fn a_content_type_may_have_any_case_and_name_its_charset_and_a_body_may_be_gzip() {
    let server = Launch::new().start().await;
    for name in ["Application/JSON", "application/json;charset=UTF-8", "application/json ; v=1; Charset=\"utf-8\""] {
        assert_eq!(curl(&server, LIST_GAMES, &[&format!("content-type: {name}")], "{}").await.status, 200, "{name}");
    }
    let headers = [JSON, "content-encoding: gzip"];
    let made = curl(&server, CREATE_GUEST, &headers, gzip(r#"{"display_name": "Ann"}"#)).await;
    assert_eq!(made.json()["player"]["displayName"], "Ann");
    assert_eq!(curl(&server, LIST_GAMES, &headers, "").await.status, 200);
}

#[tokio::test]
async fn a_large_answer_comes_in_pieces_and_is_the_same_as_over_grpc() {
    let service = Service::embedded().await;
    let (id, players) = service.running(table("pachisi", 2)).await;
    play_out(&id, &players, 1).await;
    let expected = service.anonymous().export(&id).await.unwrap();
    let pool = DescriptorPool::decode(parlor_proto::DESCRIPTORS).unwrap();
    let export = pool.get_message_by_name("parlor.v1.ExportMatchResponse").unwrap();
    for version in HTTP_VERSIONS {
        let (path, body) = ("/parlor.v1.MatchService/ExportMatch", json!({ "matchId": id }).to_string());
        let answer = curl(&service.replicas[0], path, &[JSON, version], body).await;
        assert_eq!(answer.header("content-length"), None);
        let read = DynamicMessage::deserialize(export.clone(), answer.json()).unwrap();
        assert_eq!(read.transcode_to::<ExportMatchResponse>().unwrap(), expected);
    }
}
