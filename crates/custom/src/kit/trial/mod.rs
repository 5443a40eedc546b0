//! One seeded game, from its start to its end.
//!
//! Its first moves are all watched: played as a server plays them, and repeated by the twin. A long or heavy game then
//! hurries on, on the twin alone, and is watched now and then, at its end, and wherever something seems to fail.

mod hurry;
mod interleave;
mod probe;

use parlor_engine::{Chance, FairChance, QuickChance, Seat, SeatSet};
use parlor_games::{Fault, GameError, Rules};
use parlor_proto::v1 as pb;

use super::position::{Change, Position};
use super::repeat;
use super::report::Failure;
use super::twin::{Twin, fault_of};
use crate::CustomGame;
use crate::game::json_move;
use crate::hooks::{Hook, Purpose, Result};

/// A server ends a match at 20,000 events, and some of those are no moves.
const MOST_MOVES: usize = 19_900;
const WATCHED_MOVES: usize = 300;

// What one game may spend, beside its probes. The steps for hurrying are shared among the table sizes.
const WATCHING_STEPS: u64 = 10_000_000;
const HURRYING_STEPS: u64 = 200_000_000;
const LEAST_HURRYING_STEPS: u64 = 50_000_000;

/// How many changes are repeated once more after the game, between the moves of another.
const KEPT_CHANGES: usize = 6;

/// A game in which no fault was found.
pub(super) struct Played {
    pub moves: usize,
    pub is_over: bool,
    pub had_forfeit: bool,
    pub bots_search: bool,
    pub steps: u64,
}

pub(super) struct Trial<'a> {
    game: &'a CustomGame,
    seed: u64,
    seats: u8,
    options: &'a pb::GameOptions,
    has_check: bool,
    has_imagine: bool,
    /// The match's draws.
    chance: FairChance,
    /// Picks the moves.
    players: QuickChance,
    /// Picks all else: forfeits, and what is probed.
    picks: QuickChance,
    moves: Vec<String>,
    /// Each with the number of moves up to and including it.
    kept: Vec<(usize, Change)>,
    watching: u64,
    probing: u64,
    hurrying: u64,
}

fn draws(seed: u64, purpose: &str) -> FairChance {
    FairChance::new(&seed.to_be_bytes(), [purpose.as_bytes()], 0)
}

fn pick<'a, T>(items: &'a [T], chance: &mut QuickChance) -> &'a T {
    &items[chance.below(items.len() as u32) as usize]
}

fn pick_seat(seats: SeatSet, chance: &mut QuickChance) -> Seat {
    *pick(&seats.iter().collect::<Vec<_>>(), chance)
}

fn plays(seat: Seat, chosen: &str) -> String {
    format!("seat {} plays {chosen}", seat.0)
}

impl<'a> Trial<'a> {
    pub fn new(game: &'a CustomGame, seed: u64, seats: u8, options: &'a pb::GameOptions) -> Self {
        let mut seeds = draws(seed, &format!("picks for {seats}"));
        let mut quick = || QuickChance::new(seeds.below(u32::MAX).into());
        Self {
            game,
            seed,
            seats,
            options,
            has_check: game.description().is_ok_and(|description| description.partial_legal_moves),
            has_imagine: false,
            chance: draws(seed, "match"),
            players: quick(),
            picks: quick(),
            moves: Vec::new(),
            kept: Vec::new(),
            watching: 0,
            probing: 0,
            hurrying: 0,
        }
    }

    pub fn failure(&mut self, fault: Box<Fault>) -> Failure {
        Failure::Fault { fault, seed: self.seed, seats: self.seats, moves: std::mem::take(&mut self.moves) }
    }

    pub fn play(&mut self) -> Result<Played> {
        self.load_anew(Purpose::Play)?;
        self.load_anew(Purpose::Search)?;
        let started = self.game.start(self.seats, self.options, &mut self.chance);
        let first = self.served(started.and_then(|step| Position::after(self.game, step)))?;
        self.watch(|twin| repeat::position(twin, &first))?;
        let last = self.play_from(&first)?;
        self.interleave(&first)?;
        Ok(Played {
            moves: self.moves.len(),
            is_over: last.table.to_move.is_empty(),
            had_forfeit: !last.table.forfeits.is_empty(),
            bots_search: self.has_imagine,
            steps: 2 * self.watching + self.probing + self.hurrying,
        })
    }

    /// Gives the last position.
    fn play_from(&mut self, first: &Position) -> Result<Position> {
        let sizes = self.served(self.game.description())?.seats.len() as u64;
        let most_steps = (HURRYING_STEPS / sizes).max(LEAST_HURRYING_STEPS);
        // Every other game has forfeits.
        let mut forfeit_at = if self.seed.is_multiple_of(2) { self.some_moves() } else { usize::MAX };
        let mut position = first.clone();
        while !position.table.to_move.is_empty() && self.watching + self.hurrying < WATCHING_STEPS + most_steps {
            let count = self.moves.len();
            if count >= MOST_MOVES {
                return Err(self.never_ends(position.state == first.state));
            }
            if count >= WATCHED_MOVES || self.watching > WATCHING_STEPS {
                self.hurry(&mut position)?;
            }
            if self.moves.len() >= forfeit_at {
                position = self.forfeit(position)?;
                forfeit_at = self.moves.len() + self.some_moves();
                continue;
            }
            let seat = pick_seat(position.table.to_move, &mut self.players);
            let chosen = pick(&position.legal_moves[seat.index()], &mut self.players).clone();
            // Of the later positions, ever fewer are probed.
            let is_probed = self.picks.below(1 + count.min(WATCHED_MOVES) as u32 / 2) == 0;
            let (chance, next) = (self.chance.clone(), self.make(&position, seat, chosen)?);
            if is_probed {
                let played = self.moves.pop();
                self.probe(&position, seat, &chance)?;
                self.moves.extend(played);
            }
            position = next;
        }
        Ok(position)
    }

    /// As often a few as a few dozen, to suit games of any length.
    fn some_moves(&mut self) -> usize {
        let most = 2 << self.picks.below(7);
        self.picks.below(most) as usize
    }

    fn never_ends(&mut self, is_unchanged: bool) -> Box<Fault> {
        let blame = |twin: &mut Twin<'_>| {
            Ok(if is_unchanged {
                twin.blame(Hook::Apply, "leaves the state as it began, so the game never ends; change `state` in place")
            } else {
                let problem = format!(
                    "still names a seat after {MOST_MOVES} random moves, and a server ends a match at 20000 events; \
                    return [] once the game is over, and add a rule that ends it, such as a limit on turns"
                );
                twin.blame(Hook::ToMove, &problem)
            })
        };
        self.watch(blame).unwrap_or_else(|fault| fault)
    }

    /// Makes a watched move.
    fn make(&mut self, before: &Position, seat: Seat, chosen: String) -> Result<Position> {
        self.moves.push(plays(seat, &chosen));
        let chance = self.chance.clone();
        let (step, made) = match self.game.play(&before.saved, seat, &json_move(chosen.clone()), &mut self.chance) {
            Err(GameError::Rejected(refusal)) => return Err(self.listed_but_refused(&refusal.to_string())),
            played => self.served(played)?,
        };
        let after = self.served(Position::after(self.game, step))?;
        let made = Some((chosen, made));
        self.repeat(Change { before: before.clone(), chance, seat, made, after: after.state.clone() })?;
        self.watch(|twin| repeat::position(twin, &after))?;
        Ok(after)
    }

    fn listed_but_refused(&mut self, sentence: &str) -> Box<Fault> {
        let problem = "refuses a move that `legalMoves` lists; accept it, or leave it out of the list";
        self.watch(|twin| Ok(twin.blame(Hook::Check, problem).with_detail(sentence))).unwrap_or_else(|fault| fault)
    }

    /// Takes out one seat, as when it resigns, or some that are to move, as when their time is up together.
    fn forfeit(&mut self, before: Position) -> Result<Position> {
        let table = &before.table;
        let seat = Seat(self.picks.below(self.seats.into()) as u8);
        let seats = if table.to_move.contains(seat) {
            table.to_move.iter().filter(|&other| other == seat || self.picks.below(4) == 0).collect()
        } else if self.served(self.game.can_forfeit(&before.saved, seat))? {
            SeatSet::only(seat)
        } else {
            SeatSet::only(pick_seat(table.to_move, &mut self.picks))
        };
        self.moves.push(seats.iter().map(|seat| format!("seat {} forfeits", seat.0)).collect::<Vec<_>>().join(", "));
        let chance = self.chance.clone();
        let step = self.game.forfeit(&before.saved, seats, &mut self.chance);
        let after = self.served(step.and_then(|step| Position::after(self.game, step)))?;
        if let (Some(seat), 1) = (seats.first(), seats.len()) {
            self.repeat(Change { before, chance, seat, made: None, after: after.state.clone() })?;
        }
        self.watch(|twin| repeat::position(twin, &after))?;
        Ok(after)
    }

    fn repeat(&mut self, change: Change) -> Result<()> {
        let has_check = self.has_check;
        self.watch(|twin| repeat::change(twin, &change, has_check))?;
        // Every change is as likely to be kept as any other.
        let place = self.picks.below(self.moves.len() as u32) as usize;
        if self.kept.len() < KEPT_CHANGES {
            self.kept.push((self.moves.len(), change));
        } else if place < KEPT_CHANGES {
            self.kept[place] = (self.moves.len(), change);
        }
        Ok(())
    }

    /// What earlier games have left behind must not reach this one, or its seed would not repeat it.
    fn load_anew(&mut self, purpose: Purpose) -> Result<()> {
        let discarded = self.game.with_hooks(purpose, |hooks| {
            hooks.discard();
            Ok(hooks.file_bytes() as u64)
        });
        self.probing += self.served(discarded)?;
        Ok(())
    }

    fn watch<T>(&mut self, work: impl FnOnce(&mut Twin<'_>) -> Result<T>) -> Result<T> {
        Twin::run(self.game, &mut self.watching, work)
    }

    fn served<T>(&self, result: std::result::Result<T, GameError>) -> Result<T> {
        result.map_err(|error| fault_of(self.game, error))
    }
}
