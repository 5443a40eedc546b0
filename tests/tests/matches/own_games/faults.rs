//! A faulty script fails its own call, stores nothing, tells no secret, and holds up nobody else.

use super::folder::*;
use crate::prelude::*;

const THROWS_ON_TWO: &str = "apply(state, seat, { add }, ctx) { state.sum += add; ctx.random(6); if (add === 2) throw Error(state.cards[1]); },";

#[tokio::test]
async fn a_fault_stores_nothing_and_only_the_log_learns_its_place() {
    let folder = Folder::with(THROWS_ON_TWO);
    let service = folder.embedded().await;
    let (id, players) = service.running(table("count", 2)).await;
    let before = players[0].get(&id).await.unwrap();
    let refusal = players[0].play(&before, &add(2)).await.refused(GameFault);
    assert_eq!(players[0].get(&id).await.unwrap(), before);

    let server = &service.replicas[0];
    server.logged(&format!("count.js:{OWN_LINE}: `apply` threw")).await;
    assert!(server.logs().contains(&id) && !format!("{refusal:?} {}", server.logs()).contains("card-"));
    assert_eq!(server.metric("parlor_game_faults_total", &[("game", "count")]).await, 1.0);
    players[0].play(&before, &add(1)).await.unwrap();
}

#[tokio::test]
async fn what_a_game_prints_is_logged_only_when_asked_for_and_stays_on_one_line() {
    let folder =
        Folder::with("checkOptions() { console.log('first\\nsecond\\x1b[31m'); throw Error('my own words'); },");
    for (switch, count) in [("off", 0), ("on", 1)] {
        let server = folder.launch().flag("--game-logs", switch).start().await;
        server.guest("Ann").await.create(table("count", 2)).await.refused(GameFault);
        let logs = server.logs();
        assert_eq!(
            [r"first\nsecond", "my own words", "\x1b"].map(|text| logs.matches(text).count()),
            [count, count, 0]
        );
    }
}

#[tokio::test]
async fn a_start_that_fails_leaves_the_table_waiting() {
    let folder = Folder::with("view: (state, seat) => (seat === null ? undefined : 0),");
    let service = folder.embedded().await;
    let [ann, bob] = service.guests().await;
    let waiting = ann.create(table("count", 2)).await.unwrap();
    bob.join(&waiting.id).await.refused(GameFault);
    ann.add_bot(&waiting.id, BotLevel::Easy, None).await.refused(GameFault);
    assert_eq!(ann.get(&waiting.id).await.unwrap(), waiting);
    assert_eq!(bob.list(Listing::Mine).await.unwrap(), []);
}

#[tokio::test]
async fn a_bot_makes_another_move_if_one_fails_and_the_match_ends_if_all_do() {
    let bots_turn = "toMove: (state) => (state.sum < 10 ? [1] : []), imagine() { for (;;); },";
    for (apply, reason) in [(THROWS_ON_TWO, EndReason::Rules), ("apply() { throw 1; },", EndReason::GameFault)] {
        let folder = Folder::with(&format!("{bots_turn} {apply}"));
        let service = folder.embedded().await;
        let ann = service.guest("Ann").await;
        let id = ann.create(table("count", 2)).await.unwrap().id;
        ann.add_bot(&id, BotLevel::Medium, None).await.unwrap();
        assert_eq!(outcome(&ann.get_when(&id, "the end", is_over).await).0, reason);
    }
}

#[tokio::test]
async fn a_forfeit_that_fails_ends_the_match_unrated() {
    let folder = Folder::with("forfeit() { throw 1; },");
    let service = folder.redis(2).await;
    let (ann, bob) = (service.account("ann").await, service.account("bob").await);
    for resigns in [true, false] {
        let time = Duration::from_secs(if resigns { 0 } else { 1 });
        let settings = TableSettings { rated: true, ..clock(time, OnTimeout::Forfeit) };
        let id = ann.create(table_with("count", 2, settings)).await.unwrap().id;
        bob.join(&id).await.unwrap();
        if resigns {
            bob.resign(&id).await.unwrap();
        }
        let end = ann.get_when(&id, "the end", is_over).await;
        assert_eq!((end.state(), outcome(&end)), (MatchState::Aborted, (EndReason::GameFault, &[][..])));
        assert_eq!(json_view(&end.position).as_object().unwrap().len(), 2, "a seat keeps its own view");
    }
    let profile = ann.players().get_player(v1::GetPlayerRequest::default()).await.unwrap().into_inner();
    assert_eq!(profile.player.unwrap().ratings, []);
}

#[tokio::test]
async fn matches_of_the_same_game_are_played_while_others_loop() {
    let folder = Folder::with("check(state) { if (state.goal === 0.5) { console.log('looping'); for (;;); } },");
    let service = Service::start(Store::Embedded, 1, folder.launch().flag("--game-logs", "on")).await;
    let (ann, server) = (service.guest("Ann").await, &service.replicas[0]);
    let healthy = ann.create(table("count", 1)).await.unwrap().id;
    let mut loops = tokio::task::JoinSet::new();
    for _ in 0..20 {
        let request = CreateMatchRequest { options: json_options(r#"{"goal":0.5}"#), ..table("count", 1) };
        let (ann, id) = (ann.clone(), ann.create(request).await.unwrap().id);
        loops.spawn(async move {
            loop {
                ann.submit(&id, &add(1), 0, 0).await.refused(GameFault);
            }
        });
    }
    eventually("every loop to begin", async || (server.logs().matches("looping").count() >= 20).then_some(())).await;

    // In one queue with the loops, each of these moves would wait for 20 of them to fail.
    let faults = async || server.metric("parlor_game_faults_total", &[]).await;
    let before = faults().await;
    for _ in 0..10 {
        ann.submit(&healthy, &add(1), 0, 0).await.unwrap();
    }
    assert!(faults().await - before < 100.0 && loops.try_join_next().is_none());
}
