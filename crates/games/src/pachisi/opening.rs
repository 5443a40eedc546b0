//! The rolls that decide who begins.

use arrayvec::ArrayVec;
use parlor_engine::{Chance, Seat, SeatSet};

/// More rolls than this are thrown but not kept. That takes at least 15 ties running.
const KEPT: usize = 60;

/// Throws the die.
pub(super) fn roll(chance: &mut impl Chance) -> u8 {
    chance.below(6) as u8 + 1
}

/// The opening rolls in the order thrown. Whose each one was follows from those before it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Opening(pub(super) ArrayVec<u8, KEPT>);

impl Opening {
    /// Rolls until one seat is highest, and gives that seat.
    pub(super) fn throw(seats: u8, chance: &mut impl Chance) -> (Self, Seat) {
        let mut dice = ArrayVec::new();
        let first = contest(seats, |_| {
            let die = roll(chance);
            if !dice.is_full() {
                dice.push(die);
            }
            Some(die)
        });
        (Self(dice), first.unwrap_or(Seat(0)))
    }

    /// Calls `rolled` with each roll and its seat.
    pub(super) fn replay(&self, seats: u8, mut rolled: impl FnMut(Seat, u8)) {
        let mut dice = self.0.iter().copied();
        contest(seats, |seat| dice.next().inspect(|&die| rolled(seat, die)));
    }
}

/// Every seat rolls, then those tied for the highest, until one is left or the dice run out.
fn contest(seats: u8, mut roll_for: impl FnMut(Seat) -> Option<u8>) -> Option<Seat> {
    let mut tied: SeatSet = Seat::all(seats).collect();
    while tied.len() > 1 {
        let mut dice = [0; 4];
        for seat in tied.iter() {
            dice[seat.index()] = roll_for(seat)?;
        }
        let highest = dice.into_iter().max()?;
        tied = tied.iter().filter(|seat| dice[seat.index()] == highest).collect();
    }
    tied.first()
}
