//! Forfeits, and the places that they give.

use parlor_proto::v1::Forfeited;

use crate::prelude::*;

#[tokio::test]
async fn resigning_on_or_off_turn_loses_a_match_of_two() {
    let service = Service::redis(2).await;
    for game in GAMES {
        for (seat, places) in [(0, [2, 1]), (1, [1, 2])] {
            let (id, players) = service.running(table(game, 2)).await;
            let mut feed = service.anonymous().stream(&id).await.unwrap();
            feed.snapshot().await;

            let over = players[seat].resign(&id).await.unwrap();
            assert_eq!((over.state(), outcome(&over)), (MatchState::Finished, (EndReason::Forfeit, &places[..])));
            assert!(over.seats[seat].forfeited);
            let [forfeit, end] = &feed.rest().await[..] else { panic!("a forfeit and the end should follow") };
            assert_eq!(forfeited(forfeit), Some(&Forfeited { seat: seat as u32, timed_out: false }));
            assert_eq!(ended(end).unwrap().outcome, over.outcome);
            assert_eq!(players[seat].resign(&id).await.unwrap(), over, "resigning is safe to retry");
        }
    }
}

#[tokio::test]
async fn a_later_forfeit_ranks_above_an_earlier_one() {
    let service = Service::embedded().await;
    for game in ["battle_sheep", "pachisi"] {
        let (id, players) = service.running(table(game, 4)).await;
        for seat in [2, 0] {
            let running = players[seat].resign(&id).await.unwrap();
            assert!(running.state() == MatchState::Running && !seats_to_move(&running).contains(&(seat as u32)));
        }
        assert_eq!(outcome(&players[3].resign(&id).await.unwrap()), (EndReason::Forfeit, &[3, 1, 4, 2][..]));
    }
}

#[tokio::test]
async fn the_others_play_on_and_rank_above_a_seat_that_resigned() {
    let service = Service::embedded().await;
    let (id, players) = service.running(table("battle_sheep", 3)).await;
    players[0].resign(&id).await.unwrap();
    players[0].submit(&id, &first_tile(), 0, 0).await.refused(NotYourTurn);

    let over = play_out(&id, &players, 1).await;
    assert_eq!((outcome(&over).0, outcome(&over).1[0]), (EndReason::Rules, 3));
}

#[tokio::test]
async fn only_a_seat_of_a_running_match_can_resign() {
    let service = Service::embedded().await;
    let [ann, bob, eve] = service.guests().await;
    let id = ann.create(table("pachisi", 2)).await.unwrap().id;
    ann.resign(&id).await.refused(MatchNotRunning);
    bob.join(&id).await.unwrap();
    eve.resign(&id).await.refused(NotSeated);
    bob.resign(&id).await.unwrap();
    ann.resign(&id).await.refused(MatchNotRunning);
}

#[tokio::test]
async fn a_blocked_seat_cannot_forfeit_and_keeps_its_result_when_its_player_leaves() {
    let service = Service::embedded().await;
    let (id, players) = service.running(table("battle_sheep", 4)).await;
    let mut play = RandomPlay::new(&id, &players, 1);
    let blocked = loop {
        let (_, snapshot) = play.turn().await.expect("with this seed, a seat is blocked before the end");
        let Some(v1::game_view::Game::BattleSheep(pasture)) = view(&snapshot.position) else { panic!("no pasture") };
        if let Some(seat) = pasture.standings.iter().position(|standing| standing.blocked) {
            break seat;
        }
        play.step().await;
    };

    players[blocked].resign(&id).await.refused(NothingToForfeit);
    let seat = players[blocked].leave(&id).await.unwrap().seats.remove(blocked);
    assert!(seat.player_id == players[blocked].id && !seat.open && !seat.forfeited);
}
