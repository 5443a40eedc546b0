//! A table keeps the version that it was opened with, on every replica, whatever becomes of the file.

use super::folder::*;
use crate::database::{Database, VERSION};
use crate::prelude::*;

also_archived!(a_match_outlives_its_file_and_a_restart_on_the_embedded_store,);

const DOUBLES: &str = "apply(state, seat, move) { state.sum += 2 * move.add; },";

async fn sum_after_one(player: &Player, id: &str) -> serde_json::Value {
    json_view(&player.submit(id, &add(1), 0, 0).await.expect("the move is made").position)["sum"].clone()
}

#[tokio::test]
async fn a_saved_file_reaches_new_tables_and_rematches_but_no_open_table() {
    let folder = Folder::with("");
    let service = folder.embedded().await;
    let [ann, bob] = service.guests().await;
    let old = ann.create(table("count", 2)).await.unwrap();
    let version = folder.save(DOUBLES);
    offered(&service.replicas[0], Some(&version)).await;

    assert_eq!(bob.join(&old.id).await.unwrap().game_version, old.game_version);
    assert_eq!(sum_after_one(&ann, &old.id).await, 1);
    assert_eq!(sum_after_one(&ann, &ann.create(table("count", 1)).await.unwrap().id).await, 2);
    ann.resign(&old.id).await.unwrap();
    assert_eq!(rematch(&ann, &old.id).await.unwrap().game_version, version);
}

#[tokio::test]
async fn a_replica_without_the_file_plays_lists_and_joins_the_rematch_but_opens_no_table() {
    let folder = Folder::with("");
    let service = folder.redis(1).await;
    let bare = Launch::new().flag("--redis-url", service.store.url().unwrap()).start().await;
    let (id, players) = service.running(table("count", 2)).await;
    let there: Vec<_> = players.iter().map(|player| player.on(&bare)).collect();

    assert_eq!(ids(&there[0].list(Listing::Watchable).await.unwrap()), [&id]);
    assert_eq!(outcome(&play_out(&id, &there, 1).await).0, EndReason::Rules);
    there[0].create(table("count", 2)).await.refused(UnknownGame);
    rematch(&there[0], &id).await.refused(UnknownGame);
    rematch(&players[0], &id).await.unwrap();
    assert_eq!(rematch(&there[1], &id).await.unwrap().state(), MatchState::Running);
}

#[tokio::test]
async fn a_match_outlives_its_file_and_a_restart_on_the_embedded_store() {
    let folder = Folder::with("");
    let mut service = folder.embedded().await;
    let (id, players) = service.running(table("count", 2)).await;
    folder.remove();
    offered(&service.replicas[0], None).await;
    service.replicas[0].restart().await;
    let players: Vec<_> = players.iter().map(|player| player.on(&service.replicas[0])).collect();
    assert_eq!(outcome(&play_out(&id, &players, 1).await).0, EndReason::Rules);
    service.put_away(&id).await;
    if let Some(archive) = &service.archive {
        assert_eq!(archive.sql("SELECT place, score FROM parlor.match_players ORDER BY 1").await, ["1|1.5", "2|0"]);
    }
    let request =
        v1::ListMatchesRequest { listing: Listing::Mine.into(), game_id: "count".into(), ..Default::default() };
    assert_eq!(ids(&players[0].page(request).await.unwrap().matches), [&id]);
}

#[tokio::test]
async fn a_bad_file_stops_a_start_but_later_only_gets_logged() {
    let folder = Folder::empty();
    let good = folder.save("");
    let service = folder.embedded().await;
    let (server, place) = (&service.replicas[0], format!("count.js:{OWN_LINE}: SyntaxError"));
    folder.save("apply: ,");
    server.logged(&place).await;
    assert_eq!(listed(server).await.unwrap().version, good);
    eventually("the gauge", async || (server.metric("parlor_game_files_refused", &[]).await == 1.0).then_some(()))
        .await;

    let mut second = folder.launch().spawn();
    assert_eq!(second.exit().await.code(), Some(1));
    assert!(second.logs().contains(&place) && second.logs().lines().count() == 1, "{}", second.logs());
}

#[tokio::test]
async fn only_a_match_of_a_studios_game_is_in_format_2_and_its_file_is_stored_once() {
    let folder = Folder::with("");
    let service = folder.redis(2).await;
    let (ann, mut database) = (service.guest("Ann").await, Database::of(&service).await);
    for (game, format) in [("count", 2), ("count", 2), ("pachisi", 1)] {
        let key = database.record(&ann.create(table(game, 2)).await.unwrap().id).await;
        assert_eq!(database.read(&key).await.last().unwrap()[VERSION], format);
    }
    assert_eq!(database.keys("*:r:g:*").await.len(), 1);
}

#[tokio::test]
async fn a_match_whose_code_is_lost_is_still_listed_cleared_of_a_deleted_player_and_expired() {
    let folder = Folder::with("");
    let mut service = folder.redis(1).await;
    let (id, players) = service.running(table("count", 2)).await;
    let mut database = Database::of(&service).await;
    let stored = database.keys("*:r:g:*").await.pop_first().unwrap();
    database.mistype(&stored).await;
    let server = &mut service.replicas[0];
    server.restart_with(|launch| launch.without("--games-dir")).await;

    let (host, guest) = (players[0].on(server), players[1].on(server));
    host.get(&id).await.refused(NewerFormat);
    host.submit(&id, &add(1), 0, 0).await.refused(NewerFormat);
    guest.players().delete_account(v1::DeleteAccountRequest::default()).await.unwrap();
    let is_nameless = |listed: &Match| listed.seats[1].display_name.is_empty();
    eventually("the name to go", async || host.list(Listing::Mine).await.unwrap().pop().filter(is_nameless)).await;

    server.restart_with(|launch| launch.flag("--idle-retention", "1s").flag("--ended-retention", "1s")).await;
    let gone = async || database.keys(&format!("*:r:m:{id}")).await.is_empty().then_some(());
    eventually("the match to expire", gone).await;
}
