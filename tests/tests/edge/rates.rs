//! Request rates, per player and per address.

use std::time::Duration;

use parlor_proto::v1::{CreateAccountRequest, CreateGuestRequest, ErrorReason, ListGamesRequest, SignInRequest};
use parlor_tests::{Answer, Launch, Player, Refused, Service, Store, eventually, play_out, table};
use tonic::Request;
use tonic_health::pb::health_check_response::ServingStatus::Serving;
use tonic_types::StatusExt;

use crate::health::check;

fn limited() -> Launch {
    Launch::new().without("PARLOR_RATE_LIMITS")
}

async fn call(caller: &Player) -> Answer<()> {
    caller.games().list_games(ListGamesRequest {}).await.map(drop)
}

async fn call_for(proxy: &Player, client: &str) -> Answer<()> {
    let mut request = Request::new(ListGamesRequest {});
    request.metadata_mut().insert("x-forwarded-for", client.parse().unwrap());
    proxy.games().list_games(request).await.map(drop)
}

#[tokio::test]
async fn a_player_past_its_rate_is_told_when_to_return_and_others_go_on() {
    let server = limited().flag("--player-rate", "2/2h").start().await;
    let (ann, bob) = (server.guest("Ann").await, server.guest("Bob").await);
    call(&ann).await.unwrap();
    call(&ann).await.unwrap();
    let refusal = call(&ann.on(&server)).await.refused(ErrorReason::RateLimited);
    let wait = refusal.get_details_retry_info().unwrap().retry_delay.unwrap();
    assert!((Duration::from_secs(3000)..=Duration::from_secs(3601)).contains(&wait), "{wait:?}");
    assert_eq!(refusal.metadata().get("grpc-retry-pushback-ms").unwrap(), wait.as_millis().to_string().as_str());
    call(&bob).await.unwrap();
}

#[tokio::test]
async fn waiting_as_long_as_the_refusal_says_is_enough() {
    let server = limited().flag("--address-rate", "1/500ms").start().await;
    let nobody = server.anonymous();
    let refusal = eventually("a refusal", async || call(&nobody).await.err()).await.refused(ErrorReason::RateLimited);
    tokio::time::sleep(refusal.get_details_retry_info().unwrap().retry_delay.unwrap()).await;
    call(&nobody).await.unwrap();
}

#[tokio::test]
async fn an_address_cannot_escape_its_rate_by_new_guests_or_forwarded_headers_but_may_probe() {
    let server = limited().flag("--address-rate", "2/2h").start().await;
    let (ann, _bob) = (server.guest("Ann").await, server.guest("Bob").await);
    call(&ann).await.refused(ErrorReason::RateLimited);
    call_for(&server.anonymous(), "198.51.100.1").await.refused(ErrorReason::RateLimited);
    assert_eq!(check(server.channel(), "").await.unwrap(), Serving);
}

#[tokio::test]
async fn behind_a_trusted_proxy_each_forwarded_address_has_its_own_rate() {
    let server =
        limited().flag("--address-rate", "1/h").flag("--trusted-proxies", "10.0.0.0/8,127.0.0.1").start().await;
    let proxy = server.anonymous();
    call_for(&proxy, "198.51.100.1").await.unwrap();
    call_for(&proxy, "203.0.113.9, 198.51.100.1, 10.1.2.3").await.refused(ErrorReason::RateLimited);
    call_for(&proxy, "198.51.100.2").await.unwrap();
}

#[tokio::test]
async fn signing_up_and_signing_in_have_stricter_rates_of_their_own() {
    let server = limited().flag("--sign-up-rate", "1/h").flag("--sign-in-rate", "1/h").start().await;
    let ann = server.anonymous().new_account("ann").await;
    let mut players = server.anonymous().players();
    players.create_guest(CreateGuestRequest::default()).await.refused(ErrorReason::RateLimited);
    players.create_account(CreateAccountRequest::default()).await.refused(ErrorReason::RateLimited);

    let sign_in = SignInRequest { username: "ann".into(), password: Player::PASSWORD.into() };
    players.sign_in(sign_in.clone()).await.unwrap();
    players.sign_in(sign_in).await.refused(ErrorReason::RateLimited);
    call(&ann).await.unwrap();
}

#[tokio::test]
async fn with_rate_limits_off_no_rate_holds() {
    let server = Launch::new().flag("--rate-limits", "off").flag("--address-rate", "1/h").start().await;
    call(&server.guest("Ann").await).await.unwrap();
}

#[tokio::test]
async fn the_default_rates_let_a_program_play_at_full_speed() {
    let service = Service::start(Store::redis().await, 1, limited()).await;
    let matches = (0..4).map(async |seed| {
        let (id, players) = service.running(table("battle_sheep", 2)).await;
        play_out(&id, &players, seed).await.outcome.unwrap()
    });
    assert_eq!(futures_util::future::join_all(matches).await.len(), 4);
    assert_eq!(service.replicas[0].metric("parlor_calls_total", &[("code", "RESOURCE_EXHAUSTED")]).await, 0.0);
}
