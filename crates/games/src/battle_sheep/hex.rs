//! Hexes and tiles.

use std::fmt;

/// A hex in axial coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hex {
    pub(super) q: i8,
    pub(super) r: i8,
}

pub(super) const fn hex(q: i8, r: i8) -> Hex {
    Hex { q, r }
}

/// The steps to a hex's neighbours. Directions three apart are opposite.
pub(super) const DIRECTIONS: [Hex; 6] = [hex(1, 0), hex(0, 1), hex(-1, 1), hex(-1, 0), hex(0, -1), hex(1, -1)];

impl Hex {
    pub(super) const ORIGIN: Self = hex(0, 0);
    /// No coordinate is further from 0. Sixteen tiles reach less far, and two coordinates add up within an `i8`.
    pub(super) const LIMIT: i8 = 60;

    pub(super) fn new(q: i32, r: i32) -> Option<Self> {
        let near = |value| i8::try_from(value).ok().filter(|value| (-Self::LIMIT..=Self::LIMIT).contains(value));
        Some(hex(near(q)?, near(r)?))
    }

    pub(super) fn plus(self, offset: Self) -> Self {
        hex(self.q + offset.q, self.r + offset.r)
    }

    /// Between the centres, where neighbours are 1 apart.
    pub(super) fn squared_distance(self, other: Self) -> i32 {
        let (q, r) = (i32::from(other.q - self.q), i32::from(other.r - self.r));
        q * q + q * r + r * r
    }

    /// The direction in which `other` lies, if it is on a straight line from here.
    pub(super) fn direction_to(self, other: Self) -> Option<usize> {
        let (q, r) = (other.q - self.q, other.r - self.r);
        let straight = q == 0 || r == 0 || q == -r;
        DIRECTIONS.iter().position(|&step| straight && step == hex(q.signum(), r.signum()))
    }
}

impl fmt::Display for Hex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.q, self.r)
    }
}

/// The three ways a tile can lie. The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Orientation {
    DownRight = 0,
    DownLeft = 1,
    Upright = 2,
}

impl Orientation {
    pub(super) const ALL: [Self; 3] = [Self::DownRight, Self::DownLeft, Self::Upright];

    pub(super) const fn offsets(self) -> [Hex; 4] {
        match self {
            Self::DownRight => [hex(0, 0), hex(1, 0), hex(0, 1), hex(1, 1)],
            Self::DownLeft => [hex(0, 0), hex(1, 0), hex(-1, 1), hex(0, 1)],
            Self::Upright => [hex(0, 0), hex(-1, 1), hex(0, 1), hex(-1, 2)],
        }
    }
}

/// A diamond of four hexes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    pub(super) anchor: Hex,
    pub(super) orientation: Orientation,
}

impl Tile {
    pub(super) fn hexes(self) -> [Hex; 4] {
        self.orientation.offsets().map(|offset| self.anchor.plus(offset))
    }
}
