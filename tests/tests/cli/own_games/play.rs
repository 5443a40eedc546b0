//! `parlor play` and `parlor demo`.

use super::{AUCTION, COUNTER, GAMES_DIR, assert_in_order, folder, service};
use crate::command::{run, start, start_with};

#[tokio::test]
async fn an_author_plays_the_folders_only_game_and_sees_its_refusals_logs_and_faults() {
    let games = folder(&[("auction.js", AUCTION)]);
    let flags = ["play", "--seats", "3", "--options", r#"{"most": 50, "lot": "lamp\u001b[2J"}"#];
    let ended = start_with(&flags, &[("PARLOR_GAMES_DIR", games.path().to_str().unwrap())]);
    let ended = ended.typing("51\n13\nbid 42\n").end().await;
    let log = ended.log().to_owned();
    assert_in_order(&log, &["auction.js:12: ", "unlucky", "game: a bid for the lamp\u{fffd}[2J"]);
    let shown = ended.succeeds();
    let expected = [
        "your bid: none",
        "#2  bid 6",
        r#"Refused: Bid a number up to 50. (The move was {"bid":51}.)"#,
        "Refused: the code of auction failed",
        "Guest plays bid 42 → gasp lamp",
        "1. ● Guest, score 42",
        "verified: Auction, 3 moves",
    ];
    assert_in_order(&shown, &expected);
    assert_eq!(shown.matches("bot moves in secret.\n").count(), 2, "{shown}");
    assert!(!(shown + &log).contains('\x1b'));
}

#[tokio::test]
async fn a_servers_game_is_played_without_its_file_at_any_size_of_table() {
    let service = service().await;
    for (seats, headline) in [("1", "Game over.\n"), ("16", "Game over: ● Guest wins.\n")] {
        let playing = start(&["play", "--seats", seats, "--server", service.replicas[0].url()]);
        let shown = playing.typing("Auction\n7\n").end().await.succeeds();
        assert_in_order(&shown, &["5  Counter", "plays bid 7.", headline, "score 7", "not checked", "--games-dir"]);
        assert_eq!(shown.matches(", score ").count().to_string(), seats);
    }
}

#[tokio::test]
async fn a_match_that_its_game_cannot_go_on_with_ends_and_says_so() {
    let playing = start(&["play", "counter", "--games-dir", GAMES_DIR, "--options", "fails-at=1"]);
    let shown = playing.typing("2\n").end().await.succeeds();
    assert_in_order(&shown, &["Guest plays on.", "the game's code failed", "stopped by a fault of the game"]);
}

#[tokio::test]
async fn a_bad_file_or_option_is_refused_in_one_line() {
    let games = folder(&[("half.js", "\nexport default {")]);
    run(&["play", "--games-dir", games.path().to_str().unwrap()]).await.fails_with("half.js:2");
    run(&["play", "counter", "--games-dir", GAMES_DIR, "--options", "speed=2"]).await.fails_with("endsAt");
    run(&["play", "chess", "--games-dir", GAMES_DIR]).await.fails_with("auction, counter");
}

#[tokio::test]
async fn the_demo_cuts_an_endless_game_short_and_says_what_it_cannot_verify() {
    let (service, games) = (service().await, folder(&[("counter.js", COUNTER)]));
    let mut demo =
        start(&["demo", "--server", service.replicas[0].url(), "--games-dir", games.path().to_str().unwrap()]);
    assert!(demo.after("Not verified: ").await.contains("`auction` whose SHA-256 is"));
    demo.after("the players leave").await;
    assert!(demo.after("Verified: Counter").await.ends_with("abandoned."));
    demo.after("Battle Sheep (match").await;
}

#[tokio::test]
async fn the_demo_points_to_the_test_command_when_a_game_fails() {
    let games = folder(&[("counter.js", &COUNTER.replace("failsAt: -1", "failsAt: 2"))]);
    run(&["demo", "--games-dir", games.path().to_str().unwrap()]).await.fails_with("`parlor game test ");
}
