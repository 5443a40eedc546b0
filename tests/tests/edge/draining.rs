//! A replica leaves, and a connection retires, without failing a call or stranding a stream.

use parlor_proto::v1::{ErrorReason, ListGamesResponse};
use parlor_tests::{Launch, RandomPlay, Refused, Service, Signal, Store, eventually, table};
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tonic_health::pb::health_check_response::ServingStatus::{NotServing, Serving};

use crate::health::{becomes, check, watch};
use crate::http1::{Exchange, GRPC_WEB, LIST_GAMES, framed};

#[tokio::test]
async fn during_the_pause_the_server_is_unready_and_still_serves() {
    let server = Launch::new().flag("--drain-pause", "1h").start().await;
    let mut health = watch(server.channel()).await.unwrap();
    server.signal(Signal::SIGTERM);
    becomes(&mut health, NotServing).await;
    // Asking again does not cut the pause short.
    server.signal(Signal::SIGTERM);
    assert_eq!(check(server.channel(), "liveness").await.unwrap(), Serving);
    let ann = server.guest("Ann").await;
    let id = ann.create(table("pachisi", 2)).await.unwrap().id;
    ann.stream(&id).await.unwrap().snapshot().await;
}

#[tokio::test]
async fn ctrl_c_needs_no_pause() {
    let mut server = Launch::new().flag("--drain-pause", "1h").start().await;
    server.signal(Signal::SIGINT);
    assert!(server.exit().await.success());
}

#[tokio::test]
async fn streams_end_with_draining_and_resume_on_another_replica() {
    let mut service = Service::redis(2).await;
    let (id, players) = service.running(table("pachisi", 2)).await;
    let leaver = players[0].on(&service.replicas[0]);
    let mut feed = leaver.stream(&id).await.unwrap();
    let seen = feed.snapshot().await;
    let mut notices =
        leaver.players().stream_notices(parlor_proto::v1::StreamNoticesRequest {}).await.unwrap().into_inner();

    service.replicas[0].signal(Signal::SIGTERM);
    feed.failure().await.refused(ErrorReason::Draining);
    eventually("the notices to end", async || notices.message().await.err()).await.refused(ErrorReason::Draining);
    assert!(service.replicas[0].exit().await.success());

    let players: Vec<_> = players.iter().map(|player| player.on(&service.replicas[1])).collect();
    let moved = RandomPlay::new(&id, &players, 1).step().await.unwrap();
    let mut feed = players[0].stream_after(&id, seen.sequence, seen.tag).await.unwrap();
    assert_eq!(feed.event().await.sequence, moved.sequence);
}

#[tokio::test]
async fn a_call_that_has_begun_is_finished() {
    let mut server = Launch::new().start().await;
    let headers = [GRPC_WEB, "expect: 100-continue"];
    let mut call = Exchange::begin(&server, &format!("POST {LIST_GAMES}"), &headers, 5).await;
    call.finish(b"").await;
    assert_eq!(call.status, 100);

    server.signal(Signal::SIGTERM);
    server.logged("closing connections").await;
    call.finish(&framed(&())).await;
    assert!(!call.message::<ListGamesResponse>().await.games.is_empty());
    assert!(server.exit().await.success());
}

#[tokio::test]
async fn mute_sockets_and_frozen_clients_do_not_hold_up_the_exit() {
    // With this limit, only the drain's own patience can end the half-sent call.
    let mut server = Launch::new().flag("--call-timeout", "1h").start().await;
    let greetings: [&[u8]; 3] = [b"", b"GET / HT", b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0"];
    let mut sockets = Vec::new();
    for greeting in greetings {
        let mut socket = TcpStream::connect(server.address()).await.unwrap();
        socket.write_all(greeting).await.unwrap();
        sockets.push(socket);
    }
    let headers = [GRPC_WEB, "expect: 100-continue"];
    let mut half_sent = Exchange::begin(&server, &format!("POST {LIST_GAMES}"), &headers, 5).await;
    half_sent.finish(b"").await;

    assert!(server.stop().await.success());
    assert!(server.logs().contains("cutting the connections"));
}

#[tokio::test]
async fn an_old_connection_ends_its_streams_and_fails_no_call() {
    let service = Service::start(Store::Embedded, 1, Launch::new().flag("--max-connection-age", "700ms")).await;
    let (id, players) = service.running(table("pachisi", 2)).await;
    let seen = players[0].get(&id).await.unwrap();
    for _ in 0..3 {
        let mut feed = players[0].stream_after(&id, seen.sequence, seen.tag).await.unwrap();
        feed.failure().await.refused(ErrorReason::Draining);
        assert_eq!(players[0].get(&id).await.unwrap().sequence, seen.sequence);
    }
}
