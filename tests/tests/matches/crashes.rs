//! A server that is killed comes back with every move that it acknowledged.

use crate::prelude::*;

/// Kills the server three times, each time with a move on its way, which a safe retry must then settle.
async fn kill_during_play(mut service: Service) {
    let (id, mut players) = service.running(table("pachisi", 2)).await;
    let server = &mut service.replicas[0];
    let mut acknowledged = Vec::new();
    for round in 0..3 {
        let mut play = RandomPlay::new(&id, &players, round);
        acknowledged.extend(play.steps(10).await);
        let (player, from) = play.turn().await.expect("the match still runs");
        let chosen = play.choose(&from);
        let (cut_off, ()) = tokio::join!(player.play(&from, &chosen), async {
            tokio::time::sleep(Duration::from_millis(round)).await;
            server.kill();
        });

        server.restart().await;
        players = players.iter().map(|player| player.on(server)).collect();
        let settled = player.on(server).play(&from, &chosen).await.expect("the retry is answered");
        assert!(cut_off.is_err() || cut_off.is_ok_and(|answer| answer == settled));
        acknowledged.push(settled);
    }

    let histories = join_all(players.iter().map(|player| player.history(&id))).await;
    assert_eq!(histories[0].iter().filter_map(moved).count(), acknowledged.len());
    for event in acknowledged {
        let seat = event.your_seat.expect("a mover has a seat");
        assert_eq!(histories[seat as usize][event.sequence as usize - 1], event);
    }
}

#[tokio::test]
async fn sigkill_loses_no_acknowledged_move_on_the_embedded_store() {
    kill_during_play(Service::embedded().await).await;
}

#[tokio::test]
async fn sigkill_loses_no_acknowledged_move_on_redis() {
    kill_during_play(Service::redis(1).await).await;
}
