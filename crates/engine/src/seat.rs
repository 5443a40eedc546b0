//! Seats, sets of seats, and who is looking.

/// A place at the table, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Seat(pub u8);

impl Seat {
    /// Its position in a list by seat.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// Some of a table's seats, of which there are at most 8.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SeatSet(u8);

impl SeatSet {
    /// Whether `seat` is one of them.
    pub const fn contains(self, seat: Seat) -> bool {
        seat.0 < 8 && self.0 >> seat.0 & 1 == 1
    }

    /// The seats, in rising order.
    pub fn iter(self) -> impl Iterator<Item = Seat> {
        (0..8).map(Seat).filter(move |&seat| self.contains(seat))
    }
}

/// Who is looking at a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Viewer {
    /// A player, who sees its own secrets.
    Seat(Seat),
    /// Someone who sees no secret.
    Spectator,
    /// The record of a match that is over, which shows every secret.
    Referee,
}
