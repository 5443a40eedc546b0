//! Taking seats, and starting.

use crate::prelude::*;

#[tokio::test]
async fn the_creator_takes_seat_0_and_is_the_host() {
    let service = Service::embedded().await;
    let ann = service.guest("Ann").await;
    let created = ann.create(table("pachisi", 3)).await.unwrap();

    assert_eq!((created.state(), created.sequence, created.your_seat), (MatchState::Waiting, 1, Some(0)));
    let host = Seat { player_id: ann.id.clone(), display_name: "Ann".into(), host: true, ..Default::default() };
    let open = Seat { open: true, ..Default::default() };
    assert_eq!(created.seats, [host.clone(), open.clone(), open]);
    assert!(view(&created.position).is_none() && seats_to_move(&created).is_empty() && created.outcome.is_none());
    assert_eq!(seat_changed(&ann.history(&created.id).await[0]), Some((0, &host)));
}

#[tokio::test]
async fn a_join_takes_the_seat_asked_for_or_the_lowest_and_the_last_one_starts_the_match() {
    let service = Service::redis(2).await;
    let [ann, bob, cat, dan, eve] = service.guests().await;
    let id = ann.create(table("battle_sheep", 4)).await.unwrap().id;

    assert_eq!(bob.join_seat(&id, 2).await.unwrap().your_seat, Some(2));
    cat.join_seat(&id, 2).await.refused(SeatTaken);
    let third = cat.join(&id).await.unwrap();
    assert_eq!((third.your_seat, third.state()), (Some(1), MatchState::Waiting));
    let full = dan.join(&id).await.unwrap();
    assert_eq!((full.your_seat, full.state()), (Some(3), MatchState::Running));
    assert_eq!(holders(&full), [&ann.id, &cat.id, &bob.id, &dan.id]);
    eve.join(&id).await.refused(MatchFull);
    eve.join_seat(&id, 1).await.refused(MatchFull);
}

#[tokio::test]
async fn joining_again_returns_the_seat_already_held() {
    let service = Service::redis(2).await;
    let [ann, bob, cat] = service.guests().await;
    let id = ann.create(table("pachisi", 3)).await.unwrap().id;
    let joined = bob.join(&id).await.unwrap();
    assert_eq!(bob.join(&id).await.unwrap(), joined);
    assert_eq!(bob.join_seat(&id, 2).await.unwrap(), joined);

    let running = cat.join(&id).await.unwrap();
    assert_eq!(cat.join(&id).await.unwrap(), running);
}

#[tokio::test]
async fn an_invite_code_needs_no_match_id_and_is_shown_only_to_those_seated() {
    let service = Service::redis(2).await;
    let [ann, bob] = service.guests().await;
    let created = ann.create(table("pachisi", 3)).await.unwrap();
    assert_eq!(bob.get(&created.id).await.unwrap().invite_code, "");
    assert_eq!(bob.list(Listing::Joinable).await.unwrap()[0].invite_code, "");

    let joined = bob.join_by_code(&created.invite_code).await.unwrap();
    assert_eq!((joined.id, joined.invite_code), (created.id, created.invite_code));
}

#[tokio::test]
async fn ids_and_codes_match_as_people_type_them() {
    let service = Service::embedded().await;
    let [ann, bob] = service.guests().await;
    for typed in ["Battle Sheep", "battle-sheep", "BATTLE_SHEEP", " battle_sheep "] {
        assert_eq!(ann.create(table(typed, 0)).await.unwrap().game_id, "battle_sheep");
    }
    let Match { id, invite_code: code, .. } = ann.create(table("pachisi", 4)).await.unwrap();
    assert_eq!(bob.get(&format!(" {} ", id.to_uppercase())).await.unwrap().id, id);
    for typed in [code.to_lowercase(), code.to_uppercase(), code.replace('-', ""), format!("  {code}\n")] {
        assert_eq!(bob.join_by_code(&typed).await.unwrap().id, id, "{typed:?}");
    }
}

#[tokio::test]
async fn an_early_start_drops_the_empty_seats_and_renumbers_the_rest() {
    let service = Service::redis(2).await;
    let [ann, bob] = service.guests().await;
    let id = ann.create(table("battle_sheep", 4)).await.unwrap().id;
    let entropy = b"from Bob".to_vec();
    let request = JoinMatchRequest { match_id: id.clone(), seat: Some(3), entropy, ..Default::default() };
    bob.join_with(request).await.unwrap();

    let running = ann.start(&id).await.unwrap();
    assert_eq!(running.state(), MatchState::Running);
    assert_eq!(holders(&running), [&ann.id, &bob.id]);
    assert_eq!(running.fairness.as_ref().unwrap().entropies, [&b""[..], b"from Bob"]);
    assert_eq!(ann.start(&id).await.unwrap(), running, "starting again changes nothing");

    let events = bob.history(&id).await;
    assert_eq!(events.iter().map(|event| event.your_seat).collect::<Vec<_>>(), [None, Some(3), Some(1)]);
    assert_eq!(started(&events[2]).unwrap().seats, running.seats);
    any_move(&id, &ann).await;
    assert_eq!(moved(&any_move(&id, &bob).await).unwrap().seat, 1);
}

#[tokio::test]
async fn only_the_host_starts_early_and_only_with_enough_players() {
    let service = Service::embedded().await;
    let [ann, bob, eve] = service.guests().await;
    let id = ann.create(table("pachisi", 4)).await.unwrap().id;
    ann.start(&id).await.refused(NotEnoughPlayers);
    bob.join(&id).await.unwrap();
    bob.start(&id).await.refused(NotHost);
    eve.start(&id).await.refused(NotSeated);
    assert_eq!(ann.get(&id).await.unwrap().state(), MatchState::Waiting);
}

#[tokio::test]
async fn without_a_token_a_caller_may_only_look() {
    let service = Service::embedded().await;
    let (id, _) = service.running(table("battle_sheep", 2)).await;
    let nobody = service.anonymous();

    assert_eq!(nobody.get(&id).await.unwrap().your_seat, None);
    nobody.create(table("pachisi", 2)).await.refused(TokenMissing);
    nobody.join(&id).await.refused(TokenMissing);
    nobody.submit(&id, &first_tile(), 0, 0).await.refused(TokenMissing);
    nobody.start(&id).await.refused(TokenMissing);
    nobody.add_bot(&id, BotLevel::Easy, None).await.refused(TokenMissing);
    nobody.leave(&id).await.refused(TokenMissing);
    nobody.resign(&id).await.refused(TokenMissing);
    nobody.list(Listing::Mine).await.refused(TokenMissing);
}
