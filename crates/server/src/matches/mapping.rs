//! Maps the model to its stored form, and back. Reading checks all that the model relies on, so that a damaged record
//! fails here, and alone.

use std::num::NonZeroU64;

use bytes::Bytes;
use parlor_engine::{Seat, SeatSet};
use parlor_proto::v1 as pb;

use super::model::{
    Announcement, Event, EventId, EventKind, InviteCode, Match, Occupant, Origin, Outbox, Participant, ParticipantId,
    Phase, Reminder, SeatState, Topic, Turn,
};
use super::stored::announcement::Topic as StoredTopic;
use super::stored::{self, event::Kind};
use crate::base::clock::Millis;
use crate::base::ids::{MatchId, PlayerId};
use crate::games::GameVersion;
use crate::players::Skill;

const MAX_SEATS: usize = SeatSet::CAPACITY as usize;

pub(super) fn store_match(table: &Match, scheduled: Millis) -> stored::Match {
    let rematch_of = if let Origin::RematchOf(previous) = table.origin { Some(previous) } else { None };
    stored::Match {
        game_id: table.rules.id().to_string(),
        game_version: table.rules.version().into(),
        game_base: table.game_base.clone(),
        state: table.state().into(),
        sequence: table.head.sequence,
        tag: table.head.tag,
        options: Some(table.options.clone()),
        settings: Some(table.settings),
        created: table.created,
        active: table.active,
        seed: Bytes::copy_from_slice(&table.seed),
        draws: table.draws,
        participants: table.participants.iter().map(store_participant).collect(),
        seats: table.seats.iter().map(store_seat).collect(),
        game: table.game().cloned().unwrap_or_default(),
        invite_code: Bytes::copy_from_slice(&table.invite_code.to_bytes()),
        scheduled,
        outcome: table.outcome().cloned(),
        invited: table.invited.iter().map(|id| id.to_bytes()).collect(),
        outbox_players: table.outbox.players.iter().map(|id| id.to_bytes()).collect(),
        outbox_round: table.outbox.round,
        successor: table.successor().map(MatchId::to_bytes).unwrap_or_default(),
        rematch_of: rematch_of.map(MatchId::to_bytes).unwrap_or_default(),
        outbox_link_rematch: table.outbox.link_rematch,
        quick: table.origin == Origin::Quick,
        expired: table.expired,
        bot_lease: table.bot_lease.unwrap_or(0),
        labels: table.labels.clone(),
        indexed_as: table.state().into(),
        rating_changes: table.rating_changes.clone(),
        outbox_announcements: table.outbox.announcements.iter().map(store_announcement).collect(),
        turn_reminders: store_reminders(&table.seats),
    }
}

pub(super) fn read_match(id: MatchId, rules: GameVersion, record: stored::Match) -> Option<Match> {
    use pb::MatchState::{Aborted, Finished, Running, Waiting};
    const FAR: u32 = u32::MAX / 2;
    let sound = (1..=MAX_SEATS).contains(&record.seats.len())
        && record.sequence < FAR
        && record.draws < FAR.into()
        && record.created.max(record.active) < 1 << 53;
    let (state, next) = (record.state(), MatchId::from_bytes(&record.successor));
    let phase = match (state, started(record.game), record.outcome) {
        _ if !sound => return None,
        (Waiting, None, None) => Phase::Waiting { merging_into: next },
        (Running, Some(game), None) => Phase::Running { game },
        (Finished | Aborted, Some(game), Some(outcome)) => Phase::Ended { game, outcome, rematch: next },
        (Aborted, None, Some(outcome)) => Phase::Closed { outcome, merged_into: next },
        _ => return None,
    };
    let origin = if record.quick { Origin::Quick } else { Origin::Created };
    let players = |ids: Vec<Bytes>| ids.iter().map(|id| PlayerId::from_bytes(id)).collect::<Option<_>>();
    let reminders = record.turn_reminders.into_iter().chain(std::iter::repeat(0));
    Some(Match {
        id,
        rules,
        game_base: record.game_base,
        options: record.options?,
        settings: record.settings?,
        origin: MatchId::from_bytes(&record.rematch_of).map_or(origin, Origin::RematchOf),
        phase,
        head: EventId { sequence: record.sequence, tag: record.tag },
        created: record.created,
        active: record.active,
        expired: record.expired,
        seed: record.seed[..].try_into().ok()?,
        draws: record.draws,
        invite_code: InviteCode::from_bytes(&record.invite_code)?,
        seats: record.seats.into_iter().zip(reminders).map(read_seat).collect::<Option<_>>()?,
        participants: record.participants.into_iter().map(read_participant).collect::<Option<_>>()?,
        invited: players(record.invited)?,
        outbox: Outbox {
            players: players(record.outbox_players)?,
            link_rematch: record.outbox_link_rematch,
            round: record.outbox_round,
            announcements: record.outbox_announcements.into_iter().map(read_announcement).collect::<Option<_>>()?,
        },
        bot_lease: time(record.bot_lease),
        labels: record.labels,
        rating_changes: record.rating_changes,
    })
}

fn store_announcement(announcement: &Announcement) -> stored::Announcement {
    let topic = match announcement.topic {
        Topic::Started => StoredTopic::Started(true),
        Topic::Ended => StoredTopic::Ended(true),
        Topic::Invited(player) => StoredTopic::Invited(player.to_bytes()),
        Topic::TurnWaiting { seat, since } => {
            StoredTopic::TurnWaiting(stored::TurnWaiting { seat: seat.0.into(), since })
        }
    };
    stored::Announcement { time: announcement.time, topic: Some(topic) }
}

fn read_announcement(announcement: stored::Announcement) -> Option<Announcement> {
    let topic = match announcement.topic? {
        StoredTopic::Started(_) => Topic::Started,
        StoredTopic::Ended(_) => Topic::Ended,
        StoredTopic::Invited(player) => Topic::Invited(PlayerId::from_bytes(&player)?),
        StoredTopic::TurnWaiting(turn) => Topic::TurnWaiting { seat: seat(turn.seat)?, since: turn.since },
    };
    Some(Announcement { topic, time: announcement.time })
}

fn store_reminders(seats: &[SeatState]) -> Vec<u64> {
    let number = |state: &SeatState| match state.turn.unwrap_or_default().reminder {
        Reminder::None => 0,
        Reminder::Sent => 1,
        Reminder::WaitingSince(time) => time,
    };
    let used = seats.iter().rposition(|state| number(state) != 0).map_or(0, |last| last + 1);
    seats[..used].iter().map(number).collect()
}

fn store_participant(participant: &Participant) -> stored::Participant {
    stored::Participant {
        id: participant.id.0,
        player: participant.player.to_bytes(),
        name: participant.name.clone().unwrap_or_default(),
        skill: participant.skill.map(|Skill { mean, uncertainty }| stored::Skill { mean, uncertainty }),
        seat: participant.seat.map(|seat| seat.0.into()),
        departures: participant.departures,
        invited_back: participant.invited_back,
    }
}

fn read_participant(participant: stored::Participant) -> Option<Participant> {
    Some(Participant {
        id: person(participant.id)?,
        player: PlayerId::from_bytes(&participant.player)?,
        name: Some(participant.name).filter(|name| !name.is_empty()),
        skill: participant.skill.map(|stored::Skill { mean, uncertainty }| Skill { mean, uncertainty }),
        seat: participant.seat.and_then(seat),
        departures: participant.departures,
        invited_back: participant.invited_back,
    })
}

fn store_seat(state: &SeatState) -> stored::Seat {
    stored::Seat {
        occupant: Some(store_occupant(state.occupant)),
        entropy: state.entropy.clone(),
        turn_since: state.turn.map_or(0, |turn| turn.since),
        last_move: state.last_move,
        deadline: state.deadline().unwrap_or(0),
        timeouts: state.timeouts,
        timed_out: state.turn.is_some_and(|turn| turn.timed_out),
        reserved_for: if let Occupant::Reserved(Some(player)) = state.occupant {
            player.to_bytes()
        } else {
            Bytes::new()
        },
        last_seen: state.last_seen.unwrap_or(0),
    }
}

fn read_seat((seat, reminder): (stored::Seat, u64)) -> Option<SeatState> {
    let reminder = match reminder {
        0 => Reminder::None,
        1 => Reminder::Sent,
        time => Reminder::WaitingSince(time),
    };
    let turn = Turn { since: seat.turn_since, deadline: time(seat.deadline), timed_out: seat.timed_out, reminder };
    Some(SeatState {
        occupant: read_occupant(seat.occupant?, PlayerId::from_bytes(&seat.reserved_for)),
        entropy: seat.entropy,
        turn: (turn.since != 0).then_some(turn),
        last_move: seat.last_move,
        timeouts: seat.timeouts,
        last_seen: time(seat.last_seen),
    })
}

fn store_occupant(occupant: Occupant) -> stored::Occupant {
    stored::Occupant {
        person: occupant.person().map_or(0, |id| id.0),
        bot: occupant.bot().unwrap_or_default().into(),
        open: occupant.is_open(),
        host: occupant.is_host(),
        reserved: matches!(occupant, Occupant::Reserved(_)),
        forfeited: occupant.has_forfeited(),
    }
}

fn read_occupant(occupant: stored::Occupant, reserved_for: Option<PlayerId>) -> Occupant {
    match (person(occupant.person), occupant.bot()) {
        (Some(id), _) => Occupant::Person { id, host: occupant.host, forfeited: occupant.forfeited },
        (None, pb::BotLevel::Unspecified) if occupant.reserved => Occupant::Reserved(reserved_for),
        (None, pb::BotLevel::Unspecified) => Occupant::Empty,
        (None, _) if occupant.open => Occupant::StandIn,
        (None, level) => Occupant::Bot(level),
    }
}

pub(super) fn store_event(event: &Event) -> stored::Event {
    let kind = match event.kind.clone() {
        EventKind::SeatChanged { seat, occupant } => Some(Kind::SeatChanged(stored::SeatChanged {
            seat: seat.0.into(),
            occupant: Some(store_occupant(occupant)),
        })),
        EventKind::Started(all) => {
            Some(Kind::Started(stored::Started { occupants: all.into_iter().map(store_occupant).collect() }))
        }
        EventKind::Moved { seat, made, effect, automatic, secret } => Some(Kind::Moved(stored::Moved {
            seat: seat.0.into(),
            r#move: Some(made),
            effect: Some(effect),
            automatic,
            secret,
        })),
        EventKind::Forfeited { seat, timed_out } => {
            Some(Kind::Forfeited(stored::Forfeited { seat: seat.0.into(), timed_out }))
        }
        EventKind::Ended { outcome, merged_into } => Some(Kind::Ended(stored::Ended {
            outcome: Some(outcome),
            merged_into: merged_into.map(MatchId::to_bytes).unwrap_or_default(),
        })),
        EventKind::Unknown => None,
    };
    stored::Event {
        sequence: event.id.sequence,
        tag: event.id.tag,
        previous_tag: event.previous_tag,
        time: event.time,
        people: event.people.iter().map(|person| person.map_or(0, |id| id.0)).collect(),
        time_left: event.deadline.map(|deadline| deadline.wrapping_sub(event.time) as i64),
        game: event.game.clone().unwrap_or_default(),
        kind,
    }
}

pub(super) fn read_event(event: stored::Event) -> Option<Event> {
    let kind = match event.kind {
        Some(Kind::SeatChanged(changed)) => {
            EventKind::SeatChanged { seat: seat(changed.seat)?, occupant: read_occupant(changed.occupant?, None) }
        }
        Some(Kind::Started(all)) => {
            EventKind::Started(all.occupants.into_iter().map(|occupant| read_occupant(occupant, None)).collect())
        }
        Some(Kind::Moved(stored::Moved { seat: number, r#move, effect, automatic, secret })) => {
            EventKind::Moved { seat: seat(number)?, made: r#move?, effect: effect?, automatic, secret }
        }
        Some(Kind::Forfeited(gone)) => EventKind::Forfeited { seat: seat(gone.seat)?, timed_out: gone.timed_out },
        Some(Kind::Ended(ended)) => {
            EventKind::Ended { outcome: ended.outcome?, merged_into: MatchId::from_bytes(&ended.merged_into) }
        }
        None => EventKind::Unknown,
    };
    Some(Event {
        id: EventId { sequence: event.sequence, tag: event.tag },
        previous_tag: event.previous_tag,
        time: event.time,
        kind,
        people: event.people.into_iter().take(MAX_SEATS).map(person).collect(),
        deadline: event.time_left.map(|left| event.time.saturating_add_signed(left)),
        game: started(event.game),
    })
}

fn person(id: u32) -> Option<ParticipantId> {
    (id != 0).then_some(ParticipantId(id))
}

fn seat(number: u32) -> Option<Seat> {
    ((number as usize) < MAX_SEATS).then_some(Seat(number as u8))
}

fn time(millis: u64) -> Option<Millis> {
    NonZeroU64::new(millis).map(NonZeroU64::get)
}

fn started(game: Bytes) -> Option<Bytes> {
    (!game.is_empty()).then_some(game)
}
