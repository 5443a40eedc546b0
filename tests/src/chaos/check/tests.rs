//! The checker catches each kind of violation, in a history that is otherwise sound.

use parlor_proto::games::droid_rps::v1::{self as droid, r#move::Action};
use parlor_proto::v1::{ChatMessage, Ended, Forfeited, GameView, Move, Outcome, Position, Started, game_view, r#move};
use prost_types::Timestamp;

use super::*;

fn shot() -> Move {
    Move { game: Some(r#move::Game::DroidRps(droid::Move { action: Some(Action::Shoot(1)) })) }
}

fn event(sequence: u32, kind: Kind) -> Event {
    let at = |seconds| Some(Timestamp { seconds, nanos: 0 });
    let position = Position { seats_to_move: vec![0], deadline: at(100), ..Position::default() };
    Event { sequence, tag: 1000 + sequence, time: at(1), kind: Some(kind), position: Some(position), your_seat: None }
}

/// The start, three secret moves by seat 0, and the end, as seat 0 and a spectator saw them.
fn sound() -> History {
    let moved = |r#move| Kind::Moved(Moved { r#move, ..Moved::default() });
    let events = |chosen: Option<Move>, your_seat| {
        let moves = (2..5).map(|sequence| event(sequence, moved(chosen.clone())));
        let all = [event(1, Kind::Started(Started::default()))].into_iter().chain(moves);
        all.chain([event(5, Kind::Ended(Ended::default()))]).map(|event| Event { your_seat, ..event }).collect()
    };
    let own: Vec<Event> = events(Some(shot()), Some(0));
    let submit = |answer: &Event| Submission {
        expected_sequence: answer.sequence - 1,
        chosen: shot(),
        answers: vec![answer.clone(); 2],
        during: SystemTime::UNIX_EPOCH..SystemTime::UNIX_EPOCH + Duration::from_secs(2),
    };
    let player =
        Viewer { seat: Some(0), submissions: own[1..4].iter().map(submit).collect(), events: own, ..Viewer::default() };
    let spectator = Viewer { events: events(None, None), ..Viewer::default() };
    History { log: events(Some(shot()), None), viewers: vec![player, spectator], chat: Vec::new() }
}

fn breach(spoil: impl FnOnce(&mut History)) -> Option<Breach> {
    let mut spoiled = sound();
    spoil(&mut spoiled);
    history(&spoiled).err().map(|violation| violation.0)
}

#[test]
fn a_sound_history_passes() {
    assert_eq!(breach(|_| {}), None);
}

#[test]
fn a_lost_event_is_caught() {
    assert_eq!(breach(|h| h.log[2].tag = 7), Some(Breach::Lost), "the number was used again");
    assert_eq!(breach(|h| h.viewers[1].events[2].tag = 7), Some(Breach::Lost), "only a spectator saw it");
    assert_eq!(breach(|h| h.viewers[0].submissions[2].answers[0].sequence = 9), Some(Breach::Lost));
    assert_eq!(breach(|h| h.viewers[0].submissions[0].chosen = Move::default()), Some(Breach::Lost));
}

#[test]
fn a_gap_is_caught() {
    assert_eq!(breach(|h| drop(h.log.remove(2))), Some(Breach::Gap));
    assert_eq!(breach(|h| drop(h.viewers[1].events.remove(2))), Some(Breach::Gap));
    assert_eq!(breach(|h| drop(h.viewers[1].events.pop())), Some(Breach::Gap));
}

#[test]
fn a_doubled_event_is_caught() {
    assert_eq!(breach(|h| drop(h.viewers[0].submissions.remove(1))), Some(Breach::Doubled), "applied twice");
    assert_eq!(breach(|h| h.viewers[0].submissions[1].answers.clear()), Some(Breach::Doubled), "refused, yet applied");
    assert_eq!(breach(|h| h.viewers[0].submissions[0].answers[1].sequence = 3), Some(Breach::Doubled));
    assert_eq!(breach(|h| h.viewers[1].events.insert(1, h.log[0].clone())), Some(Breach::Doubled), "streamed twice");
}

#[test]
fn a_reordered_event_is_caught() {
    assert_eq!(breach(|h| h.log.swap(1, 2)), Some(Breach::Reordered));
    assert_eq!(breach(|h| h.viewers[1].events.swap(1, 3)), Some(Breach::Reordered));
    assert_eq!(breach(|h| h.viewers[0].submissions[0].expected_sequence = 3), Some(Breach::Reordered));
}

#[test]
fn a_move_out_of_turn_and_an_early_timeout_are_caught() {
    assert_eq!(breach(|h| h.log[1].position = None), Some(Breach::Untimely));
    let early = |h: &mut History| {
        h.viewers[0].submissions.pop();
        h.log[3].kind = Some(Kind::Forfeited(Forfeited { seat: 0, timed_out: true }));
    };
    assert_eq!(breach(early), Some(Breach::Untimely));
}

#[test]
fn seats_that_time_out_together_are_judged_by_the_position_before_them() {
    let mut log = vec![event(1, Kind::Started(Started::default()))];
    log[0].position.as_mut().unwrap().seats_to_move = vec![0, 1];
    log.extend([0, 1].map(|seat| Event {
        tag: 7,
        time: Some(Timestamp { seconds: 100, nanos: 0 }),
        position: None,
        ..event(2 + seat, Kind::Forfeited(Forfeited { seat, timed_out: true }))
    }));
    assert!(timely(&log).is_ok());
    log[2].tag = 8;
    assert!(timely(&log).is_err());
}

#[test]
fn a_match_that_is_ended_for_a_game_fault_is_caught() {
    let outcome = Some(Outcome { reason: EndReason::GameFault.into(), ..Outcome::default() });
    let ended = Kind::Ended(Ended { outcome, ..Ended::default() });
    assert_eq!(breach(|h| h.log[4].kind = Some(ended)), Some(Breach::Aborted));
}

#[test]
fn a_secret_shown_is_caught() {
    assert_eq!(breach(|h| h.viewers[1].events[1] = h.log[1].clone()), Some(Breach::Leaked), "a secret move");
    assert_eq!(breach(|h| h.viewers[1].events[0].your_seat = Some(0)), Some(Breach::Leaked), "another's seat");
    let show = |kind: droid::Kind, event: usize| {
        let pieces = vec![droid::Piece { kind: kind.into(), ..droid::Piece::default() }];
        let view = GameView { game: Some(game_view::Game::DroidRps(droid::View { pieces, ..droid::View::default() })) };
        breach(|h| h.viewers[1].events[event].position.as_mut().unwrap().view = Some(view))
    };
    assert_eq!((show(droid::Kind::Hidden, 1), show(droid::Kind::Flag, 1)), (None, Some(Breach::Leaked)));
    assert_eq!((show(droid::Kind::Flag, 3), show(droid::Kind::Flag, 4)), (Some(Breach::Leaked), None), "only the end");
}

#[test]
fn a_secret_of_a_script_game_is_caught() {
    let show = |viewer: usize, view: &str| {
        let set = |event: &mut Event, json: &str| {
            event.position.as_mut().unwrap().view = Some(GameView { game: Some(game_view::Game::Json(json.into())) });
        };
        breach(|h| {
            set(&mut h.log[1], r#"{"hands":[["A"],["K"]],"stock":["2"]}"#);
            set(&mut h.viewers[viewer].events[1], view);
        })
    };
    assert_eq!([show(0, r#"{"hand":["A"]}"#), show(1, "{}")], [None; 2]);
    let leaks = [(0, r#"{"hand":["K"]}"#), (1, r#"{"hand":["A"]}"#), (0, r#"{"stock":["2"]}"#), (1, r#"{"hands":[]}"#)];
    assert_eq!(leaks.map(|(viewer, view)| show(viewer, view)), [Some(Breach::Leaked); 4]);
}

#[test]
fn a_move_that_is_dated_by_a_wrong_clock_is_caught() {
    let made_at = |millis| {
        let time = SystemTime::UNIX_EPOCH + Duration::from_millis(millis);
        breach(|h| h.viewers[0].submissions[1].during = time..time)
    };
    assert_eq!([made_at(500), made_at(1_000), made_at(1_500)], [Some(Breach::Misdated), None, Some(Breach::Misdated)]);
}

#[test]
fn a_result_counted_never_or_twice_is_caught() {
    let rated = |value, matches| [Rating { game_id: "pachisi".to_owned(), value, matches, ..Rating::default() }];
    assert!(rating(&rated(1579, 1), "pachisi", &[1, 2], 0).is_ok() && rating(&[], "pachisi", &[], 0).is_ok());
    assert!(rating(&[], "pachisi", &[1, 2], 0).is_err());
    assert!(rating(&rated(1658, 2), "pachisi", &[1, 2], 0).is_err());
    assert!(rating(&rated(1579, 1), "pachisi", &[1, 2], 1).is_err());
}

#[test]
fn a_webhook_that_is_missing_doubled_or_wrong_is_caught() {
    let table = |places: [u32; 2]| Match {
        outcome: Some(Outcome { places: places.into(), ..Outcome::default() }),
        ..Match::default()
    };
    let told =
        |id: &str, kind: &str, places| Told { id: id.into(), kind: format!("match.{kind}"), table: table(places) };
    let passes = |ends: Vec<Told>| {
        let all: Vec<_> = ends.into_iter().chain([told("a", "started", [0, 0])]).collect();
        webhooks(&table([1, 2]), &all).is_ok()
    };
    assert!(passes(vec![told("b", "ended", [1, 2]), told("b", "ended", [1, 2])]));
    assert!(!passes(vec![]));
    assert!(!passes(vec![told("b", "ended", [1, 2]), told("c", "ended", [1, 2])]));
    assert!(!passes(vec![told("b", "ended", [2, 1])]));
}

#[test]
fn chat_that_is_lost_or_doubled_and_a_draw_that_nobody_agreed_to_are_caught() {
    let message = |number| ChatMessage { number, ..ChatMessage::default() };
    let with = |chat| breach(|h| (h.viewers[0].said, h.chat) = (vec![message(1)], chat));
    assert_eq!(
        [with(vec![message(1)]), with(vec![]), with(vec![message(1), message(2)])],
        [None, Some(Breach::Lost), Some(Breach::Doubled)]
    );
    let outcome = Some(Outcome { places: vec![1, 1], reason: EndReason::Agreement.into(), ..Outcome::default() });
    assert_eq!(
        breach(|h| h.log[4].kind = Some(Kind::Ended(Ended { outcome, ..Ended::default() }))),
        Some(Breach::Untimely)
    );
}

#[test]
fn a_bank_that_is_charged_for_an_outage_or_off_turn_is_caught() {
    let at = |seconds, banks: [i64; 2]| {
        let banks = banks.map(|seconds| prost_types::Duration { seconds, nanos: 0 }).into();
        let position = Some(Position { seats_to_move: vec![0], banks, ..Position::default() });
        Event { time: Some(Timestamp { seconds, nanos: 0 }), position, ..Event::default() }
    };
    let second = |seconds| std::time::UNIX_EPOCH + std::time::Duration::from_secs(seconds);
    let judged = |left| banks(&[at(0, [60, 60]), at(10, left)], std::slice::from_ref(&(second(2)..second(8)))).ok();
    assert_eq!([judged([56, 60]), judged([55, 60]), judged([56, 59])], [Some(1), None, None]);
}
