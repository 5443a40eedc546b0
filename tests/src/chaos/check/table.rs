//! Time banks, draws and chat.

use std::ops::Range;
use std::time::{Duration, SystemTime};

use parlor_proto::v1::event::Kind;
use parlor_proto::v1::{ChatMessage, EndReason, Event};

use super::{Breach, Verdict, require};
use crate::chaos::history::History;

/// For rounding to milliseconds.
const SLACK: Duration = Duration::from_millis(5);

/// A bank loses no more than the time for which its seat was to move while the service was there. Gives how often one
/// ran through an outage.
pub(in crate::chaos) fn banks(log: &[Event], outages: &[Range<SystemTime>]) -> Result<u64, super::Violation> {
    let time = |event: &Event| event.time.and_then(|time| time.try_into().ok()).unwrap_or(SystemTime::UNIX_EPOCH);
    let mut spared = 0;
    for (before, event) in log.iter().zip(log.iter().skip(1)) {
        let Some((earlier, later)) = before.position.as_ref().zip(event.position.as_ref()) else { continue };
        // A move that was decided during an outage was in time to be.
        let ended = outages.iter().filter(|outage| outage.end <= time(event));
        let away: Duration =
            ended.filter_map(|outage| outage.end.duration_since(outage.start.max(time(before))).ok()).sum();
        let on_the_clock = time(event).duration_since(time(before)).unwrap_or_default().saturating_sub(away);
        for ((seat, &was), &is) in (0..).zip(&earlier.banks).zip(&later.banks) {
            let [was, is] = [was, is].map(|bank| Duration::try_from(bank).unwrap_or_default());
            let (charge, was_to_move) = (was.saturating_sub(is), earlier.seats_to_move.contains(&seat));
            let fair = charge <= if was_to_move { on_the_clock + SLACK } else { Duration::ZERO };
            require(fair, Breach::Overcharged, || format!("seat {seat} lost {charge:?} by event {}", event.sequence))?;
            spared += u64::from(was_to_move && !away.is_zero());
        }
    }
    Ok(spared)
}

/// A match ends by agreement only while several seats want that, and they share a place.
pub(super) fn agreement(log: &[Event]) -> Verdict {
    let mut wanted: &[u32] = &[];
    for kind in log.iter().filter_map(|event| event.kind.as_ref()) {
        match kind {
            Kind::DrawOffersChanged(changed) => wanted = &changed.draw_offers,
            Kind::Ended(ended) => {
                let Some(outcome) = ended.outcome.as_ref().filter(|it| it.reason() == EndReason::Agreement) else {
                    break;
                };
                let places: Vec<_> = wanted.iter().map(|&seat| outcome.places.get(seat as usize)).collect();
                let shared = places.len() >= 2 && places.iter().all(|place| *place == places[0]);
                require(shared, Breach::Untimely, || format!("seats {wanted:?} agreed to {:?}", outcome.places))?;
            }
            _ => {}
        }
    }
    Ok(())
}

/// The table's chat is what its players were told they had said: no less, and no more.
pub(super) fn chat(history: &History) -> Verdict {
    let said: Vec<&ChatMessage> = history.viewers.iter().flat_map(|viewer| &viewer.said).collect();
    for message in &said {
        require(history.chat.contains(message), Breach::Lost, || {
            format!("message {} is not in the chat", message.number)
        })?;
    }
    require(history.chat.len() == said.len(), Breach::Doubled, || {
        format!("{} messages for {}", history.chat.len(), said.len())
    })
}
