//! `parlor bench`: that it counts truly and fails loudly. Nothing here is timed.

use parlor_tests::{GAMES, Launch, Server, Service, eventually};
use serde_json::Value;

use crate::command::{run, start};

async fn bench(servers: &str, flags: &str) -> Value {
    let args: Vec<_> = ["bench", "--json", "--server", servers].into_iter().chain(flags.split(' ')).collect();
    serde_json::from_str(&run(&args).await.succeeds()).expect("the output is one line of JSON")
}

async fn moves(server: &Server, game: &str) -> f64 {
    server.metric("parlor_moves_total", &[("game", game)]).await
}

#[tokio::test]
async fn bench_counts_the_moves_that_the_servers_count() {
    let service = Service::redis(2).await;
    let [one, other] = &service.replicas[..] else { unreachable!() };
    for (game, calls) in GAMES.into_iter().zip(["", " --unary", ""]) {
        let flags =
            format!("--game {game} --matches 2 --seconds 0.7 --spectators 2 --idle-players 3 --connections 2{calls}");
        let result = bench(&format!("{},{}", one.url(), other.url()), &flags).await;
        let figure = |name: &str| result[name].as_f64().unwrap();
        assert_eq!(figure("moves"), moves(one, game).await + moves(other, game).await);
        assert!(figure("spectator_events") >= 2.0 * figure("moves"), "{result}");
        assert!(0.0 < figure("p50_ms") && figure("p50_ms") <= figure("p99_ms"), "{result}");
    }
    for server in [one, other] {
        assert!(server.metric("parlor_calls_total", &[("code", "OK")]).await > 0.0);
    }
}

#[tokio::test]
async fn a_paced_run_makes_no_more_moves_than_are_due_and_leaves_bots_out() {
    let service = Service::redis(1).await;
    let result = bench(service.replicas[0].url(), "--matches 2 --seconds 1 --rate 10 --hard-bots 1").await;
    assert!((1..=10).contains(&result["moves"].as_u64().unwrap()), "{result}");
}

#[tokio::test]
async fn bench_fails_when_its_server_dies() {
    let mut service = Service::redis(1).await;
    let server = &mut service.replicas[0];
    let bench = start(&["bench", "--server", server.url(), "--matches", "2", "--seconds", "100", "--think", "5ms"]);
    eventually("a move", async || (moves(server, "pachisi").await > 0.0).then_some(())).await;
    server.kill();
    bench.end().await.fails_with("check that a Parlor server is running");
}

#[tokio::test]
async fn bench_fails_on_a_refusal_and_says_what_to_do() {
    let server = Launch::new().flag("--rate-limits", "on").flag("--sign-up-rate", "1/1h").start().await;
    for (flags, said) in [
        (["--matches", "2"], "--rate-limits off"),
        (["--game", "chess"], "battle_sheep"),
        (["--seconds", "NaN"], "above 0"),
        (["--rate", "0"], "from 0.01"),
        (["--think", "5"], "100ms"),
    ] {
        run(&[&["bench", "--server", server.url()][..], &flags].concat()).await.fails_with(said);
    }
}
