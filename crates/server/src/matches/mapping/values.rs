//! The small values that records and events share.

use std::num::NonZeroU64;

use bytes::Bytes;
use parlor_engine::{Seat, SeatSet};
use parlor_proto::v1 as pb;

use crate::base::clock::Millis;
use crate::base::ids::PlayerId;
use crate::matches::model::{Occupant, ParticipantId};
use crate::matches::stored;

pub(super) const MAX_SEATS: usize = SeatSet::CAPACITY as usize;

pub(super) fn store_occupant(occupant: Occupant) -> stored::Occupant {
    stored::Occupant {
        person: occupant.person().map_or(0, |id| id.0),
        bot: occupant.bot().unwrap_or_default().into(),
        open: occupant.is_open(),
        host: occupant.is_host(),
        reserved: matches!(occupant, Occupant::Reserved(_)),
        forfeited: occupant.has_forfeited(),
    }
}

pub(super) fn read_occupant(occupant: stored::Occupant, reserved_for: Option<PlayerId>) -> Occupant {
    match (person(occupant.person), occupant.bot()) {
        (Some(id), _) => Occupant::Person { id, host: occupant.host, forfeited: occupant.forfeited },
        (None, pb::BotLevel::Unspecified) if occupant.reserved => Occupant::Reserved(reserved_for),
        (None, pb::BotLevel::Unspecified) => Occupant::Empty,
        (None, _) if occupant.open => Occupant::StandIn,
        (None, level) => Occupant::Bot(level),
    }
}

pub(super) fn store_seats(seats: SeatSet) -> u32 {
    seats.iter().map(|seat| 1 << seat.0).sum()
}

pub(super) fn read_seats(bits: u32) -> SeatSet {
    Seat::all(SeatSet::CAPACITY).filter(|seat| bits >> seat.0 & 1 == 1).collect()
}

pub(super) fn person(id: u32) -> Option<ParticipantId> {
    (id != 0).then_some(ParticipantId(id))
}

pub(super) fn seat(number: u32) -> Option<Seat> {
    ((number as usize) < MAX_SEATS).then_some(Seat(number as u8))
}

pub(super) fn time(millis: u64) -> Option<Millis> {
    NonZeroU64::new(millis).map(NonZeroU64::get)
}

pub(super) fn started(game: Bytes) -> Option<Bytes> {
    (!game.is_empty()).then_some(game)
}
