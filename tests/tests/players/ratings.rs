//! Rated tables, rating gates and the ranking.

use parlor_proto::v1::{BotLevel, OnTimeout};

use crate::prelude::*;

on_both_stores!(
    a_rated_table_takes_no_guests_bots_or_stand_ins,
    places_at_four_seats_give_the_ranking,
    only_a_finished_rated_match_counts_and_only_in_its_game,
    a_rating_range_gates_a_join_even_with_the_code,
    a_result_counts_once_though_the_replica_dies_just_after_it,
);

async fn a_rated_table_takes_no_guests_bots_or_stand_ins(site: &mut Site) {
    let service = site.start().await;
    let (ann, guest) = (service.account("ann").await, service.guest("Bob").await);
    guest.create(rated(2)).await.refused(AccountRequired);
    let stand_in = TableSettings { rated: true, on_timeout: OnTimeout::StandIn.into(), ..Default::default() };
    ann.create(table_with(GAME, 2, stand_in)).await.refused(InvalidField);

    let created = ann.create(rated(2)).await.unwrap();
    assert_eq!(created.settings.unwrap().on_timeout(), OnTimeout::Forfeit);
    ann.add_bot(&created.id, BotLevel::Easy, None).await.refused(RatedTable);
    guest.join_by_code(&created.invite_code).await.refused(AccountRequired);
    guest.new_account("bob").await.join(&created.id).await.unwrap();
}

async fn places_at_four_seats_give_the_ranking(site: &mut Site) {
    let service = site.start().await;
    let [third, first, last, second] = accounts(service).await;
    let id = seat(rated(4), &[&third, &first, &last, &second]).await;
    last.leave(&id).await.unwrap();
    third.resign(&id).await.unwrap();
    assert_eq!(second.resign(&id).await.unwrap().outcome.unwrap().places, [3, 1, 4, 2]);
    let ranking = [&first, &second, &third, &last];
    assert_eq!(join_all(ranking.map(|player| player.rating_after(1))).await, [1737, 1579, 1421, 1263]);

    let top = last.leaders(" Pachisi ", 3, "").await.unwrap();
    let rest = last.leaders(GAME, 3, &top.next_page_token).await.unwrap();
    assert!(top.players.iter().chain(&rest.players).map(|player| &player.id).eq(ranking.map(|player| &player.id)));
    assert_eq!(rest.next_page_token, "");
    last.leaders("droid_rps", 3, &top.next_page_token).await.refused(BadPageToken);
    last.leaders("chess", 0, "").await.refused(UnknownGame);
}

async fn only_a_finished_rated_match_counts_and_only_in_its_game(site: &mut Site) {
    let service = site.start().await;
    let [ann, bob] = accounts(service).await;
    ann.resign(&seat(table(GAME, 2), &[&ann, &bob]).await).await.unwrap();
    ann.leave(&seat(rated(2), &[&ann]).await).await.unwrap();
    beat(&ann, &bob).await;
    assert_eq!((ann.rating_after(1).await, bob.rating_after(1).await), (1579, 1421));
    assert_eq!(ann.leaders("battle_sheep", 0, "").await.unwrap().players, []);

    let id = seat(v1::CreateMatchRequest { game_id: "battle_sheep".to_owned(), ..rated(2) }, &[&ann, &bob]).await;
    let places = play_out(&id, &[ann.clone(), bob], 1).await.outcome.unwrap().places;
    let ratings =
        eventually("both games", async || Some(ann.me().await.unwrap().ratings).filter(|r| r.len() == 2)).await;
    let sheep = 1500 + 79 * places[1].cmp(&places[0]) as i32;
    assert!(ratings.iter().map(|rating| (&*rating.game_id, rating.value)).eq([("battle_sheep", sheep), (GAME, 1579)]));
}

async fn a_rating_range_gates_a_join_even_with_the_code(site: &mut Site) {
    let service = site.start().await;
    let [strong, weak] = accounts(service).await;
    let [host, newcomer] = service.guests().await;
    beat(&strong, &weak).await;
    tokio::join!(strong.rating_after(1), weak.rating_after(1));
    let gated =
        |min_rating, max_rating| table_with(GAME, 4, TableSettings { min_rating, max_rating, ..Default::default() });

    let middling = host.create(gated(Some(1500), Some(1578))).await.unwrap();
    strong.join(&middling.id).await.refused(RatingOutOfRange);
    weak.join_by_code(&middling.invite_code).await.refused(RatingOutOfRange);
    newcomer.join(&middling.id).await.unwrap();
    strong.join(&seat(gated(None, Some(1579)), &[&host]).await).await.unwrap();
    host.create(gated(Some(1600), Some(1400))).await.refused(InvalidField);
}

async fn a_result_counts_once_though_the_replica_dies_just_after_it(site: &mut Site) {
    const MATCHES: u32 = 12;
    let service = site.start().await;
    let [ann, bob] = accounts(service).await.map(|player| player.on(&service.replicas[0]));
    let pair = [&ann, &bob];
    let ids = join_all((0..MATCHES).map(|_| seat(rated(2), &pair))).await;

    // The first answer comes while the other matches are at every stage of ending and being counted.
    let endings = ids.iter().map(|id| Box::pin(bob.resign(id)));
    let (first, _, under_way) = futures_util::future::select_all(endings).await;
    service.replicas[0].kill();
    first.unwrap();
    drop(under_way);

    service.replicas[0].restart().await;
    let [ann, bob] = [ann, bob].map(|player| player.on(&service.replicas[0]));
    for id in &ids {
        if !is_over(&bob.get(id).await.unwrap()) {
            bob.resign(id).await.unwrap();
        }
    }
    // All sat down as newcomers, so the order of counting does not matter.
    assert_eq!((ann.rating_after(MATCHES).await, bob.rating_after(MATCHES).await), (2179, 821));
    for id in &ids {
        bob.resign(id).await.expect("a retry is answered");
    }
    assert_eq!((ann.rating_after(MATCHES).await, bob.rating_after(MATCHES).await), (2179, 821));
}
