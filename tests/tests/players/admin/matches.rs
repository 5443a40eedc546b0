//! Arranging, reading, finding and ending matches, and keeping players from opening their own.

use admin_api::arranged_seat::Holder;
use admin_api::{ArrangeMatchRequest, ArrangedSeat, SearchMatchesRequest};
use parlor_proto::v1::{BotLevel, EndReason};

use crate::prelude::*;

on_both_stores!(
    an_arranged_match_runs_at_once_and_only_the_backend_sees_its_labels,
    a_pairing_that_cannot_be_is_refused_by_its_seat,
    secrets_are_shown_only_with_reveal_and_the_seed_only_at_the_end,
    a_search_finds_closed_tables_by_player_game_and_state,
    an_end_with_places_is_rated_once_and_one_without_is_not,
    players_open_only_the_tables_that_the_operator_allows,
);
and_in_the_archive!(
    an_arranged_match_runs_at_once_and_only_the_backend_sees_its_labels,
    secrets_are_shown_only_with_reveal_and_the_seed_only_at_the_end,
    a_search_finds_closed_tables_by_player_game_and_state,
    an_end_with_places_is_rated_once_and_one_without_is_not,
);

const BOT: ArrangedSeat = ArrangedSeat { holder: Some(Holder::Bot(BotLevel::Easy as i32)) };

fn with(settings: TableSettings, request: ArrangeMatchRequest) -> ArrangeMatchRequest {
    ArrangeMatchRequest { settings: Some(settings), ..request }
}

fn rated_pairing(players: &[&Player]) -> ArrangeMatchRequest {
    with(TableSettings { rated: true, ..Default::default() }, pairing(GAME, players))
}

async fn an_arranged_match_runs_at_once_and_only_the_backend_sees_its_labels(site: &mut Site) {
    let (service, admin) = site.with_admin(Launch::new().flag("--heartbeat", "10m")).await;
    let players = [admin.user("ann").await, admin.user("bob").await];
    let (mut notices, _) = Notices::open(&players[1]).await;
    let mut request = pairing("battle_sheep", &players.each_ref());
    request.seats.insert(0, BOT);
    (request.labels, request.request_id) = ([("cup".into(), "spring".into())].into(), "final".into());

    let tries = join_all((0..6).map(|_| admin.arrange(request.clone()))).await;
    let arranged = tries[0].clone().unwrap();
    assert!(tries.into_iter().all(|again| again.unwrap().id == arranged.id));
    assert_eq!((arranged.state(), &arranged.labels), (MatchState::Running, &request.labels));
    assert_eq!(holders(&arranged), ["", &players[0].id, &players[1].id]);
    assert_eq!(arranged.seats.iter().map(|seat| seat.host).collect::<Vec<_>>(), [false, true, false]);

    let notice = notices.expect(("started", &arranged.id)).await;
    let (over, listed) = (play_out(&arranged.id, &players, 1).await, players[0].list(Listing::Mine).await.unwrap());
    assert_eq!(listed.len(), 1);
    service.put_away(&over.id).await;
    assert!(
        !format!("{notice:?}{over:?}{listed:?}{:?}", players[0].export(&over.id).await.unwrap()).contains("spring")
    );
    assert_eq!(admin.arrange(request.clone()).await.unwrap().state(), MatchState::Finished);
    assert_eq!(admin.inspect(&over.id, false).await.unwrap().r#match.unwrap().labels, request.labels);
}

async fn a_pairing_that_cannot_be_is_refused_by_its_seat(site: &mut Site) {
    let (service, admin) = site.with_admin(Launch::new()).await;
    let (ann, guest, mut nobody) = (admin.user("ann").await, service.guest("Guest").await, service.anonymous());
    nobody.id = "00000000-0000-4000-8000-000000000000".into();
    let plus = |seat, mut request: ArrangeMatchRequest| {
        request.seats.push(seat);
        request
    };
    let labelled = ArrangeMatchRequest { labels: [("a".into(), "\n".into())].into(), ..pairing(GAME, &[&ann, &guest]) };
    for (request, reason, named) in [
        (pairing("chess", &[&ann, &guest]), UnknownGame, "pachisi"),
        (pairing(GAME, &[&ann]), InvalidField, "seats"),
        (plus(BOT, plus(BOT, pairing(GAME, &[]))), InvalidField, "player_id"),
        (plus(ArrangedSeat::default(), pairing(GAME, &[&ann])), InvalidField, "seats[1]"),
        (pairing(GAME, &[&ann, &ann]), InvalidField, "seats[1]"),
        (pairing(GAME, &[&nobody, &ann]), PlayerNotFound, "seats[0]"),
        (rated_pairing(&[&ann, &guest]), AccountRequired, "seats[1]"),
        (plus(BOT, rated_pairing(&[&ann])), RatedTable, "seats[1]"),
        (labelled, InvalidField, "labels"),
    ] {
        let status = admin.arrange(request).await.refused(reason);
        assert!(status.message().contains(named), "{status}");
    }
    assert!(admin.search(SearchMatchesRequest::default()).await.unwrap().is_empty());
}

async fn secrets_are_shown_only_with_reveal_and_the_seed_only_at_the_end(site: &mut Site) {
    let (service, admin) = site.with_admin(Launch::new()).await;
    let (staff, (id, players)) = (admin.with_key(Admin::STAFF), service.running(table("droid_rps", 2)).await);
    RandomPlay::new(&id, &players, 1).steps(4).await;
    let plain = staff.inspect(&id, false).await.unwrap();
    assert_eq!(plain.r#match, Some(service.anonymous().get(&id).await.unwrap()));
    assert_eq!(plain.events, service.anonymous().history(&id).await);
    assert!(format!("{plain:?}").contains("Hidden") && admin.audit_log().await.is_empty());

    staff.inspect(&id, true).await.refused(KeyNotAllowed);
    let whole = admin.inspect(&id, true).await.unwrap();
    assert!(!format!("{whole:?}").contains("Hidden") && whole.events.len() == plain.events.len());

    players[0].resign(&id).await.unwrap();
    service.put_away(&id).await;
    let export = players[0].export(&id).await.unwrap();
    let seed = format!("{:?}", export.r#match.unwrap().fairness.unwrap().seed);
    assert!(!format!("{whole:?}").contains(&seed));
    assert!(format!("{:?}", staff.inspect(&id, true).await.unwrap()).contains(&seed));
}

async fn a_search_finds_closed_tables_by_player_game_and_state(site: &mut Site) {
    let (service, admin) = site.with_admin(Launch::new()).await;
    let [ann, bob] = service.guests().await;
    let private = TableSettings { access: Access::Invited.into(), ..Default::default() };
    let mut ids = vec![bob.create(closed(Access::Friends, 2)).await.unwrap().id];
    for game in [GAME, "droid_rps", GAME] {
        // Matches of one millisecond have no order.
        tokio::time::sleep(Duration::from_millis(2)).await;
        ids.push(admin.arrange(with(private, pairing(game, &[&ann, &bob]))).await.unwrap().id);
    }
    bob.resign(&ids[3]).await.unwrap();
    service.put_away(&ids[3]).await;
    service.anonymous().get(&ids[1]).await.refused(TokenMissing);
    admin.inspect(&ids[1], false).await.unwrap();

    for (player, game, state, expected) in [
        ("", "", MatchState::Unspecified, &[3, 2, 1, 0][..]),
        (&ann.id, "", MatchState::Unspecified, &[3, 2, 1]),
        ("", GAME, MatchState::Unspecified, &[3, 1, 0]),
        ("", "", MatchState::Running, &[2, 1]),
        (&bob.id, "", MatchState::Waiting, &[0]),
        (&ann.id, GAME, MatchState::Finished, &[3]),
        ("", "", MatchState::Aborted, &[]),
    ] {
        let expected: Vec<_> = expected.iter().map(|&number| ids[number].clone()).collect();
        for page_size in [1, 0] {
            let (player_id, game_id, state) = (player.to_owned(), game.to_owned(), state.into());
            let request = SearchMatchesRequest { player_id, game_id, state, page_size, ..Default::default() };
            assert_eq!(admin.search(request.clone()).await.unwrap(), expected, "{request:?}");
        }
    }
    let counts = admin.overview().await.unwrap().match_counts;
    assert_eq!(
        counts.iter().find(|count| count.game_id == GAME).map(|count| (count.waiting, count.running)),
        Some((1, 1))
    );
    for replica in &service.replicas {
        assert_eq!(replica.metric("parlor_running_matches", &[]).await, 2.0);
        assert_eq!(replica.metric("parlor_waiting_tables", &[("game", GAME)]).await, 1.0);
    }
}

async fn an_end_with_places_is_rated_once_and_one_without_is_not(site: &mut Site) {
    let (service, admin) = site.with_admin(Launch::new()).await;
    let (ann, bob) = (admin.user("ann").await, admin.user("bob").await);
    let id = admin.arrange(rated_pairing(&[&ann, &bob])).await.unwrap().id;
    let mut feed = ann.stream_after(&id, 0, 0).await.unwrap();
    for places in [&[1][..], &[0, 1], &[2, 2], &[1, 3]] {
        assert!(admin.end(&id, places).await.refused(InvalidField).message().contains("places"));
    }
    for _retry in 0..2 {
        let ended = admin.end(&id, &[2, 1]).await.unwrap();
        let outcome = ended.outcome.clone().unwrap();
        assert_eq!(
            (ended.state(), outcome.reason(), outcome.places),
            (MatchState::Finished, EndReason::Operator, vec![2, 1])
        );
        assert_eq!((ended.rating_changes, ended.end_time.is_some()), (vec![-79, 79], true));
        service.put_away(&id).await;
    }
    assert!(matches!(feed.rest().await.pop().unwrap().kind, Some(v1::event::Kind::Ended(_))));
    admin.end(&id, &[1, 2]).await.refused(MatchOver);

    let (running, waiting) = (seat(rated(2), &[&ann, &bob]).await, ann.create(rated(2)).await.unwrap().id);
    admin.end(&waiting, &[1, 2]).await.refused(MatchNotRunning);
    for id in [running, waiting] {
        assert_eq!(admin.end(&id, &[]).await.unwrap().state(), MatchState::Aborted);
    }
    assert_eq!((ann.rating_after(1).await, bob.rating_after(1).await), (1421, 1579));
}

async fn players_open_only_the_tables_that_the_operator_allows(site: &mut Site) {
    for (allowed, casual) in [("unrated", true), ("none", false)] {
        let (_, admin) = site.with_admin(Launch::new().flag("--client-tables", allowed)).await;
        let (ann, bob) = (admin.user("ann").await, admin.user("bob").await);
        for (rated, may) in [(false, casual), (true, false)] {
            let settings = TableSettings { rated, ..Default::default() };
            let over = admin.arrange(with(settings, pairing(GAME, &[&ann, &bob]))).await.unwrap().id;
            bob.resign(&over).await.unwrap();
            let quick = v1::QuickMatchRequest { game_id: GAME.into(), rated, ..Default::default() };
            for opened in
                [ann.create(table_with(GAME, 2, settings)).await, ann.quick(quick).await, ann.rematch(&over).await]
            {
                assert_eq!(opened.err().map(|status| reason_of(&status)), (!may).then_some(Some(TablesDisabled)));
            }
        }
    }
}
