//! Declining and withdrawing, removing a player, the watch code, and rematch offers that lapse.

use crate::prelude::*;

on_both_stores!(
    an_invitation_that_is_declined_or_withdrawn_is_settled_and_admits_no_more,
    a_removed_player_comes_back_only_when_invited,
    the_watch_code_shows_everything_that_the_invite_code_does_but_takes_no_seat,
    a_rematch_can_be_declined_by_either_id,
    a_rematch_offer_lapses_when_its_sender_has_left_and_can_be_made_again,
);
and_in_the_archive!(
    the_watch_code_shows_everything_that_the_invite_code_does_but_takes_no_seat,
    a_rematch_offer_lapses_when_its_sender_has_left_and_can_be_made_again,
);

async fn an_invitation_that_is_declined_or_withdrawn_is_settled_and_admits_no_more(site: &mut Site) {
    let [ann, bob] = site.start().await.guests().await;
    let (id, (mut notices, _)) = (ann.create(closed(Access::Invited, 2)).await.unwrap().id, Notices::open(&bob).await);
    for by_host in [false, true] {
        ann.invite(&id, &bob.id).await.unwrap();
        notices.expect(("invitation", &id)).await;
        for _retry in 0..2 {
            if by_host { ann.withdraw(&id, &bob.id).await.map(drop) } else { bob.decline(&id).await }.unwrap();
        }
        notices.expect(("settled", &id)).await;
        assert!(!bob.lists(Listing::Invited, &id).await);
        bob.join(&id).await.refused(NotAdmitted);
    }
}

async fn a_removed_player_comes_back_only_when_invited(site: &mut Site) {
    let [ann, bob, cat] = site.start().await.guests().await;
    for access in [Access::Everyone, Access::Invited] {
        let id = seat(closed(access, 3), &[&ann, &bob]).await;
        ann.invite(&id, &bob.id).await.unwrap();
        ann.unseat(&id, &ann.id).await.refused(InvalidField);
        ann.unseat(&id, &cat.id).await.refused(PlayerNotFound);
        ann.unseat(&id, &bob.id).await.unwrap();
        let table = ann.unseat(&id, &bob.id).await.unwrap();
        assert_eq!(holders(&table), [&ann.id, "", ""]);
        bob.join(&id).await.refused(NotAdmitted);
        bob.join_by_code(&table.invite_code).await.refused(NotAdmitted);
        assert_eq!(
            (bob.get(&id).await.is_ok(), bob.lists(Listing::Mine, &id).await),
            (access == Access::Everyone, false)
        );

        ann.invite(&id, &bob.id).await.unwrap();
        ann.withdraw(&id, &bob.id).await.unwrap();
        bob.join(&id).await.refused(NotAdmitted);
        ann.invite(&id, &bob.id).await.unwrap();
        assert!(bob.lists(Listing::Invited, &id).await);
        bob.join(&id).await.unwrap();
        assert_eq!(holders(&ann.unseat(&id, &bob.id).await.unwrap()), [&ann.id, "", ""]);
    }
    let quick = v1::QuickMatchRequest { game_id: GAME.into(), seat_count: 3, ..Default::default() };
    ann.quick(quick.clone()).await.unwrap();
    ann.unseat(&bob.quick(quick).await.unwrap().id, &bob.id).await.refused(NotHost);
}

async fn the_watch_code_shows_everything_that_the_invite_code_does_but_takes_no_seat(site: &mut Site) {
    let service = site.start().await;
    let ([ann, bob], nobody) = (service.guests().await, service.anonymous());
    let table = ann.create(closed(Access::Invited, 2)).await.unwrap();
    let invite_code = table.watch_code.to_lowercase().replace('-', " ");
    let request = v1::GetMatchRequest { invite_code: invite_code.clone(), ..Default::default() };
    let seen = answer(nobody.matches().get_match(request)).await.unwrap().r#match.unwrap();
    assert_eq!([seen.id, seen.invite_code, seen.watch_code], [&table.id, "", ""]);
    bob.join_by_code(&table.watch_code).await.refused(NotAdmitted);

    let request =
        v1::StreamEventsRequest { invite_code: invite_code.clone(), after_sequence: Some(0), ..Default::default() };
    let mut feed = nobody.stream_with(request).await.unwrap();
    assert_eq!(bob.join_by_code(&table.invite_code).await.unwrap().watch_code, table.watch_code);
    bob.resign(&table.id).await.unwrap();
    service.put_away(&table.id).await;
    let export =
        answer(nobody.matches().export_match(v1::ExportMatchRequest { match_id: table.id, invite_code })).await;
    assert_eq!(export.unwrap().events.len(), feed.rest().await.len());
}

async fn a_rematch_can_be_declined_by_either_id(site: &mut Site) {
    let [ann, bob] = site.start().await.guests().await;
    let (mut notices, _) = Notices::open(&bob).await;
    for by_old_id in [true, false] {
        let old = seat(closed(Access::Invited, 2), &[&ann, &bob]).await;
        bob.resign(&old).await.unwrap();
        let new = ann.rematch(&old).await.unwrap().id;
        notices.expect(("rematch", &old)).await;
        bob.decline(if by_old_id { &old } else { &new }).await.unwrap();
        notices.expect(("settled", &new)).await;
        assert!(ann.get(&new).await.unwrap().seats[0].open);
    }
}

async fn a_rematch_offer_lapses_when_its_sender_has_left_and_can_be_made_again(site: &mut Site) {
    let service = site.start().await;
    let (old, players) = service.running(table(GAME, 2)).await;
    let (ann, bob, (mut notices, _)) = (&players[0], &players[1], Notices::open(&players[1]).await);
    bob.resign(&old).await.unwrap();
    service.put_away(&old).await;
    for _ in 0..2 {
        let offer = ann.rematch(&old).await.unwrap().id;
        notices.expect(("rematch", &old)).await;
        ann.leave(&offer).await.unwrap();
        notices.expect(("settled", &offer)).await;
        service.put_away(&offer).await;
        assert_eq!(bob.get(&old).await.unwrap().next_match_id, "");
    }
    let (one, other) = tokio::join!(ann.rematch(&old), bob.rematch(&old));
    let new = ann.get(&one.unwrap().id).await.unwrap();
    assert_eq!(
        (new.state(), &new.id, &new.id),
        (MatchState::Running, &other.unwrap().id, &bob.get(&old).await.unwrap().next_match_id)
    );
}

#[tokio::test]
async fn an_offer_with_a_fast_clock_lapses_once_its_sender_is_offline() {
    let service = Service::start(Store::redis().await, 2, Launch::new().flag("--quick-patience", "6s")).await;
    let offer = async |turn| {
        let (old, players) =
            service.running(table_with(GAME, 2, clock(Duration::from_secs(turn), v1::OnTimeout::Forfeit))).await;
        players[1].resign(&old).await.unwrap();
        (players[0].rematch(&old).await.unwrap().id, players[0].clone())
    };
    let (online, sender) = offer(60).await;
    let (_stream, (slow, _)) = (Notices::open(&sender).await, offer(3600).await);
    tokio::time::sleep(Duration::from_secs(2)).await;
    service.anonymous().get_when(&offer(60).await.0, "the offer to lapse", is_over).await;
    for id in [online, slow] {
        assert_eq!(service.anonymous().get(&id).await.unwrap().state(), MatchState::Waiting);
    }
}
