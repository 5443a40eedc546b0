//! Blocks.

use crate::prelude::*;

on_both_stores!(
    nothing_from_a_blocked_player_arrives_and_no_answer_tells_it,
    what_waited_before_a_block_is_gone_after_it,
    quick_match_keeps_the_two_apart_whoever_comes_first,
    blocks_are_listed_by_page_and_outlast_their_player,
);

async fn nothing_from_a_blocked_player_arrives_and_no_answer_tells_it(site: &mut Site) {
    let [ann, eve, cat] = site.start().await.guests().await;
    let (shared, over) = (seat(table(GAME, 3), &[&cat, &ann, &eve]).await, seat(table(GAME, 2), &[&ann, &eve]).await);
    ann.resign(&over).await.unwrap();
    ann.befriend(&eve).await;
    for _retry in 0..2 {
        ann.block(&eve.id).await.unwrap();
    }
    assert_eq!((ann.friends().await, eve.friends().await), (vec![], vec![]));
    let (mut notices, _) = Notices::open(&ann).await;

    assert_eq!(eve.add(&ann.id).await.unwrap(), Friendship::Sent);
    assert_eq!(eve.friends().await, [(ann.id.clone(), Friendship::Sent)]);
    let private = eve.create(closed(Access::Invited, 2)).await.unwrap();
    assert_eq!(eve.invite(&private.id, &ann.id).await.unwrap(), private);
    assert!(eve.rematch(&over).await.unwrap().seats[1].reserved);
    eve.send_chat(&shared, "pester", "").await.unwrap();
    cat.send_chat(&shared, "last", "").await.unwrap();
    assert_eq!(notices.before(("chat", "last")).await, []);
    assert_eq!((ann.chat(&shared).await.unwrap().len(), cat.chat(&shared).await.unwrap().len()), (1, 2));
    assert_eq!((ann.friends().await, ann.list(Listing::Invited).await.unwrap()), (vec![], vec![]));

    let own = ann.create(table(GAME, 2)).await.unwrap();
    let as_a_stranger = cat.join(&private.id).await.refused(NotAdmitted);
    for kept_out in [eve.join(&own.id).await, eve.join_by_code(&own.invite_code).await] {
        assert_eq!(kept_out.refused(NotAdmitted).message(), as_a_stranger.message());
    }
    ann.add(&eve.id).await.refused(InvalidField);
    ann.invite(&own.id, &eve.id).await.refused(InvalidField);

    ann.unblock(&eve.id).await.unwrap();
    assert_eq!(ann.friends().await, []);
    eve.join(&own.id).await.unwrap();
}

async fn what_waited_before_a_block_is_gone_after_it(site: &mut Site) {
    let [ann, eve] = site.start().await.guests().await;
    let over = seat(table(GAME, 2), &[&ann, &eve]).await;
    ann.resign(&over).await.unwrap();
    eve.rematch(&over).await.unwrap();
    eve.invite(&eve.create(table(GAME, 2)).await.unwrap().id, &ann.id).await.unwrap();
    eve.add(&ann.id).await.unwrap();
    assert_eq!(Notices::open(&ann).await.1.len(), 3);
    ann.block(&eve.id).await.unwrap();
    assert_eq!(Notices::open(&ann).await.1, []);
}

async fn quick_match_keeps_the_two_apart_whoever_comes_first(site: &mut Site) {
    let service = &*site.start().await;
    let orders = [(GAME, true), ("droid_rps", false)];
    join_all(orders.map(async |(game, blocker_first)| {
        let ([first, second, cat], wish) =
            (service.guests().await, v1::QuickMatchRequest { game_id: game.into(), ..Default::default() });
        if blocker_first { first.block(&second.id).await } else { second.block(&first.id).await }.unwrap();
        let tables = [first.quick(wish.clone()).await.unwrap(), second.quick(wish.clone()).await.unwrap()];
        // Long enough for the younger table to have looked for one to merge into.
        tokio::time::sleep(Duration::from_millis(2_500)).await;
        assert_eq!(holders(&second.get(&tables[1].id).await.unwrap()), [&second.id, ""]);
        assert_eq!(holders(&cat.quick(wish).await.unwrap()), [&first.id, &cat.id]);
    }))
    .await;
}

async fn blocks_are_listed_by_page_and_outlast_their_player(site: &mut Site) {
    let service = site.start().await;
    let (ann, mut pests) = (service.guest("Ann").await, service.crowd(3).await);
    ann.block(&ann.id).await.refused(InvalidField);
    ann.block("00000000-0000-4000-8000-000000000000").await.refused(PlayerNotFound);
    for blocked in join_all(pests.iter().map(|pest| ann.block(&pest.id))).await {
        blocked.unwrap();
    }
    pests.sort_by(|one, other| one.id.cmp(&other.id));
    pests[2].delete("").await.unwrap();
    let first = ann.blocked_page("").await.unwrap();
    assert_eq!(first.players, [pests[0].me().await.unwrap(), pests[1].me().await.unwrap()]);
    let last = ann.blocked_page(&first.next_page_token).await.unwrap();
    assert_eq!(
        (last.players, &*last.next_page_token),
        (vec![v1::Player { id: pests[2].id.clone(), ..Default::default() }], "")
    );
    ann.unblock(&pests[2].id).await.unwrap();
    assert_eq!(ann.blocked_page("").await.unwrap().next_page_token, "");
}
