//! Information-set Monte Carlo tree search, on a game's hooks.
//!
//! Each round imagines a state that fits the bot's view, follows the tree while moves are public, plays on at random,
//! and credits each choice to the seat that made it. Work is counted and never timed, so a busy machine plays the same.

use parlor_engine::{FairChance, Level, Seat};

use super::Decision;
use super::tree::{History, Tree, Worth};
use crate::hooks::{Hooks, Result};

/// A line that is this long stops once the scores have changed, as they do at the end of a deal.
const LONG_LINE: u32 = 60;
const MOVES_BETWEEN_SCORES: u32 = 10;
const LONGEST_LINE: u32 = 400;

/// Each move leaves this much of a place's worth, so that a bot wins soon and loses late.
const PATIENCE: f64 = 0.999;

// Writing JSON takes no steps, and copying or searching a long list takes one, so sizes are charged as steps too.
const STEPS_PER_WRITTEN_MOVE: u64 = 30;
const VIEW_BYTES_PER_STEP: usize = 2;
const STATE_BYTES_PER_STEP: usize = 16;
const FILE_BYTES_PER_STEP: usize = 256;

/// What one decision may spend. The search stops at whichever runs out first.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    pub moves: u32,
    pub steps: u64,
}

impl Effort {
    pub fn of(level: Level) -> Self {
        match level {
            Level::Easy => Self { moves: 350, steps: 80_000 },
            Level::Medium => Self { moves: 2_000, steps: 500_000 },
            Level::Hard => Self { moves: 13_000, steps: 3_000_000 },
        }
    }
}

/// Which of the decision's legal moves is best. `None` without `imagine`, or if the effort was too small for one round.
pub(crate) fn search(hooks: &mut dyn Hooks, decision: &Decision, effort: Effort, seed: u64) -> Result<Option<usize>> {
    if !hooks.imagine(decision.view, decision.seat, &mut world(seed, 0))? {
        return Ok(None);
    }
    let weight = (hooks.save()?.len() / STATE_BYTES_PER_STEP + hooks.file_bytes() / FILE_BYTES_PER_STEP) as u64;
    let mut search =
        Search { hooks, decision, tree: Tree::new(seed), effort, weight, moves: 0, charged: 0, lines_are_long: false };
    let open = histories(History::ROOT, decision.seat, &decision.legal_moves);
    while !search.is_spent() {
        let (at, tries) = search.tree.select(decision.seat, &open);
        search.round(at, &open, &mut world(seed, tries))?;
    }
    Ok(search.tree.best(decision.seat, &open))
}

/// The nth try of every move gets the same secrets and draws, so that luck does not drown the difference between moves.
fn world(seed: u64, nth: u32) -> FairChance {
    FairChance::new(&seed.to_be_bytes(), [&nth.to_be_bytes()[..]], 0)
}

fn histories(before: History, seat: Seat, moves: &[String]) -> Vec<History> {
    moves.iter().map(|chosen| before.then((seat, chosen))).collect()
}

struct Search<'a> {
    hooks: &'a mut dyn Hooks,
    decision: &'a Decision<'a>,
    tree: Tree,
    effort: Effort,
    /// The steps that every move is charged.
    weight: u64,
    moves: u32,
    charged: u64,
    /// Until a line has been long, `scores` is asked only at the end of a game.
    lines_are_long: bool,
}

/// Where a line of play has stopped.
enum Stop {
    Over(Vec<f64>),
    /// With the points that each seat has gained, if the game tells them.
    Unfinished(Option<Vec<f64>>),
    OutOfEffort,
}

impl Search<'_> {
    fn is_spent(&self) -> bool {
        self.moves >= self.effort.moves || self.hooks.steps() + self.charged >= self.effort.steps
    }

    fn count_move(&mut self, steps: u64) {
        self.moves += 1;
        self.charged += self.weight + steps;
    }

    /// Plays one line, which begins with the legal move `at`.
    fn round(&mut self, at: usize, open: &[History], chance: &mut FairChance) -> Result<()> {
        let (began, view, seat) = (self.moves, self.decision.view, self.decision.seat);
        self.charged += (view.len() / VIEW_BYTES_PER_STEP + open.len()) as u64;
        self.hooks.imagine(view, seat, chance)?;
        let before = if self.lines_are_long { self.scores_so_far() } else { None };
        let path = self.descend(at, open[at], chance)?;
        let stop = self.play_on(began, before, chance)?;
        for (seat, made) in path {
            let worth = match &stop {
                Stop::Over(scores) => self.place(seat, scores, self.moves - began),
                Stop::Unfinished(Some(gains)) => self.lead(seat, gains),
                Stop::Unfinished(None) => Worth::Place(0.0),
                Stop::OutOfEffort => break,
            };
            self.tree.credit(seat, made, worth);
        }
        Ok(())
    }

    /// Follows the tree up to a move that is new to it. It also stops after a secret move, or the seats that come
    /// later would learn to answer it.
    fn descend(&mut self, at: usize, mut made: History, chance: &mut FairChance) -> Result<Vec<(Seat, History)>> {
        let (mut table, mut seat) = (self.decision.table.clone(), self.decision.seat);
        let (mut chosen, mut is_new) = (self.decision.legal_moves[at].clone(), false);
        let mut path = Vec::new();
        loop {
            path.push((seat, made));
            let is_secret = self.hooks.is_secret(seat, &chosen)?.unwrap_or(table.contested.contains(seat));
            let effect = self.hooks.apply(seat, &chosen, chance)?;
            self.count_move(0);
            if is_new || is_secret || self.is_spent() {
                return Ok(path);
            }
            table.pass_turn(self.hooks.seats_to_move(table.seats)?, Some(seat));
            let Some(next) = table.to_move.first() else { return Ok(path) };
            let mut moves = self.hooks.legal_moves(next)?;
            self.charged += STEPS_PER_WRITTEN_MOVE * moves.len() as u64;
            let open = histories(made.then(effect), next, &moves);
            let (at, tries) = self.tree.select(next, &open);
            (seat, chosen, made, is_new) = (next, moves.swap_remove(at), open[at], tries == 0);
        }
    }

    /// Plays at random. The line `began` at that count of moves, with the scores `before`.
    fn play_on(&mut self, began: u32, before: Option<Vec<f64>>, chance: &mut FairChance) -> Result<Stop> {
        let seats = self.decision.table.seats;
        while let Some(seat) = self.hooks.seats_to_move(seats)?.first() {
            let length = self.moves - began;
            if length >= LONG_LINE && !self.lines_are_long {
                self.lines_are_long = true;
                return Ok(Stop::Unfinished(None));
            }
            if length >= LONG_LINE
                && length.is_multiple_of(MOVES_BETWEEN_SCORES)
                && let Some(before) = &before
                && let Some(now) = self.scores_so_far().filter(|now| now != before || length >= LONGEST_LINE)
            {
                return Ok(Stop::Unfinished(Some(now.iter().zip(before).map(|(now, then)| now - then).collect())));
            }
            if length >= LONGEST_LINE {
                return Ok(Stop::Unfinished(None));
            }
            if self.is_spent() {
                return Ok(Stop::OutOfEffort);
            }
            let listed = self.hooks.apply_any(seat, chance)?;
            self.count_move(listed as u64);
        }
        self.hooks.scores(seats).map(Stop::Over)
    }

    /// A game need have no scores before its end, so a failure here is no fault.
    fn scores_so_far(&mut self) -> Option<Vec<f64>> {
        self.hooks.scores(self.decision.table.seats).ok()
    }

    /// The scores of the other seats that have not forfeited.
    fn rivals(&self, seat: Seat, scores: &[f64]) -> Vec<f64> {
        let table = self.decision.table;
        let rivals = Seat::all(table.seats).filter(|&other| other != seat && !table.has_forfeited(other));
        rivals.map(|other| scores[other.index()]).collect()
    }

    /// A seat that is alone, or level with all as in a game that they play together, plays for its score.
    fn place(&self, seat: Seat, scores: &[f64], length: u32) -> Worth {
        let (own, rivals) = (scores[seat.index()], self.rivals(seat, scores));
        if rivals.iter().all(|&rival| rival == own) {
            return Worth::Points(own);
        }
        let beaten: f64 = rivals.iter().map(|rival| f64::from(own.total_cmp(rival) as i8)).sum();
        Worth::Place(0.5 * beaten / rivals.len() as f64 * PATIENCE.powi(length as i32))
    }

    fn lead(&self, seat: Seat, gains: &[f64]) -> Worth {
        let rivals = self.rivals(seat, gains);
        Worth::Points(gains[seat.index()] - rivals.iter().sum::<f64>() / rivals.len().max(1) as f64)
    }
}
