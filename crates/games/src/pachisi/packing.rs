//! The stored form: about 10 bytes for two seats, and 17 for four.
//!
//! | Bits | Field |
//! |---|---|
//! | 2 | the format, 0 |
//! | 2, 1, 1 | seats less 2; `must_hit`; `must_clear_start` |
//! | 2, 3, 2 | whose turn; the die; tries left |
//! | 1 + 4 each, twice | the seats that have finished; the forfeits |
//! | 6 a piece | the progresses of each seat that has not forfeited, rising |
//! | 3 each, and 3 | the opening rolls, then 0 |

use parlor_engine::{BitReader, BitWriter, Seat, SeatOrder};

use super::opening::Opening;
use super::rules::{Options, Pachisi};
use super::team::{PIECES, Progress, Team};

const FORMAT: u8 = 0;

pub(super) fn write(game: &Pachisi, bits: &mut BitWriter) {
    bits.put(FORMAT, 2);
    bits.put(game.seats - 2, 2);
    bits.flag(game.options.must_hit);
    bits.flag(game.options.must_clear_start);
    bits.put(game.turn.0, 2);
    bits.put(game.die, 3);
    bits.put(game.tries_left, 2);
    game.finished.write(bits);
    game.forfeited.write(bits);
    for team in game.teams {
        team.pieces().for_each(|piece| bits.put(piece.0, 6));
    }
    for &die in &game.opening.0 {
        bits.put(die, 3);
    }
    bits.put(0, 3);
}

pub(super) fn read(bits: &mut BitReader) -> Option<Pachisi> {
    bits.take(2).filter(|&format| format == FORMAT)?;
    let seats = bits.below(3, 2)? + 2;
    let mut game = Pachisi {
        seats,
        options: Options { must_hit: bits.flag()?, must_clear_start: bits.flag()? },
        turn: Seat(bits.below(seats, 2)?),
        die: bits.below(7, 3)?,
        tries_left: bits.take(2).filter(|&tries| tries > 0)?,
        finished: SeatOrder::read(bits, seats)?,
        forfeited: SeatOrder::read(bits, seats)?,
        teams: [Team::GONE; 4],
        opening: Opening::default(),
    };
    for seat in Seat::all(seats).filter(|&seat| !game.forfeited.contains(seat)) {
        game.teams[seat.index()] = read_team(bits)?;
    }
    while let die @ 1.. = bits.below(7, 3)? {
        game.opening.0.try_push(die).ok()?;
    }

    let teams_fit = Seat::all(seats).all(|seat| {
        let team = game.teams[seat.index()];
        team.is_home() == game.finished.contains(seat) && team.out & game.opponents(seat) == 0
    });
    let die_fits = game.die == 0 || !game.is_over() && game.can_play_die();
    (teams_fit && die_fits && game.is_racing(game.turn)).then_some(game)
}

fn read_team(bits: &mut BitReader) -> Option<Team> {
    let (mut team, mut least) = (Team::GONE, 0);
    for _ in 0..PIECES {
        let piece = bits.take(6).filter(|piece| (least..=Progress::LAST.0).contains(piece))?;
        least = if piece == 0 { 0 } else { piece + 1 };
        team.put(Progress(piece));
    }
    Some(team)
}
