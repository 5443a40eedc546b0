//! Tags tell a client when the history that it knows is gone.

use crate::database::Database;
use crate::prelude::*;

#[tokio::test]
async fn events_of_one_commit_share_a_tag_and_others_do_not() {
    let service = Service::embedded().await;
    let (id, players) = service.running(table("battle_sheep", 2)).await;
    any_move(&id, &players[0]).await;
    let tags: Vec<_> = players[0].history(&id).await.iter().map(|event| event.tag).collect();
    let [created, joined, started, moved] = tags[..] else { panic!("four events have the tags {tags:?}") };
    assert!(joined == started && created != joined && moved != started && moved != created, "{tags:?}");
}

#[tokio::test]
async fn a_wrong_tag_or_a_sequence_beyond_the_match_is_history_changed() {
    let service = Service::redis(2).await;
    let (id, players) = service.running(table("battle_sheep", 2)).await;
    let ann = &players[0];
    let now = ann.get(&id).await.unwrap();
    let wrong = now.tag.wrapping_add(1).max(1);

    for (sequence, tag) in [(now.sequence, wrong), (1, now.tag), (now.sequence + 1, 0), (u32::MAX, now.tag)] {
        ann.submit(&id, &first_tile(), sequence, tag).await.refused(HistoryChanged);
        stream_refusal(ann.stream_after(&id, sequence, tag).await).await.refused(HistoryChanged);
    }
    assert_eq!(ann.get(&id).await.unwrap(), now);
}

#[tokio::test]
async fn an_open_stream_whose_history_is_gone_ends_with_history_changed() {
    let service = Service::start(Store::redis().await, 2, Launch::new().flag("--heartbeat", "100ms")).await;
    let (id, players) = service.running(table("battle_sheep", 2)).await;
    let mut database = Database::of(&service).await;
    let key = database.settled(&id).await;
    let backup = database.read(&key).await;
    let lost = any_move(&id, &players[0]).await;
    let mut feed = players[1].stream(&id).await.unwrap();
    assert_eq!(feed.snapshot().await.sequence, lost.sequence);

    database.write(&key, &backup).await;
    feed.try_event().await.refused(HistoryChanged);
}

#[tokio::test]
async fn a_number_that_is_used_again_is_never_spliced_onto_the_lost_one() {
    let service = Service::start(Store::redis().await, 2, Launch::new().flag("--heartbeat", "10m")).await;
    let (id, players) = service.running(table("battle_sheep", 2)).await;
    let mut database = Database::of(&service).await;
    let key = database.settled(&id).await;
    let backup = database.read(&key).await;
    let mut feed = players[1].stream(&id).await.unwrap();
    feed.snapshot().await;
    let lost = any_move(&id, &players[0]).await;
    assert_eq!(feed.event().await.tag, lost.tag);

    database.write(&key, &backup).await;
    let again = any_move(&id, &players[0]).await;
    assert!(again.sequence == lost.sequence && again.tag != lost.tag);
    let reply = legal_moves(&players[1].get(&id).await.unwrap())[0].clone();
    players[1].submit(&id, &reply, lost.sequence, lost.tag).await.refused(HistoryChanged);
    stream_refusal(players[1].stream_after(&id, lost.sequence, lost.tag).await).await.refused(HistoryChanged);

    players[1].submit(&id, &reply, again.sequence, again.tag).await.unwrap();
    feed.try_event().await.refused(HistoryChanged);
}
