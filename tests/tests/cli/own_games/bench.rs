//! `parlor bench`.

use serde_json::Value;

use super::{AUCTION, GAMES_DIR, folder, service};
use crate::command::run;

async fn bench(place: [&str; 2], flags: &str) -> Value {
    let args = ["bench", "--json", "--matches", "2", "--seconds", "0.7"].into_iter().chain(place);
    let args: Vec<_> = args.chain(flags.split_whitespace()).collect();
    serde_json::from_str(&run(&args).await.succeeds()).unwrap()
}

#[tokio::test]
async fn bench_counts_the_moves_and_the_faults_that_the_server_counts() {
    let service = service().await;
    let server = &service.replicas[0];
    for (game, flags, fails) in
        [("auction", "--seats 5", false), ("counter", r#"--options {"failsAt":0,"endsAt":9}"#, true)]
    {
        let result = bench(["--server", server.url()], &format!("--game {game} --spectators 1 {flags}")).await;
        let (moves, faults) = (result["moves"].as_f64().unwrap(), result["game_faults"].as_f64().unwrap());
        assert_eq!((moves == 0.0, faults > 0.0), (fails, fails), "{result}");
        assert_eq!(moves, server.metric("parlor_moves_total", &[("game", game)]).await);
        // A stand-in may fail too, while the players leave.
        assert!(faults <= server.metric("parlor_game_faults_total", &[("game", game)]).await);
    }
}

#[tokio::test]
async fn bench_plays_a_folders_only_game_on_a_server_of_its_own() {
    let games = folder(&[("auction.js", AUCTION)]);
    let result = bench(["--games-dir", games.path().to_str().unwrap()], "").await;
    assert!(result["game"] == "auction" && result["p50_ms"].as_f64() > Some(0.0), "{result}");
    run(&["bench", "--games-dir", GAMES_DIR]).await.fails_with("--game with one of auction, counter");
}

#[tokio::test]
async fn bench_gives_up_on_a_game_that_never_starts() {
    let games = folder(&[("auction.js", &AUCTION.replace("ctx.random(50)", "ctx.nothing()"))]);
    run(&["bench", "--matches", "1", "--games-dir", games.path().to_str().unwrap()]).await.fails_with("GAME_FAULT");
}
