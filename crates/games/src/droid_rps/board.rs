//! The pieces, and where they stand.

use parlor_engine::Seat;

use super::square::Square;

/// What a droid fights with. The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weapon {
    Rock = 0,
    Paper = 1,
    Scissors = 2,
}

impl Weapon {
    pub(super) const ALL: [Self; 3] = [Self::Rock, Self::Paper, Self::Scissors];

    pub(super) fn beats(self, other: Self) -> bool {
        matches!(
            (self, other),
            (Self::Rock, Self::Scissors) | (Self::Scissors, Self::Paper) | (Self::Paper, Self::Rock)
        )
    }
}

/// The weapons of a seat's droids.
pub(super) type Arsenal = [Weapon; 12];

/// Four rocks, four papers and four scissors, in that order.
pub(super) fn arsenal() -> Arsenal {
    std::array::from_fn(|droid| Weapon::ALL[droid / 4])
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Droid(Weapon),
    Flag,
    Trap,
}

impl Kind {
    /// The order is stored.
    pub(super) const ALL: [Self; 5] =
        [Self::Droid(Weapon::Rock), Self::Droid(Weapon::Paper), Self::Droid(Weapon::Scissors), Self::Flag, Self::Trap];

    pub(super) fn index(self) -> usize {
        match self {
            Self::Droid(weapon) => weapon as usize,
            Self::Flag => 3,
            Self::Trap => 4,
        }
    }
}

/// Sets of squares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Board {
    /// By seat.
    pub(super) armies: [u64; 2],
    /// By kind. In a view, a hidden piece is in none of them.
    kinds: [u64; 5],
    pub(super) moved: u64,
    pub(super) revealed: u64,
}

impl Board {
    pub(super) fn army(&self, seat: Seat) -> u64 {
        self.armies[seat.index()]
    }

    pub(super) fn occupied(&self) -> u64 {
        self.armies[0] | self.armies[1]
    }

    /// The set of a seat's pieces of one kind.
    pub(super) fn all(&self, seat: Seat, kind: Kind) -> u64 {
        self.army(seat) & self.kinds[kind.index()]
    }

    pub(super) fn droids(&self, seat: Seat) -> u64 {
        Weapon::ALL.into_iter().fold(0, |set, weapon| set | self.all(seat, Kind::Droid(weapon)))
    }

    /// Whose piece stands on an occupied square.
    pub(super) fn owner(&self, square: Square) -> Seat {
        Seat(square.is_in(self.armies[1]).into())
    }

    pub(super) fn kind(&self, square: Square) -> Option<Kind> {
        Kind::ALL.into_iter().find(|kind| square.is_in(self.kinds[kind.index()]))
    }

    /// Puts a piece on an empty square, or changes the kind of the seat's piece there.
    pub(super) fn put(&mut self, seat: Seat, square: Square, kind: Kind) {
        self.armies[seat.index()] |= square.bit();
        self.kinds = self.kinds.map(|set| set & !square.bit());
        self.kinds[kind.index()] |= square.bit();
    }

    pub(super) fn remove(&mut self, square: Square) {
        self.change_sets(|set| set & !square.bit());
    }

    /// Moves a piece, removing whatever stood on `target`.
    pub(super) fn shift(&mut self, origin: Square, target: Square) {
        self.change_sets(|set| set & !origin.bit() & !target.bit() | (set >> origin.0 & 1) << target.0);
    }

    fn change_sets(&mut self, change: impl Fn(u64) -> u64) {
        *self = Self {
            armies: self.armies.map(&change),
            kinds: self.kinds.map(&change),
            moved: change(self.moved),
            revealed: change(self.revealed),
        };
    }

    /// The board with the kinds of only these squares' pieces.
    pub(super) fn showing(self, visible: u64) -> Self {
        Self { kinds: self.kinds.map(|set| set & visible), ..self }
    }

    /// The set of a seat's pieces whose kind this board does not show.
    pub(super) fn hidden(&self, seat: Seat) -> u64 {
        self.kinds.iter().fold(self.army(seat), |hidden, known| hidden & !known)
    }
}
