//! Has the twin repeat what was played. It must get the same results, and only read where it should only read.
//!
//! The twin never saw the match start, and has played other lines in between. So whatever a game keeps outside its
//! state is missing there, or different.

use parlor_engine::{FairChance, Seat};
use parlor_games::Fault;
use parlor_proto::v1 as pb;

use super::difference::difference;
use super::position::{Change, Position};
use super::twin::Twin;
use crate::hooks::{Hook, Result};
use crate::json::Json;
use crate::limits::STATE;

const KEEPS_STATE_OUTSIDE: &str = "gives another result when it is asked again, so something outside the state changes; \
    keep all that changes in the state, and copy a constant before you shuffle, sort or change it";

/// Checks every hook that reads a position.
pub(super) fn position(twin: &mut Twin<'_>, position: &Position) -> Result<()> {
    let state = &position.state;
    if let Some(change) = difference("state", state, "and then", &twin.load(state)?.save()?) {
        let problem = "gives a state that differs once it is saved and loaded; use maps and sets that keep their order";
        return Err(twin.blame(Hook::Start, problem).with_detail(change));
    }
    // Asking all of one loaded state is quicker, but does not tell which hook is to blame.
    twin.load(state)?;
    let together = read(twin, position, &mut |_, _| Ok(()));
    if together.is_ok() && twin.save()? == *state {
        return Ok(());
    }
    twin.load(state)?;
    read(twin, position, &mut |twin, hook| is_unchanged(twin, hook, state)).and(together)
}

/// Asks all that a server asks, and does `after` after each hook.
fn read(twin: &mut Twin<'_>, at: &Position, after: &mut dyn FnMut(&mut Twin<'_>, Hook) -> Result<()>) -> Result<()> {
    let (table, is_over) = (&at.table, at.table.to_move.is_empty());
    let mut compare = |twin: &mut Twin<'_>, hook, subject, first: &str, again: Result<String>| {
        twin.charge(first.len());
        after(twin, hook)?;
        is_same(twin, hook, subject, first, again)
    };
    if !is_over || !at.scores.is_empty() {
        let list = |seats: parlor_engine::SeatSet| format!("{:?}", seats.iter().map(|seat| seat.0).collect::<Vec<_>>());
        let again = twin.seats_to_move(table.seats).map(list);
        compare(twin, Hook::ToMove, "seats", &list(table.to_move), again)?;
    }
    if !at.scores.is_empty() {
        let again = twin.scores(table.seats).map(|scores| format!("{scores:?}"));
        compare(twin, Hook::Scores, "scores", &format!("{:?}", at.scores), again)?;
    }
    for (seat, view) in Seat::all(table.seats).map(Some).zip(&at.views).chain([(None, &at.spectator)]) {
        let again = twin.view(seat);
        compare(twin, Hook::View, "view", view, again)?;
    }
    for seat in table.to_move.iter() {
        let list = |moves: &[String]| format!("[{}]", moves.join(","));
        let again = twin.legal_moves(seat).map(|moves| list(&moves));
        compare(twin, Hook::LegalMoves, "moves", &list(&at.legal_moves[seat.index()]), again)?;
    }
    for seat in Seat::all(table.seats).filter(|&seat| !is_over && !table.has_forfeited(seat)) {
        twin.can_forfeit(seat)?;
        after(twin, Hook::CanForfeit)?;
    }
    Ok(())
}

/// Checks the hooks of a move or a forfeit.
pub(super) fn change(twin: &mut Twin<'_>, change: &Change, has_check: bool) -> Result<()> {
    let (state, seat, chance) = (&change.before.state, change.seat, &mut change.chance.clone());
    twin.load(state)?;
    let Some((chosen, made)) = &change.made else {
        let again = twin.forfeit(seat, chance).and_then(|_| twin.save());
        is_same(twin, Hook::Forfeit, "state", &change.after, again)?;
        return returns_no_state(twin, Hook::Forfeit, &change.after);
    };
    if has_check {
        let again = twin.check(seat, chosen).map(|refusal| serde_json::Value::from(refusal).to_string());
        is_unchanged(twin, Hook::Check, state)?;
        is_same(twin, Hook::Check, "refusal", "null", again)?;
    }
    let again = twin.is_secret(seat, chosen).map(|secret| secret.unwrap_or(made.secret).to_string());
    is_unchanged(twin, Hook::IsSecret, state)?;
    is_same(twin, Hook::IsSecret, "answer", &made.secret.to_string(), again)?;

    let effect = twin.apply(seat, chosen, chance);
    let again = effect.clone().and_then(|_| twin.save());
    is_same(twin, Hook::Apply, "state", &change.after, again)?;
    if let Some(pb::game_effect::Game::Json(first)) = &made.effect.game {
        is_same(twin, Hook::Apply, "effect", first, effect)?;
    }
    returns_no_state(twin, Hook::Apply, &change.after)?;

    if twin.load(&change.after)?.seats_to_move(change.before.table.seats)?.contains(seat) {
        let again = twin.load(&change.after)?.turn_goes_on(seat).map(|goes_on| (goes_on == Some(true)).to_string());
        is_unchanged(twin, Hook::TurnGoesOn, &change.after)?;
        is_same(twin, Hook::TurnGoesOn, "answer", &made.turn_goes_on.to_string(), again)?;
    }
    Ok(())
}

/// Checks that the same draws give the same `first` state.
pub(super) fn start(twin: &mut Twin<'_>, first: &Position, options: &str, mut chance: FairChance) -> Result<()> {
    let again = twin.start(first.table.seats, options, &mut chance).and_then(|()| twin.save());
    is_same(twin, Hook::Start, "state", &first.state, again)
}

/// Checks that a hook, when asked `again`, gave what it gave at `first`.
pub(super) fn is_same(twin: &Twin<'_>, hook: Hook, subject: &str, first: &str, again: Result<String>) -> Result<()> {
    let blame = || twin.blame(hook, KEEPS_STATE_OUTSIDE);
    match again {
        Ok(again) => difference(subject, first, "and then", &again).map_or(Ok(()), |it| Err(blame().with_detail(it))),
        Err(failed) => {
            let Fault { line, problem, detail, .. } = *failed;
            let mut fault = blame().with_detail(format!("the second time: {}", detail.unwrap_or(problem)));
            fault.line = line.or(fault.line);
            Err(fault)
        }
    }
}

/// Checks that a hook has left the loaded `state` as it was.
pub(super) fn is_unchanged(twin: &mut Twin<'_>, hook: Hook, state: &str) -> Result<()> {
    let change = match twin.save() {
        Ok(now) => difference("state", state, "and then", &now),
        Err(unfit) => Some(unfit.detail.unwrap_or(unfit.problem)),
    };
    let problem = "changes the state, which only `start`, `apply` and `forfeit` may; \
        copy what it changes, as with [...list].sort() or structuredClone(state)";
    change.map_or(Ok(()), |change| Err(twin.blame(hook, problem).with_detail(change)))
}

/// An arrow function may return anything by accident, so only what has every key of the `state` is taken for one.
fn returns_no_state(twin: &Twin<'_>, hook: Hook, state: &str) -> Result<()> {
    let Some(returned) = twin.returned().filter(|returned| returned.starts_with('{')) else { return Ok(()) };
    let Some(change) = difference("state", state, "but in what it returns", &returned) else { return Ok(()) };
    match (Json::parse(state, STATE), Json::parse(&returned, STATE)) {
        (Ok(Json::Object(own)), Ok(Json::Object(new))) if own.iter().all(|it| new.iter().any(|new| new.0 == it.0)) => {
            let problem = "returns a new state, which is ignored; change `state` in place, as in `state.turn = next`";
            Err(twin.blame(hook, problem).with_detail(change))
        }
        _ => Ok(()),
    }
}
