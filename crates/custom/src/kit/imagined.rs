//! Checks `imagine`, and with it that a seat learns no secret from its legal moves or its refusals.
//!
//! An imagined state and the real one look the same to the seat. Whatever else the seat is told must then be the same too.

use std::collections::BTreeSet;

use parlor_engine::{FairChance, Level, Seat};

use super::difference::{difference, shortened};
use super::position::Position;
use super::repeat::is_same;
use super::twin::Twin;
use crate::bot::{self, Decision, Effort};
use crate::hooks::{Hook, Result};

/// A state that fits the view of a seat that is to move, and gives it the same legal moves. `None` without `imagine`.
pub(super) fn state(twin: &mut Twin<'_>, real: &Position, seat: Seat, chance: &FairChance) -> Result<Option<String>> {
    let view = &real.views[seat.index()];
    if !twin.imagine(view, seat, &mut chance.clone())? {
        return Ok(None);
    }
    let state = twin.save()?;
    let again = twin.imagine(view, seat, &mut chance.clone()).and_then(|_| twin.save());
    is_same(twin, Hook::Imagine, "state", &state, again)?;

    let shown = twin.load(&state)?.view(Some(seat));
    if let Some(change) = difference("view", view, "but in the imagined state", &usable(twin, shown)?) {
        let problem = "gives a state that does not fit the view; copy all that the view shows, and guess only the rest";
        return Err(twin.blame(Hook::Imagine, problem).with_detail(format!("for seat {}, {change}", seat.0)));
    }
    let to_move = twin.load(&state)?.seats_to_move(real.table.seats);
    if !usable(twin, to_move)?.contains(seat) {
        let problem = "gives a state in which its seat is not to move; it is asked only for a seat that is";
        return Err(twin.blame(Hook::Imagine, problem).with_detail(format!("for seat {}", seat.0)));
    }

    let listed = twin.load(&state)?.legal_moves(seat);
    let listed = BTreeSet::from_iter(usable(twin, listed)?);
    let really_listed = BTreeSet::from_iter(real.legal_moves[seat.index()].iter().cloned());
    if let Some(odd) = listed.symmetric_difference(&really_listed).next() {
        let which = if listed.contains(odd) { "an imagined" } else { "the real" };
        let detail = format!("seat {} gets {} only in {which} state", seat.0, shortened(odd));
        return Err(twin.blame(Hook::LegalMoves, DEPENDS_ON_A_SECRET).with_detail(detail));
    }
    Ok(Some(state))
}

const DEPENDS_ON_A_SECRET: &str = "tells a seat what its view does not, and so gives a secret away; \
    go only by what the seat may see, or show that in `view` and copy it in `imagine`";

/// Checks that a move gets the same answer in the `real` state and in an `imagined` one.
pub(super) fn refusal(twin: &mut Twin<'_>, real: &str, imagined: &str, seat: Seat, chosen: &str) -> Result<()> {
    let really = twin.load(real)?.check(seat, chosen)?;
    let answer = twin.load(imagined)?.check(seat, chosen);
    let answer = usable(twin, answer)?;
    if answer == really {
        return Ok(());
    }
    let [really, answer] =
        [really, answer].map(|it| it.map_or("accepted".into(), |why| format!("refused with {why:?}")));
    let detail = format!("seat {}'s move {} is {really}, but in an imagined state {answer}", seat.0, shortened(chosen));
    Err(twin.blame(Hook::Check, DEPENDS_ON_A_SECRET).with_detail(detail))
}

/// Checks that a bot's search runs. A server would hide its fault, and pick at random.
pub(super) fn search(twin: &mut Twin<'_>, real: &Position, seed: u64) -> Result<()> {
    let Some(seat) = real.table.to_move.first() else { return Ok(()) };
    let (view, legal_moves) = (&real.views[seat.index()], real.legal_moves[seat.index()].clone());
    let (decision, effort) = (Decision { table: &real.table, seat, view, legal_moves }, Effort::of(Level::Easy));
    twin.charge(effort.steps as usize);
    bot::search(&mut **twin, &decision, effort, seed).map(drop).map_err(|mut fault| {
        fault.problem += ". A bot found this as it played on from `imagine`, without saving: \
            see that the imagined state is whole, and shares no list or object with a constant or within itself";
        fault
    })
}

/// The hook has worked on the real state, so its fault is that of `imagine`.
fn usable<T>(twin: &Twin<'_>, answer: Result<T>) -> Result<T> {
    answer.map_err(|fault| {
        let problem = "gives a state that the game cannot use; give every member that a real state has";
        twin.blame(Hook::Imagine, problem).with_detail(fault.to_string())
    })
}
