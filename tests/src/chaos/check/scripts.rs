//! The secrets of the script games: the hands and the stock of Crazy Eights, and the bids and prizes of Goofspiel.

use parlor_proto::v1::{Event, game_view};
use serde_json::Value;

use super::{Breach, Verdict, logged, moved, require};
use crate::chaos::history::Viewer;

/// Each secret of a state that is a list by seat, and the name under which a view has its own seat's part.
const BY_SEAT: [(&str, &str); 2] = [("hands", "hand"), ("bids", "yourBid")];
const FROM_ALL: [&str; 3] = ["stock", "bids", "prizes"];

/// Compares what a viewer was shown before the end with the whole states of the log.
pub(super) fn kept_from(log: &[Event], viewer: &Viewer) -> Verdict {
    let answers = viewer.submissions.iter().filter_map(|submission| submission.answers.first());
    for seen in viewer.events.iter().chain(answers).filter(|seen| (seen.sequence as usize) < log.len()) {
        let Some(view) = json(seen) else { continue };
        let state = logged(log, seen.sequence).and_then(json).unwrap_or_default();
        let is_own = |(all, own): &(&str, &str)| {
            view.get(own).is_none_or(|shown| seen.your_seat.is_some_and(|seat| state[all][seat as usize] == *shown))
        };
        // In Goofspiel, which has no stock, the hands are open.
        let mut hidden = FROM_ALL.into_iter().chain(state.get("stock").map(|_| "hands"));
        let before = logged(log, seen.sequence.saturating_sub(1)).and_then(|event| event.position.as_ref());
        let was_secret = before.is_some_and(|position| position.seats_to_move.len() > 1);
        let overheard = moved(seen).is_some_and(|moved| moved.r#move.is_some() && Some(moved.seat) != seen.your_seat);
        let safe = BY_SEAT.iter().all(is_own) && hidden.all(|name| view.get(name).is_none());
        require(safe && !(was_secret && overheard), Breach::Leaked, || {
            format!("seat {:?} was shown a secret at event {}: {view}", viewer.seat, seen.sequence)
        })?;
    }
    Ok(())
}

fn json(event: &Event) -> Option<Value> {
    match event.position.as_ref()?.view.as_ref()?.game.as_ref()? {
        game_view::Game::Json(text) => serde_json::from_str(text).ok(),
        _ => None,
    }
}
