//! A call that is sent twice happens once.

use parlor_proto::games::droid_rps::v1::Weapon;

use crate::prelude::*;

also_archived!(
    a_retried_roll_shows_the_same_die_and_changes_nothing,
    a_request_id_gives_its_player_the_same_match_again,
    a_request_id_gives_the_same_quick_match_again,
);

#[tokio::test]
async fn a_retried_roll_shows_the_same_die_and_changes_nothing() {
    let service = Service::redis(2).await;
    let (id, players) = service.running(table("pachisi", 2)).await;
    let mut play = RandomPlay::new(&id, &players, 1);
    let mut calls = Vec::new();
    for _ in 0..30 {
        let (player, from) = play.turn().await.unwrap();
        let chosen = play.choose(&from);
        let answer = player.play(&from, &chosen).await.unwrap();
        assert_eq!(player.play(&from, &chosen).await.unwrap(), answer);
        assert_eq!(player.get(&id).await.unwrap().sequence, from.sequence + 1);
        calls.push((player, from, chosen, answer));
    }
    assert!(die(&calls[0].3).is_some());

    let over = players[0].resign(&id).await.unwrap();
    service.put_away(&id).await;
    for (player, from, chosen, answer) in calls {
        assert_eq!(player.play(&from, &chosen).await.unwrap(), answer, "even once the match is over");
    }
    assert_eq!(players[0].get(&id).await.unwrap(), over);
}

#[tokio::test]
async fn another_move_from_a_position_that_has_passed_is_stale() {
    let service = Service::redis(2).await;
    let (id, players) = service.running(table("battle_sheep", 2)).await;
    let from = players[0].get(&id).await.unwrap();
    let [first, other, ..] = legal_moves(&from) else { panic!("the first tile can lie in three ways") };
    players[0].play(&from, first).await.unwrap();

    players[0].play(&from, other).await.refused(StaleSequence);
    any_move(&id, &players[1]).await;
    let legal_now = legal_moves(&players[0].get(&id).await.unwrap())[0].clone();
    players[0].play(&from, &legal_now).await.refused(StaleSequence);
}

#[tokio::test]
async fn a_move_is_stale_if_the_seats_decision_began_later() {
    let service = Service::embedded().await;
    let (id, players) = service.running(table("battle_sheep", 2)).await;
    let early = players[1].get(&id).await.unwrap();
    any_move(&id, &players[0]).await;
    let legal_now = legal_moves(&players[1].get(&id).await.unwrap())[0].clone();
    players[1].play(&early, &legal_now).await.refused(StaleSequence);
}

#[tokio::test]
async fn the_opponents_half_of_a_simultaneous_step_does_not_make_a_move_stale() {
    let service = Service::redis(2).await;
    let (id, players) = service.running(table("droid_rps", 2)).await;
    let from = players[0].get(&id).await.unwrap();
    players[1].play(&from, &army(1)).await.unwrap();
    let answer = players[0].play(&from, &army(0)).await.unwrap();
    assert_eq!(players[0].play(&from, &army(0)).await.unwrap(), answer);
}

#[tokio::test]
async fn a_retried_pick_does_not_count_in_the_next_round_of_a_shootout() {
    let service = Service::redis(2).await;
    let (id, players) = service.running(table("droid_rps", 2)).await;
    reach_shootout(&id, &players, [army(0), army(1)]).await;
    let from = players[0].get(&id).await.unwrap();
    let rock = shoot(Weapon::Rock);
    let answers = [players[0].play(&from, &rock).await.unwrap(), players[1].play(&from, &rock).await.unwrap()];

    for (player, answer) in players.iter().zip(answers) {
        assert_eq!(player.play(&from, &rock).await.unwrap(), answer);
        player.play(&from, &shoot(Weapon::Paper)).await.refused(StaleSequence);
    }
    assert_eq!(seats_to_move(&players[0].get(&id).await.unwrap()), [0, 1]);
}

#[tokio::test]
async fn another_seats_resignation_does_not_make_a_move_stale() {
    let service = Service::embedded().await;
    let (id, players) = service.running(table("battle_sheep", 3)).await;
    let from = players[0].get(&id).await.unwrap();
    players[2].resign(&id).await.unwrap();
    assert_eq!(players[0].play(&from, &first_tile()).await.unwrap().sequence, from.sequence + 2);
}

#[tokio::test]
async fn the_same_move_is_no_repeat_when_another_player_made_it() {
    let service = Service::embedded().await;
    let (id, players) = service.running(table("battle_sheep", 2)).await;
    let from = players[0].get(&id).await.unwrap();
    let answer = players[0].play(&from, &first_tile()).await.unwrap();
    players[0].leave(&id).await.unwrap();
    let heir = service.guest("Heir").await;
    heir.join(&id).await.unwrap();

    heir.play(&from, &first_tile()).await.refused(StaleSequence);
    assert_eq!(players[0].play(&from, &first_tile()).await.unwrap(), answer, "a repeat comes before the seat check");
}

#[tokio::test]
async fn a_stand_ins_move_makes_the_players_own_stale_even_if_it_is_the_same() {
    let service = Service::embedded().await;
    let (id, players) = service.running(table("battle_sheep", 2)).await;
    let mut feed = players[0].stream(&id).await.unwrap();
    let from = feed.snapshot().await;
    players[0].leave(&id).await.unwrap();
    let automatic = feed.find(|event| moved(event).is_some()).await;
    players[0].join(&id).await.unwrap();
    players[0].play(&from, moved(&automatic).unwrap().r#move.as_ref().unwrap()).await.refused(StaleSequence);
}

#[tokio::test]
async fn a_move_is_checked_for_token_seat_staleness_running_turn_and_rules_in_that_order() {
    let service = Service::embedded().await;
    let [ann, bob, eve] = service.guests().await;
    let illegal = lay_tile(50, 50, 1);
    let id = ann.create(table("battle_sheep", 2)).await.unwrap().id;
    service.anonymous().submit(&id, &illegal, 1, 0).await.refused(TokenMissing);
    eve.submit(&id, &illegal, 1, 0).await.refused(NotSeated);
    ann.submit(&id, &illegal, 1, 0).await.refused(MatchNotRunning);

    let from = bob.join(&id).await.unwrap();
    bob.play(&from, &illegal).await.refused(NotYourTurn);
    bob.play(&from, &roll()).await.refused(NotYourTurn);
    ann.play(&from, &illegal).await.refused(IllegalMove);

    ann.play(&from, &first_tile()).await.unwrap();
    ann.play(&from, &illegal).await.refused(StaleSequence);
    ann.submit(&id, &first_tile(), 0, 0).await.refused(NotYourTurn);

    let over = bob.resign(&id).await.unwrap();
    eve.play(&from, &illegal).await.refused(NotSeated);
    ann.play(&from, &illegal).await.refused(StaleSequence);
    ann.play(&over, &illegal).await.refused(MatchNotRunning);
}

#[tokio::test]
async fn a_request_id_gives_its_player_the_same_match_again() {
    let service = Service::redis(2).await;
    let [ann, bob] = service.guests().await;
    let request = CreateMatchRequest { request_id: "first".into(), ..table("pachisi", 2) };
    let created = ann.create(request.clone()).await.unwrap();
    assert_eq!(ann.create(request.clone()).await.unwrap(), created);
    assert_ne!(bob.create(request.clone()).await.unwrap().id, created.id);
    assert_ne!(ann.create(table("pachisi", 2)).await.unwrap().id, ann.create(table("pachisi", 2)).await.unwrap().id);

    bob.join(&created.id).await.unwrap();
    let over = ann.resign(&created.id).await.unwrap();
    service.put_away(&over.id).await;
    assert_eq!(ann.create(request).await.unwrap(), over);
}

#[tokio::test]
async fn a_request_id_gives_the_same_quick_match_again() {
    let service = Service::redis(2).await;
    let [ann, bob] = service.guests().await;
    let quick = async |player: &Player| {
        let request = v1::QuickMatchRequest { game_id: "pachisi".into(), request_id: "r".into(), ..Default::default() };
        player.matches().quick_match(request).await.unwrap().into_inner().r#match.unwrap().id
    };
    let id = quick(&ann).await;
    for player in [&ann, &bob, &bob, &ann] {
        assert_eq!(quick(player).await, id);
    }
    bob.resign(&id).await.unwrap();
    service.put_away(&id).await;
    assert_eq!([quick(&ann).await, quick(&bob).await], [&*id; 2]);
}
