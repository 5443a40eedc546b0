//! When a match next needs attention.

use super::policy::{Policy, QUEUE_PERIOD};
use super::state::{Match, Phase};
use crate::base::clock::Millis;
use crate::base::outages::Outages;

/// When retention ends the match or, once it is over, deletes it.
pub(crate) fn expiry(table: &Match, policy: &Policy, outages: &Outages) -> Millis {
    match table.phase {
        Phase::Waiting { .. } => table.active + policy.waiting_retention,
        // Here it costs someone the match, so it gets a clock's grace.
        Phase::Running { .. } if table.settings.rated => {
            outages.extend(table.active + policy.idle_retention, policy.idle_retention)
        }
        Phase::Running { .. } => table.active + policy.idle_retention,
        Phase::Ended { .. } | Phase::Closed { .. } => table.active + policy.ended_retention,
    }
}

/// How often a waiting quick table renews its offer. One that may wait for days slows down once any rating fits it.
pub(crate) fn queue_period(table: &Match, now: Millis) -> Millis {
    const MINUTE: Millis = 60_000;
    if table.seats_need_keeping() || now < table.created + 5 * MINUTE { QUEUE_PERIOD } else { MINUTE }
}

/// The due time to store, or `None` if the one that is stored, `scheduled`, will do.
///
/// A move usually makes the deadline later. The old timer then stays: when it fires early, it sets itself again. That
/// saves a write on most moves. Bot moves and follow-ups are begun at once by the replica that commits, so for them the
/// due time is only the end of that replica's lease.
pub(crate) fn next_due(
    table: &Match,
    scheduled: Millis,
    now: Millis,
    policy: &Policy,
    outages: &Outages,
) -> Option<Millis> {
    let unless_sooner = |time: Millis| if scheduled > now { time.min(scheduled) } else { time };
    let busy = !table.outbox.is_empty() || table.expired || table.bot_turn().is_some();
    let wanted = [
        table.deadline(),
        table.seats.iter().filter_map(|state| state.reminder_time(policy.interests.turn_reminder)).min(),
        busy.then_some(now + policy.lease),
        table.is_queued().then(|| unless_sooner(now + queue_period(table, now))),
        table
            .seats_need_keeping()
            .then(|| unless_sooner(now + policy.presence_period()))
            .filter(|_| !table.is_queued()),
        // An expiry that waits for follow-ups is covered by their lease.
        Some(expiry(table, policy, outages)).filter(|&expiry| expiry > now || !busy),
    ];
    let wanted = wanted.into_iter().flatten().min().unwrap_or(now);
    (!(now + policy.lease..=wanted).contains(&scheduled)).then_some(wanted)
}
