//! Pig. Roll a die as often as you dare, adding up what it shows, and then hold to bank that sum. A one loses the sum
//! and ends your turn. Whoever first banks the goal wins.

use std::ops::RangeInclusive;

use parlor::{Context, Game, Seat};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Pig {
    goal: u32,
    /// By seat; `None` for one that has forfeited.
    banked: Vec<Option<u32>>,
    turn: Seat,
    /// The sum of this turn's rolls.
    at_stake: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Options {
    goal: u32,
}

impl Default for Options {
    fn default() -> Self {
        Self { goal: 100 }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Move {
    Roll,
    Hold,
}

#[derive(Serialize)]
struct Effect {
    rolled: u32,
}

impl Pig {
    fn is_won(&self) -> bool {
        self.banked.iter().flatten().any(|&points| points >= self.goal)
    }

    fn pass_the_die(&mut self) {
        let seats = self.banked.len();
        let mut round = (1..=seats).map(|step| (self.turn + step) % seats);
        self.turn = round.find(|&seat| self.banked[seat].is_some()).unwrap_or(self.turn);
        self.at_stake = 0;
    }
}

impl Game for Pig {
    const ID: &str = "pig";
    const TITLE: &str = "Pig";
    const VERSION: &str = "1";
    const SEATS: RangeInclusive<usize> = 2..=4;

    type Options = Options;
    type Move = Move;
    // Nothing is hidden, so everyone sees the state itself.
    type View = Self;

    fn check_options(options: &Options, _seats: usize) -> Result<(), String> {
        if (10..=500).contains(&options.goal) { Ok(()) } else { Err("the goal must be from 10 to 500".into()) }
    }

    fn start(seats: usize, options: Options, ctx: &mut Context) -> Self {
        Self { goal: options.goal, banked: vec![Some(0); seats], turn: ctx.random(seats), at_stake: 0 }
    }

    fn to_move(&self) -> Vec<Seat> {
        if self.is_won() { vec![] } else { vec![self.turn] }
    }

    fn legal_moves(&self, _seat: Seat) -> Vec<Move> {
        if self.at_stake == 0 { vec![Move::Roll] } else { vec![Move::Roll, Move::Hold] }
    }

    fn apply(&mut self, seat: Seat, chosen: Move, ctx: &mut Context) {
        match chosen {
            Move::Roll => {
                let rolled = 1 + ctx.random(6) as u32;
                ctx.announce(Effect { rolled });
                if rolled == 1 { self.pass_the_die() } else { self.at_stake += rolled }
            }
            Move::Hold => {
                self.banked[seat] = self.banked[seat].map(|points| points + self.at_stake);
                self.pass_the_die();
            }
        }
    }

    fn view(&self, _seat: Option<Seat>) -> Self {
        self.clone()
    }

    fn scores(&self) -> Vec<f64> {
        self.banked.iter().map(|points| points.unwrap_or(0).into()).collect()
    }

    fn turn_goes_on(&self, seat: Seat) -> bool {
        self.turn == seat
    }

    fn forfeit(&mut self, seat: Seat, _ctx: &mut Context) -> bool {
        self.banked[seat] = None;
        if self.turn == seat {
            self.pass_the_die();
        }
        true
    }

    // This is all that bots need in order to search.
    fn imagine(view: Self, _seat: Seat, _ctx: &mut Context) -> Option<Self> {
        Some(view)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn random_games_find_no_fault() {
        parlor::test::<Pig>(Options { goal: 20 });
    }

    #[test]
    fn holding_banks_the_sum_and_reaching_the_goal_wins() {
        let mut pig = Pig { goal: 100, banked: vec![Some(90), Some(40)], turn: 0, at_stake: 10 };
        pig.apply(0, Move::Hold, &mut Context::seeded(1));
        assert!(pig.to_move().is_empty());
        assert_eq!(pig.scores(), [100.0, 40.0]);
    }
}
