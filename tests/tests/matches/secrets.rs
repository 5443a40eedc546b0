//! Droid RPS keeps its secrets on every path out of the server.

use parlor_proto::games::droid_rps::v1::Weapon::{self, Paper, Rock, Scissors};
use parlor_proto::v1::event::Kind;

use crate::prelude::*;

/// All that a viewer can learn of a match, without what differs between any two matches.
#[derive(Debug, PartialEq)]
struct Sight {
    snapshots: Vec<Match>,
    events: Vec<Event>,
    refusals: Vec<String>,
}

async fn sight(viewer: &Player, id: &str, mut live: Feed) -> Answer<Sight> {
    let mut snapshots = vec![viewer.get(id).await?, viewer.stream(id).await?.snapshot().await];
    snapshots.extend(viewer.list(Listing::Watchable).await?.into_iter().filter(|listed| listed.id == id));
    snapshots.extend(viewer.join(id).await);
    let mut events = live.until(|event| event.sequence == snapshots[0].sequence).await;
    events.extend(viewer.history(id).await);

    let mut refusals = vec![viewer.export(id).await.refused(MatchNotOver)];
    for probe in [step((0, 5), (0, 4)), step((6, 5), (6, 4)), step((1, 1), (1, 5)), army(1)] {
        refusals.push(viewer.submit(id, &probe, 0, 0).await.expect_err("no step is due"));
    }

    for snapshot in &mut snapshots {
        assert_eq!(snapshot.fairness.take().map(|fairness| fairness.seed), Some(Vec::new()));
        (snapshot.id, snapshot.tag, snapshot.create_time) = Default::default();
        (snapshot.invite_code, snapshot.watch_code) = Default::default();
    }
    for event in &mut events {
        (event.tag, event.time) = Default::default();
        if let Some(Kind::Started(started)) = &mut event.kind {
            assert_eq!(started.fairness.take().map(|fairness| fairness.seed), Some(Vec::new()));
        }
    }
    Ok(Sight { snapshots, events, refusals: refusals.iter().map(|status| status.message().replace(id, "")).collect() })
}

#[tokio::test]
async fn two_matches_that_differ_only_in_secrets_look_the_same_to_everyone_else() {
    let service = Service::redis(2).await;
    let [ann, bob, eve] = service.guests().await;
    let viewers = [ann.clone(), eve, service.anonymous()];
    let other_army = deploy((6, 5), (3, 4), &[[Scissors; 4], [Paper; 4], [Rock; 4]].concat());

    let mut sights = Vec::new();
    for (secret_army, secret_pick) in [(army(1), Rock), (other_army, Paper)] {
        let id = ann.create(table_with("droid_rps", 2, clock(Duration::ZERO, OnTimeout::Forfeit))).await.unwrap().id;
        let live = join_all(viewers.iter().map(|viewer| viewer.stream_after(&id, 0, 0))).await;
        bob.join(&id).await.unwrap();
        reach_shootout(&id, &[ann.clone(), bob.clone()], [army(0), secret_army]).await;
        bob.submit(&id, &shoot(secret_pick), 0, 0).await.unwrap();
        for (viewer, live) in viewers.iter().zip(live) {
            sights.push(sight(viewer, &id, live.unwrap()).await.unwrap());
        }
    }
    assert_eq!(sights[..3], sights[3..]);
}

#[tokio::test]
async fn through_a_whole_game_a_viewer_sees_only_its_own_secrets() {
    let service = Service::redis(2).await;
    let (id, players) = service.running(table("droid_rps", 2)).await;
    play_out(&id, &players, 5).await;

    for viewer in players.iter().chain([&service.anonymous()]) {
        for event in viewer.history(&id).await {
            let Some(moved) = moved(&event) else { continue };
            let own = event.your_seat == Some(moved.seat);
            let public = matches!(&moved.r#move, Some(Move { game: Some(v1::r#move::Game::DroidRps(made)) })
                if matches!(made.action, Some(parlor_proto::games::droid_rps::v1::r#move::Action::Step(_))));
            assert_eq!(moved.r#move.is_some(), own || public, "event {}", event.sequence);
            if !event.position.as_ref().unwrap().seats_to_move.is_empty() {
                assert!(secrets_shown(&event.position).iter().all(|&seat| Some(seat) == event.your_seat));
            }
        }
    }
}

#[tokio::test]
async fn a_pending_pick_is_shown_to_its_own_seat_alone() {
    let service = Service::embedded().await;
    let (id, players) = service.running(table("droid_rps", 2)).await;
    reach_shootout(&id, &players, [army(0), army(1)]).await;
    players[0].submit(&id, &shoot(Paper), 0, 0).await.unwrap();

    let hidden = Weapon::Unspecified;
    for (viewer, pick) in [(&players[0], Paper), (&players[1], hidden), (&service.anonymous(), hidden)] {
        let snapshot = viewer.get(&id).await.unwrap();
        assert_eq!(droid_view(&snapshot.position).shootout.unwrap().your_pick(), pick);
    }
}

#[tokio::test]
async fn a_guess_at_the_opponents_move_is_never_answered_as_a_repeat() {
    let service = Service::embedded().await;
    let (id, players) = service.running(table("droid_rps", 2)).await;
    let from = players[0].get(&id).await.unwrap();
    players[1].play(&from, &army(1)).await.unwrap();
    service.guest("Eve").await.play(&from, &army(1)).await.refused(NotSeated);
    players[0].play(&from, &army(1)).await.refused(IllegalMove);
}

#[tokio::test]
async fn once_the_game_is_over_everyone_sees_every_piece() {
    let service = Service::embedded().await;
    let (id, players) = service.running(table("droid_rps", 2)).await;
    reach_shootout(&id, &players, [army(0), army(1)]).await;
    players[0].resign(&id).await.unwrap();
    assert_eq!(secrets_shown(&service.anonymous().get(&id).await.unwrap().position), [0, 1]);
}

#[tokio::test]
async fn the_log_holds_no_token_code_seed_or_hidden_piece() {
    let service = Service::start(Store::redis().await, 1, Launch::new().flag("--log-level", "debug")).await;
    let (id, players) = service.running(table("droid_rps", 2)).await;
    reach_shootout(&id, &players, [army(0), army(1)]).await;
    players[0].submit(&id, &army(0), 0, 0).await.refused(IllegalMove);
    let over = players[0].resign(&id).await.unwrap();

    let seed = over.fairness.unwrap().seed;
    let hex: String = seed.iter().map(|byte| format!("{byte:02x}")).collect();
    let v1::Session { access_token, refresh_token, .. } = &players[0].session;
    let logs = service.logs().to_lowercase();
    assert!(!logs.is_empty());
    for secret in [access_token, refresh_token, &over.invite_code, &hex, &format!("{seed:?}"), "scissors", "weapons"] {
        assert!(!logs.contains(&secret.to_lowercase()), "{secret} is in the log");
    }
}
