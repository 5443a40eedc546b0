//! The stored form: at most 30 bytes.
//!
//! | Bits | Field |
//! |---|---|
//! | 2 | the format, 0 |
//! | 1, 7 | `orthogonal_only`; quiet steps |
//! | 2 | the phase: deploy, play, shootout or over |
//! | 1 | in play: whose turn |
//! | 6, 6, 2, 2 | in a shootout: the attacker's and the defender's squares; each seat's pick, or 3 |
//! | 2 | when over: the winner, or 2 |
//! | 1 a square | whether a piece stands there, row by row, each followed by: |
//! | 1, 3, 1, 1 | its seat; rock, paper, scissors, flag or trap; `moved`; `revealed` |

use parlor_engine::{BitReader, BitWriter, Seat};

use super::board::{Board, Kind, Weapon};
use super::rules::{DroidRps, Options, Phase, QUIET_LIMIT};
use super::square::{BOARD, COLUMNS, ROWS, Square, camp};

const FORMAT: u8 = 0;
const NO_PICK: u8 = 3;
const NO_WINNER: u8 = 2;

pub(super) fn write(game: &DroidRps, bits: &mut BitWriter) {
    bits.put(FORMAT, 2);
    bits.flag(game.options.orthogonal_only);
    bits.put(game.quiet_steps, 7);
    match game.phase {
        Phase::Deploy => bits.put(0, 2),
        Phase::Play { turn } => {
            bits.put(1, 2);
            bits.put(turn.0, 1);
        }
        Phase::Shootout { attacker, defender } => {
            bits.put(2, 2);
            bits.put(attacker.0, 6);
            bits.put(defender.0, 6);
            for pick in game.picks {
                bits.put(pick.map_or(NO_PICK, |weapon| weapon as u8), 2);
            }
        }
        Phase::Over { winner } => {
            bits.put(3, 2);
            bits.put(winner.map_or(NO_WINNER, |seat| seat.0), 2);
        }
    }
    for square in Square::each(BOARD) {
        let kind = game.board.kind(square);
        bits.flag(kind.is_some());
        if let Some(kind) = kind {
            bits.put(game.board.owner(square).0, 1);
            bits.put(kind.index() as u8, 3);
            bits.flag(square.is_in(game.board.moved));
            bits.flag(square.is_in(game.board.revealed));
        }
    }
}

pub(super) fn read(bits: &mut BitReader) -> Option<DroidRps> {
    bits.take(2).filter(|&format| format == FORMAT)?;
    let options = Options { orthogonal_only: bits.flag()? };
    let quiet_steps = bits.below(QUIET_LIMIT + 1, 7)?;
    let mut picks = [None; 2];
    let phase = match bits.take(2)? {
        0 => Phase::Deploy,
        1 => Phase::Play { turn: Seat(bits.take(1)?) },
        2 => {
            let mut square = || bits.below(COLUMNS * ROWS, 6).map(Square);
            let (attacker, defender) = (square()?, square()?);
            for pick in &mut picks {
                *pick = Weapon::ALL.get(usize::from(bits.take(2)?)).copied();
            }
            Phase::Shootout { attacker, defender }
        }
        _ => Phase::Over { winner: Some(bits.below(NO_WINNER + 1, 2)?).filter(|&seat| seat != NO_WINNER).map(Seat) },
    };
    Some(DroidRps { options, board: read_board(bits)?, phase, picks, quiet_steps }).filter(is_playable)
}

fn read_board(bits: &mut BitReader) -> Option<Board> {
    let mut board = Board::default();
    for square in Square::each(BOARD) {
        if bits.flag()? {
            board.put(Seat(bits.take(1)?), square, *Kind::ALL.get(usize::from(bits.take(3)?))?);
            board.moved |= u64::from(bits.flag()?) << square.0;
            board.revealed |= u64::from(bits.flag()?) << square.0;
        }
    }
    Some(board)
}

fn is_playable(game: &DroidRps) -> bool {
    let board = &game.board;
    let is_whole = |seat| {
        let stands = |kind| board.all(seat, kind).is_power_of_two() && board.all(seat, kind) & board.moved == 0;
        stands(Kind::Flag) && stands(Kind::Trap) && (1..=12).contains(&board.droids(seat).count_ones())
    };
    let is_on = Seat::all(2).all(is_whole) && game.quiet_steps < QUIET_LIMIT;
    match game.phase {
        Phase::Deploy => {
            let is_ready = |seat| board.army(seat) == 0 || board.army(seat) == camp(seat) && is_whole(seat);
            Seat::all(2).all(is_ready) && board.armies.contains(&0) && game.quiet_steps == 0
        }
        Phase::Play { turn } => is_on && game.can_step(turn),
        Phase::Shootout { attacker, defender } => {
            let fighters = (attacker.bit() | defender.bit()) & board.revealed;
            is_on && game.picks.contains(&None) && Seat::all(2).all(|seat| board.droids(seat) & fighters != 0)
        }
        Phase::Over { .. } => true,
    }
}
