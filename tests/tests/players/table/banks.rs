//! Time banks, and the clocks of quick match.

use std::time::SystemTime;

use parlor_proto::v1::event::Kind;
use parlor_proto::v1::{BotLevel, EndReason, OnTimeout, Position, QuickMatchRequest};

use crate::prelude::*;

on_both_stores!(
    a_bank_is_charged_for_its_own_decisions_and_gains_once_a_turn,
    whoever_runs_out_first_forfeits_by_its_bank_or_its_turn,
    settings_that_make_no_clock_are_refused_by_name,
    only_equal_clocks_meet_in_quick_match_and_a_slow_table_needs_no_stream,
);

const HOUR: Duration = Duration::from_secs(3600);
const SECOND: Duration = Duration::from_secs(1);

fn banked(bank: Duration, increment: Duration) -> TableSettings {
    TableSettings { time_bank: bank.try_into().ok(), increment: increment.try_into().ok(), ..Default::default() }
}

fn banks(position: &Position) -> Vec<Duration> {
    position.banks.iter().map(|&bank| bank.try_into().unwrap()).collect()
}

fn time(time: Option<prost_types::Timestamp>) -> SystemTime {
    time.unwrap().try_into().unwrap()
}

async fn a_bank_is_charged_for_its_own_decisions_and_gains_once_a_turn(site: &mut Site) {
    let service = site.start().await;
    let (id, players) = service.running(table_with(GAME, 2, banked(HOUR, SECOND))).await;
    let begun = players[0].get(&id).await.unwrap();
    let settings = begun.settings.unwrap();
    assert_eq!((settings.turn_timeout, settings.on_timeout()), (Some(Default::default()), OnTimeout::Forfeit));
    assert_eq!(banks(&begun.position.unwrap()), [HOUR; 2]);

    RandomPlay::new(&id, &players, 1).steps(40).await;
    let history = players[0].history(&id).await;
    let mut gains = [0; 2];
    for (before, event) in history.iter().zip(&history[1..]) {
        let Some(Kind::Moved(moved)) = &event.kind else { continue };
        let (earlier, later, seat) =
            (before.position.as_ref().unwrap(), event.position.as_ref().unwrap(), moved.seat as usize);
        assert_eq!(time(earlier.deadline), time(before.time) + banks(earlier)[seat]);
        let turn_is_over = !later.seats_to_move.contains(&moved.seat);
        let mut due = banks(earlier);
        due[seat] =
            due[seat] - time(event.time).duration_since(time(before.time)).unwrap() + SECOND * turn_is_over.into();
        assert_eq!((banks(later), later.banks_time), (due, event.time));
        gains[usize::from(turn_is_over)] += 1;
    }
    assert!(gains[0] > 0 && gains[1] > 0, "{gains:?}");
    assert_eq!(players[0].get(&id).await.unwrap().position, history.last().unwrap().position);

    let with_bot = players[0].create(table_with("battle_sheep", 2, banked(HOUR, SECOND))).await.unwrap().id;
    players[0].add_bot(&with_bot, BotLevel::Easy, None).await.unwrap();
    let last = RandomPlay::new(&with_bot, &players[..1], 1).steps(3).await.pop().unwrap();
    assert_eq!(banks(&last.position.unwrap())[1], HOUR, "a bot's bank stands still");
}

async fn whoever_runs_out_first_forfeits_by_its_bank_or_its_turn(site: &mut Site) {
    let service = &*site.start().await;
    let by_turn = TableSettings { turn_timeout: SECOND.try_into().ok(), ..banked(HOUR, SECOND) };
    let cases = [
        ("battle_sheep", banked(SECOND, HOUR), &[2, 1][..]),
        ("battle_sheep", by_turn, &[2, 1]),
        ("droid_rps", banked(SECOND, HOUR), &[]),
    ];
    join_all(cases.map(async |(game, settings, places)| {
        let (id, players) = service.running(table_with(game, 2, settings)).await;
        let over = players[1].get_when(&id, "the time to run out", is_over).await;
        let outcome = over.outcome.unwrap();
        let reason = if places.is_empty() { EndReason::Abandoned } else { EndReason::Forfeit };
        assert_eq!((outcome.reason(), &outcome.places[..]), (reason, places));
        assert_eq!(banks(&over.position.unwrap())[0].is_zero(), settings.turn_timeout.is_none());
    }))
    .await;
}

async fn settings_that_make_no_clock_are_refused_by_name(site: &mut Site) {
    let ann = site.start().await.guest("Ann").await;
    for (settings, field) in [
        (banked(SECOND / 2, SECOND), "time_bank"),
        (banked(HOUR * 24 * 15, SECOND), "time_bank"),
        (banked(HOUR, HOUR * 24 * 15), "increment"),
        (banked(Duration::ZERO, SECOND), "increment"),
        (TableSettings { on_timeout: OnTimeout::StandIn.into(), ..banked(HOUR, SECOND) }, "on_timeout"),
    ] {
        assert!(ann.create(table_with(GAME, 2, settings)).await.refused(InvalidField).message().contains(field));
    }
    let request = QuickMatchRequest { game_id: GAME.into(), increment: SECOND.try_into().ok(), ..Default::default() };
    assert!(ann.quick(request).await.refused(InvalidField).message().starts_with("increment"));
}

async fn only_equal_clocks_meet_in_quick_match_and_a_slow_table_needs_no_stream(site: &mut Site) {
    let service = site.start_with(Launch::new().flag("--quick-patience", "2s")).await;
    let wish = |times: [Option<Duration>; 3]| {
        let [turn_timeout, time_bank, increment] = times.map(|time| time?.try_into().ok());
        QuickMatchRequest { game_id: GAME.into(), turn_timeout, time_bank, increment, ..Default::default() }
    };
    let wishes = [[Some(HOUR), None, None], [None; 3], [None, Some(HOUR), None], [None, Some(HOUR), Some(SECOND)]];
    let (players, mut ids) = (service.crowd(wishes.len() + 1).await, Vec::new());
    for (player, times) in players.iter().zip(wishes) {
        let table = player.quick(wish(times)).await.unwrap();
        assert_eq!(table.state(), MatchState::Waiting);
        ids.push(table.id);
    }
    for id in &ids[1..] {
        service.anonymous().get_when(id, "a table that nobody follows to be abandoned", is_over).await;
    }
    let met = players[4].quick(wish(wishes[0])).await.unwrap();
    assert_eq!(
        (&met.id, met.state(), met.settings.unwrap().turn_timeout),
        (&ids[0], MatchState::Running, HOUR.try_into().ok())
    );
}

#[tokio::test]
async fn no_bank_is_charged_for_an_outage() {
    const OUTAGE: Duration = Duration::from_secs(4);
    let mut service = Service::embedded().await;
    let (id, players) = service.running(table_with("battle_sheep", 2, banked(HOUR, Duration::ZERO))).await;
    let (server, begun) = (&mut service.replicas[0], players[0].get(&id).await.unwrap());
    server.kill();
    tokio::time::sleep(OUTAGE).await;
    server.restart().await;
    let moved = players[0].on(server).play(&begun, &legal_moves(&begun)[0]).await.unwrap();
    let passed = time(moved.time).duration_since(time(begun.position.unwrap().banks_time)).unwrap();
    assert!(HOUR - banks(&moved.position.unwrap())[0] <= passed - OUTAGE);
}
