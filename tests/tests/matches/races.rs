//! Calls that race, through two replicas and on the embedded store.

use crate::prelude::*;

async fn both_stores() -> [Service; 2] {
    tokio::join!(Service::redis(2), Service::embedded()).into()
}

#[tokio::test]
async fn forty_racing_joins_fill_exactly_the_open_seats() {
    for service in both_stores().await {
        let host = service.guest("Host").await;
        let id = host.create(table("pachisi", 4)).await.unwrap().id;
        let crowd = service.crowd(40).await;
        let racers: Vec<_> =
            crowd.iter().zip(service.replicas.iter().cycle()).map(|(p, server)| p.on(server)).collect();
        let answers = join_all(racers.iter().map(|racer| racer.join(&id))).await;

        let mut seated = vec![(0, host.id.as_str())];
        for (racer, answer) in racers.iter().zip(answers) {
            match answer {
                Ok(joined) => seated.push((joined.your_seat.unwrap(), &racer.id)),
                Err(status) => drop(status.refused(MatchFull)),
            }
        }
        seated.sort_unstable();
        let running = host.get(&id).await.unwrap();
        assert_eq!(seated, (0..).zip(holders(&running)).collect::<Vec<_>>());
        assert_eq!((running.state(), running.sequence), (MatchState::Running, 5));
    }
}

#[tokio::test]
async fn of_two_racing_moves_one_wins() {
    for service in both_stores().await {
        let (id, players) = service.running(table("battle_sheep", 2)).await;
        for player in players.iter().cycle().take(8) {
            let from = player.get(&id).await.unwrap();
            let mut answers = join_all(legal_moves(&from)[..2].iter().map(|chosen| player.play(&from, chosen))).await;
            answers.sort_by_key(Result::is_ok);
            let winner = answers.pop().unwrap().unwrap();
            answers.pop().unwrap().refused(StaleSequence);
            assert_eq!(player.history(&id).await[from.sequence as usize..], [winner]);
        }
    }
}

#[tokio::test]
async fn a_move_that_races_its_own_retries_happens_once() {
    for service in both_stores().await {
        let (id, players) = service.running(table("pachisi", 2)).await;
        let mut play = RandomPlay::new(&id, &players, 1);
        for _ in 0..8 {
            let (player, from) = play.turn().await.unwrap();
            let chosen = play.choose(&from);
            let answers = join_all((0..4).map(|_| async { player.play(&from, &chosen).await.unwrap() })).await;
            assert!(answers.iter().all(|answer| *answer == answers[0]));
            assert_eq!(player.get(&id).await.unwrap().sequence, from.sequence + 1);
        }
    }
}

#[tokio::test]
async fn both_halves_of_a_simultaneous_step_count() {
    for service in both_stores().await {
        for _ in 0..8 {
            let (id, players) = service.running(table("droid_rps", 2)).await;
            let from = players[0].get(&id).await.unwrap();
            let (white, black) = (players[0].on(&service.replicas[0]), players[1].on(service.replicas.last().unwrap()));
            let armies = [army(0), army(1)];
            tokio::try_join!(white.play(&from, &armies[0]), black.play(&from, &armies[1])).unwrap();
            let after = white.get(&id).await.unwrap();
            assert_eq!((after.sequence, droid_view(&after.position).pieces.len()), (from.sequence + 2, 28));
        }
    }
}

#[tokio::test]
async fn racing_creations_with_one_request_id_open_one_table() {
    for service in both_stores().await {
        let ann = service.guest("Ann").await;
        let request = CreateMatchRequest { request_id: "once".into(), ..table("pachisi", 2) };
        let created = join_all((0..8).map(|_| async { ann.create(request.clone()).await.unwrap() })).await;
        assert!(created.iter().all(|one| *one == created[0]));
        assert_eq!(ids(&ann.list(Listing::Joinable).await.unwrap()), [&created[0].id]);
    }
}
