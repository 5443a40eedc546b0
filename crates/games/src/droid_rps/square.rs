//! Squares, and sets of them.

use std::fmt;

use parlor_engine::Seat;

use crate::bitset::members;

pub(super) const COLUMNS: u8 = 7;
pub(super) const ROWS: u8 = 6;
/// The set of all squares.
pub(super) const BOARD: u64 = (1 << (COLUMNS * ROWS)) - 1;
/// The set of squares in column 0.
const LEFT_EDGE: u64 = BOARD / ((1 << COLUMNS) - 1);
const RIGHT_EDGE: u64 = LEFT_EDGE << (COLUMNS - 1);

/// A square, numbered row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Square(pub(super) u8);

impl Square {
    pub(super) fn at(column: u32, row: u32) -> Option<Self> {
        (column < COLUMNS.into() && row < ROWS.into()).then(|| Self(row as u8 * COLUMNS + column as u8))
    }

    pub(super) fn column(self) -> u8 {
        self.0 % COLUMNS
    }

    pub(super) fn row(self) -> u8 {
        self.0 / COLUMNS
    }

    pub(super) fn bit(self) -> u64 {
        1 << self.0
    }

    pub(super) fn is_in(self, set: u64) -> bool {
        set & self.bit() != 0
    }

    /// The squares of a set, row by row.
    pub(super) fn each(set: u64) -> impl Iterator<Item = Self> {
        members(set).map(Self)
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "(column {}, row {})", self.column(), self.row())
    }
}

/// The first of the two rows of a seat's camp.
pub(super) fn camp_row(seat: Seat) -> u8 {
    seat.0 * (ROWS - 2)
}

/// The set of squares in a seat's camp.
pub(super) fn camp(seat: Seat) -> u64 {
    ((1 << (2 * COLUMNS)) - 1) << (camp_row(seat) * COLUMNS)
}

/// The set of squares one step from any in `set`.
pub(super) fn beside(set: u64, orthogonal_only: bool) -> u64 {
    let sideways = (set & !LEFT_EDGE) >> 1 | (set & !RIGHT_EDGE) << 1;
    let spread = if orthogonal_only { set } else { set | sideways };
    (sideways | spread << COLUMNS | spread >> COLUMNS) & BOARD
}
