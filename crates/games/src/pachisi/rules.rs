//! The state and the rules.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use parlor_engine::{BitReader, BitWriter, Chance, Game, Places, Seat, SeatOrder, SeatSet, Viewer};

use super::foul::Foul;
use super::opening::{Opening, roll};
use super::packing;
use super::team::{Progress, RING, Team};

pub(super) const TRIES: u8 = 3;

/// A game of Pachisi.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pachisi {
    pub(super) options: Options,
    pub(super) seats: u8,
    pub(super) teams: [Team; 4],
    pub(super) turn: Seat,
    /// The roll that waits to be played, or 0.
    pub(super) die: u8,
    pub(super) tries_left: u8,
    pub(super) finished: SeatOrder,
    pub(super) forfeited: SeatOrder,
    pub(super) opening: Opening,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub(super) must_hit: bool,
    pub(super) must_clear_start: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Roll,
    Advance(Progress),
    DeclineHit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Rolled(u8),
    Advanced { target: Progress, hit: Option<Hit> },
    Declined,
}

/// A piece that is sent back to its yard, and its own progress before that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hit {
    pub(super) seat: Seat,
    pub(super) piece: Progress,
}

/// What the waiting die lets the seat to move do.
pub(super) struct Choice {
    /// The set of pieces that may advance.
    pub(super) pieces: u64,
    pub(super) may_decline: bool,
}

impl Pachisi {
    pub(super) fn start_field(&self, seat: Seat) -> u8 {
        seat.0 * if self.seats == 2 { RING / 2 } else { RING / 4 }
    }

    pub(super) fn is_racing(&self, seat: Seat) -> bool {
        seat.0 < self.seats && !self.finished.contains(seat) && !self.forfeited.contains(seat)
    }

    pub(super) fn is_over(&self) -> bool {
        self.finished.count() + self.forfeited.count() + 1 >= self.seats
    }

    /// The place that a seat has taken, if it is settled.
    pub(super) fn place(&self, seat: Seat) -> Option<u8> {
        match (self.finished.position(seat), self.forfeited.position(seat)) {
            (Some(before), _) => Some(before + 1),
            (_, Some(before)) => Some(self.seats - before),
            _ => self.is_over().then_some(self.finished.count() + 1),
        }
    }

    /// How many fields the start of `seat` lies behind that of `other`.
    fn behind(&self, seat: Seat, other: Seat) -> u8 {
        (self.start_field(other) + RING - self.start_field(seat)) % RING
    }

    /// The set of progresses at which `seat` would meet an opponent.
    pub(super) fn opponents(&self, seat: Seat) -> u64 {
        let others = Seat::all(self.seats).filter(|&other| other != seat);
        others.fold(0, |set, other| set | self.teams[other.index()].seen_from(self.behind(seat, other)))
    }

    /// The piece that `seat` would hit by landing on `target`.
    pub(super) fn victim(&self, seat: Seat, target: Progress) -> Option<Hit> {
        Seat::all(self.seats).filter(|&other| other != seat && !target.is_in_finish()).find_map(|other| {
            let piece = Progress((target.0 - 1 + self.behind(other, seat)) % RING + 1);
            self.teams[other.index()].has(piece).then_some(Hit { seat: other, piece })
        })
    }

    /// The piece that must move, if the rules leave no free choice.
    fn duty(&self) -> Option<Progress> {
        let team = self.teams[self.turn.index()];
        if team.yard == 0 {
            None
        } else if self.die == 6 && !team.has(Progress::START) {
            Some(Progress::YARD)
        } else {
            let must_clear = self.die == 6 || self.options.must_clear_start;
            (must_clear && team.able(self.die) & Progress::START.bit() != 0).then_some(Progress::START)
        }
    }

    pub(super) fn can_play_die(&self) -> bool {
        self.teams[self.turn.index()].able(self.die) != 0 || self.duty().is_some()
    }

    pub(super) fn choice(&self) -> Choice {
        if let Some(piece) = self.duty() {
            return Choice { pieces: piece.bit(), may_decline: false };
        }
        let (able, hitting) = self.able_and_hitting();
        if self.options.must_hit && hitting != 0 {
            Choice { pieces: hitting, may_decline: false }
        } else {
            Choice { pieces: able, may_decline: hitting == able }
        }
    }

    /// The set of pieces open to a free choice, and those of them that would hit.
    fn able_and_hitting(&self) -> (u64, u64) {
        let able = self.teams[self.turn.index()].able(self.die);
        (able, able & self.opponents(self.turn) >> self.die)
    }

    /// Whether a piece can move by the die at all, whatever else the seat has to do.
    fn check_step(&self, origin: Progress) -> Result<(), Foul> {
        let (team, die, target) = (self.teams[self.turn.index()], self.die, origin.after(self.die));
        if !team.has(origin) {
            Err(Foul::NoSuchPiece(origin))
        } else if origin == Progress::YARD && die != 6 {
            Err(Foul::EnteringTakesASix(die))
        } else if target.0 > Progress::LAST.0 {
            Err(Foul::BeyondTheFinish { origin, die })
        } else if team.has(target) {
            Err(Foul::OwnPiece { origin, target })
        } else {
            Ok(())
        }
    }

    /// Whether the seat may advance this piece, or with `None` decline, given what else it could do.
    fn check_choice(&self, piece: Option<Progress>) -> Result<(), Foul> {
        match self.duty() {
            Some(due) if piece == Some(due) => return Ok(()),
            Some(Progress::YARD) => return Err(Foul::MustEnter),
            Some(_) => return Err(Foul::MustClearStart),
            None => {}
        }
        let (able, hitting) = self.able_and_hitting();
        let hits = piece.is_some_and(|piece| hitting & piece.bit() != 0);
        match (Progress::each(hitting).next(), Progress::each(able & !hitting).next()) {
            (Some(hitter), _) if self.options.must_hit && !hits => Err(Foul::MustHit(hitter)),
            (_, Some(peaceful)) if piece.is_none() => Err(Foul::NothingToDecline(peaceful)),
            _ => Ok(()),
        }
    }

    fn throw(&mut self, chance: &mut impl Chance) -> Effect {
        let die = roll(chance);
        self.die = die;
        if !self.can_play_die() {
            self.die = 0;
            self.tries_left -= 1;
            if self.tries_left == 0 {
                self.end_move(false);
            }
        }
        Effect::Rolled(die)
    }

    fn advance(&mut self, origin: Progress) -> Effect {
        let (seat, target) = (self.turn, origin.after(self.die));
        let hit = self.victim(seat, target);
        if let Some(Hit { seat, piece }) = hit {
            self.teams[seat.index()].shift(piece, Progress::YARD);
        }
        self.teams[seat.index()].shift(origin, target);
        if self.teams[seat.index()].is_home() {
            self.finished.push(seat);
        }
        self.end_move(self.die == 6 && !target.is_in_finish());
        Effect::Advanced { target, hit }
    }

    /// Makes a roll due, with fresh tries: for the same seat if it `rolls_again`, or else for the next that races.
    fn end_move(&mut self, rolls_again: bool) {
        (self.die, self.tries_left) = (0, TRIES);
        if !rolls_again {
            let next = self.turn.next(self.seats).round(self.seats).find(|&seat| self.is_racing(seat));
            self.turn = next.unwrap_or(self.turn);
        }
    }
}

impl Game for Pachisi {
    const SEATS: RangeInclusive<u8> = 2..=4;

    type Options = Options;
    type Move = Move;
    type Effect = Effect;
    type View = Self;
    type Foul = Foul;

    fn variants() -> Vec<Options> {
        (0..4).map(|set| Options { must_hit: set & 1 != 0, must_clear_start: set & 2 != 0 }).collect()
    }

    fn start(seats: u8, options: Options, chance: &mut impl Chance) -> Self {
        let (opening, turn) = Opening::throw(seats, chance);
        let teams = std::array::from_fn(|seat| if seat < seats.into() { Team::NEW } else { Team::GONE });
        let (finished, forfeited) = Default::default();
        Self { options, seats, teams, turn, die: 0, tries_left: TRIES, finished, forfeited, opening }
    }

    #[inline]
    fn to_move(&self) -> SeatSet {
        if self.is_over() { SeatSet::NONE } else { SeatSet::only(self.turn) }
    }

    #[inline]
    fn legal_moves(&self, _: Seat, moves: &mut Vec<Move>) {
        if self.die == 0 {
            return moves.push(Move::Roll);
        }
        let choice = self.choice();
        Progress::each(choice.pieces).for_each(|piece| moves.push(Move::Advance(piece)));
        if choice.may_decline {
            moves.push(Move::DeclineHit);
        }
    }

    fn check(&self, _: Seat, chosen: Move) -> Result<(), Foul> {
        match (self.die, chosen) {
            (0, Move::Roll) => Ok(()),
            (0, _) => Err(Foul::RollDue),
            (die, Move::Roll) => Err(Foul::AdvanceDue(die)),
            (_, Move::Advance(origin)) => self.check_step(origin).and_then(|()| self.check_choice(Some(origin))),
            (_, Move::DeclineHit) => self.check_choice(None),
        }
    }

    fn apply(&mut self, _: Seat, chosen: Move, chance: &mut impl Chance) -> Effect {
        match chosen {
            Move::Roll => self.throw(chance),
            Move::Advance(origin) => self.advance(origin),
            Move::DeclineHit => {
                self.end_move(self.die == 6);
                Effect::Declined
            }
        }
    }

    fn turn_goes_on(&self, seat: Seat) -> bool {
        self.to_move().contains(seat)
    }

    fn can_forfeit(&self, seat: Seat) -> bool {
        !self.is_over() && self.is_racing(seat)
    }

    fn forfeit(&mut self, seat: Seat) {
        self.forfeited.push(seat);
        self.teams[seat.index()] = Team::GONE;
        if seat == self.turn || self.is_over() {
            self.end_move(false);
        }
    }

    fn places(&self) -> Option<Places> {
        self.is_over().then(|| Places::rank(self.seats, &self.forfeited, |seat| Reverse(self.place(seat))))
    }

    fn places_if_drawn(&self) -> Option<Places> {
        Some(Places::rank(self.seats, &self.forfeited, |seat| Reverse(self.finished.position(seat).unwrap_or(u8::MAX))))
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
