//! The state and the rules.

use std::ops::RangeInclusive;

use parlor_engine::{BitReader, BitWriter, Chance, Game, Places, Seat, SeatOrder, SeatSet, Viewer};

use super::foul::Foul;
use super::hex::{DIRECTIONS, Hex, Orientation, Tile};
use super::outline::Outline;
use super::packing;
use super::pasture::{Cell, MAX_CELLS, Pasture};

pub(super) const TILES_EACH: u8 = 4;
pub(super) const HERD: u8 = 16;

/// A game of Battle Sheep.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BattleSheep {
    pub(super) options: Options,
    pub(super) seats: u8,
    pub(super) phase: Phase,
    pub(super) turn: Seat,
    pub(super) forfeited: SeatOrder,
    pub(super) tiles_left: [u8; 4],
    pub(super) pasture: Pasture,
    /// By cell: how many sheep stand there.
    pub(super) sheep: [u8; MAX_CELLS],
    /// By seat: the set of cells that it holds.
    pub(super) held: [u64; 4],
    /// The set of cells with more than one sheep.
    pub(super) tall: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub(super) play_out: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Phase {
    Tiles,
    Herds,
    Splits,
    Over,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    LayTile(Tile),
    PlaceHerd(Hex),
    Split { origin: Hex, target: Hex, count: u32 },
}

impl BattleSheep {
    pub(super) fn new(seats: u8, options: Options) -> Self {
        Self {
            options,
            seats,
            phase: Phase::Tiles,
            turn: Seat(0),
            forfeited: SeatOrder::default(),
            tiles_left: std::array::from_fn(|seat| if seat < seats.into() { TILES_EACH } else { 0 }),
            pasture: Pasture::new(),
            sheep: [0; MAX_CELLS],
            held: [0; 4],
            tall: 0,
        }
    }

    pub(super) fn occupied(&self) -> u64 {
        self.held.iter().fold(0, |all, held| all | held)
    }

    pub(super) fn owner(&self, cell: Cell) -> Option<Seat> {
        Seat::all(self.seats).find(|seat| self.held[seat.index()] & cell.bit() != 0)
    }

    /// The seat's stacks that have a sheep to spare and an empty hex beside them.
    pub(super) fn splittable(&self, seat: Seat) -> impl Iterator<Item = Cell> {
        let empty = !self.occupied();
        Cell::each(self.held[seat.index()] & self.tall).filter(move |&cell| self.pasture.around(cell) & empty != 0)
    }

    /// Whether the seat will never move again. Stacks are never taken away, so this cannot come undone.
    pub(super) fn is_blocked(&self, seat: Seat) -> bool {
        self.forfeited.contains(seat) || self.held[seat.index()] != 0 && self.splittable(seat).next().is_none()
    }

    /// What seats rank by: hexes held, then the largest herd.
    pub(super) fn merit(&self, seat: Seat) -> (u32, u32) {
        let held = self.held[seat.index()];
        (held.count_ones(), self.pasture.largest_group(held))
    }

    pub(super) fn set_stack(&mut self, seat: Seat, cell: Cell, sheep: u8) {
        self.sheep[cell.index()] = sheep;
        self.held[seat.index()] |= cell.bit();
        self.tall = if sheep > 1 { self.tall | cell.bit() } else { self.tall & !cell.bit() };
    }

    /// Gives the turn to the first seat from `next` on that has something to do, in this phase or a later one.
    pub(super) fn pass_turn(&mut self, mut next: Seat) {
        if self.seats - self.forfeited.count() < 2 {
            self.phase = Phase::Over;
        }
        loop {
            let mut round = next.round(self.seats).filter(|&seat| !self.forfeited.contains(seat));
            let (found, later) = match self.phase {
                Phase::Tiles => (round.find(|seat| self.tiles_left[seat.index()] > 0), Phase::Herds),
                Phase::Herds => (round.find(|seat| self.held[seat.index()] == 0), Phase::Splits),
                Phase::Splits => {
                    let mut able = round.filter(|&seat| !self.is_blocked(seat));
                    (able.next().filter(|_| self.options.play_out || able.next().is_some()), Phase::Over)
                }
                Phase::Over => (Some(Seat(0)), Phase::Over),
            };
            match found {
                Some(seat) => return self.turn = seat,
                None => (self.phase, next) = (later, Seat(0)),
            }
        }
    }

    fn free_border(&self) -> u64 {
        Outline::of(&self.pasture).outer_border(&self.pasture) & !self.occupied()
    }

    fn check_herd(&self, hex: Hex) -> Result<(), Foul> {
        let cell = self.pasture.find(hex).ok_or(Foul::OffPasture(hex))?;
        if self.owner(cell).is_some() {
            Err(Foul::HexTaken(hex))
        } else if self.free_border() & cell.bit() == 0 {
            Err(Foul::Inland(hex))
        } else {
            Ok(())
        }
    }

    fn check_split(&self, seat: Seat, origin: Hex, target: Hex, count: u32) -> Result<(), Foul> {
        let own = self.pasture.find(origin).filter(|&cell| self.owner(cell) == Some(seat));
        let cell = own.ok_or(Foul::NotYourStack(origin))?;
        let sheep = self.sheep[cell.index()];
        if sheep == 1 {
            return Err(Foul::LoneSheep(origin));
        }
        if !(1..sheep.into()).contains(&count) {
            return Err(Foul::BadCount { origin, sheep });
        }
        let direction = origin.direction_to(target).ok_or(Foul::NotStraight { origin, target })?;
        let stop = self.pasture.slide(cell, direction, self.occupied()).ok_or(Foul::NoRoom { origin, target })?;
        match self.pasture.hex(stop) {
            stop if stop == target => Ok(()),
            stop => Err(Foul::WrongStop { origin, stop }),
        }
    }
}

impl Game for BattleSheep {
    const SEATS: RangeInclusive<u8> = 2..=4;

    type Options = Options;
    type Move = Move;
    /// The tile that was laid, if any.
    type Effect = Option<Tile>;
    type View = Self;
    type Foul = Foul;

    fn variants() -> Vec<Options> {
        [false, true].map(|play_out| Options { play_out }).into()
    }

    fn start(seats: u8, options: Options, _: &mut impl Chance) -> Self {
        Self::new(seats, options)
    }

    fn to_move(&self) -> SeatSet {
        if self.phase == Phase::Over { SeatSet::NONE } else { SeatSet::only(self.turn) }
    }

    fn legal_moves(&self, seat: Seat, moves: &mut Vec<Move>) {
        match self.phase {
            Phase::Tiles if self.pasture.tiles().is_empty() => {
                moves.extend(
                    Orientation::ALL.map(|orientation| Move::LayTile(Tile { anchor: Hex::ORIGIN, orientation })),
                );
            }
            Phase::Tiles => Outline::of(&self.pasture).placements(|tile| moves.push(Move::LayTile(tile))),
            Phase::Herds => {
                moves.extend(Cell::each(self.free_border()).map(|cell| Move::PlaceHerd(self.pasture.hex(cell))))
            }
            Phase::Splits | Phase::Over => {
                let occupied = self.occupied();
                for cell in self.splittable(seat) {
                    let counts = 1..u32::from(self.sheep[cell.index()]);
                    for stop in (0..DIRECTIONS.len()).filter_map(|way| self.pasture.slide(cell, way, occupied)) {
                        let (origin, target) = (self.pasture.hex(cell), self.pasture.hex(stop));
                        moves.extend(counts.clone().map(|count| Move::Split { origin, target, count }));
                    }
                }
            }
        }
    }

    fn check(&self, seat: Seat, chosen: Move) -> Result<(), Foul> {
        match (self.phase, chosen) {
            (Phase::Tiles, Move::LayTile(tile)) => self.pasture.clone().lay(tile),
            (Phase::Tiles, _) => Err(Foul::TileDue),
            (Phase::Herds, Move::PlaceHerd(hex)) => self.check_herd(hex),
            (Phase::Herds, _) => Err(Foul::HerdDue),
            (_, Move::Split { origin, target, count }) => self.check_split(seat, origin, target, count),
            (_, _) => Err(Foul::SplitDue),
        }
    }

    fn apply(&mut self, seat: Seat, chosen: Move, _: &mut impl Chance) -> Option<Tile> {
        let mut laid = None;
        match chosen {
            Move::LayTile(tile) => {
                laid = self.pasture.lay(tile).ok().map(|()| tile);
                self.tiles_left[seat.index()] -= 1;
            }
            Move::PlaceHerd(hex) => self.set_stack(seat, self.pasture.find(hex)?, HERD),
            Move::Split { origin, target, count } => {
                let (origin, target) = (self.pasture.find(origin)?, self.pasture.find(target)?);
                self.set_stack(seat, origin, self.sheep[origin.index()] - count as u8);
                self.set_stack(seat, target, count as u8);
            }
        }
        self.pass_turn(seat.next(self.seats));
        laid
    }

    fn can_forfeit(&self, seat: Seat) -> bool {
        self.phase != Phase::Over && seat.0 < self.seats && !self.is_blocked(seat)
    }

    fn forfeit(&mut self, seat: Seat) {
        self.forfeited.push(seat);
        self.tiles_left[seat.index()] = 0;
        self.pass_turn(self.turn);
    }

    fn places(&self) -> Option<Places> {
        (self.phase == Phase::Over).then(|| Places::rank(self.seats, &self.forfeited, |seat| self.merit(seat)))
    }

    /// A blocked seat is still in play, as it may yet have the most pastures.
    fn places_if_drawn(&self) -> Option<Places> {
        Some(Places::rank(self.seats, &self.forfeited, |_| ()))
    }

    fn view(&self, _: Viewer) -> Self {
        self.clone()
    }

    fn is_secret(_: Move) -> bool {
        false
    }

    fn imagine(view: &Self, _: &mut impl Chance) -> Self {
        view.clone()
    }

    fn write(&self, bits: &mut BitWriter) {
        packing::write(self, bits);
    }

    fn read(bits: &mut BitReader) -> Option<Self> {
        packing::read(bits)
    }
}
