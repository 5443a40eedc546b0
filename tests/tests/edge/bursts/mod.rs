//! No burst from one connection takes a replica past 256 MiB, and moves go on meanwhile.
//!
//! With `FULL_BURSTS=1` the bursts are far larger, and so is what the store holds. `--nocapture` shows each
//! peak. Linux alone reports one.

#![cfg(target_os = "linux")]

mod scene;

use std::collections::BTreeMap;

use bytes::Bytes;
use futures_util::future::{join_all, try_join_all};
use http::{HeaderName, HeaderValue, Request};
use parlor_proto::v1::{AddFriendRequest, CreateGuestRequest, ListMatchesRequest};
use parlor_tests::{RandomPlay, Server, Service, eventually, table};

use self::scene::{Scene, methods, path};
use crate::compression::gzipped;
use crate::http1::{LIST_GAMES, framed};
use crate::http2::{A_BYTE, Connection, EVERYTHING, GRPC, NOTHING, Sent, post};

const SUBMIT_MOVE: &str = "/parlor.v1.MatchService/SubmitMove";
const LIST_MATCHES: &str = "/parlor.v1.MatchService/ListMatches";
const CREATE_GUEST: &str = "/parlor.v1.PlayerService/CreateGuest";
const GRPC_WEB_TEXT: &str = "application/grpc-web-text";

fn size<T>(quick: T, full: T) -> T {
    if std::env::var_os("FULL_BURSTS").is_some() { full } else { quick }
}

fn assert_peak(server: &Server, most_mib: usize, what: &str) {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.pid())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB")).unwrap();
    let mib = peak.trim().parse::<usize>().unwrap() / 1024;
    println!("{mib:4} MiB: {what}");
    assert!(mib < most_mib, "{mib} MiB: {what}");
}

async fn burst(connection: &Connection, count: usize, head: &Request<()>, body: &Bytes, whole: bool) -> Vec<Sent> {
    let mut calls = Vec::new();
    for number in 0..count {
        calls.push(connection.send(head.clone(), body, whole).await);
        // Or else the client would send every head before any body.
        if number % 100 == 0 {
            tokio::task::yield_now().await;
        }
    }
    calls
}

/// How many calls had each outcome. They stay open and unread.
async fn outcomes(calls: &mut [Sent]) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for call in calls {
        *counts.entry(call.outcome().await).or_default() += 1;
    }
    counts
}

async fn send_move(scene: &Scene, connection: &Connection) -> Sent {
    let head = post(SUBMIT_MOVE, GRPC, &scene.player.session.access_token);
    connection.send(head, &framed(&scene.a_move).into(), true).await
}

/// No move is refused for load, though one may still fail for a pause of the store.
async fn assert_moves_go_on(scene: &Scene, connection: &Connection) {
    eventually("a move", async || {
        let outcome = send_move(scene, connection).await.outcome().await;
        assert!(["OK", "STORE_UNAVAILABLE"].contains(&&*outcome), "{outcome}");
        (outcome == "OK").then_some(())
    })
    .await;
}

/// A move's message may come some time after its head.
async fn assert_a_late_message_finds_room(scene: &Scene, connection: &Connection, what: &str) {
    let head = post(SUBMIT_MOVE, GRPC, &scene.player.session.access_token);
    let mut sent = connection.send(head, &Bytes::new(), false).await;
    send_move(scene, connection).await.outcome().await;
    sent.request.send_data(framed(&scene.a_move).into(), true).ok();
    assert_ne!(sent.outcome().await, "OVERLOADED", "{what}");
}

/// The store is paused while the burst arrives, so that all of it is in flight at once however slow the machine is. A
/// full burst would outlast the store's timeout, and fills the pools without that.
#[tokio::test]
async fn a_burst_of_any_method_whose_answers_are_never_read_is_bounded() {
    let scene = Scene::new(size(100, 1000), size(200, 2000)).await;
    for method in methods() {
        let server = scene.replica().await;
        let (flooding, other) = (Connection::open(&server, NOTHING).await, Connection::open(&server, NOTHING).await);
        let (token, body) = scene.request(&method).await;
        let head = post(&path(&method), GRPC, &token);
        let alone = other.send(head.clone(), &body, true).await.outcome().await;
        assert!(!["INVALID_FIELD", "TOKEN_MISSING", "OVERLOADED"].contains(&&*alone), "{}: {alone}", method.name());

        if size(true, false) {
            scene.redis().pause();
        }
        let mut calls = burst(&flooding, size(500, 10_000), &head, &body, true).await;
        let mut meanwhile = vec![other.send(head, &body, true).await, send_move(&scene, &other).await];
        if method.name() != "SubmitMove" {
            flooding.probe().await;
            meanwhile.push(send_move(&scene, &flooding).await);
        }
        scene.redis().resume();

        let seen = outcomes(&mut calls).await;
        assert!(seen.keys().all(|outcome| outcome != "INTERNAL" && !outcome.starts_with(char::is_numeric)), "{seen:?}");
        assert!(!outcomes(&mut meanwhile[1..]).await.contains_key("OVERLOADED"), "{}", method.name());
        assert_moves_go_on(&scene, &flooding).await;
        assert_peak(&server, size(100, 256), &format!("{}: {seen:?}", method.name()));
    }
}

#[tokio::test]
async fn a_thousand_listings_at_once_stay_under_100_mib_however_many_connections_they_use() {
    let scene = Scene::new(100, 0).await;
    let listing = framed(&ListMatchesRequest { page_size: 100, ..Default::default() }).into();
    for connections in [1, 20] {
        let server = scene.replica().await;
        let mut calls = Vec::new();
        scene.redis().pause();
        for _ in 0..connections {
            let connection = Connection::open(&server, EVERYTHING).await;
            calls.extend(burst(&connection, 1000 / connections, &post(LIST_MATCHES, GRPC, ""), &listing, true).await);
            connection.probe().await;
            if connections == 1 {
                let other = Connection::open(&server, EVERYTHING).await;
                calls.insert(0, other.send(post(LIST_MATCHES, GRPC, ""), &listing, true).await);
                other.probe().await;
            }
        }
        scene.redis().resume();
        assert_ne!(calls[0].outcome().await, "OVERLOADED");
        let seen = outcomes(&mut calls[1..]).await;
        assert!(seen.contains_key("OVERLOADED"), "{seen:?}");
        assert_peak(&server, 100, &format!("1,000 listings over {connections}: {seen:?}"));
    }
}

#[tokio::test]
async fn a_long_match_cannot_be_piled_up_in_answers_or_streams() {
    let scene = Scene::new(0, size(1500, 15_000)).await;
    let request = async |name| {
        let method = methods().into_iter().find(|method| method.name() == name).unwrap();
        (path(&method), scene.request(&method).await.1)
    };

    // One at a time, so that only those that wait to be read add up. Text is encoded anew, after the layers.
    let (path, body) = request("ExportMatch").await;
    let text = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, &body).into();
    let server = scene.replica().await;
    let connection = Connection::open(&server, A_BYTE).await;
    let mut unread = Vec::new();
    loop {
        let mut call = connection.send(post(&path, GRPC_WEB_TEXT, ""), &text, true).await;
        match &*call.outcome().await {
            "OK" => unread.push(call),
            refused => break assert_eq!(refused, "OVERLOADED"),
        }
        assert!(unread.len() < 500);
    }
    assert_moves_go_on(&scene, &connection).await;
    let reader = Connection::open(&server, EVERYTHING).await;
    assert_eq!(reader.send(post(&path, GRPC, ""), &body, true).await.read().await.1, "OK");
    assert_peak(&server, 256, &format!("{} exports that are not read", unread.len()));
    drop(unread);
    eventually("room for an export", async || {
        (connection.send(post(&path, GRPC, ""), &body, true).await.outcome().await == "OK").then_some(())
    })
    .await;

    let (path, body) = request("StreamEvents").await;
    for window in size(&[NOTHING][..], &[NOTHING, 16 << 10]) {
        let server = scene.replica().await;
        let connection = Connection::open(&server, *window).await;
        let mut calls = burst(&connection, 20_000, &post(&path, GRPC, ""), &body, true).await;
        let seen = outcomes(&mut calls).await;
        assert!(seen.contains_key("OK") && seen.contains_key("OVERLOADED"), "{seen:?}");
        assert_moves_go_on(&scene, &connection).await;
        assert_peak(&server, 256, &format!("streams from the start, with a window of {window}: {seen:?}"));
    }
}

#[tokio::test]
async fn requests_that_are_half_sent_swollen_or_cancelled_are_bounded() {
    let scene = Scene::new(0, 0).await;
    let large = CreateGuestRequest { display_name: "a".repeat(65_000) };
    let half = Bytes::from(framed(&large)).slice(..64_000);
    let nothing = Bytes::new();
    let with = |mut head: Request<()>, name, value: &str, count| {
        for _ in 0..count {
            head.headers_mut().append(HeaderName::from_static(name), HeaderValue::from_str(value).unwrap());
        }
        head
    };
    let guest = || post(CREATE_GUEST, GRPC, "");
    let gzip = || with(guest(), "grpc-encoding", "gzip", 1);
    let reflection = post("/grpc.reflection.v1.ServerReflection/ServerReflectionInfo", GRPC, "");
    let bomb = gzipped(&CreateGuestRequest { display_name: "a".repeat(10 << 20) }).into();
    let cases = [
        ("half-sent requests", guest(), &half, false, size(2000, 5000)),
        ("half-sent gRPC-Web", post(CREATE_GUEST, "application/grpc-web", ""), &half, false, size(1200, 5000)),
        ("half-sent health checks", post("/grpc.health.v1.Health/Check", GRPC, ""), &half, false, size(1200, 5000)),
        ("half-sent request streams", reflection, &half, false, size(200, 5000)),
        ("heads alone", guest(), &nothing, false, size(7000, 19_000)),
        ("long headers", with(guest(), "x-long", &"a".repeat(3000), 5), &nothing, false, size(3000, 19_000)),
        ("many headers", with(guest(), "x", "", 400), &nothing, false, size(1500, 19_000)),
        ("gzip bombs", gzip(), &bomb, true, size(200, 5000)),
        (
            "the page's script",
            Request::get("http://parlor/app.js").body(()).unwrap(),
            &nothing,
            true,
            size(2000, 19_000),
        ),
    ];
    for (what, head, body, whole, count) in cases {
        let server = scene.replica().await;
        let connection = Connection::open(&server, NOTHING).await;
        let mut calls = burst(&connection, count, &head, body, whole).await;
        // Bodies take turns, so the last to be sent shows that the others have gone too.
        connection.send(post(LIST_GAMES, GRPC, ""), &framed(&large).into(), true).await.outcome().await;
        assert_moves_go_on(&scene, &connection).await;
        assert_a_late_message_finds_room(&scene, &connection, what).await;
        if !whole {
            let (first, ..) =
                futures_util::future::select_all(calls.iter_mut().rev().map(|call| Box::pin(call.outcome()))).await;
            assert_eq!(first, "OVERLOADED", "{what}");
        }
        assert_peak(&server, 256, what);
    }

    let server = scene.replica().await;
    let connection = Connection::open(&server, NOTHING).await;
    for _ in 0..size(10, 200) {
        let calls = burst(&connection, 100, &post(LIST_MATCHES, GRPC, ""), &framed(&()).into(), true).await;
        connection.probe().await;
        calls.into_iter().for_each(|mut call| call.request.send_reset(h2::Reason::CANCEL));
    }
    assert_moves_go_on(&scene, &connection).await;
    assert_peak(&server, 256, "listings that are cancelled at once");
}

#[tokio::test]
async fn a_connection_is_refused_more_streams_before_its_client_would_queue_calls() {
    let scene = Scene::new(0, 0).await;
    let server = scene.replica().await;
    let connection = Connection::open(&server, EVERYTHING).await;
    let head = post("/parlor.v1.MatchService/StreamEvents", GRPC, "");
    let watch = parlor_proto::v1::StreamEventsRequest { match_id: scene.a_move.match_id.clone(), ..Default::default() };
    let mut open = Vec::new();
    loop {
        let mut calls = burst(&connection, 500, &head, &framed(&watch).into(), true).await;
        let mut refused = false;
        for call in &mut calls {
            let (head, mut body) = call.head().await.into_parts();
            refused |= head.headers.get("parlor-reason").is_some_and(|reason| reason == "OVERLOADED");
            body.data().await;
            open.push(body);
        }
        if refused {
            break;
        }
    }
    assert!(open.len() > 15_000, "{}", open.len());
    assert_moves_go_on(&scene, &connection).await;
    assert_peak(&server, 256, &format!("{} idle streams", open.len()));
}

#[tokio::test]
async fn a_crowd_behind_one_connection_is_served_at_once() {
    let service = Service::redis(1).await;
    let gateway = service.anonymous();
    let crowd = join_all((0..1000).map(|_| gateway.new_guest("One of many"))).await;
    let asking = crowd
        .iter()
        .zip(crowd.iter().rev())
        .map(async |(from, to)| from.players().add_friend(AddFriendRequest { player_id: to.id.clone() }).await);
    try_join_all(asking).await.unwrap();

    let (id, players) = service.running(table("pachisi", 2)).await;
    let mut feeds = try_join_all(crowd.iter().map(|spectator| spectator.stream_after(&id, 0, 0))).await.unwrap();
    let last = RandomPlay::new(&id, &players, 1).steps(5).await.pop().unwrap();
    join_all(feeds.iter_mut().map(|feed| feed.until(|event| event.sequence == last.sequence))).await;
}

/// Each of these holds a subscription for every table of its player, long after it has sent what it had.
#[tokio::test]
async fn the_notice_streams_of_busy_players_count_for_what_they_follow() {
    let scene = Scene::new(0, 0).await;
    let server = scene.replica().await;
    let connection = Connection::open(&server, EVERYTHING).await;
    let (mut open, mut seen) = (Vec::new(), BTreeMap::new());
    for _ in 0..size(1, 5) {
        let player = server.guest("Busy").await;
        try_join_all((0..100).map(|_| player.create(table("pachisi", 4)))).await.unwrap();
        let head = post("/parlor.v1.PlayerService/StreamNotices", GRPC, &player.session.access_token);
        for _ in 0..size(2, 20) {
            let mut wave = burst(&connection, 50, &head, &framed(&()).into(), true).await;
            seen = outcomes(&mut wave).await;
            open.extend(wave);
        }
    }
    assert_eq!(seen.into_keys().collect::<Vec<_>>(), [size("OK", "OVERLOADED")]);
    assert_peak(&server, size(100, 256), &format!("{} streams of notices", open.len()));
}
