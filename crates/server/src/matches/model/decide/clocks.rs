//! What time does to a match: clocks, reminders, absence from a waiting table, and retention.

use parlor_engine::Seat;
use parlor_proto::v1 as pb;

use super::draft::Draft;
use crate::base::ids::PlayerId;
use crate::base::refusal::Result;
use crate::matches::model::announcement::Topic;
use crate::matches::model::schedule::expiry;
use crate::matches::model::seat::{Reminder, SeatState, Turn};
use crate::matches::model::state::Match;

/// After this many turns running that a stand-in had to play, the seat turns open.
const MAX_TIMEOUTS: u32 = 3;

impl Draft<'_> {
    /// Starts a full clock if a person has to move in this seat, and otherwise stops it. So with the wait for a reminder.
    pub fn restart_clock(&mut self, seat: Seat) {
        let (now, turn) = (self.context.now, self.table.seat(seat).person_turn());
        let deadline = turn.and(self.table.turn_time()).map(|time| now + time);
        let reminder = match turn.filter(|_| self.context.policy.interests.turn_reminder.is_some()) {
            None => Reminder::None,
            Some(turn) if turn.reminder == Reminder::Sent => Reminder::Sent,
            Some(_) => Reminder::WaitingSince(now),
        };
        let state = self.seat_mut(seat);
        state.turn = state.turn.map(|turn| Turn { deadline, reminder, ..turn });
    }

    /// `timers` is the match before its banks were charged, which tells which of them ran out first.
    pub fn tick(&mut self, timers: &Match) -> Result<()> {
        let (now, table) = (self.context.now, &mut self.table);
        let expired = expiry(table, self.context.policy, self.context.outages) <= now;
        let (code, late) = (table.rules.code().map(drop), timers.deadline().filter(|&deadline| deadline <= now));
        if table.is_over() {
            table.expired |= expired && table.outbox.is_empty();
        } else if expired && table.is_running() && table.settings.rated && code.is_ok() {
            // Abandoning it would let whoever is losing get out of the result.
            self.time_out(self.seats_where(|state| state.turn.is_some()))?;
        } else if expired {
            self.abort(pb::EndReason::Abandoned);
        } else if code.is_err() && (late.is_some() || table.bot_turn().is_some() || table.is_queued()) {
            // That is left to a replica that has the game's code.
            return code;
        } else if table.seats_need_keeping() {
            self.unseat_the_absent();
        } else if let Some(first) = late {
            // A later deadline that has passed too makes the match due again at once.
            let late = timers.numbered_seats().filter(|(_, state)| state.deadline() == Some(first));
            self.time_out(late.map(|(seat, _)| seat).collect())?;
        }
        self.remind();
        Ok(())
    }

    fn remind(&mut self) {
        let (now, delay) = (self.context.now, self.context.policy.interests.turn_reminder);
        for seat in self.seats_where(|state| state.reminder_time(delay).is_some_and(|time| time <= now)) {
            let Some(turn) = &mut self.seat_mut(seat).turn else { continue };
            turn.reminder = Reminder::Sent;
            let since = turn.since;
            self.announce(Topic::TurnWaiting { seat, since });
        }
    }

    /// Deals with seats whose time ran out together. None may gain by its number.
    fn time_out(&mut self, seats: Vec<Seat>) -> Result<()> {
        if self.table.settings.on_timeout() == pb::OnTimeout::StandIn {
            seats.into_iter().for_each(|seat| self.call_stand_in(seat));
        } else if seats.is_empty() || seats.len() == self.seats_where(|state| !state.occupant.has_forfeited()).len() {
            self.abort(pb::EndReason::Abandoned);
        } else {
            self.forfeit(seats.into_iter().collect(), true)?;
        }
        Ok(())
    }

    fn call_stand_in(&mut self, seat: Seat) {
        let state = self.seat_mut(seat);
        state.timeouts = state.timeouts.saturating_add(1);
        if state.timeouts < MAX_TIMEOUTS {
            state.turn = state.turn.map(|turn| Turn { deadline: None, timed_out: true, ..turn });
        } else {
            self.vacate(seat);
        }
    }

    pub fn keep_seat(&mut self, player: PlayerId) {
        let (now, period) = (self.context.now, self.context.policy.presence_period());
        if let Some(seat) = self.table.seat_of(player).filter(|_| self.table.seats_need_keeping()) {
            let last_seen = &mut self.seat_mut(seat).last_seen;
            if last_seen.is_none_or(|seen| now.saturating_sub(seen) >= period / 2) {
                *last_seen = Some(now);
            }
        }
    }

    fn unseat_the_absent(&mut self) {
        let since = self.context.now.saturating_sub(self.context.policy.quick_patience);
        if self.context.outages.up_since() < since {
            let created = self.table.created;
            let absent =
                |state: &SeatState| state.occupant.person().is_some() && state.last_seen.unwrap_or(created) < since;
            self.seats_where(absent).into_iter().for_each(|seat| self.vacate(seat));
        }
    }

    pub fn seats_where(&self, test: impl Fn(&SeatState) -> bool) -> Vec<Seat> {
        self.table.numbered_seats().filter(|(_, state)| test(state)).map(|(seat, _)| seat).collect()
    }
}
