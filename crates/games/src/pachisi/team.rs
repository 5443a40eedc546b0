//! One seat's pieces, and how far they have come.

use std::fmt;

use crate::bitset::members;

/// The fields of the ring.
pub(super) const RING: u8 = 40;
pub(super) const PIECES: u8 = 4;

/// How far a piece has come: 0 in the yard, 1 to 40 round the track, and 41 to 44 in the finish.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress(pub(super) u8);

impl Progress {
    pub(super) const YARD: Self = Self(0);
    pub(super) const START: Self = Self(1);
    pub(super) const LAST: Self = Self(RING + PIECES);

    pub(super) const fn bit(self) -> u64 {
        1 << self.0
    }

    pub(super) fn each(set: u64) -> impl Iterator<Item = Self> {
        members(set).map(Self)
    }

    /// Where `die` takes a piece from here. From the yard, that must be a 6.
    pub(super) fn after(self, die: u8) -> Self {
        if self == Self::YARD { Self::START } else { Self(self.0 + die) }
    }

    pub(super) fn is_in_finish(self) -> bool {
        self.0 > RING
    }
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The set of progresses on the track.
const TRACK: u64 = (1 << (RING + 1)) - 2;
/// The set of progresses in the finish.
const FINISH: u64 = 0b1111 << (RING + 1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Team {
    /// How many pieces are in the yard.
    pub(super) yard: u8,
    /// The set of the others' progresses.
    pub(super) out: u64,
}

impl Team {
    pub(super) const NEW: Self = Self { yard: PIECES, out: 0 };
    /// The team of a seat that has forfeited, or is not at the table.
    pub(super) const GONE: Self = Self { yard: 0, out: 0 };

    /// The pieces in rising order.
    pub(super) fn pieces(self) -> impl Iterator<Item = Progress> {
        std::iter::repeat_n(Progress::YARD, self.yard.into()).chain(Progress::each(self.out))
    }

    pub(super) fn has(self, piece: Progress) -> bool {
        if piece == Progress::YARD { self.yard > 0 } else { self.out & piece.bit() != 0 }
    }

    pub(super) fn is_home(self) -> bool {
        self.out == FINISH
    }

    /// The set of pieces outside the yard that `die` takes neither onto another of them nor beyond the finish.
    pub(super) fn able(self, die: u8) -> u64 {
        self.out & ((TRACK | FINISH) & !self.out) >> die
    }

    /// The set of its pieces on the track, in the progress of a seat whose start field lies `behind` its own.
    pub(super) fn seen_from(self, behind: u8) -> u64 {
        let track = self.out & TRACK;
        (track << behind | track >> (RING - behind)) & TRACK
    }

    pub(super) fn shift(&mut self, origin: Progress, target: Progress) {
        if origin == Progress::YARD {
            self.yard -= 1;
        }
        self.out &= !origin.bit();
        self.put(target);
    }

    pub(super) fn put(&mut self, piece: Progress) {
        if piece == Progress::YARD {
            self.yard += 1;
        } else {
            self.out |= piece.bit();
        }
    }
}
