//! The state and the rules.

use std::ops::RangeInclusive;

use parlor_engine::{BitReader, BitWriter, Chance, Game, Places, Seat, SeatOrder, SeatSet, Viewer};

use super::board::{Arsenal, Board, Kind, Weapon, arsenal};
use super::foul::Foul;
use super::packing;
use super::square::{Square, beside, camp, camp_row};
use super::view::View;

/// This many steps in a row onto empty squares are a draw.
pub(super) const QUIET_LIMIT: u8 = 100;

/// A game of Droid RPS.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DroidRps {
    pub(super) options: Options,
    pub(super) board: Board,
    pub(super) phase: Phase,
    /// By seat: its pick in this round of a shootout.
    pub(super) picks: [Option<Weapon>; 2],
    pub(super) quiet_steps: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub(super) orthogonal_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Phase {
    Deploy,
    Play { turn: Seat },
    Shootout { attacker: Square, defender: Square },
    Over { winner: Option<Seat> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Deploy { flag: Square, trap: Square, weapons: Option<Arsenal> },
    Step { origin: Square, target: Square },
    Shoot(Weapon),
}

/// A droid meets a piece of the other seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encounter {
    pub(super) seat: Seat,
    pub(super) attacker: Square,
    pub(super) defender: Square,
    /// The attacker's and the defender's, if two droids fought.
    pub(super) weapons: Option<(Weapon, Weapon)>,
    pub(super) verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    AttackerWins,
    DefenderWins,
    Tie,
    Trapped,
    FlagTaken,
}

pub(super) fn opponent(seat: Seat) -> Seat {
    seat.next(2)
}

impl DroidRps {
    /// The set of squares that any of the seat's `droids` can step onto.
    pub(super) fn targets(&self, seat: Seat, droids: u64) -> u64 {
        beside(droids, self.options.orthogonal_only) & !self.board.army(seat)
    }

    pub(super) fn can_step(&self, seat: Seat) -> bool {
        self.targets(seat, self.board.droids(seat)) != 0
    }

    fn check_deploy(seat: Seat, flag: Square, trap: Square, weapons: Option<Arsenal>) -> Result<(), Foul> {
        let sorted = weapons.map(|mut weapons| {
            weapons.sort_by_key(|&weapon| weapon as u8);
            weapons
        });
        if !flag.is_in(camp(seat)) || !trap.is_in(camp(seat)) {
            Err(Foul::OutsideCamp { first_row: camp_row(seat) })
        } else if flag == trap {
            Err(Foul::SharedSquare)
        } else if sorted.is_some_and(|sorted| sorted != arsenal()) {
            Err(Foul::UnevenWeapons)
        } else {
            Ok(())
        }
    }

    fn check_step(&self, seat: Seat, origin: Square, target: Square) -> Result<(), Foul> {
        if !origin.is_in(self.board.army(seat)) {
            Err(Foul::NotYourPiece(origin))
        } else if !origin.is_in(self.board.droids(seat)) {
            Err(Foul::NotADroid)
        } else if !target.is_in(beside(origin.bit(), false)) {
            Err(Foul::NotAdjacent(origin))
        } else if !target.is_in(beside(origin.bit(), self.options.orthogonal_only)) {
            Err(Foul::Diagonal)
        } else if target.is_in(self.board.army(seat)) {
            Err(Foul::OwnPiece(target))
        } else {
            Ok(())
        }
    }

    fn deploy(&mut self, seat: Seat, flag: Square, trap: Square, weapons: Arsenal) {
        self.board.put(seat, flag, Kind::Flag);
        self.board.put(seat, trap, Kind::Trap);
        for (square, weapon) in Square::each(camp(seat) & !flag.bit() & !trap.bit()).zip(weapons) {
            self.board.put(seat, square, Kind::Droid(weapon));
        }
        if self.board.army(opponent(seat)) != 0 {
            self.phase = Phase::Play { turn: Seat(0) };
        }
    }

    fn step(&mut self, seat: Seat, origin: Square, target: Square) -> Option<Encounter> {
        self.board.moved |= origin.bit();
        if target.is_in(self.board.occupied()) {
            return Some(self.meet(origin, target));
        }
        self.board.shift(origin, target);
        self.quiet_steps += 1;
        self.end_turn(seat);
        None
    }

    fn shoot(&mut self, seat: Seat, pick: Weapon) -> Option<Encounter> {
        self.picks[seat.index()] = Some(pick);
        let (Phase::Shootout { attacker, defender }, [Some(first), Some(second)]) = (self.phase, self.picks) else {
            return None;
        };
        self.picks = [None; 2];
        for square in [attacker, defender] {
            let owner = self.board.owner(square);
            self.board.put(owner, square, Kind::Droid([first, second][owner.index()]));
        }
        Some(self.meet(attacker, defender))
    }

    fn meet(&mut self, attacker: Square, defender: Square) -> Encounter {
        let seat = self.board.owner(attacker);
        let (weapons, verdict) = match (self.board.kind(attacker), self.board.kind(defender)) {
            (Some(Kind::Droid(own)), Some(Kind::Droid(other))) => {
                self.board.revealed |= attacker.bit() | defender.bit();
                let verdict = match (own.beats(other), other.beats(own)) {
                    (true, _) => Verdict::AttackerWins,
                    (_, true) => Verdict::DefenderWins,
                    _ => Verdict::Tie,
                };
                (Some((own, other)), verdict)
            }
            (_, Some(Kind::Trap)) => {
                self.board.revealed |= defender.bit();
                (None, Verdict::Trapped)
            }
            _ => (None, Verdict::FlagTaken),
        };
        self.quiet_steps = 0;
        match verdict {
            Verdict::AttackerWins | Verdict::FlagTaken => self.board.shift(attacker, defender),
            Verdict::DefenderWins | Verdict::Trapped => self.board.remove(attacker),
            Verdict::Tie => {}
        }
        match verdict {
            Verdict::Tie => self.phase = Phase::Shootout { attacker, defender },
            Verdict::FlagTaken => self.phase = Phase::Over { winner: Some(seat) },
            _ => self.end_turn(seat),
        }
        Encounter { seat, attacker, defender, weapons, verdict }
    }

    fn end_turn(&mut self, mover: Seat) {
        let next = opponent(mover);
        self.phase = if self.board.droids(mover) == 0 {
            Phase::Over { winner: Some(next) }
        } else if !self.can_step(next) {
            Phase::Over { winner: Some(mover) }
        } else if self.quiet_steps >= QUIET_LIMIT {
            Phase::Over { winner: None }
        } else {
            Phase::Play { turn: next }
        };
    }
}

impl Game for DroidRps {
    const SEATS: RangeInclusive<u8> = 2..=2;

    type Options = Options;
    type Move = Move;
    type Effect = Option<Encounter>;
    type View = View;
    type Foul = Foul;

    fn variants() -> Vec<Options> {
        [false, true].map(|orthogonal_only| Options { orthogonal_only }).into()
    }

    fn start(_: u8, options: Options, _: &mut impl Chance) -> Self {
        Self { options, board: Board::default(), phase: Phase::Deploy, picks: [None; 2], quiet_steps: 0 }
    }

    fn to_move(&self) -> SeatSet {
        match self.phase {
            Phase::Deploy => Seat::all(2).filter(|&seat| self.board.army(seat) == 0).collect(),
            Phase::Play { turn } => SeatSet::only(turn),
            Phase::Shootout { .. } => Seat::all(2).filter(|seat| self.picks[seat.index()].is_none()).collect(),
            Phase::Over { .. } => SeatSet::NONE,
        }
    }

    fn legal_moves(&self, seat: Seat, moves: &mut Vec<Move>) {
        match self.phase {
            Phase::Deploy => {
                for flag in Square::each(camp(seat)) {
                    let traps = Square::each(camp(seat) & !flag.bit());
                    moves.extend(traps.map(|trap| Move::Deploy { flag, trap, weapons: None }));
                }
            }
            Phase::Shootout { .. } => moves.extend(Weapon::ALL.map(Move::Shoot)),
            Phase::Play { .. } | Phase::Over { .. } => {
                for origin in Square::each(self.board.droids(seat)) {
                    moves.extend(
                        Square::each(self.targets(seat, origin.bit())).map(|target| Move::Step { origin, target }),
                    );
                }
            }
        }
    }

    fn check(&self, seat: Seat, chosen: Move) -> Result<(), Foul> {
        match (self.phase, chosen) {
            (Phase::Deploy, Move::Deploy { flag, trap, weapons }) => Self::check_deploy(seat, flag, trap, weapons),
            (Phase::Deploy, _) => Err(Foul::DeployDue),
            (Phase::Shootout { .. }, Move::Shoot(_)) => Ok(()),
            (Phase::Shootout { .. }, _) => Err(Foul::ShotDue),
            (_, Move::Step { origin, target }) => self.check_step(seat, origin, target),
            (_, _) => Err(Foul::StepDue),
        }
    }

    fn apply(&mut self, seat: Seat, chosen: Move, chance: &mut impl Chance) -> Option<Encounter> {
        match chosen {
            Move::Deploy { flag, trap, weapons } => {
                let weapons = weapons.unwrap_or_else(|| {
                    let mut shuffled = arsenal();
                    chance.shuffle(&mut shuffled);
                    shuffled
                });
                self.deploy(seat, flag, trap, weapons);
                None
            }
            Move::Step { origin, target } => self.step(seat, origin, target),
            Move::Shoot(pick) => self.shoot(seat, pick),
        }
    }

    fn can_forfeit(&self, seat: Seat) -> bool {
        seat.0 < 2 && !matches!(self.phase, Phase::Over { .. })
    }

    fn forfeit(&mut self, seat: Seat) {
        self.phase = Phase::Over { winner: Some(opponent(seat)) };
        self.picks = [None; 2];
    }

    fn places(&self) -> Option<Places> {
        let Phase::Over { winner } = self.phase else { return None };
        Some(Places::rank(2, &SeatOrder::default(), |seat| winner == Some(seat)))
    }

    fn places_if_drawn(&self) -> Option<Places> {
        Some(Places::rank(2, &SeatOrder::default(), |_| ()))
    }

    fn view(&self, viewer: Viewer) -> View {
        View::of(self, viewer)
    }

    fn is_secret(chosen: Move) -> bool {
        !matches!(chosen, Move::Step { .. })
    }

    fn imagine(view: &View, chance: &mut impl Chance) -> Self {
        view.imagine(chance)
    }

    fn write(&self, bits: &mut BitWriter) {
        packing::write(self, bits);
    }

    fn read(bits: &mut BitReader) -> Option<Self> {
        packing::read(bits)
    }
}
