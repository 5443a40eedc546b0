//! Readiness follows the store; liveness does not.

use parlor_proto::v1::ErrorReason;
use parlor_testbed::Redis;
use parlor_tests::{Launch, Refused, eventually, table, within};
use tonic::transport::Channel;
use tonic::{Code, Status, Streaming};
use tonic_health::pb::health_check_response::ServingStatus::{self, NotServing, Serving};
use tonic_health::pb::health_client::HealthClient;
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};

const READINESS: [&str; 5] =
    ["", "readiness", "parlor.v1.GameService", "parlor.v1.MatchService", "parlor.v1.PlayerService"];

pub async fn check(channel: Channel, service: &str) -> Result<ServingStatus, Status> {
    let request = HealthCheckRequest { service: service.to_owned() };
    Ok(within("a health check", HealthClient::new(channel).check(request)).await?.get_ref().status())
}

pub async fn watch(channel: Channel) -> Result<Streaming<HealthCheckResponse>, Status> {
    Ok(within("a health watch", HealthClient::new(channel).watch(HealthCheckRequest::default())).await?.into_inner())
}

pub async fn becomes(watch: &mut Streaming<HealthCheckResponse>, status: ServingStatus) {
    within("a change of health", async { while watch.message().await.unwrap().unwrap().status() != status {} }).await;
}

#[tokio::test]
async fn a_new_server_is_live_and_ready_on_both_ports() {
    let server = Launch::new().start().await;
    for channel in [server.channel(), server.side_channel()] {
        for service in READINESS.into_iter().chain(["liveness"]) {
            assert_eq!(check(channel.clone(), service).await.unwrap(), Serving, "{service}");
        }
        assert_eq!(check(channel, "no.such.Service").await.unwrap_err().code(), Code::NotFound);
    }
}

#[tokio::test]
async fn while_the_store_is_away_the_server_is_live_but_not_ready() {
    let redis = Redis::start().await;
    let server = Launch::new().flag("--redis-url", redis.url()).start().await;
    let ann = server.guest("Ann").await;
    let mut health = watch(server.channel()).await.unwrap();

    redis.kill();
    becomes(&mut health, NotServing).await;
    for service in READINESS {
        eventually(service, async || (check(server.channel(), service).await.unwrap() == NotServing).then_some(()))
            .await;
    }
    assert_eq!(check(server.channel(), "liveness").await.unwrap(), Serving);
    assert_eq!(server.metric("parlor_ready", &[]).await, 0.0);
    assert!(server.side_page("/livez").await.is_ok());
    assert_eq!(server.side_page("/readyz").await, Err(503));
    ann.create(table("pachisi", 2)).await.refused(ErrorReason::StoreUnavailable);

    redis.restart().await;
    becomes(&mut health, Serving).await;
    assert!(server.side_page("/readyz").await.is_ok());
    server.guest("Bob").await.create(table("pachisi", 2)).await.unwrap();
}

#[tokio::test]
async fn a_watch_of_an_unknown_name_says_so_and_stays_open() {
    let mut server = Launch::new().start().await;
    let request = HealthCheckRequest { service: "no.such.Service".into() };
    let mut health = HealthClient::new(server.channel()).watch(request).await.unwrap().into_inner();
    let first = within("a status", health.message()).await.unwrap().unwrap();
    assert_eq!(first.status(), ServingStatus::ServiceUnknown);
    server.stop().await;
    health.message().await.refused(ErrorReason::Draining);
}
