//! A match's row in the archive.

use bytes::Bytes;
use parlor_store::Record;

use crate::archive::{Chunk, MatchRow, SeatRow};
use crate::base::ids::PlayerId;
use crate::matches::model::Match;

pub(in crate::matches) fn archive_row(table: &Match, record: Record, sort_key: Bytes, log: Vec<Chunk>) -> MatchRow {
    let outcome = table.outcome().cloned().unwrap_or_default();
    let of = |player: Option<PlayerId>| {
        let part = player.map(|player| table.involvement(player)).unwrap_or_default();
        SeatRow { player, mine: part.mine, named: part.named, ..SeatRow::default() }
    };
    let seats = table.seats.iter().enumerate().map(|(seat, state)| SeatRow {
        is_seat: true,
        place: outcome.places.get(seat).copied(),
        score: outcome.scores.get(seat).copied(),
        rating_change: table.rating_changes.get(seat).copied(),
        ..of(table.person(state.occupant).map(|person| person.player))
    });
    let left = table.participants.iter().filter(|one| table.seat_of(one.player).is_none());
    // PostgreSQL's text has no room for a NUL.
    let text = |text: &String| text.replace('\0', "\u{fffd}");
    MatchRow {
        id: table.id,
        record,
        created: table.created,
        ended: table.active,
        invite_code: table.invite_code.to_bytes(),
        watch_code: table.watch_code().to_bytes(),
        event_count: table.head.sequence,
        rated: table.settings.rated,
        state: table.state(),
        end_reason: outcome.reason(),
        game_id: table.rules.id().to_string(),
        sort_key,
        labels: table.labels.iter().map(|(name, value)| (text(name), text(value))).collect(),
        seats: seats.chain(left.map(|one| of(Some(one.player)))).collect(),
        log,
    }
}
