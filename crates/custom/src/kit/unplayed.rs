//! Tries the moves that were not played: every listed one, and odd values that a player could send to `check`.

use parlor_engine::{Chance, FairChance, QuickChance, Seat};

use super::position::Position;
use super::twin::Twin;
use crate::hooks::Result;
use crate::json::Json;
use crate::limits::{MESSAGE, STATE};

const ODD_VALUES: &str = r#"[null, true, 0, -1, 0.5, 1e15, "", "1", "constructor", [], [null], {}, {"odd": 1}]"#;

/// How many values of a state are tried as moves, and in how many of a move's members.
const STATE_VALUES: usize = 12;
const MEMBERS: usize = 4;

/// Values that may be no legal move: odd ones and some of the state's own, alone and as members of a listed move.
pub(super) fn odd_moves(position: &Position, seat: Seat, picks: &mut QuickChance) -> Vec<String> {
    let parse = |text: &str| Json::parse(text, STATE).unwrap_or(Json::Null);
    let mut values = Vec::new();
    leaves(parse(&position.state), &mut values);
    picks.shuffle(&mut values);
    values.truncate(STATE_VALUES);
    if let Json::List(odd) = parse(ODD_VALUES) {
        values.splice(..0, odd);
    }

    let listed = &position.legal_moves[seat.index()];
    let mut moves = values.clone();
    match parse(&listed[picks.below(listed.len() as u32) as usize]) {
        Json::Object(members) => moves.extend(variants(&members, &values, |it, new| it.1 = new).map(Json::Object)),
        Json::List(items) => moves.extend(variants(&items, &values, |item, new| *item = new).map(Json::List)),
        _ => {}
    }
    moves.iter().filter_map(|odd| odd.to_text(MESSAGE).ok()).collect()
}

/// The parts of a move with one of them left out, or set to one of the `values`.
fn variants<T: Clone>(parts: &[T], values: &[Json], set: fn(&mut T, Json)) -> impl Iterator<Item = Vec<T>> {
    (0..parts.len().min(MEMBERS)).flat_map(move |at| {
        values.iter().map(Some).chain([None]).map(move |value| {
            let mut parts = parts.to_vec();
            match value {
                Some(value) => set(&mut parts[at], value.clone()),
                None => _ = parts.remove(at),
            }
            parts
        })
    })
}

fn leaves(value: Json, found: &mut Vec<Json>) {
    match value {
        Json::List(items) => items.into_iter().for_each(|item| leaves(item, found)),
        Json::Object(members) => members.into_iter().for_each(|(_, member)| leaves(member, found)),
        leaf => found.push(leaf),
    }
}

/// What has become of a move.
#[derive(PartialEq, Eq)]
pub(super) enum Tried {
    Works,
    Refused,
    /// It was tried the quick way, so only playing it as a server does can tell that the fault is real.
    SeemsToFail,
}

/// Makes a move, and asks of the result all that a server would.
pub(super) fn try_move(
    twin: &mut Twin<'_>,
    position: &Position,
    (seat, chosen): (Seat, &str),
    mut chance: FairChance,
    has_check: bool,
) -> Tried {
    let table = &position.table;
    let mut attempt = || -> Result<Tried> {
        twin.load(&position.state)?;
        if has_check && twin.check(seat, chosen)?.is_some() {
            return Ok(Tried::Refused);
        }
        twin.is_secret(seat, chosen)?;
        twin.apply(seat, chosen, &mut chance)?;
        let state = twin.save()?;
        let to_move = twin.load(&state)?.seats_to_move(table.seats)?;
        if to_move.is_empty() {
            twin.scores(table.seats)?;
        } else if to_move.contains(seat) {
            twin.turn_goes_on(seat)?;
        }
        for viewer in Seat::all(table.seats).map(Some).chain([None]) {
            let view = twin.view(viewer)?;
            twin.charge(view.len());
        }
        for mover in to_move.iter() {
            let moves = twin.legal_moves(mover)?;
            twin.charge(moves.iter().map(String::len).sum());
        }
        Ok(if to_move.iter().any(|seat| table.has_forfeited(seat)) { Tried::SeemsToFail } else { Tried::Works })
    };
    attempt().unwrap_or(Tried::SeemsToFail)
}
