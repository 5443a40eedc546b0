//! Who knows what, and what may lie behind it.

use arrayvec::ArrayVec;
use parlor_engine::{Chance, Game, Seat, SeatSet, Viewer};

use super::board::{Board, Kind, Weapon, arsenal};
use super::rules::{DroidRps, Options, Phase};
use super::square::{BOARD, Square};

/// The table as one viewer may see it. Secrets are not marked as hidden: they are not in here at all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct View {
    options: Options,
    pub(super) board: Board,
    pub(super) phase: Phase,
    to_move: SeatSet,
    /// The viewer's own seat and pick in this round of a shootout.
    pub(super) own_pick: Option<(Seat, Weapon)>,
    pub(super) quiet_steps: u8,
}

impl View {
    pub(super) fn of(game: &DroidRps, viewer: Viewer) -> Self {
        let seat = Seat::all(2).find(|&seat| viewer == Viewer::Seat(seat));
        let visible = if viewer == Viewer::Referee || matches!(game.phase, Phase::Over { .. }) {
            BOARD
        } else {
            game.board.revealed | seat.map_or(0, |seat| game.board.army(seat))
        };
        Self {
            options: game.options,
            board: game.board.showing(visible),
            phase: game.phase,
            to_move: game.to_move(),
            own_pick: seat.and_then(|seat| Some((seat, game.picks[seat.index()]?))),
            quiet_steps: game.quiet_steps,
        }
    }

    pub(super) fn imagine(&self, chance: &mut impl Chance) -> DroidRps {
        let (mut board, mut picks) = (self.board, [None; 2]);
        for seat in Seat::all(2) {
            if board.hidden(seat) != 0 {
                imagine_army(&mut board, seat, chance);
            }
            if matches!(self.phase, Phase::Shootout { .. }) && !self.to_move.contains(seat) {
                picks[seat.index()] = match self.own_pick {
                    Some((own, pick)) if own == seat => Some(pick),
                    _ => Some(chance.pick(&Weapon::ALL)),
                };
            }
        }
        DroidRps { options: self.options, board, phase: self.phase, picks, quiet_steps: self.quiet_steps }
    }
}

/// Gives each of the seat's hidden pieces a kind. The flag and the trap are among those that have not moved.
fn imagine_army(board: &mut Board, seat: Seat, chance: &mut impl Chance) {
    for kind in [Kind::Flag, Kind::Trap] {
        if board.all(seat, kind) == 0 {
            let unmoved = board.hidden(seat) & !board.moved;
            if let Some(square) = Square::each(unmoved).nth(chance.below(unmoved.count_ones()) as usize) {
                board.put(seat, square, kind);
            }
        }
    }
    // A view does not tell what fallen droids held, so only the weapons on show are ruled out.
    let on_show = Weapon::ALL.map(|weapon| board.all(seat, Kind::Droid(weapon)).count_ones() as usize);
    let mut unseen: ArrayVec<_, 12> = ArrayVec::new();
    for (four, shown) in arsenal().chunks(4).zip(on_show) {
        unseen.extend(four.iter().copied().skip(shown));
    }
    for square in Square::each(board.hidden(seat)) {
        let weapon = unseen.swap_remove(chance.below(unseen.len() as u32) as usize);
        board.put(seat, square, Kind::Droid(weapon));
    }
}
