//! Results, and the rule for forfeits that all games share.

use std::ops::Deref;

use arrayvec::ArrayVec;

use crate::{BitReader, BitWriter, MAX_SEATS, Seat};

/// The places by seat: 1 wins, and equal results share a place (1, 1, 3).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Places(ArrayVec<u8, MAX_SEATS>);

impl Places {
    /// Ranks by `merit`, the highest first. Seats that `forfeited` come after all others, the earliest last.
    pub fn rank<M: Ord>(seats: u8, forfeited: &SeatOrder, merit: impl Fn(Seat) -> M) -> Self {
        let keys: ArrayVec<_, MAX_SEATS> =
            Seat::all(seats).map(|seat| (forfeited.position(seat).unwrap_or(u8::MAX), merit(seat))).collect();
        Self(keys.iter().map(|key| 1 + keys.iter().filter(|&other| other > key).count() as u8).collect())
    }

    /// The share of the other seats that `seat` beat, from 0 to 1. Each one that it tied with counts as `tie`.
    pub(crate) fn score(&self, seat: Seat, tie: f32) -> f32 {
        let own = self[seat.index()];
        let beaten = self.iter().filter(|&&other| other > own).count();
        let tied = self.iter().filter(|&&other| other == own).count() - 1;
        (beaten as f32 + tie * tied as f32) / (self.len() - 1).max(1) as f32
    }
}

impl Deref for Places {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

/// Seats in the order in which something befell them, such as forfeiting or finishing a race.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SeatOrder {
    /// By seat: its position plus 1, or 0.
    ranks: [u8; MAX_SEATS],
    count: u8,
}

impl SeatOrder {
    /// Adds a seat that is not yet among them.
    pub fn push(&mut self, seat: Seat) {
        self.count += 1;
        self.ranks[seat.index()] = self.count;
    }

    /// How many seats came before `seat`, if it is among them.
    #[inline]
    pub fn position(&self, seat: Seat) -> Option<u8> {
        self.ranks.get(seat.index())?.checked_sub(1)
    }

    /// Whether `seat` is among them.
    #[inline]
    pub fn contains(&self, seat: Seat) -> bool {
        self.position(seat).is_some()
    }

    /// How many there are.
    #[inline]
    pub fn count(&self) -> u8 {
        self.count
    }

    /// Writes a set bit and 3 bits for each seat in order, then a clear bit.
    pub fn write(&self, bits: &mut BitWriter) {
        for position in 0..self.count {
            for seat in Seat::all(MAX_SEATS as u8).filter(|&seat| self.position(seat) == Some(position)) {
                bits.flag(true);
                bits.put(seat.0, 3);
            }
        }
        bits.flag(false);
    }

    /// Reads what [`write`](Self::write) wrote for a table of `seats`.
    pub fn read(bits: &mut BitReader, seats: u8) -> Option<Self> {
        let mut order = Self::default();
        while bits.flag()? {
            let seat = bits.below(seats, 3).map(Seat).filter(|&seat| !order.contains(seat))?;
            order.push(seat);
        }
        Some(order)
    }
}
