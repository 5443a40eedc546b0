//! The test kit: it plays a game at random, and holds it to the contract.
//!
//! Each game is played as a server plays it. A twin, which is a second copy of the game's code, then repeats each step
//! and tries out what was not played. A game depends only on its seed, its seats and its options, so it can be repeated.

mod difference;
mod imagined;
mod position;
mod repeat;
mod report;
mod trial;
mod twin;
mod unplayed;

use std::time::{Duration, Instant};

use parlor_games::{GameError, Rules};
use parlor_proto::v1 as pb;

pub use self::report::{Failure, Report, TableReport};
use self::trial::Trial;
use crate::CustomGame;

/// Unless a plan says how many games to play, each table size gets from 2 to 50, while steps and time last.
const LEAST_GAMES: u32 = 2;
const MOST_GAMES: u32 = 50;
const STEPS: u64 = 60_000_000;
const TIME: Duration = Duration::from_secs(10);

/// Which games to play. Start from the default, and set what should differ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan {
    /// The seed of the first game at each table size. Each later game takes the next number.
    pub seed: u64,
    /// How many games to play at each table size. By default, as many as take a few seconds.
    pub games: Option<u32>,
    /// The one table size to test. By default, every one.
    pub seats: Option<u8>,
    /// A JSON object to lay over the game's default options.
    pub options: Option<String>,
}

impl Default for Plan {
    fn default() -> Self {
        Self { seed: 1, games: None, seats: None, options: None }
    }
}

/// Plays the plan's games, and stops at the first fault. Nothing else should use `game` meanwhile.
pub fn test(game: &CustomGame, plan: &Plan) -> Result<Report, Failure> {
    let (mut report, options) = set_tables(game, plan)?;
    let (began, mut steps) = (Instant::now(), 0);
    for round in 0..plan.games.unwrap_or(MOST_GAMES) {
        if plan.games.is_none() && round >= LEAST_GAMES && (steps > STEPS || began.elapsed() > TIME) {
            break;
        }
        let seed = plan.seed.wrapping_add(round.into());
        for (table, options) in report.tables.iter_mut().zip(&options) {
            let mut trial = Trial::new(game, seed, table.seats, options);
            let played = trial.play().map_err(|fault| trial.failure(fault))?;
            table.count(&played);
            report.bots_search |= played.bots_search;
            steps += played.steps;
        }
    }
    Ok(report)
}

/// A report of no games yet, and the options of each of its tables.
fn set_tables(game: &CustomGame, plan: &Plan) -> Result<(Report, Vec<pb::GameOptions>), Failure> {
    let sizes = game.description().map_err(|error| Failure::Refused(error.to_string()))?.seats.clone();
    if plan.games == Some(0) {
        return Err(Failure::Refused("no game would be played; ask for 1 or more".into()));
    }
    if plan.seats.is_some_and(|seats| !sizes.contains(&seats)) {
        let (id, least, most) = (game.id(), sizes.start(), sizes.end());
        return Err(Failure::Refused(format!("{id} is not played at such a table; give {least} to {most} seats")));
    }
    let given = pb::GameOptions { game: plan.options.clone().map(pb::game_options::Game::Json) };
    let (mut report, mut all_options) = (Report::default(), Vec::new());
    for seats in sizes.filter(|&seats| plan.seats.is_none_or(|only| only == seats)) {
        match game.options(Some(&given), seats) {
            Ok(options) => {
                report.tables.push(TableReport::new(seats));
                all_options.push(options);
            }
            Err(GameError::Fault(fault)) => {
                return Err(Failure::Fault { fault, seed: plan.seed, seats, moves: vec![] });
            }
            Err(refusal) => report.refused.push((seats, refusal.to_string())),
        }
    }
    match report.refused.first() {
        Some((_, why)) if report.tables.is_empty() => Err(Failure::Refused(format!("the options are refused: {why}"))),
        _ => Ok((report, all_options)),
    }
}
