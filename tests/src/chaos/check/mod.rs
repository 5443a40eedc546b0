//! Judges a match's history against the guarantees, each by its name.

mod scripts;
mod secrets;
mod table;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::fmt;
use std::time::{Duration, SystemTime};

use parlor_proto::v1::event::Kind;
use parlor_proto::v1::{EndReason, Event, Match, Moved, Rating};

pub(super) use self::table::banks;
use super::history::{History, Submission, Viewer};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Breach {
    /// What a client was told or shown is not in the log.
    Lost,
    /// A move is in the log more often than it was accepted, or a stream brought an event again.
    Doubled,
    /// The log or a stream skips an event, or stops short of the end.
    Gap,
    /// The log or a stream has events in the wrong order.
    Reordered,
    /// A seat moved out of turn, or timed out early.
    Untimely,
    /// A move bears a time at which it was not made, so clocks and banks were judged by a wrong one.
    Misdated,
    /// A time bank lost time that its player did not have.
    Overcharged,
    /// A match was ended for a fault of its game, as if a paused script had run out of time.
    Aborted,
    /// A viewer was shown what it may not know.
    Leaked,
    /// A player's rating is not what its matches make it.
    Misrated,
    /// The backend was not told of a start or an end, or was told wrongly.
    Misreported,
}

#[derive(Debug)]
pub(super) struct Violation(pub Breach, pub String);

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.0, self.1)
    }
}

type Verdict = Result<(), Violation>;

fn require(holds: bool, breach: Breach, what: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(Violation(breach, what())) }
}

/// Finds the first thing that is wrong.
pub(super) fn history(history: &History) -> Verdict {
    let log = &history.log;
    numbered("the log", 0, log)?;
    let Some(Kind::Ended(end)) = log.last().and_then(|last| last.kind.as_ref()) else {
        return Err(Violation(Breach::Gap, "the log does not close with Ended".to_owned()));
    };
    let faulted = end.outcome.as_ref().is_some_and(|outcome| outcome.reason() == EndReason::GameFault);
    require(!faulted, Breach::Aborted, || "a sound game was blamed for a fault".to_owned())?;
    each_move_once(history)?;
    timely(log)?;
    table::agreement(log)?;
    table::chat(history)?;
    for viewer in &history.viewers {
        stream(log, viewer)?;
        secrets::kept_from(viewer)?;
        scripts::kept_from(log, viewer)?;
        dated(viewer)?;
    }
    Ok(())
}

/// Gapless, once and in order.
fn numbered(whose: &str, after: u32, events: &[Event]) -> Verdict {
    for (at, (due, event)) in (after + 1..).zip(events).enumerate() {
        let breach = match event.sequence {
            found if found == due => continue,
            found if found < due => Breach::Doubled,
            _ if events[at..].iter().any(|later| later.sequence == due) => Breach::Reordered,
            _ => Breach::Gap,
        };
        return Err(Violation(breach, format!("{whose} has event {} in the place of {due}", event.sequence)));
    }
    Ok(())
}

fn logged(log: &[Event], sequence: u32) -> Option<&Event> {
    log.get(sequence.checked_sub(1)? as usize)
}

fn moved(event: &Event) -> Option<&Moved> {
    if let Some(Kind::Moved(moved)) = &event.kind { Some(moved) } else { None }
}

/// Accepted moves and the log's moves by people match one to one. Every move was sent until its fate was known.
fn each_move_once(history: &History) -> Verdict {
    let mut accepted = HashSet::new();
    for viewer in &history.viewers {
        for submission in &viewer.submissions {
            let Some(first) = submission.answers.first() else { continue };
            let name = || format!("the move of seat {:?} that was accepted as event {}", viewer.seat, first.sequence);
            let kept = logged(&history.log, first.sequence).filter(|event| event.tag == first.tag).and_then(moved);
            let same = |moved: &Moved| {
                Some(moved.seat) == viewer.seat && !moved.automatic && moved.r#move.as_ref() == Some(&submission.chosen)
            };
            require(kept.is_some_and(same), Breach::Lost, || format!("{} is not in the log", name()))?;
            require(accepted.insert(first.sequence), Breach::Lost, || format!("{} is another's too", name()))?;
            let later = first.sequence > submission.expected_sequence;
            require(later, Breach::Reordered, || format!("{} precedes its position", name()))?;
            // An answer of `Play` has only the event's name.
            let is_alike = |answer: &Event| match first.kind {
                Some(_) => answer == first,
                None => (answer.sequence, answer.tag) == (first.sequence, first.tag),
            };
            let alike = submission.answers.iter().all(is_alike);
            require(alike, Breach::Doubled, || format!("{} got another answer when sent again", name()))?;
        }
    }
    for event in history.log.iter().filter(|event| moved(event).is_some_and(|moved| !moved.automatic)) {
        let known = accepted.contains(&event.sequence);
        require(known, Breach::Doubled, || format!("event {} is a move that nobody was told of", event.sequence))?;
    }
    Ok(())
}

/// A bot or a clock that fired twice would act for a seat whose turn, or whose time, has not come.
fn timely(log: &[Event]) -> Verdict {
    for (at, event) in log.iter().enumerate().skip(1) {
        // Seats that time out together share a commit, and each of its events has the position after them all.
        let before = log[..at].iter().rfind(|earlier| earlier.tag != event.tag);
        let position = before.and_then(|before| before.position.as_ref());
        let on_turn = |seat| position.is_some_and(|position| position.seats_to_move.contains(&seat));
        let [deadline, time] =
            [position.and_then(|at| at.deadline), event.time].map(|t| t.map(|t| (t.seconds, t.nanos)));
        let holds = match &event.kind {
            Some(Kind::Moved(moved)) => on_turn(moved.seat),
            Some(Kind::Forfeited(lost)) if lost.timed_out => {
                on_turn(lost.seat) && deadline.is_some() && deadline <= time
            }
            _ => true,
        };
        require(holds, Breach::Untimely, || format!("event {} was not due", event.sequence))?;
    }
    Ok(())
}

/// The log's times are true, whatever the clock of the replica that took a move. The other checks rely on that.
fn dated(viewer: &Viewer) -> Verdict {
    /// A replica knows Redis's time only as well as a round trip lets it.
    const SLACK: Duration = Duration::from_millis(100);
    viewer.submissions.iter().try_for_each(|Submission { answers, during, .. }| {
        let Some(event) = answers.first() else { return Ok(()) };
        let time = event.time.and_then(|time| SystemTime::try_from(time).ok()).unwrap_or(SystemTime::UNIX_EPOCH);
        let error = during.start.duration_since(time).or(time.duration_since(during.end)).unwrap_or_default();
        require(error <= SLACK, Breach::Misdated, || format!("the time of event {} is {error:?} off", event.sequence))
    })
}

/// A stream is the rest of the log, but for what is hidden from its viewer.
fn stream(log: &[Event], viewer: &Viewer) -> Verdict {
    let whose = format!("the stream of seat {:?}", viewer.seat);
    let after = viewer.snapshot.as_ref().map_or(0, |snapshot| snapshot.sequence);
    if let Some(snapshot) = &viewer.snapshot {
        let kept = logged(log, after).is_some_and(|event| event.tag == snapshot.tag);
        require(kept, Breach::Lost, || format!("{whose} began at an event {after} that is not in the log"))?;
    }
    numbered(&whose, after, &viewer.events)?;
    for seen in &viewer.events {
        let kept = logged(log, seen.sequence).is_some_and(|event| {
            let same_kind = match (moved(event), moved(seen)) {
                (Some(whole), Some(shown)) if shown.r#move.is_none() => {
                    Moved { r#move: None, ..whole.clone() } == *shown
                }
                _ => event.kind == seen.kind,
            };
            same_kind && (event.tag, event.time) == (seen.tag, seen.time)
        });
        require(kept, Breach::Lost, || format!("{whose} had an event {} that is not in the log", seen.sequence))?;
    }
    let end = after as usize + viewer.events.len();
    require(end == log.len(), Breach::Gap, || format!("{whose} closed after event {end} of {}", log.len()))
}

/// Judges the ratings of a player whose only rated match, among newcomers, ended with `places` (none if aborted).
pub(super) fn rating(ratings: &[Rating], game: &str, places: &[u32], seat: usize) -> Verdict {
    /// What Weng-Lin gives a newcomer for each newcomer beaten, and takes for each lost to.
    const POINTS: f64 = 79.06;
    let due = places.get(seat).map(|own| {
        let lead: f64 = places.iter().map(|other| f64::from(other.cmp(own) as i8)).sum();
        (game, (1500.0 + POINTS * lead).round() as i32, 1)
    });
    let held = ratings.iter().map(|rating| (&*rating.game_id, rating.value, rating.matches));
    require(held.eq(due), Breach::Misrated, || format!("seat {seat} of {places:?} has {ratings:?}"))
}

/// A webhook about a match, which the receiver accepted.
pub(super) struct Told {
    pub id: String,
    pub kind: String,
    pub table: Match,
}

/// The start and the end of a match each came at least once, under one id, and the end has the true result.
pub(super) fn webhooks(ended: &Match, told: &[Told]) -> Verdict {
    for kind in ["match.started", "match.ended"] {
        let ids: HashSet<_> = told.iter().filter(|told| told.kind == kind).map(|told| &told.id).collect();
        require(ids.len() == 1, Breach::Misreported, || format!("{kind} came under {} ids", ids.len()))?;
    }
    let places = ended.outcome.as_ref().map_or(0, |outcome| outcome.places.len());
    let changes = if ended.settings.is_some_and(|settings| settings.rated) { places } else { 0 };
    told.iter().filter(|told| told.kind == "match.ended").try_for_each(|Told { table, .. }| {
        let right = table.outcome == ended.outcome && table.rating_changes.len() == changes;
        require(right, Breach::Misreported, || {
            format!("its end came as {:?}, {:?}", table.outcome, table.rating_changes)
        })
    })
}
