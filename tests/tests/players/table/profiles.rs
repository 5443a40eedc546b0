//! Profiles, passwords, results and history.

use parlor_proto::v1::stream_notices_response::Item;
use tonic::Request;

use crate::prelude::*;

on_both_stores!(
    a_player_changes_its_name_and_metadata_and_a_refusal_changes_neither,
    a_new_password_ends_every_other_session,
    a_strangers_guesses_lock_out_no_address_that_the_account_has_used,
    the_leaders_have_ranks_and_tallies_and_can_start_at_the_caller,
    history_has_each_match_that_was_played_and_notices_tell_its_start_and_end,
);
and_in_the_archive!(history_has_each_match_that_was_played_and_notices_tell_its_start_and_end,);

const NEW: &str = "a password that is new";

async fn a_player_changes_its_name_and_metadata_and_a_refusal_changes_neither(site: &mut Site) {
    let [ann, bob] = site.start().await.guests().await;
    ann.update(Some(" Annie "), &[("avatar", "owl"), ("clan", "red")]).await.unwrap();
    let changed = ann.update(None, &[("clan", "")]).await.unwrap();
    assert_eq!((&*changed.display_name, &changed.metadata), ("Annie", &[("avatar".into(), "owl".into())].into()));
    assert!(ann.update(Some("a\u{202e}"), &[("a", "b")]).await.refused(InvalidName).message().contains("display_name"));
    ann.update(Some(""), &[]).await.refused(InvalidName);
    assert!(ann.update(Some("Eve"), &[("a", "\u{1b}")]).await.refused(InvalidField).message().contains("metadata"));
    assert_eq!(bob.look_up(Some(v1::get_player_request::Who::PlayerId(ann.id.clone()))).await.unwrap(), changed);
    assert_eq!(ann.new_account("ann").await.me().await.unwrap().metadata, changed.metadata);
    assert_eq!(ann.create(table(GAME, 2)).await.unwrap().seats[0].display_name, "Annie");
}

async fn a_new_password_ends_every_other_session(site: &mut Site) {
    let service = site.start().await;
    let ann = service.account("ann").await;
    let thief = service.anonymous().sign_in("ann", Player::PASSWORD).await.unwrap();
    let mut streams = join_all(service.replicas.iter().map(async |it| Notices::open(&thief.on(it)).await.0)).await;
    ann.change_password("a wrong guess", NEW).await.refused(WrongCredentials);
    assert!(
        ann.change_password(Player::PASSWORD, "short")
            .await
            .refused(InvalidPassword)
            .message()
            .contains("new_password")
    );
    thief.refresh().await.unwrap();

    let renewed = ann.change_password(Player::PASSWORD, NEW).await.unwrap();
    for (stream, replica) in streams.iter_mut().zip(&service.replicas) {
        stream.failure().await.refused(TokenInvalid);
        thief.on(replica).me().await.refused(TokenInvalid);
        renewed.on(replica).me().await.unwrap();
    }
    thief.refresh().await.refused(TokenInvalid);
    renewed.refresh().await.unwrap().me().await.unwrap();
    service.anonymous().sign_in("ann", Player::PASSWORD).await.refused(WrongCredentials);
    service.anonymous().sign_in("ann", NEW).await.unwrap();
}

async fn a_strangers_guesses_lock_out_no_address_that_the_account_has_used(site: &mut Site) {
    let service = site.start_with(Launch::new().flag("--trusted-proxies", "127.0.0.1")).await;
    let (nobody, _) = (service.anonymous(), service.account("ann").await);
    let sign_in = async |address: &str, password: &str| {
        let mut request = Request::new(v1::SignInRequest { username: "ann".into(), password: password.into() });
        request.metadata_mut().insert("x-forwarded-for", address.parse().unwrap());
        answer(nobody.players().sign_in(request)).await
    };
    let (home, stranger) = ("192.0.2.1", "192.0.2.2");
    sign_in(home, Player::PASSWORD).await.unwrap();
    let guesses = join_all((0..13).map(|_| sign_in(stranger, "a wrong guess"))).await;
    assert!(guesses.iter().any(|guess| guess.as_ref().err().and_then(reason_of) == Some(RateLimited)));
    for mistyped in join_all((0..13).map(|_| sign_in(home, "a wrong guess"))).await {
        mistyped.refused(WrongCredentials);
    }
    sign_in(home, Player::PASSWORD).await.unwrap();
    nobody.sign_in("ann", Player::PASSWORD).await.expect("the account was made from here");
}

async fn the_leaders_have_ranks_and_tallies_and_can_start_at_the_caller(site: &mut Site) {
    let (_, admin) = site.with_admin(Launch::new()).await;
    let players = join_all(["a", "b", "c", "d", "e"].map(|name| admin.user(name))).await;
    for (winner, loser) in [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)] {
        beat(&players[winner], &players[loser]).await;
    }
    let standing = |page: &v1::ListLeadersResponse| -> Vec<_> {
        let row = |player: &v1::Player| (player.display_name.clone(), player.ratings[0].clone());
        page.players
            .iter()
            .map(row)
            .map(|(name, it)| format!("{}. {name} {}-{}-{}", it.rank, it.wins, it.draws, it.losses))
            .collect()
    };
    let top = players[4].leaders(GAME, 2, "").await.unwrap();
    assert_eq!(standing(&top), ["1. a 3-0-0", "2. b 2-0-1"]);
    assert_eq!(
        standing(&players[4].leaders(GAME, 2, &top.next_page_token).await.unwrap()),
        ["3. c 1-0-2", "4. d 0-0-3"]
    );
    for (caller, expected) in [(1, &["2. b 2-0-1", "3. c 1-0-2"][..]), (3, &["4. d 0-0-3"]), (4, &[])] {
        let request =
            v1::ListLeadersRequest { game_id: GAME.into(), page_size: 2, start_at_caller: true, ..Default::default() };
        assert_eq!(standing(&answer(players[caller].players().list_leaders(request)).await.unwrap()), expected);
    }
    assert_eq!(players[0].me().await.unwrap().ratings[0].rank, 0);
}

async fn history_has_each_match_that_was_played_and_notices_tell_its_start_and_end(site: &mut Site) {
    let (service, admin) = site.with_admin(Launch::new().flag("--heartbeat", "10m")).await;
    let [ann, bob, cat] = &join_all(["ann", "bob", "cat"].map(|name| admin.user(name))).await[..] else {
        unreachable!()
    };
    let (mut notices, _) = Notices::open(ann).await;
    let forfeited = seat(rated(3), &[ann, bob, cat]).await;
    notices.expect(("started", &forfeited)).await;
    ann.resign(&forfeited).await.unwrap();
    assert!(ann.list(Listing::History).await.unwrap().is_empty());
    bob.resign(&forfeited).await.unwrap();
    let Item::MatchEnded(ended) = notices.expect(("ended", &forfeited)).await else { unreachable!() };
    assert_eq!(
        (ended.outcome.unwrap().places, ended.rating_changes, ended.end_time.is_some()),
        (vec![3, 2, 1], vec![-158, 0, 158], true)
    );

    let (visited, left) =
        (seat(table(GAME, 3), &[bob, ann]).await, seat(closed(Access::Invited, 2), &[bob, ann]).await);
    for id in [&visited, &left] {
        ann.leave(id).await.unwrap();
    }
    let played = async || -> Vec<_> {
        ann.list(Listing::Played).await.unwrap().into_iter().map(|table| (table.id, table.former_seat)).collect()
    };
    let before_the_end = played().await;
    assert_eq!(before_the_end, [(left.clone(), Some(1)), (forfeited.clone(), None)]);
    bob.leave(&visited).await.unwrap();
    bob.resign(&left).await.unwrap();
    join_all([&forfeited, &visited, &left].map(|id| service.put_away(id))).await;
    assert_eq!(played().await, before_the_end);
    seat(table(GAME, 2), &[ann, bob]).await;
    let history = ann.list(Listing::History).await.unwrap();
    let seats: Vec<_> = history.iter().map(|table| (&table.id, table.your_seat, table.former_seat)).collect();
    assert_eq!(seats, [(&left, None, Some(1)), (&forfeited, Some(0), None)]);
    ann.with_token("").list(Listing::History).await.refused(TokenMissing);
}
