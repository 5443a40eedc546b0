//! A match's record.

use bytes::Bytes;
use parlor_proto::v1 as pb;

use super::values::{MAX_SEATS, person, read_occupant, read_seats, seat, started, store_occupant, store_seats, time};
use crate::base::clock::Millis;
use crate::base::ids::{MatchId, PlayerId};
use crate::games::GameVersion;
use crate::matches::model::{
    Announcement, Bank, DrawOffers, EventId, InviteCode, Match, Occupant, Origin, Outbox, Participant, Phase, Reminder,
    SeatState, Topic, Turn,
};
use crate::matches::stored;
use crate::matches::stored::announcement::Topic as StoredTopic;
use crate::players::Skill;

pub(in crate::matches) fn store_match(table: &Match, scheduled: Millis) -> stored::Match {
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
        banks: table.banks(),
        banks_time: table.banks_time().unwrap_or(0),
        draw_offers: table.draw_offers.map(|DrawOffers { agreed, offered, withdrawn }| stored::DrawOffers {
            agreed: store_seats(agreed),
            offered: store_seats(offered),
            withdrawn: store_seats(withdrawn),
        }),
        removed: table.removed.iter().map(|id| id.to_bytes()).collect(),
    }
}

pub(in crate::matches) fn read_match(id: MatchId, rules: GameVersion, record: stored::Match) -> Option<Match> {
    use pb::MatchState::{Aborted, Finished, Running, Waiting};
    const FAR: u32 = u32::MAX / 2;
    let sound = (1..=MAX_SEATS).contains(&record.seats.len())
        && record.sequence < FAR
        && record.draws < FAR.into()
        && record.created.max(record.active).max(record.banks_time) < 1 << 53
        && (record.banks.is_empty() || record.banks.len() == record.seats.len())
        && record.draw_offers.is_none_or(|offers| offers.agreed >> record.seats.len().min(MAX_SEATS) == 0);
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
    let mut seats: Vec<_> = record.seats.into_iter().zip(reminders).map(read_seat).collect::<Option<_>>()?;
    for (state, left) in seats.iter_mut().zip(record.banks) {
        state.bank = Some(Bank { left, as_of: record.banks_time });
    }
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
        seats,
        participants: record.participants.into_iter().map(read_participant).collect::<Option<_>>()?,
        invited: players(record.invited)?,
        removed: players(record.removed)?,
        draw_offers: record.draw_offers.map(|stored::DrawOffers { agreed, offered, withdrawn }| DrawOffers {
            agreed: read_seats(agreed),
            offered: read_seats(offered),
            withdrawn: read_seats(withdrawn),
        }),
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
        deadline: state.turn.and_then(|turn| turn.deadline).unwrap_or(0),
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
        bank: None,
    })
}
