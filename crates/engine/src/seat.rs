//! Seats, sets of seats, and who is looking.

/// The most seats that a [`Game`](crate::Game) may have.
pub const MAX_SEATS: usize = 8;

/// A place at the table, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Seat(pub u8);

impl Seat {
    /// Its position in a list by seat.
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// Every seat of a table of `seats`, in rising order.
    #[inline]
    pub fn all(seats: u8) -> impl Iterator<Item = Seat> + Clone {
        (0..seats).map(Seat)
    }

    /// Every seat of a table of `seats`, going round from this one.
    #[inline]
    pub fn round(self, seats: u8) -> impl Iterator<Item = Seat> {
        (self.0..seats).chain(0..self.0).map(Seat)
    }

    /// The seat after this one at a table of `seats`.
    #[inline]
    pub const fn next(self, seats: u8) -> Seat {
        Seat(if self.0 + 1 < seats { self.0 + 1 } else { 0 })
    }
}

/// Some of a table's seats, of which there are at most [`Self::CAPACITY`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SeatSet(u16);

impl SeatSet {
    /// The most seats that any table may have.
    pub const CAPACITY: u8 = 16;

    /// No seat.
    pub const NONE: Self = Self(0);

    /// Just `seat`.
    pub const fn only(seat: Seat) -> Self {
        Self(1 << seat.0)
    }

    /// How many there are.
    pub const fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether there are none.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The lowest of them.
    pub const fn first(self) -> Option<Seat> {
        if self.is_empty() { None } else { Some(Seat(self.0.trailing_zeros() as u8)) }
    }

    /// Whether `seat` is one of them.
    pub const fn contains(self, seat: Seat) -> bool {
        seat.0 < Self::CAPACITY && self.0 >> seat.0 & 1 == 1
    }

    /// The seats, in rising order.
    pub fn iter(self) -> impl Iterator<Item = Seat> {
        let mut rest = self;
        std::iter::from_fn(move || rest.first().inspect(|_| rest.0 &= rest.0 - 1))
    }

    /// These seats and `seat`.
    pub const fn with(self, seat: Seat) -> Self {
        Self(self.0 | Self::only(seat).0)
    }

    /// These seats but `seat`.
    pub const fn without(self, seat: Seat) -> Self {
        Self(self.0 & !Self::only(seat).0)
    }
}

impl FromIterator<Seat> for SeatSet {
    fn from_iter<I: IntoIterator<Item = Seat>>(seats: I) -> Self {
        Self(seats.into_iter().fold(0, |set, seat| set | Self::only(seat).0))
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
