//! Who is online, and who is at the table.

use parlor_proto::v1::stream_events_response::Item as TableItem;
use parlor_proto::v1::stream_notices_response::Item;

use crate::prelude::*;

on_both_stores!(mutual_friends_and_those_who_ask_at_a_table_see_a_player_come_and_go);

async fn online_friends(player: &Player) -> Vec<String> {
    let friends = player.friends_page(100, "").await.unwrap().friends;
    friends.into_iter().filter(|friend| friend.online).map(|friend| friend.player.unwrap().id).collect()
}

async fn next_online(notices: &mut Notices, friend: &Player) -> bool {
    matches!(notices.expect(("FRIENDSHIP_MUTUAL", &friend.id)).await, Item::Friend(friend) if friend.online)
}

/// Reads up to the presence with these seats.
async fn seats_become(feed: &mut Feed, wanted: &[u32]) {
    let is_wanted = |item| matches!(item, Some(TableItem::Presence(presence)) if presence.online_seats == wanted);
    within("a presence", async { while !is_wanted(feed.message().await.unwrap().unwrap().item) {} }).await;
}

async fn mutual_friends_and_those_who_ask_at_a_table_see_a_player_come_and_go(site: &mut Site) {
    let service = site.start_with(Launch::new().flag("--heartbeat", "10m")).await;
    let [ann, bob, admirer] = service.guests().await;
    let (ann, bob) = (ann.on(&service.replicas[0]), bob.on(service.replicas.last().unwrap()));
    ann.befriend(&bob).await;
    admirer.add(&bob.id).await.unwrap();
    let id = seat(table(GAME, 3), &[&ann]).await;
    let (mut notices, _) = Notices::open(&ann).await;
    let request = v1::StreamEventsRequest { match_id: id.clone(), include_presence: true, ..Default::default() };
    let (mut asking, mut plain) = (ann.stream_with(request).await.unwrap(), ann.stream(&id).await.unwrap());
    asking.snapshot().await;
    seats_become(&mut asking, &[0]).await;
    assert!(online_friends(&ann).await.is_empty());

    // It watches first, and sits down later.
    let stream = bob.stream(&id).await.unwrap();
    assert!(next_online(&mut notices, &bob).await);
    assert_eq!(
        (online_friends(&ann).await, online_friends(&admirer.on(&service.replicas[0])).await),
        (vec![bob.id.clone()], vec![])
    );
    bob.join(&id).await.unwrap();
    seats_become(&mut asking, &[0, 1]).await;

    drop(stream);
    seats_become(&mut asking, &[0]).await;
    assert!(!next_online(&mut notices, &bob).await);
    ann.leave(&id).await.unwrap();
    plain.snapshot().await;
    assert_eq!([plain.event().await.sequence, plain.event().await.sequence], [2, 3]);
}

#[tokio::test]
async fn the_players_of_a_replica_that_has_died_go_offline() {
    let mut service = Service::redis(2).await;
    let [ann, bob] = service.guests().await;
    ann.befriend(&bob).await;
    let (mut notices, _) = Notices::open(&ann.on(&service.replicas[0])).await;
    let _stream = Notices::open(&bob.on(&service.replicas[1])).await;
    assert!(next_online(&mut notices, &bob).await);
    service.replicas[1].kill();
    assert!(!next_online(&mut notices, &bob).await);
}
