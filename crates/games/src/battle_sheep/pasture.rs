//! The pasture: its hexes, numbered as they were laid, so that any set of them is one `u64`.

use arrayvec::ArrayVec;

use super::foul::Foul;
use super::hex::{DIRECTIONS, Hex, Tile};
use crate::bitset::members;

pub(super) const MAX_TILES: usize = 16;
pub(super) const MAX_CELLS: usize = 4 * MAX_TILES;

/// A hex of the pasture, by its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cell(u8);

impl Cell {
    pub(super) fn index(self) -> usize {
        usize::from(self.0) % MAX_CELLS
    }

    pub(super) fn bit(self) -> u64 {
        1 << self.index()
    }

    pub(super) fn each(set: u64) -> impl Iterator<Item = Self> {
        members(set).map(Self)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Pasture {
    tiles: ArrayVec<Tile, MAX_TILES>,
    hexes: [Hex; MAX_CELLS],
    /// By cell and direction: the neighbour, or the cell itself at an edge.
    links: [[Cell; 6]; MAX_CELLS],
    /// By cell: the set of its neighbours.
    around: [u64; MAX_CELLS],
}

impl Pasture {
    pub(super) fn new() -> Self {
        Self {
            tiles: ArrayVec::new(),
            hexes: [Hex::ORIGIN; MAX_CELLS],
            links: std::array::from_fn(|cell| [Cell(cell as u8); 6]),
            around: [0; MAX_CELLS],
        }
    }

    pub(super) fn tiles(&self) -> &[Tile] {
        &self.tiles
    }

    pub(super) fn hexes(&self) -> &[Hex] {
        &self.hexes[..4 * self.tiles.len()]
    }

    /// The set of all cells.
    pub(super) fn cells(&self) -> u64 {
        !u64::MAX.unbounded_shl(self.hexes().len() as u32)
    }

    pub(super) fn hex(&self, cell: Cell) -> Hex {
        self.hexes[cell.index()]
    }

    pub(super) fn find(&self, hex: Hex) -> Option<Cell> {
        self.hexes().iter().position(|&laid| laid == hex).map(|cell| Cell(cell as u8))
    }

    pub(super) fn around(&self, cell: Cell) -> u64 {
        self.around[cell.index()]
    }

    /// Adds a tile, if the rules let it lie there; a pasture that refuses one is left as it was. There must be room.
    pub(super) fn lay(&mut self, tile: Tile) -> Result<(), Foul> {
        let first = self.hexes().len();
        if first == 0 && tile.anchor != Hex::ORIGIN {
            return Err(Foul::FirstTileOffOrigin);
        }
        // Only hexes near the anchor can overlap the tile or touch it.
        let is_near = |hex: Hex| (hex.q - tile.anchor.q).abs() <= 2 && (hex.r - tile.anchor.r - 1).abs() <= 2;
        let mut near =
            self.hexes().iter().enumerate().fold(0, |set, (cell, &hex)| set | u64::from(is_near(hex)) << cell);
        let mut touches = first == 0;
        for (old, new) in Cell::each(near).flat_map(|cell| tile.hexes().map(|new| (self.hex(cell), new))) {
            if old == new {
                return Err(Foul::TileOverlaps(new));
            }
            touches |= side_between(old, new).is_some();
        }
        if !touches {
            return Err(Foul::TileApart(tile.anchor));
        }
        self.tiles.push(tile);
        for (cell, hex) in (first as u8..).map(Cell).zip(tile.hexes()) {
            self.hexes[cell.index()] = hex;
            for other in Cell::each(near) {
                if let Some(direction) = side_between(hex, self.hex(other)) {
                    self.link(cell, direction, other);
                    self.link(other, (direction + 3) % 6, cell);
                }
            }
            near |= cell.bit();
        }
        Ok(())
    }

    fn link(&mut self, from: Cell, direction: usize, to: Cell) {
        self.links[from.index()][direction] = to;
        self.around[from.index()] |= to.bit();
    }

    /// Where sheep from the stack at `origin` stop, if they can move at all.
    pub(super) fn slide(&self, origin: Cell, direction: usize, occupied: u64) -> Option<Cell> {
        let mut reached = origin;
        loop {
            let next = self.links[reached.index()][direction];
            if next == reached || occupied & next.bit() != 0 {
                return (reached != origin).then_some(reached);
            }
            reached = next;
        }
    }

    /// The size of the largest connected group in a set of cells.
    pub(super) fn largest_group(&self, mut cells: u64) -> u32 {
        let mut largest = 0;
        while cells != 0 {
            let (mut size, mut frontier) = (0, cells & cells.wrapping_neg());
            while frontier != 0 {
                size += frontier.count_ones();
                cells &= !frontier;
                frontier = Cell::each(frontier).fold(0, |next, cell| next | self.around(cell)) & cells;
            }
            largest = largest.max(size);
        }
        largest
    }
}

/// The direction from one hex to another, if they share a side.
fn side_between(from: Hex, to: Hex) -> Option<usize> {
    /// By `3 * (q + 1) + (r + 1)` of the step.
    const BY_STEP: [Option<usize>; 9] = {
        let (mut table, mut direction) = ([None; 9], 0);
        while direction < DIRECTIONS.len() {
            table[(3 * DIRECTIONS[direction].q + DIRECTIONS[direction].r + 4) as usize] = Some(direction);
            direction += 1;
        }
        table
    };
    let (q, r) = (to.q - from.q, to.r - from.r);
    if q.abs() <= 1 && r.abs() <= 1 { BY_STEP[(3 * q + r + 4) as usize] } else { None }
}
