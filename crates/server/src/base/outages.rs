//! The times when the service was away, and the time that players get back for them.

use std::sync::Arc;

use super::clock::Millis;

const MINUTE: Millis = 60_000;
/// What reconnecting takes.
const LEAST_GRACE: Millis = 5_000;

/// One time that the service was away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Outage {
    pub start: Millis,
    pub end: Millis,
}

impl Outage {
    /// The deadline of a clock that ran during it: as long after it as it lasted, and at least a minute, but no more
    /// than the clock's whole time.
    pub fn grace_until(self, whole_time: Millis) -> Millis {
        self.end.saturating_add(self.end.saturating_sub(self.start).max(MINUTE).min(whole_time).max(LEAST_GRACE))
    }
}

/// The outages that may still matter to a clock.
#[derive(Clone, Default)]
pub(crate) struct Outages {
    /// Oldest first.
    pub past: Arc<[Outage]>,
    /// One that lasts until now.
    pub ongoing: Option<Outage>,
}

impl Outages {
    /// When a clock runs out that had `whole_time` and would end at `deadline`. Extending it twice changes nothing.
    pub fn extend(&self, deadline: Millis, whole_time: Millis) -> Millis {
        self.past.iter().chain(&self.ongoing).fold(deadline, |deadline, outage| {
            let ran_during = deadline.saturating_sub(whole_time) < outage.end;
            if ran_during { deadline.max(outage.grace_until(whole_time)) } else { deadline }
        })
    }

    /// A time bank that held `left` at `since`, moved past the outages since then: what it holds, and as of when. If it
    /// is `running`, it is charged for the time between them. Doing this twice changes nothing.
    pub fn skip(&self, left: Millis, since: Millis, running: bool) -> (Millis, Millis) {
        self.past.iter().chain(&self.ongoing).fold((left, since), |(left, since), outage| match running {
            _ if outage.end <= since => (left, since),
            true => (left.saturating_sub(outage.start.saturating_sub(since)).max(LEAST_GRACE), outage.end),
            false => (left, outage.end),
        })
    }

    /// Since when the service has been up.
    pub fn up_since(&self) -> Millis {
        self.past.iter().chain(&self.ongoing).map(|outage| outage.end).max().unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: Millis = 60 * MINUTE;

    #[test]
    fn a_short_outage_takes_nothing_from_the_grace_of_a_long_one() {
        let (long, short) = (Outage { start: 5_000, end: HOUR }, Outage { start: HOUR + 9_000, end: HOUR + 12_000 });
        let outages = Outages { past: [long].into(), ongoing: Some(short) };
        let (turn, extended) = (HOUR + MINUTE, 2 * HOUR - 5_000);
        assert_eq!([outages.extend(turn, turn), outages.extend(extended, turn)], [extended; 2]);
    }

    #[test]
    fn a_bank_is_charged_only_between_outages_and_keeps_enough_to_reconnect() {
        let outage = |start, end| Outage { start: start * MINUTE, end: end * MINUTE };
        let outages = Outages { past: [outage(1, 2), outage(5, 100)].into(), ongoing: Some(outage(101, 200)) };
        let skipped = outages.skip(10 * MINUTE, 3 * MINUTE, true);
        assert_eq!([skipped, outages.skip(skipped.0, skipped.1, true)], [(7 * MINUTE, 200 * MINUTE); 2]);
        assert_eq!(outages.skip(MINUTE, 3 * MINUTE, true).0, LEAST_GRACE);
        assert_eq!(outages.skip(MINUTE, 3 * MINUTE, false).0, MINUTE);
    }

    #[test]
    fn a_clock_that_began_after_an_outage_gets_nothing_for_it() {
        let outages = Outages { past: [Outage { start: 0, end: HOUR }].into(), ongoing: None };
        assert_eq!(outages.extend(HOUR + 1_000, 1_000), HOUR + 1_000);
        assert_eq!(outages.extend(HOUR + 999, 1_000), HOUR + LEAST_GRACE);
    }
}
