//! `StreamNotices`.

use std::collections::BTreeSet;

use parlor_proto::v1::stream_notices_response::Item;

use crate::notice_stream::summary;
use crate::prelude::*;

on_both_stores!(
    what_waits_comes_first_and_then_a_heartbeat,
    one_stream_tells_the_turns_of_twenty_matches,
    invitations_and_rematch_offers_come_and_are_settled,
    one_who_has_left_is_told_of_a_new_invitation,
    an_invitation_is_settled_once_no_seat_can_open,
    friend_requests_come_and_go,
    the_stream_ends_when_its_player_is_deleted,
);

/// With heartbeats so rare that no notice can owe its arrival to one.
async fn quiet(site: &mut Site) -> &mut Service {
    site.start_with(Launch::new().flag("--heartbeat", "10m")).await
}

async fn what_waits_comes_first_and_then_a_heartbeat(site: &mut Site) {
    let service = quiet(site).await;
    let [ann, bob, stranger] = service.guests().await;
    bob.add(&ann.id).await.unwrap();
    let invited = seat(closed(Access::Invited, 2), &[&bob]).await;
    bob.invite(&invited, &ann.id).await.unwrap();
    let running = seat(table("droid_rps", 2), &[&bob, &ann]).await;
    let over = seat(table(GAME, 2), &[&bob, &ann]).await;
    bob.resign(&over).await.unwrap();
    bob.rematch(&over).await.unwrap();

    let (_, waiting) = Notices::open(&ann).await;
    let wanted = [("FRIENDSHIP_RECEIVED", &*bob.id), ("invitation", &invited), ("turn", &running), ("rematch", &over)];
    assert_eq!(waiting.iter().map(summary).collect::<BTreeSet<_>>(), wanted.into());
    for item in waiting {
        if let Item::YourTurn(snapshot) | Item::Invitation(snapshot) = item {
            assert!(legal_moves(&snapshot).is_empty() && snapshot.position.and_then(|p| p.view).is_none());
            assert_eq!(snapshot.invite_code.is_empty(), snapshot.your_seat.is_none());
        }
    }
    assert_eq!(Notices::open(&stranger).await.1, []);
}

async fn one_stream_tells_the_turns_of_twenty_matches(site: &mut Site) {
    let service = quiet(site).await;
    let players: [Player; 2] = service.guests().await;
    let (mut notices, _) = Notices::open(&players[0]).await;
    let mut ids = Vec::new();
    for _ in 0..20 {
        ids.push(seat(table("battle_sheep", 2), &players.each_ref()).await);
    }
    for id in &ids {
        let mut play = RandomPlay::new(id, &players, 1);
        while play.turn().await.unwrap().0.id != players[0].id {
            play.step().await;
        }
    }
    let mut untold: BTreeSet<_> = ids.iter().cloned().collect();
    while !untold.is_empty() {
        if let Item::YourTurn(snapshot) = notices.next().await.unwrap() {
            untold.remove(&snapshot.id);
        }
    }
    for id in &ids {
        let mut play = RandomPlay::new(id, &players, 1);
        play.step().await;
        notices.expect(("settled", id)).await;
        let reply = play.step().await.unwrap();
        let told = notices.expect(("turn", id)).await;
        assert!(matches!(told, Item::YourTurn(snapshot) if snapshot.sequence == reply.sequence));
    }
}

async fn invitations_and_rematch_offers_come_and_are_settled(site: &mut Site) {
    let service = quiet(site).await;
    let [ann, bob] = service.guests().await;
    let (mut notices, _) = Notices::open(&ann).await;
    let id = seat(closed(Access::Invited, 3), &[&bob]).await;
    bob.invite(&id, &ann.id).await.unwrap();
    notices.expect(("invitation", &id)).await;
    ann.join(&id).await.unwrap();
    notices.expect(("settled", &id)).await;

    bob.start(&id).await.unwrap();
    bob.resign(&id).await.unwrap();
    let next = bob.rematch(&id).await.unwrap().id;
    let offer = notices.expect(("rematch", &id)).await;
    assert!(matches!(offer, Item::RematchOffer(v1::RematchOffer { r#match: Some(table), .. }) if table.id == next));
    bob.leave(&next).await.unwrap();
    notices.expect(("settled", &next)).await;
}

async fn friend_requests_come_and_go(site: &mut Site) {
    let service = quiet(site).await;
    let [one, other] = service.guests().await;
    for (ann, bob) in [(&one, &other), (&other, &one)] {
        let ((mut for_ann, _), (mut for_bob, _)) = tokio::join!(Notices::open(ann), Notices::open(bob));
        ann.add(&bob.id).await.unwrap();
        for_bob.expect(("FRIENDSHIP_RECEIVED", &ann.id)).await;
        bob.add(&ann.id).await.unwrap();
        for_ann.expect(("FRIENDSHIP_MUTUAL", &bob.id)).await;
        bob.remove(&ann.id).await.unwrap();
        for_ann.expect(("FRIENDSHIP_UNSPECIFIED", &bob.id)).await;
    }
}

async fn the_stream_ends_when_its_player_is_deleted(site: &mut Site) {
    let service = quiet(site).await;
    let ann = service.guest("Ann").await;
    let (mut notices, _) = Notices::open(&ann).await;
    ann.delete("").await.unwrap();
    notices.next().await.refused(TokenInvalid);
}

async fn one_who_has_left_is_told_of_a_new_invitation(site: &mut Site) {
    let [host, ann] = quiet(site).await.guests().await;
    let id = seat(closed(Access::Invited, 3), &[&host]).await;
    let (mut notices, _) = Notices::open(&ann).await;
    for _round in 0..2 {
        host.invite(&id, &ann.id).await.unwrap();
        notices.expect(("invitation", &id)).await;
        assert!(ann.lists(Listing::Invited, &id).await);
        ann.join(&id).await.unwrap();
        notices.expect(("settled", &id)).await;
        ann.leave(&id).await.unwrap();
        assert_eq!(Notices::open(&ann).await.1, []);
    }
}

async fn an_invitation_is_settled_once_no_seat_can_open(site: &mut Site) {
    let [host, ann, bob, cat] = quiet(site).await.guests().await;
    let settings =
        TableSettings { on_timeout: v1::OnTimeout::Forfeit.into(), ..closed(Access::Invited, 2).settings.unwrap() };
    let id = seat(table_with(GAME, 2, settings), &[&host]).await;
    for invited in [&ann, &bob] {
        host.invite(&id, &invited.id).await.unwrap();
    }
    let (mut notices, waiting) = Notices::open(&ann).await;
    assert_eq!(waiting.iter().map(summary).collect::<Vec<_>>(), [("invitation", &*id)]);
    bob.join(&id).await.unwrap();
    notices.expect(("settled", &id)).await;

    host.invite(&id, &cat.id).await.unwrap();
    for invited in [&ann, &cat] {
        assert!(Notices::open(invited).await.1.is_empty() && !invited.lists(Listing::Invited, &id).await);
        invited.get(&id).await.expect("the invitation still admits a spectator");
    }
}
