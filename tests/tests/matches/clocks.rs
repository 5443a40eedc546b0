//! Turn clocks. A test that has to act before a deadline allows for missing it, so a slow machine fails none.

use std::time::SystemTime;

use futures_util::{StreamExt, stream};
use parlor_proto::v1::Forfeited;

use crate::prelude::*;

const SECOND: Duration = Duration::from_secs(1);
const HOUR: Duration = Duration::from_hours(1);

fn timed(game: &str, seats: u32, timeout: Duration, policy: OnTimeout) -> CreateMatchRequest {
    table_with(game, seats, clock(timeout, policy))
}

/// Waits until the system clock has passed `time`.
async fn pass(time: SystemTime) {
    eventually("the time to pass", async || (SystemTime::now() > time).then_some(())).await;
}

#[tokio::test]
async fn each_decision_has_the_whole_turn_timeout() {
    let service = Service::embedded().await;
    let (id, players) = service.running(timed("pachisi", 2, HOUR, OnTimeout::Forfeit)).await;
    RandomPlay::new(&id, &players, 1).steps(10).await;
    for event in service.anonymous().history(&id).await {
        let running = started(&event).is_some() || moved(&event).is_some();
        assert_eq!(deadline(&event.position), running.then(|| instant(event.time) + HOUR));
    }
}

#[tokio::test]
async fn in_a_simultaneous_step_the_opponents_move_does_not_reset_the_clock() {
    let service = Service::embedded().await;
    let (id, players) = service.running(timed("droid_rps", 2, HOUR, OnTimeout::Forfeit)).await;
    let first = deadline(&players[0].get(&id).await.unwrap().position).unwrap();
    pass(first - HOUR + Duration::from_millis(5)).await;

    assert_eq!(deadline(&players[1].submit(&id, &army(1), 0, 0).await.unwrap().position), Some(first));
    let second = players[0].submit(&id, &army(0), 0, 0).await.unwrap();
    assert_eq!(deadline(&second.position), Some(instant(second.time) + HOUR), "stepping is a new decision");
}

#[tokio::test]
async fn under_forfeit_a_seat_that_runs_out_of_time_loses() {
    for service in [Service::embedded().await, Service::cluster(1).await] {
        let (id, players) = service.running(timed("battle_sheep", 2, SECOND, OnTimeout::Forfeit)).await;
        let events = players[1].stream_after(&id, 2, 0).await.unwrap().rest().await;
        let [start, forfeit, _] = &events[..] else { panic!("{events:?}") };
        assert_eq!(forfeited(forfeit), Some(&Forfeited { seat: 0, timed_out: true }));
        assert!(Some(instant(forfeit.time)) >= deadline(&start.position));
        assert_eq!(outcome(&players[0].get(&id).await.unwrap()), (EndReason::Forfeit, &[2, 1][..]));
    }
}

#[tokio::test]
async fn in_a_simultaneous_step_only_the_seat_that_has_not_moved_times_out() {
    let service = Service::embedded().await;
    let (id, player) = eventually("a deployment in time", async || {
        let (id, mut players) = service.running(timed("droid_rps", 2, SECOND, OnTimeout::Forfeit)).await;
        players[0].submit(&id, &army(0), 0, 0).await.ok().map(|_| (id, players.remove(0)))
    })
    .await;
    assert_eq!(outcome(&player.get_when(&id, "the end", is_over).await), (EndReason::Forfeit, &[1, 2][..]));
}

#[tokio::test]
async fn under_stand_in_a_bot_finishes_the_whole_turn_and_the_player_keeps_the_seat() {
    let service = Service::redis(2).await;
    let (id, players) = service.running(timed("pachisi", 2, SECOND, OnTimeout::StandIn)).await;
    let mut feed = players[0].stream_after(&id, 2, 0).await.unwrap();
    let start = feed.event().await.position;
    let late = &start.as_ref().unwrap().seats_to_move;

    let turn = feed.until(|event| event.position.as_ref().unwrap().seats_to_move != *late).await;
    assert!(turn.len() >= 3, "a first turn has three tries, or a six and what follows it");
    assert!(turn.iter().all(|event| moved(event).is_some_and(|moved| moved.automatic && [moved.seat] == late[..])));
    assert!(Some(instant(turn[0].time)) >= deadline(&start));
}

#[tokio::test]
async fn a_seat_turns_open_after_three_timeouts_running_and_a_move_starts_the_count_again() {
    let service = Service::redis(2).await;
    let ann = service.guest("Ann").await;
    let id = ann.create(timed("battle_sheep", 2, SECOND, OnTimeout::StandIn)).await.unwrap().id;
    ann.add_bot(&id, BotLevel::Easy, None).await.unwrap();
    let mut feed = ann.stream_after(&id, 3, 0).await.unwrap();
    let third_turn = feed.find(|event| event.sequence == 7).await;
    // On a slow machine this comes too late, and then the first three timeouts are the ones that count.
    let chosen = &third_turn.position.as_ref().unwrap().legal_moves[0];
    let in_time = ann.submit(&id, chosen, third_turn.sequence, 0).await.is_ok();

    let rest = feed.rest().await;
    let own = rest.iter().filter_map(moved).filter(|moved| moved.seat == 0).map(|moved| moved.automatic);
    assert_eq!(own.collect::<Vec<_>>(), if in_time { vec![false, true, true] } else { vec![] });
    assert!(rest.iter().filter_map(seat_changed).any(|(seat, holder)| seat == 0 && holder.open));
    assert_eq!(outcome(&ann.get(&id).await.unwrap()).0, EndReason::Abandoned, "no person is left");
}

#[tokio::test]
async fn a_clock_fires_once_after_the_replica_that_set_it_is_killed() {
    let mut service = Service::redis(3).await;
    let [ann, bob] = service.guests().await.map(|player| player.on(&service.replicas[0]));
    let id = ann.create(timed("battle_sheep", 2, 2 * SECOND, OnTimeout::Forfeit)).await.unwrap().id;
    let due = deadline(&bob.join(&id).await.unwrap().position).unwrap();
    service.replicas[0].kill();

    let events = bob.on(&service.replicas[1]).stream_after(&id, 3, 0).await.unwrap().rest().await;
    let [forfeit, _] = &events[..] else { panic!("{events:?}") };
    assert_eq!(forfeited(forfeit), Some(&Forfeited { seat: 0, timed_out: true }));
    println!("fired {:?} after its deadline", instant(forfeit.time).duration_since(due).unwrap());
}

#[tokio::test]
async fn after_an_outage_a_player_gets_time_to_come_back() {
    let mut service = Service::redis(1).await;
    let (id, players, back) = eventually("a kill before the deadline", async || {
        let (id, players) = service.running(timed("battle_sheep", 2, 2 * SECOND, OnTimeout::Forfeit)).await;
        let due = deadline(&players[0].get(&id).await.unwrap().position)?;
        service.replicas[0].kill();
        let in_time = SystemTime::now() < due;
        pass(SystemTime::now() + 3 * SECOND).await;
        let back = SystemTime::now();
        service.replicas[0].restart().await;
        in_time.then_some((id, players, back))
    })
    .await;

    let events = players[1].stream_after(&id, 3, 0).await.unwrap().rest().await;
    assert!(forfeited(&events[0]).is_some_and(|forfeit| forfeit.timed_out));
    assert!(instant(events[0].time) > back + 2 * SECOND, "at least a turn's time after the service came back");
}

/// Starts matches whose clocks all run out at one moment, `lead` from now, or as near to it as the machine manages.
async fn clocks_due_together(count: usize, lead: Duration) {
    let service = Service::redis(2).await;
    let moment = SystemTime::now() + lead;
    let start = async |_| {
        let ann = service.guest("Ann").await;
        let time_left = moment.duration_since(SystemTime::now()).unwrap_or_default().max(SECOND);
        let created = ann.create(timed("battle_sheep", 2, time_left, OnTimeout::Forfeit)).await;
        let running = ann.add_bot(&created.expect("a table opens").id, BotLevel::Easy, None).await;
        running.map(|running| (deadline(&running.position), running.id)).expect("the match starts")
    };
    let matches: Vec<_> = stream::iter(0..count).map(start).buffer_unordered(8).collect().await;
    let last_due = matches.iter().filter_map(|(due, _)| *due).max().expect("clocks run");
    tokio::time::sleep(moment.duration_since(SystemTime::now()).unwrap_or_default()).await;

    let (viewer, mut last_fired) = (service.anonymous(), moment);
    for (_, id) in &matches {
        let events = viewer.stream_after(id, 3, 0).await.expect("a stream opens").rest().await;
        let [forfeit, _] = &events[..] else { panic!("{events:?}") };
        assert_eq!(forfeited(forfeit), Some(&Forfeited { seat: 0, timed_out: true }));
        last_fired = last_fired.max(instant(forfeit.time));
    }
    let since = |time: SystemTime| time.duration_since(moment).unwrap_or_default();
    println!("{count} clocks were due within {:?}, and fired within {:?}", since(last_due), since(last_fired));
}

#[tokio::test]
async fn clocks_that_are_due_together_all_fire_once() {
    clocks_due_together(200, 3 * SECOND).await;
}

#[tokio::test]
#[ignore = "takes minutes: make test ARGS='ten_thousand -- --ignored --nocapture'"]
async fn ten_thousand_clocks_that_are_due_together_all_fire_once() {
    clocks_due_together(10_000, 150 * SECOND).await;
}
