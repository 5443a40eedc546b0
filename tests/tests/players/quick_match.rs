//! `QuickMatch`.

use std::collections::BTreeMap;
use std::time::Instant;

use parlor_proto::games::pachisi::v1::Options;
use parlor_proto::v1::event::Kind;
use parlor_proto::v1::game_options::Game;

use crate::prelude::*;

on_both_stores!(
    of_sixty_callers_at_once_nobody_is_left_alone,
    only_the_same_wishes_meet,
    a_retry_gets_the_same_table,
    the_nearest_rating_is_chosen_and_waiting_tables_merge,
    a_table_whose_player_has_gone_is_not_offered,
);

fn wish(seat_count: u32) -> v1::QuickMatchRequest {
    v1::QuickMatchRequest { game_id: GAME.to_owned(), seat_count, ..Default::default() }
}

/// Waits as a client does, following merges, and gives the match once it runs.
async fn started(player: &Player, mut id: String) -> Match {
    loop {
        let mut feed = player.stream_after(&id, 0, 0).await.unwrap();
        match feed.find(|event| matches!(event.kind, Some(Kind::Started(_) | Kind::Ended(_)))).await.kind {
            Some(Kind::Ended(ended)) => id = ended.next_match_id,
            _ => return player.get(&id).await.unwrap(),
        }
        assert!(!id.is_empty(), "the table was abandoned");
    }
}

async fn arrive(player: &Player, seats: u32) -> Match {
    started(player, player.quick(wish(seats)).await.unwrap().id).await
}

async fn of_sixty_callers_at_once_nobody_is_left_alone(site: &mut Site) {
    let service = site.start().await;
    let crowd = service.crowd(60).await;
    for seats in [2, 3] {
        let mut tables = BTreeMap::<_, u32>::new();
        for (player, running) in crowd.iter().zip(join_all(crowd.iter().map(|player| arrive(player, seats))).await) {
            assert_eq!(holders(&running)[running.your_seat.unwrap() as usize], player.id);
            *tables.entry(running.id).or_default() += 1;
        }
        assert!(tables.values().all(|&players| players == seats), "{tables:?}");
    }
}

async fn only_the_same_wishes_meet(site: &mut Site) {
    let service = site.start().await;
    let with =
        |must_hit| Some(v1::GameOptions { game: Some(Game::Pachisi(Options { must_hit, ..Default::default() })) });
    let wishes = [
        wish(2),
        wish(3),
        v1::QuickMatchRequest { options: with(true), ..wish(2) },
        v1::QuickMatchRequest { rated: true, ..wish(2) },
        v1::QuickMatchRequest { game_id: "droid_rps".to_owned(), ..wish(2) },
    ];
    let guest = service.guest("Eve").await;
    let by_hand = seat(table(GAME, 2), &[&service.guest("Host").await]).await;
    let mut waiting = Vec::new();
    for (player, wish) in accounts::<5>(service).await.iter().zip(&wishes) {
        let opened = player.quick(wish.clone()).await.unwrap();
        assert_eq!(holders(&opened).concat(), player.id);
        waiting.push((opened.id.clone(), player.stream(&opened.id).await.unwrap()));
    }
    assert!(guest.list(Listing::Joinable).await.unwrap().iter().map(|listed| &listed.id).eq([&by_hand]));
    guest.quick(wishes[3].clone()).await.refused(AccountRequired);
    guest.quick(wish(9)).await.refused(InvalidField);

    let defaults = v1::QuickMatchRequest { game_id: "PACHISI".to_owned(), options: with(false), ..wish(0) };
    let joined = guest.quick(defaults).await.unwrap();
    assert_eq!((&joined.id, joined.state()), (&waiting[0].0, MatchState::Running));
}

async fn a_retry_gets_the_same_table(site: &mut Site) {
    let service = site.start().await;
    let [ann, bob] = service.guests().await;
    let request = v1::QuickMatchRequest { request_id: "one".to_owned(), ..wish(2) };
    let mut ids = Vec::new();
    for player in [&ann, &bob, &ann, &bob] {
        ids.extend(join_all((0..3).map(async |_| player.quick(request.clone()).await.unwrap().id)).await);
    }
    assert!(ids.iter().all(|id| *id == ids[0]), "{ids:?}");
    assert_eq!(holders(&ann.get(&ids[0]).await.unwrap()), [&ann.id, &bob.id]);
    assert_eq!(bob.list(Listing::Mine).await.unwrap().len(), 1);
}

async fn the_nearest_rating_is_chosen_and_waiting_tables_merge(site: &mut Site) {
    let service = site.start().await;
    let [strong, good, poor, weak] = accounts(service).await;
    let id = seat(rated(4), &[&strong, &good, &poor, &weak]).await;
    for loser in [&weak, &poor, &good] {
        loser.resign(&id).await.unwrap();
    }
    assert_eq!(join_all([&strong, &good, &poor, &weak].map(|p| p.rating_after(1))).await, [1737, 1579, 1421, 1263]);

    let began = Instant::now();
    let (high, low) = (good.quick(wish(2)).await.unwrap(), weak.quick(wish(2)).await.unwrap());
    assert!(high.id != low.id || began.elapsed().as_secs() >= 5, "a gap of 316 points takes 5 seconds of waiting");
    let (one, other) = tokio::join!(started(&good, high.id), started(&weak, low.id));
    assert_eq!(one.id, other.id);

    let began = Instant::now();
    let (high, low) = (strong.quick(wish(2)).await.unwrap(), weak.quick(wish(2)).await.unwrap());
    let tables = tokio::join!(started(&strong, high.id), started(&weak, low.id), arrive(&poor, 2), arrive(&good, 2));
    let by_strength = (tables.0.id, tables.1.id) == (tables.3.id, tables.2.id);
    assert!(by_strength || began.elapsed().as_secs() >= 5, "any other pair is 316 points apart or more");
}

async fn a_table_whose_player_has_gone_is_not_offered(site: &mut Site) {
    let service = site.start_with(Launch::new().flag("--quick-patience", "6s")).await;
    let [patient, gone, left, newcomer] = service.guests().await;
    let followed = patient.quick(wish(3)).await.unwrap().id;
    let _feed = patient.stream(&followed).await.unwrap();

    let vacated = left.quick(wish(2)).await.unwrap().id;
    left.leave(&vacated).await.unwrap();
    let forgotten = gone.quick(wish(2)).await.unwrap().id;
    assert_ne!(forgotten, vacated);
    let ended = newcomer.get_when(&forgotten, "the table to be abandoned", is_over).await;
    assert_eq!(ended.outcome.unwrap().reason(), v1::EndReason::Abandoned);

    assert_eq!(holders(&newcomer.quick(wish(2)).await.unwrap()).concat(), newcomer.id);
    let (one, other) = tokio::join!(arrive(&newcomer, 3), arrive(&left, 3));
    assert_eq!([one.id, other.id], [followed.clone(), followed]);
}
