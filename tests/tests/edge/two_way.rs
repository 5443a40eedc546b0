//! `Play`: that it gives what `StreamEvents` and `SubmitMove` give, under the same checks, limits and drain.

use futures_util::{StreamExt, stream};
use parlor_proto::v1::ErrorReason::{self, *};
use parlor_proto::v1::play_response::Item;
use parlor_proto::v1::{Match, Move, PlayRequest, StreamEventsRequest, r#move, play_request};
use parlor_tests::{
    Launch, PlayStream, Player, Refused, Service, Signal, Store, code_of, eventually, legal_moves, table, within,
};
use tonic::Code;
use tonic::codec::CompressionEncoding;
use tonic_prost::ProstCodec;

/// The stream of the player who moves first, its snapshot, and a legal move.
async fn sit(player: &Player, id: &str) -> (PlayStream, Match, Move) {
    let mut stream = player.two_way(id).await.unwrap();
    let seen = stream.snapshot().await;
    let chosen = legal_moves(&seen)[0].clone();
    (stream, seen, chosen)
}

async fn refusal(stream: &mut PlayStream, chosen: &Move, sequence: u32, tag: u32) -> ErrorReason {
    stream.send_move(chosen, sequence, tag);
    let refused = stream.answer().await.unwrap().unwrap_err();
    assert_eq!(Code::from(refused.code), code_of(refused.reason()));
    assert!(!refused.message.is_empty());
    refused.reason()
}

fn json(length: usize) -> Move {
    Move { game: Some(r#move::Game::Json(" ".repeat(length))) }
}

#[tokio::test]
async fn a_whole_match_brings_each_answer_and_then_its_event_once() {
    for service in [Service::embedded().await, Service::redis(2).await] {
        let (id, players) = service.running(table("battle_sheep", 2)).await;
        let play = async |player: &Player| {
            let mut stream = player.two_way(&id).await.unwrap();
            let Match { mut sequence, mut tag, mut position, .. } = stream.snapshot().await;
            let (first, mut events) = (sequence as usize, Vec::new());
            loop {
                let mut accepted = None;
                if let Some(chosen) = position.as_ref().and_then(|position| position.legal_moves.first()) {
                    stream.send_move(chosen, sequence, tag);
                    let Ok(Some(Item::Accepted(answer))) = within("an answer", stream.item()).await else { panic!() };
                    accepted = Some((answer.sequence, answer.tag));
                }
                match within("an event", stream.item()).await.unwrap() {
                    Some(Item::Event(event)) => {
                        (sequence, tag, position) = (event.sequence, event.tag, event.position.clone());
                        assert!(accepted.is_none_or(|accepted| accepted == (sequence, tag)));
                        events.push(event);
                    }
                    Some(other) => assert!(matches!(other, Item::Heartbeat(_)), "{other:?}"),
                    None => return assert_eq!(events, player.history(&id).await[first..]),
                }
            }
        };
        tokio::join!(play(&players[0]), play(&players[1]));
    }
}

#[tokio::test]
async fn a_move_sent_again_by_either_call_gets_its_first_answer() {
    let service = Service::redis(2).await;
    let (id, players) = service.running(table("battle_sheep", 2)).await;
    let (mut stream, seen, chosen) = sit(&players[0], &id).await;
    let first = stream.submit(&chosen, seen.sequence, seen.tag).await.unwrap();
    assert_eq!(stream.submit(&chosen, seen.sequence, seen.tag).await.unwrap(), first);
    assert_eq!(players[0].play(&seen, &chosen).await.unwrap(), stream.event().await);

    let resumed =
        StreamEventsRequest { match_id: id.clone(), after_sequence: Some(seen.sequence), ..Default::default() };
    let mut stream = players[0].two_way_with(resumed).await.unwrap();
    assert_eq!(stream.submit(&chosen, seen.sequence, seen.tag).await.unwrap(), first);
    assert_eq!(stream.event().await.sequence, first.sequence);
    assert_eq!(players[0].get(&id).await.unwrap().sequence, first.sequence);
}

#[tokio::test]
async fn a_refused_move_names_its_reason_and_the_stream_goes_on() {
    let service = Service::embedded().await;
    let (id, players) = service.running(table("battle_sheep", 2)).await;
    let (mut stream, Match { sequence, tag, .. }, chosen) = sit(&players[0], &id).await;
    assert_eq!(refusal(&mut stream, &chosen, sequence, tag ^ 1).await, HistoryChanged);
    assert_eq!(refusal(&mut stream, &Move::default(), sequence, tag).await, InvalidField);
    let mut others = Vec::new();
    let callers = [
        (players[1].clone(), NotYourTurn),
        (service.guest("Eve").await, NotSeated),
        (service.anonymous(), TokenMissing),
    ];
    for (caller, reason) in callers {
        let other = others.push_mut(caller.two_way(&id).await.unwrap());
        other.snapshot().await;
        assert_eq!(refusal(other, &chosen, sequence, tag).await, reason);
        other.half_close();
    }
    let accepted = stream.submit(&chosen, sequence, tag).await.unwrap();
    for other in &mut others {
        assert_eq!(other.event().await.sequence, accepted.sequence);
    }
    let counted = async |method, code| {
        service.replicas[0].metric("parlor_calls_total", &[("method", method), ("code", code)]).await
    };
    assert_eq!(
        [counted("Play", "OK").await, counted("SubmitMove", "OK").await, counted("SubmitMove", "OUT_OF_RANGE").await],
        [4.0, 1.0, 1.0]
    );
}

#[tokio::test]
async fn a_message_out_of_place_or_too_large_ends_the_stream_with_its_cause() {
    let service = Service::start(Store::Embedded, 1, Launch::new().flag("--max-message-bytes", 4096)).await;
    let (id, players) = service.running(table("battle_sheep", 2)).await;
    let follow =
        || Some(play_request::Item::Follow(StreamEventsRequest { match_id: id.clone(), ..Default::default() }));
    let chosen = |length| {
        Some(play_request::Item::Move(parlor_proto::v1::PlayMove { r#move: Some(json(length)), ..Default::default() }))
    };
    for first in [vec![], vec![None], vec![chosen(1)]] {
        let requests = stream::iter(first).map(|item| PlayRequest { item });
        players[0].matches().play(requests).await.refused(InvalidField);
    }
    for (second, reason) in [(None, InvalidField), (follow(), InvalidField), (chosen(5000), MessageTooLarge)] {
        for gzip in [false, true] {
            let requests = stream::iter([follow(), second.clone()]).map(|item| PlayRequest { item });
            let stub = players[0].matches();
            let mut stub = if gzip { stub.send_compressed(CompressionEncoding::Gzip) } else { stub };
            let mut answers = stub.play(requests).await.unwrap().into_inner();
            eventually("the end", async || answers.message().await.err()).await.refused(reason);
        }
    }
}

#[tokio::test]
async fn a_stream_that_names_no_match_runs_out_of_time_and_an_unknown_one_is_refused_at_once() {
    let server = Launch::new().flag("--call-timeout", "300ms").start().await;
    server.anonymous().matches().play(stream::pending()).await.refused(CallTimedOut);

    let mut grpc = tonic::client::Grpc::new(server.channel());
    grpc.ready().await.unwrap();
    let (request, path) = (tonic::Request::new(stream::pending()), "/parlor.v1.MatchService/Newer".parse().unwrap());
    let refused = grpc.streaming(request, path, ProstCodec::<(), ()>::default()).await.unwrap_err();
    assert_eq!(refused.code(), Code::Unimplemented);
}

#[tokio::test]
async fn each_move_counts_toward_its_players_rate() {
    let launch = Launch::new().without("PARLOR_RATE_LIMITS").flag("--player-rate", "5/5h");
    let service = Service::start(Store::Embedded, 1, launch).await;
    let (id, players) = service.running(table("battle_sheep", 2)).await;
    let (mut stream, seen, chosen) = sit(&players[0], &id).await;
    (0..5).for_each(|_| stream.send_move(&chosen, seen.sequence, seen.tag));
    let mut answers = Vec::new();
    for _ in 0..5 {
        answers.push(stream.answer().await.unwrap());
    }
    let [Ok(_), .., Err(last)] = &answers[..] else { panic!("{answers:?}") };
    assert_eq!(last.reason(), RateLimited);
    assert!(last.retry_after.unwrap().seconds > 3000);
    players[0].get(&id).await.refused(RateLimited);
}

#[tokio::test]
async fn an_expired_token_makes_no_move_and_a_ban_ends_the_stream() {
    let service = Service::start(Store::redis().await, 2, Launch::new().admin()).await;
    let (id, players) = service.running(table("battle_sheep", 2)).await;
    let (mut stream, ..) = sit(&players[0], &id).await;
    service.admin().ban(&players[0].id, None).await.unwrap();
    stream.failure().await.refused(PlayerBanned);

    let brief =
        Launch::new().flag("--redis-url", service.store.url().unwrap()).flag("--access-token-ttl", "2s").start().await;
    let id = players[1].create(table("battle_sheep", 2)).await.unwrap().id;
    let mut stream = eventually("a stream", async || brief.guest("Eve").await.two_way(&id).await.ok()).await;
    eventually("the expiry", async || {
        (refusal(&mut stream, &Move::default(), 0, 0).await == TokenExpired).then_some(())
    })
    .await;
    stream.snapshot().await;
    players[1].leave(&id).await.unwrap();
    stream.event().await;
}

#[tokio::test]
async fn a_drain_lets_a_move_that_has_begun_get_its_answer() {
    let mut service = Service::redis(1).await;
    let (id, players) = service.running(table("battle_sheep", 2)).await;
    let (mut stream, seen, chosen) = sit(&players[0], &id).await;
    let (Store::Redis(redis), server) = (&service.store, &service.replicas[0]) else { unreachable!() };
    // The move waits for Redis until the drain has begun.
    redis.pause();
    stream.send_move(&chosen, seen.sequence, seen.tag);
    // These share the move's connection, and are sent after it.
    for _ in 0..3 {
        players[0].with_token("").get("no match").await.refused(MatchNotFound);
    }
    server.signal(Signal::SIGTERM);
    server.logged("closing connections").await;
    redis.resume();
    let answer = stream.answer().await.unwrap();
    assert!(answer.as_ref().map_or_else(|refused| refused.reason() == StoreUnavailable, |_| true), "{answer:?}");
    stream.failure().await.refused(Draining);
    assert!(service.replicas[0].exit().await.success());
}
