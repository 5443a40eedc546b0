//! Prints how well each level of bot plays a game's file, and for how long it thinks: `make bot-table-scripts`.
//!
//! Arguments: the files, and optionally `games=100`, `seed=1`, `options=JSON`, and `only=TEXT` for the rows that hold it.

use std::cmp::Ordering;
use std::error::Error;
use std::num::NonZero;
use std::time::Duration;

use cpu_time::ThreadTime;
use parlor_custom::{CustomGame, Source};
use parlor_engine::{Chance, FairChance, Level, Seat, Viewer};
use parlor_games::{Detail, Rules, Sight};
use parlor_proto::v1 as pb;

type Fallible<T> = Result<T, Box<dyn Error>>;

#[derive(Default)]
struct Tally {
    wins: u32,
    draws: u32,
    losses: u32,
    /// The bot's processor time for each move at which it had a choice.
    thoughts: Vec<Duration>,
}

fn main() -> Fallible<()> {
    let (mut games, mut seed, mut only) = (100_u32, 1_u64, String::new());
    let (mut options, mut files) = (pb::GameOptions::default(), Vec::new());
    for argument in std::env::args().skip(1) {
        match argument.split_once('=') {
            Some(("games", count)) => games = count.parse::<NonZero<u32>>()?.get(),
            Some(("seed", number)) => seed = number.parse()?,
            Some(("only", text)) => text.clone_into(&mut only),
            Some(("options", json)) => options.game = Some(pb::game_options::Game::Json(json.into())),
            _ => files.push(Source::read(argument.as_ref())?.load(None)?),
        }
    }
    println!("| Game | Level | Won-drawn-lost | Mean ms | Longest ms |\n|---|---|---|---|---|");
    for game in &files {
        for level in [Level::Hard, Level::Medium, Level::Easy] {
            let row = format!("{} | {level:?}", game.description()?.title);
            if row.contains(&only) {
                let mut tally = Tally::default();
                for round in 0..games {
                    let dice = FairChance::new(&seed.to_be_bytes(), [&round.to_be_bytes()[..]], 0);
                    tally.play(game, &options, Seat((round % 2) as u8), level, dice)?;
                }
                println!("| {row} | {} |", tally.columns());
            }
        }
    }
    Ok(())
}

impl Tally {
    /// One two-seat game against random play.
    fn play(
        &mut self,
        game: &CustomGame,
        options: &pb::GameOptions,
        own: Seat,
        level: Level,
        mut dice: FairChance,
    ) -> Fallible<()> {
        let mut step = game.start(2, options, &mut dice)?;
        while let Some(seat) = step.to_move.first() {
            let sight = Sight { viewer: Viewer::Seat(seat), detail: Detail::Moves, over: false };
            let mut moves = game.show(&step.game, sight)?.legal_moves;
            let chosen = if seat == own && moves.len() > 1 {
                let began = ThreadTime::now();
                let mut choices = game.bot(&step.game, seat, level, dice.below(u32::MAX).into())?;
                self.thoughts.push(began.elapsed());
                choices.swap_remove(0)
            } else {
                moves.swap_remove(dice.below(moves.len() as u32) as usize)
            };
            step = game.play(&step.game, seat, &chosen, &mut dice)?.0;
        }
        let places = step.places.ok_or("nobody is to move, yet the game has no result")?;
        match places[own.index()].cmp(&places[own.next(2).index()]) {
            Ordering::Less => self.wins += 1,
            Ordering::Equal => self.draws += 1,
            Ordering::Greater => self.losses += 1,
        }
        Ok(())
    }

    fn columns(&self) -> String {
        let Self { wins, draws, losses, thoughts } = self;
        let milliseconds = || thoughts.iter().map(|thought| 1e3 * thought.as_secs_f64());
        let (mean, longest) = (milliseconds().sum::<f64>() / thoughts.len() as f64, milliseconds().fold(0.0, f64::max));
        format!("{wins}-{draws}-{losses} | {mean:.1} | {longest:.1}")
    }
}
