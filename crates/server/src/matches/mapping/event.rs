//! An entry of a match's log.

use super::values::{MAX_SEATS, person, read_occupant, read_seats, seat, started, store_occupant, store_seats};
use crate::base::ids::MatchId;
use crate::matches::model::{Event, EventId, EventKind};
use crate::matches::stored::{self, event::Kind};

pub(in crate::matches) fn store_event(event: &Event) -> stored::Event {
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
        EventKind::DrawOffersChanged { seat, change, agreed } => {
            Some(Kind::DrawOffersChanged(stored::DrawOffersChanged {
                seat: seat.0.into(),
                change: change.into(),
                agreed: store_seats(agreed),
            }))
        }
        EventKind::Unknown => None,
    };
    stored::Event {
        sequence: event.id.sequence,
        tag: event.id.tag,
        previous_tag: event.previous_tag,
        time: event.time,
        people: event.people.iter().map(|person| person.map_or(0, |id| id.0)).collect(),
        time_left: event.deadline.map(|deadline| deadline.wrapping_sub(event.time) as i64),
        banks: event.banks.clone(),
        game: event.game.clone().unwrap_or_default(),
        kind,
    }
}

pub(in crate::matches) fn read_event(event: stored::Event) -> Option<Event> {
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
        Some(Kind::DrawOffersChanged(it)) => {
            EventKind::DrawOffersChanged { seat: seat(it.seat)?, change: it.change(), agreed: read_seats(it.agreed) }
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
        banks: event.banks,
        game: started(event.game),
    })
}
