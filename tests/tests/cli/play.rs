//! `parlor play`, with a script at the keyboard.

use parlor_proto::v1::MatchState;
use parlor_tests::{GAMES, Service, legal_moves, table};

use crate::command::{run, start};

/// More moves than any game takes.
fn any_moves() -> String {
    "any\n".repeat(20_000)
}

#[tokio::test]
async fn every_game_is_played_to_its_end_against_a_bot() {
    let service = Service::redis(1).await;
    let playing = GAMES.map(|game| {
        start(&["play", game, "--level", "EASY", "--server", service.replicas[0].url()]).typing(any_moves()).end()
    });
    for ended in futures_util::future::join_all(playing).await {
        let shown = ended.succeeds();
        assert!(shown.contains("Game over") && shown.contains(" verified: ") && !shown.contains("Refused"), "{shown}");
    }
}

#[tokio::test]
async fn a_newcomer_picks_a_game_mistypes_deploys_and_resigns_on_a_server_of_its_own() {
    let script = "chess\r\nDroid RPS\r\nhelp\r\nz9\r\nA1\r\nback\r\nb1 c1\r\nrrr\r\nrrrr pppp ssss\r\nresign\r\n";
    let shown = start(&["play", "--name", "Zoë", "--options", "orthogonal-only"]).typing(script).end().await.succeeds();
    let mut rest = shown.as_str();
    for expected in [
        "resign   gives",
        "`z9` is not",
        "And your trap?",
        "four each",
        "Zoë deploys",
        "●R   ●F   ●T   ●R",
        "Zoë resigns",
        "bot wins",
    ] {
        rest = rest.split_once(expected).unwrap_or_else(|| panic!("no {expected:?} in its place:\n{shown}")).1;
    }
}

#[tokio::test]
async fn a_friend_joins_with_the_command_that_the_host_is_shown() {
    let service = Service::redis(1).await;
    let flags =
        ["play", "battle-sheep", "--friends", "1", "--seats", "3", "--name", "Ann", "--level", "easy", "--server"];
    let mut host = start(&[&flags[..], &[service.replicas[0].url()]].concat()).typing(any_moves());
    let command = host.after("A friend joins with:  parlor ").await + " --name Bob";
    let friend = start(&command.split(' ').collect::<Vec<_>>()).typing(any_moves());
    let (host, friend) = tokio::join!(host.end(), friend.end());
    for shown in [host.succeeds(), friend.succeeds()] {
        assert!(shown.contains("Ann lays") && shown.contains("Bob lays") && shown.contains(" verified: "), "{shown}");
    }
}

#[tokio::test]
async fn a_player_sees_banks_and_chat_says_something_and_draws() {
    let service = Service::embedded().await;
    let flags = [
        "play",
        "battle-sheep",
        "--friends",
        "1",
        "--name",
        "Ann",
        "--time-bank",
        "10m",
        "--increment",
        "5s",
        "--server",
    ];
    let script = "say Hello, Bob!\nsay \u{1b}[2J\ndraw\nany\n";
    let mut ann = start(&[&flags[..], &[service.replicas[0].url()]].concat()).typing(script);
    let bob = service.guest("Bob").await;
    let id = bob.join_by_code(&ann.after("--join ").await).await.unwrap().id;
    bob.get_when(&id, "an offer and a move", |table| table.draw_offers == [0] && !legal_moves(table).is_empty()).await;
    assert_eq!(bob.chat(&id).await.unwrap().iter().map(|message| &message.text).collect::<Vec<_>>(), ["Hello, Bob!"]);
    bob.send_chat(&id, "Hi, Ann", "").await.unwrap();
    assert_eq!(ann.after("Bob says: ").await, "Hi, Ann");
    bob.offer_draw(&id, 0).await.unwrap();
    let shown = ann.end().await.succeeds();
    for expected in [
        "Bob 10m.",
        "Refused: text holds U+001B",
        "Ann offers a draw",
        "Bob agrees",
        "by agreement: a draw",
        " verified: ",
    ] {
        assert!(shown.contains(expected), "no {expected:?} in:\n{shown}");
    }
}

#[tokio::test]
async fn a_player_whose_input_ends_leaves_the_seat_to_a_stand_in() {
    let service = Service::embedded().await;
    let host = service.guest("Ann").await;
    let id = host.create(table("droid_rps", 2)).await.unwrap().id;
    let shown = run(&["play", "--server", service.replicas[0].url(), "--join", &id]).await.succeeds();
    assert!(shown.contains("You left the match."), "{shown}");
    let left = host.get(&id).await.unwrap();
    assert!(left.state() == MatchState::Running && left.seats[1].open);
}

#[tokio::test]
async fn a_table_that_cannot_be_is_refused_in_one_line() {
    run(&["play", "chess"]).await.fails_with("battle_sheep");
    run(&["play", "pachisi", "--options", "play_out"]).await.fails_with("mustHit");
    run(&["play", "pachisi", "--friends", "2", "--seats", "2"]).await.fails_with("--seats 3");
    run(&["play", "droid_rps", "--seats", "3"]).await.fails_with("2");
    run(&["play", "--join", "ABCD"]).await.fails_with("--server");
}
