//! The stored form: at most 31 bytes for two seats, and 69 for four.
//!
//! | Bits | Field |
//! |---|---|
//! | 2 | the format, 0 |
//! | 2, 1, 2 | seats less 2; `play_out`; whose turn |
//! | 1 + 4 each | the forfeits |
//! | 3 a seat | tiles left |
//! | 5, then 7 + 7 + 2 a tile | how many tiles; each one's `q` + 64, `r` + 64 and orientation, as laid |
//! | for each hex as laid | a set bit for each sheep and a clear one; then, if there were any, their seat |
//!
//! A stack's seat takes 1 bit at a table of two, and otherwise 2. The phase follows from the rest.

use parlor_engine::{BitReader, BitWriter, Seat, SeatOrder};

use super::hex::{Hex, Orientation, Tile};
use super::pasture::Cell;
use super::rules::{BattleSheep, HERD, Options, Phase, TILES_EACH};

const FORMAT: u8 = 0;
const BIAS: i8 = 64;

fn seat_width(seats: u8) -> u32 {
    if seats == 2 { 1 } else { 2 }
}

pub(super) fn write(game: &BattleSheep, bits: &mut BitWriter) {
    bits.put(FORMAT, 2);
    bits.put(game.seats - 2, 2);
    bits.flag(game.options.play_out);
    bits.put(game.turn.0, 2);
    game.forfeited.write(bits);
    for seat in Seat::all(game.seats) {
        bits.put(game.tiles_left[seat.index()], 3);
    }
    bits.put(game.pasture.tiles().len() as u8, 5);
    for tile in game.pasture.tiles() {
        bits.put((tile.anchor.q + BIAS) as u8, 7);
        bits.put((tile.anchor.r + BIAS) as u8, 7);
        bits.put(tile.orientation as u8, 2);
    }
    for cell in Cell::each(game.pasture.cells()) {
        for _ in 0..game.sheep[cell.index()] {
            bits.flag(true);
        }
        bits.flag(false);
        if let Some(seat) = game.owner(cell) {
            bits.put(seat.0, seat_width(game.seats));
        }
    }
}

pub(super) fn read(bits: &mut BitReader) -> Option<BattleSheep> {
    bits.take(2).filter(|&format| format == FORMAT)?;
    let seats = bits.below(3, 2)? + 2;
    let mut game = BattleSheep::new(seats, Options { play_out: bits.flag()? });
    let turn = Seat(bits.below(seats, 2)?);
    game.forfeited = SeatOrder::read(bits, seats).filter(|forfeited| forfeited.count() < seats)?;
    read_pasture(&mut game, bits)?;
    read_stacks(&mut game, bits)?;

    game.pass_turn(Seat(0));
    game.pass_turn(turn);
    let unsplit = game.held.iter().all(|held| held.count_ones() <= 1);
    let fits_phase = match game.phase {
        Phase::Tiles => game.occupied() == 0,
        Phase::Herds => unsplit,
        Phase::Splits | Phase::Over => true,
    };
    (fits_phase && game.turn == turn).then_some(game)
}

fn read_pasture(game: &mut BattleSheep, bits: &mut BitReader) -> Option<()> {
    for seat in Seat::all(game.seats) {
        let most = if game.forfeited.contains(seat) { 0 } else { TILES_EACH };
        game.tiles_left[seat.index()] = bits.below(most + 1, 3)?;
    }
    let laid = bits.take(5)?;
    let in_the_end = laid + game.tiles_left.iter().sum::<u8>();
    let playing = game.seats - game.forfeited.count();
    if !(TILES_EACH * playing..=TILES_EACH * game.seats).contains(&in_the_end) {
        return None;
    }
    for _ in 0..laid {
        let mut coordinate = || Some(i32::from(bits.take(7)?) - i32::from(BIAS));
        let anchor = Hex::new(coordinate()?, coordinate()?)?;
        let orientation = *Orientation::ALL.get(usize::from(bits.take(2)?))?;
        game.pasture.lay(Tile { anchor, orientation }).ok()?;
    }
    Some(())
}

fn read_stacks(game: &mut BattleSheep, bits: &mut BitReader) -> Option<()> {
    let mut herds = [0; 4];
    for cell in Cell::each(game.pasture.cells()) {
        let mut sheep = 0;
        while bits.flag()? {
            sheep = Some(sheep + 1).filter(|&sheep| sheep <= HERD)?;
        }
        if sheep > 0 {
            let seat = Seat(bits.below(game.seats, seat_width(game.seats))?);
            herds[seat.index()] += u32::from(sheep);
            game.set_stack(seat, cell, sheep);
        }
    }
    herds.iter().all(|&herd| herd == 0 || herd == HERD.into()).then_some(())
}
