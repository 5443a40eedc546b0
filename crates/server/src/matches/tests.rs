//! Seeded random commands against the pure decision: what holds after each, that the stored form loses nothing, and
//! that damage causes no panic.

use bytes::Bytes;
use futures_util::FutureExt;
use parlor_games::{Catalog, Sight};
use parlor_proto::v1 as pb;
use prost::Message;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use uuid::Uuid;

use super::mapping::{read_event, read_match, store_event, store_match};
use super::model::*;
use super::views::{self, Detail, Viewer};
use crate::base::clock::{self, Millis};
use crate::base::ids::{MatchId, PlayerId};
use crate::base::outages::Outages;
use crate::base::refusal::Result;
use crate::games::GameVersion;
use crate::players::Skill;

const TURN: Millis = 10_000;
const INCREMENT: Millis = 700;
const DAY: Millis = 86_400_000;
const POLICY: Policy = Policy {
    max_events: 300,
    waiting_retention: DAY,
    idle_retention: DAY,
    ended_retention: DAY,
    quick_patience: 60_000,
    lease: 3_000,
    interests: Interests { starts: true, ends: true, invitations: true, turn_reminder: Some(TURN / 2) },
};

static GAMES: std::sync::LazyLock<Vec<GameVersion>> = std::sync::LazyLock::new(|| {
    Catalog::default().iter().map(|rules| GameVersion::new(rules.clone(), None, None)).collect()
});

/// A table, and random people and time to act on it.
struct Scene {
    rng: StdRng,
    now: Millis,
    scheduled: Millis,
    table: Match,
}

fn player(number: u8) -> PlayerId {
    PlayerId(Uuid::from_bytes([number; 16]))
}

impl Scene {
    fn new(seed: u64) -> Self {
        let mut rng = StdRng::seed_from_u64(seed);
        let game = GAMES.choose(&mut rng).unwrap().clone();
        let seats = game.code().unwrap().description().unwrap().seats.clone();
        let settings = pb::TableSettings {
            turn_timeout: Some(std::time::Duration::from_millis(TURN).try_into().unwrap()),
            on_timeout: rng.random_range(1..=2),
            ..pb::TableSettings::default()
        };
        let banked = settings.on_timeout() == pb::OnTimeout::Forfeit && rng.random();
        let [time_bank, increment] = [3 * TURN, INCREMENT].map(|time| banked.then(|| clock::duration(time)));
        let settings = pb::TableSettings { time_bank, increment, ..settings };
        let (id, now) = (MatchId(Uuid::nil()), 365 * DAY);
        let spec = TableSpec::new(game, rng.random_range(seats).into(), None, settings).unwrap();
        let table = spec.build(id, now, rng.random(), InviteCode::new(id, rng.random()));
        let mut scene = Self { rng, now, scheduled: 0, table };
        scene.run(&join(player(0))).unwrap();
        scene
    }

    fn command(&mut self) -> Command {
        let (anyone, other) = (player(self.rng.random_range(0..6)), player(self.rng.random_range(0..6)));
        let to_move = self.table.numbered_seats().find_map(|(seat, state)| {
            let (since, game) = (state.turn?.since, self.table.saved_game().ok()?);
            let sight = Sight { viewer: parlor_engine::Viewer::Seat(seat), detail: Detail::Moves, over: false };
            let moves = self.table.ask(|rules| rules.show(&game, sight)).ok()?.legal_moves;
            Some((seat, since, moves.choose(&mut self.rng)?.clone()))
        });
        match (self.rng.random_range(0..113), to_move) {
            (0, _) => Command::Resign(anyone),
            (1, _) => Command::Forget(anyone),
            (2..5, _) => Command::Leave(anyone),
            (5..8, _) => Command::AddBot { by: anyone, level: pb::BotLevel::Easy, seat: None },
            (8..11, _) => Command::Start { by: anyone },
            (11..20, _) => {
                self.now += self.rng.random_range(0..2 * TURN);
                Command::Tick
            }
            (100, _) => Command::Invite { by: anyone, whom: other },
            (103..109, _) => Command::OfferDraw { by: anyone, seen: 0 },
            (109 | 110, _) => Command::DeclineDraw { by: anyone, seen: 0 },
            (111, _) => Command::WithdrawInvitation { by: anyone, whom: other },
            (112, _) => Command::Remove { by: anyone, whom: other },
            (101, _) => Command::LeaseBotMove,
            (102, _) if self.rng.random_ratio(1, 4) => Command::End((1..=self.rng.random_range(0..4)).collect()),
            (20..30, _) | (_, None) => join(anyone),
            (_, Some((seat, since, chosen))) => {
                let state = self.table.seat(seat);
                match self.table.person(state.occupant).filter(|_| state.person_turn().is_some()) {
                    Some(one) => Command::Move(Submission { player: one.player, chosen, expected: self.table.head }),
                    None => Command::BotMove { seat, since, choices: vec![chosen] },
                }
            }
        }
    }

    fn run(&mut self, command: &Command) -> Result<Vec<Event>> {
        let (now, outages) = (self.now, &Outages::default());
        let context = Context { now, tag: self.rng.random_range(1..=u32::MAX), policy: &POLICY, outages };
        let decision = decide(&self.table, command, context)?;
        self.table = decision.table;
        self.scheduled = next_due(&self.table, self.scheduled, now, &POLICY, outages).unwrap_or(self.scheduled);
        Ok(decision.events)
    }
}

fn join(player: PlayerId) -> Command {
    let (name, entropy, skill) = (player.to_string(), Bytes::new(), Skill::START);
    Command::Join(vec![Joiner { player, name, guest: true, skill, seat: None, entropy, only_waiting: false }])
}

/// Calls `check` with the scene, the table before and the events, after each accepted command of many matches.
fn after_every_step(mut check: impl FnMut(&Scene, &Match, &[Event])) {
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
        let head = events.iter().try_fold(before.head, |last, event| event.follows(last).then_some(event.id));
        assert_eq!(head, Some(scene.table.head));
        assert!(events.is_empty() || !before.is_over());
        let ended = events.iter().position(Event::is_end);
        assert_eq!(ended, (scene.table.is_over() && !before.is_over()).then(|| events.len() - 1));
    });
}

#[test]
fn a_match_that_is_on_has_one_host_who_is_not_deleted_and_nobody_in_two_seats() {
    after_every_step(|Scene { table, .. }, before, _| {
        let occupants = || table.seats.iter().map(|state| state.occupant);
        let hosts: Vec<_> = occupants().filter(|one| one.is_host()).collect();
        let exists = |one: Occupant| table.person(one).is_some_and(|person| person.name.is_some());
        let has_heir = occupants().any(|one| one.is_playing() && exists(one));
        assert!(table.is_over() || (hosts.len() == 1 && (exists(hosts[0]) || !has_heir)));
        for (seat, state) in table.numbered_seats() {
            let Some(person) = table.person(state.occupant) else { continue };
            assert_eq!(table.seat_of(person.player), Some(seat));
            assert!(before.participant(person.player).and_then(|earlier| earlier.seat).is_none_or(|held| held == seat));
        }
    });
}

#[test]
fn a_running_match_always_waits_for_a_clock_or_a_bot_and_comes_due_in_time() {
    after_every_step(|Scene { table, now, scheduled, .. }, _, _| {
        for state in &table.seats {
            assert_eq!(state.deadline().is_some(), state.person_turn().is_some());
        }
        assert_eq!(table.is_running(), table.deadline().is_some() || table.bot_turn().is_some());
        assert!(!table.is_running() || *scheduled <= now + TURN);
    });
}

#[test]
fn a_start_and_an_end_are_announced_once_each_and_a_turn_at_most_once() {
    let mut reminders = 0;
    after_every_step(|Scene { table, .. }, before, events| {
        let topics = || table.outbox.announcements.iter().map(|announcement| announcement.topic);
        let count = |topic| topics().filter(|&other| other == topic).count();
        assert_eq!(count(Topic::Started), usize::from(table.game().is_some()));
        assert_eq!(count(Topic::Ended), usize::from(table.game().is_some() && table.is_over()));
        for topic in topics().skip(before.outbox.announcements.len()) {
            let Topic::TurnWaiting { seat, since } = topic else { continue };
            assert_eq!(table.seat(seat).person_turn().map(|turn| turn.since), Some(since));
            assert!(before.seat(seat).turn.is_some_and(|turn| turn.reminder != Reminder::Sent));
            assert!(!events.iter().any(Event::is_move));
            reminders += 1;
        }
    });
    assert!(reminders > 100, "only {reminders} reminders");
}

#[test]
fn a_bank_loses_only_the_time_that_its_person_is_to_move_and_gains_once_a_turn() {
    let mut gains = 0;
    after_every_step(|Scene { table, now, .. }, before, events| {
        for ((seat, state), earlier) in table.numbered_seats().zip(&before.seats) {
            let Some((bank, was)) = state.bank.zip(earlier.bank) else { continue };
            let spent = if earlier.person_turn().is_some() && !events.is_empty() { now - was.as_of } else { 0 };
            let gained = bank.left - was.left.saturating_sub(spent);
            let moved =
                |event: &Event| matches!(event.kind, EventKind::Moved { seat: by, automatic: false, .. } if by == seat);
            assert!(gained == 0 || (gained == INCREMENT && events.iter().any(moved)));
            assert!(events.last().is_none_or(|event| event.banks[seat.index()] == bank.left));
            gains += gained / INCREMENT;
        }
    });
    assert!(gains > 100, "only {gains} increments");
}

#[test]
fn only_people_in_play_want_a_draw_and_events_tell_each_change() {
    let mut draws = 0;
    after_every_step(|Scene { table, .. }, before, events| {
        let told = events.iter().fold(before.agreed_to_draw(), |last, event| match event.kind {
            EventKind::DrawOffersChanged { agreed, .. } => agreed,
            _ => last,
        });
        assert!(
            table.is_over()
                || (told == table.agreed_to_draw() && told.iter().all(|it| table.seat(it).occupant.is_playing()))
        );
        if let Some(outcome) = table.outcome().filter(|it| !before.is_over() && it.reason() == pb::EndReason::Agreement)
        {
            assert!(told.len() >= 2 && told.iter().all(|seat| outcome.places[seat.index()] == 1));
            assert!(table.numbered_seats().all(|(seat, state)| told.contains(seat) != state.occupant.has_forfeited()));
            draws += 1;
        }
    });
    assert!(draws > 0);
}

#[test]
fn a_match_and_its_events_come_back_from_storage_as_they_were() {
    after_every_step(|Scene { table, .. }, _, events| {
        assert!(read_match(table.id, table.rules.clone(), store_match(table, 0)).as_ref() == Some(table));
        assert!(events.iter().all(|event| read_event(store_event(event)).as_ref() == Some(event)));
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
    after_every_step(|&Scene { ref table, now, scheduled, .. }, _, events| {
        for event in events.iter().filter_map(|event| read_event(damaged(&store_event(event), &mut rng)?)) {
            views::event(table, &event, Viewer::new(table.seat_at(player(0), &event), Detail::Moves)).now_or_never();
        }
        let record = events.first().and_then(|_| damaged(&store_match(table, scheduled), &mut rng));
        let Some(table) = record.and_then(|record| read_match(table.id, table.rules.clone(), record)) else { return };
        survivors += 1;
        let mut scene = Scene { rng: StdRng::seed_from_u64(survivors), now, scheduled, table };
        for _ in 0..4 {
            let command = scene.command();
            scene.run(&command).ok();
            views::snapshot(&scene.table, Some(player(0)), Detail::Moves).now_or_never();
        }
    });
    assert!(survivors > 1000, "only {survivors} damaged records got past decoding");
}
