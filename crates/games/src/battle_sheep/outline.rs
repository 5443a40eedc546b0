//! The pasture seen from outside: where a tile may go, and which hexes are on the outer border.

use super::hex::{DIRECTIONS, Hex, Orientation, Tile, hex};
use super::pasture::{Cell, Pasture};
use crate::bitset::members;

/// Empty rows and columns on each side, enough for the anchor of any tile that touches the pasture.
const MARGIN: i8 = 3;
/// Sixteen tiles span at most 48 rows or columns.
const SIDE: usize = 48 + 2 * MARGIN as usize;

/// A set of hexes: a row for each `r`, with a bit for each `q`.
type Grid = [u64; SIDE];

/// A pasture of at least one tile, drawn on a grid.
pub(super) struct Outline {
    /// The hex of row 0, bit 0.
    corner: Hex,
    rows: usize,
    land: Grid,
}

/// Row `row` of the hexes from which `offset` leads into `grid`.
fn shifted(grid: &Grid, row: usize, offset: Hex) -> u64 {
    let bits = row.checked_add_signed(offset.r.into()).and_then(|row| grid.get(row)).copied().unwrap_or(0);
    if offset.q < 0 { bits << -offset.q } else { bits >> offset.q }
}

/// Row `row` of the hexes from which any of `offsets` leads into `grid`.
fn reaching(grid: &Grid, row: usize, offsets: &[Hex]) -> u64 {
    offsets.iter().fold(0, |bits, &offset| bits | shifted(grid, row, offset))
}

impl Outline {
    pub(super) fn of(pasture: &Pasture) -> Self {
        let least = pasture.hexes().iter().fold(Hex::ORIGIN, |a, b| hex(a.q.min(b.q), a.r.min(b.r)));
        let mut outline = Self { corner: least.plus(hex(-MARGIN, -MARGIN)), rows: 0, land: [0; SIDE] };
        for &hex in pasture.hexes() {
            let (row, bit) = outline.locate(hex);
            outline.land[row] |= bit;
            outline.rows = outline.rows.max(row + 1 + MARGIN as usize);
        }
        outline
    }

    fn locate(&self, hex: Hex) -> (usize, u64) {
        ((hex.r - self.corner.r) as usize, 1 << (hex.q - self.corner.q))
    }

    /// Calls `found` with every tile that overlaps nothing and shares a side with the pasture.
    pub(super) fn placements(&self, mut found: impl FnMut(Tile)) {
        let mut shore = [0; SIDE];
        for (row, bits) in shore[..self.rows].iter_mut().enumerate() {
            *bits = reaching(&self.land, row, &DIRECTIONS);
        }
        for orientation in Orientation::ALL {
            let offsets = orientation.offsets();
            for row in 0..self.rows {
                for column in members(reaching(&shore, row, &offsets) & !reaching(&self.land, row, &offsets)) {
                    found(Tile { anchor: self.corner.plus(hex(column as i8, row as i8)), orientation });
                }
            }
        }
    }

    /// The set of cells beside a hex that connects to the world outside.
    pub(super) fn outer_border(&self, pasture: &Pasture) -> u64 {
        // The outside starts as the grid's frame, and floods inwards until it stops growing.
        let mut outside = [1 | u64::MAX << (SIDE - 1); SIDE];
        outside[0] = u64::MAX;
        outside[self.rows - 1] = u64::MAX;
        let mut grew = true;
        while std::mem::take(&mut grew) {
            for row in (1..self.rows).chain((1..self.rows).rev()) {
                let flooded = reaching(&outside, row, &DIRECTIONS) & !self.land[row] & !outside[row];
                outside[row] |= flooded;
                grew |= flooded != 0;
            }
        }
        Cell::each(pasture.cells()).fold(0, |border, cell| {
            let (row, bit) = self.locate(pasture.hex(cell));
            if reaching(&outside, row, &DIRECTIONS) & bit == 0 { border } else { border | cell.bit() }
        })
    }
}
