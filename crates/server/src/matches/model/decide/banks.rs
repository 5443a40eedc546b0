//! Time banks. Every event charges those that run, so what is stored is what they held at the last event.

use parlor_engine::Seat;

use super::draft::Draft;
use crate::matches::model::seat::Bank;
use crate::matches::model::state::Match;

impl Draft<'_> {
    pub fn open_banks(&mut self) {
        let bank = self.table.bank_time().map(|left| Bank { left, as_of: self.context.now });
        self.table.seats.iter_mut().for_each(|state| state.bank = bank);
    }

    /// Comes before a command changes who is to move.
    pub fn charge_banks(&mut self) {
        let now = self.context.now;
        for state in &mut self.table.seats {
            let Some(Bank { left, as_of }) = state.bank else { return };
            let spent = state.person_turn().map_or(0, |_| now.saturating_sub(as_of));
            state.bank = Some(Bank { left: left.saturating_sub(spent), as_of: as_of.max(now) });
        }
    }

    /// So that a command which does nothing changes nothing.
    pub fn undo_charge_without_event(&mut self, before: &Match) {
        if self.events.is_empty() && before.banks_time().is_some() {
            self.table.seats.iter_mut().zip(&before.seats).for_each(|(state, before)| state.bank = before.bank);
        }
    }

    pub fn add_increment(&mut self, seat: Seat) {
        let increment = self.table.increment();
        if let Some(bank) = &mut self.seat_mut(seat).bank {
            bank.left = bank.left.saturating_add(increment);
        }
    }
}
