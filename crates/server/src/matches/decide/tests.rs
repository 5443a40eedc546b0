//! Seeded random commands against the pure decision: what holds after each, and that damage causes no panic.

use clap::{Args, FromArgMatches};
use parlor_games::GAMES;
use prost::Message;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use uuid::Uuid;

use super::*;
use crate::matches::blueprint::Blueprint;
use crate::matches::schedule::reschedule;
use crate::matches::show::{Detail, Eyes};

const TURN: Millis = 10_000;

/// A table, and random people and time to act on it.
struct Scene {
    rng: StdRng,
    settings: Settings,
    now: Millis,
    table: Table,
}

fn player(number: u8) -> PlayerId {
    PlayerId(Uuid::from_bytes([number; 16]))
}

impl Scene {
    fn new(seed: u64) -> Self {
        let mut rng = StdRng::seed_from_u64(seed);
        let flags = Settings::augment_args(clap::Command::new("test")).get_matches_from(["test", "--max-events=300"]);
        let game = GAMES.choose(&mut rng).unwrap();
        let settings = pb::TableSettings {
            turn_timeout: Some(std::time::Duration::from_millis(TURN).try_into().unwrap()),
            on_timeout: rng.random_range(1..=2),
            ..pb::TableSettings::default()
        };
        let blueprint = Blueprint::new(game.id(), rng.random_range(game.seats()).into(), None, settings).unwrap();
        let mut table = blueprint.build(MatchId(Uuid::nil())).unwrap();
        table.record.seed = rng.random::<[u8; 32]>().to_vec().into();
        let mut scene =
            Self { rng, settings: Settings::from_arg_matches(&flags).unwrap(), now: table.record.created, table };
        scene.run(&join(player(0))).unwrap();
        scene
    }

    fn command(&mut self) -> Command {
        let anyone = player(self.rng.random_range(0..6));
        let to_move = self.table.find_seat(Chair::is_to_move).and_then(|seat| {
            let moves = self.table.unpack(&self.table.record.game).ok()??.legal_moves(seat);
            Some((seat, moves.choose(&mut self.rng)?.clone()))
        });
        match (self.rng.random_range(0..100), to_move) {
            (0, _) => Command::Resign(anyone),
            (1, _) => Command::Forget(anyone),
            (2..5, _) => Command::Leave(anyone),
            (5..8, _) => Command::AddBot { by: anyone, level: pb::BotLevel::Easy, seat: None },
            (8..11, _) => Command::Start { by: anyone },
            (11..20, _) => {
                self.now += self.rng.random_range(0..2 * TURN);
                Command::Tick(Outage::default())
            }
            (20..30, _) | (_, None) => join(anyone),
            (_, Some((seat, chosen))) => {
                let chair = self.table.chair(seat);
                match self.table.person_in(chair).and_then(|person| person.player()).filter(|_| !chair.standing_in) {
                    Some(player) => Command::Move(Submission { player, chosen, expected: self.table.head() }),
                    None => Command::BotMove { seat, since: chair.deciding_since, chosen },
                }
            }
        }
    }

    fn run(&mut self, command: &Command) -> Result<Vec<stored::Event>> {
        let moment = Moment { now: self.now, tag: self.rng.random_range(1..=u32::MAX), settings: &self.settings };
        let decision = decide(&self.table, command, moment)?;
        self.table = decision.table;
        reschedule(&mut self.table, &self.settings, self.now);
        Ok(decision.events)
    }
}

fn join(id: PlayerId) -> Command {
    let (name, entropy) = (id.to_string(), Bytes::new());
    Command::Join(vec![Sitter { id, name, guest: true, skill: Skill::START, seat: None, entropy, only_waiting: false }])
}

/// Calls `check` with the scene, the table before and the events, after each accepted command of many matches.
fn after_every_step(mut check: impl FnMut(&Scene, &Table, &[stored::Event])) {
    for seed in 0..150 {
        let mut scene = Scene::new(seed);
        for _ in 0..250 {
            let (before, command) = (scene.table.clone(), scene.command());
            if let Ok(events) = scene.run(&command) {
                check(&scene, &before, &events);
            }
        }
    }
}

#[test]
fn events_form_one_chain_that_stops_at_the_end() {
    after_every_step(|scene, before, events| {
        let head = events.iter().try_fold(before.head(), |last, event| event.follows(last).then(|| event.mark()));
        assert_eq!(head, Some(scene.table.head()));
        assert!(events.is_empty() || !before.is_over());
        let ended = events.iter().position(|event| matches!(event.kind, Some(Kind::Ended(_))));
        assert_eq!(ended, (scene.table.is_over() && !before.is_over()).then(|| events.len() - 1));
    });
}

#[test]
fn a_match_that_is_on_has_one_host_and_nobody_in_two_seats() {
    after_every_step(|Scene { table, .. }, before, _| {
        let hosts = table.chairs().filter(|(_, chair)| chair.holder().host && table.person_in(chair).is_some());
        assert!(table.is_over() || hosts.count() == 1);
        for (seat, chair) in table.chairs() {
            let Some(id) = table.person_in(chair).and_then(|person| person.player()) else { continue };
            assert_eq!(table.seat_of(id), Some(seat));
            assert!(before.person(id).and_then(|person| person.seat).is_none_or(|held| held == u32::from(seat.0)));
        }
    });
}

#[test]
fn a_running_match_always_waits_for_a_clock_or_a_bot_and_comes_due_in_time() {
    after_every_step(|Scene { table, now, .. }, _, _| {
        for (_, chair) in table.chairs() {
            assert_eq!(chair.deadline != 0, chair.is_to_move() && !chair.is_automatic());
        }
        assert_eq!(table.is_running(), table.deadline().is_some() || table.bot_to_move().is_some());
        assert!(!table.is_running() || table.record.scheduled <= now + TURN);
    });
}

#[test]
fn a_damaged_record_or_event_never_panics() {
    fn damaged<M: Message + Default>(message: &M, rng: &mut StdRng) -> Option<M> {
        let mut bytes = message.encode_to_vec();
        for _ in 0..rng.random_range(1..4) {
            let at = rng.random_range(0..bytes.len());
            bytes[at] = rng.random();
        }
        M::decode(&bytes[..]).ok()
    }
    let (mut rng, mut survivors) = (StdRng::seed_from_u64(0), 0);
    after_every_step(|scene, _, events| {
        for event in events.iter().filter_map(|event| damaged(event, &mut rng)) {
            scene.table.show_event(&event, Eyes::of(scene.table.seat_at(player(0), &event), Detail::Moves)).ok();
        }
        let record = Some(&*scene.table.record).filter(|_| !events.is_empty());
        let table = record.and_then(|record| Table::new(scene.table.id, damaged(record, &mut rng)?).ok());
        let Some(table) = table else { return };
        survivors += 1;
        let mut scene =
            Scene { rng: StdRng::seed_from_u64(survivors), settings: scene.settings.clone(), now: scene.now, table };
        for _ in 0..4 {
            let command = scene.command();
            scene.run(&command).ok();
            scene.table.snapshot(Some(player(0)), Detail::Moves).ok();
        }
    });
    assert!(survivors > 1000, "only {survivors} damaged records got past decoding");
}
