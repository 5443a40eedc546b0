//! Prints how well each level of bot plays each game, and for how long it thinks: `make bot-table`.
//!
//! Arguments, each optional: `games=400`, `seed=1`, and `only=TEXT` for the rows that hold the text.

use std::error::Error;
use std::time::Duration;

use cpu_time::ThreadTime;
use parlor_engine::{Chance, Level, QuickChance, Seat};
use parlor_games::{AnyGame, GAMES};
use parlor_proto::games::battle_sheep;
use parlor_proto::v1 as pb;

type Fallible<T> = Result<T, Box<dyn Error>>;

/// A bot, and its opponent: another bot, or random play.
const PAIRINGS: [(Level, Option<Level>); 5] = [
    (Level::Hard, None),
    (Level::Hard, Some(Level::Medium)),
    (Level::Medium, None),
    (Level::Medium, Some(Level::Easy)),
    (Level::Easy, None),
];

#[derive(Default)]
struct Tally {
    wins: u32,
    draws: u32,
    losses: u32,
    /// The first bot's processor time for each move at which it had a choice.
    thoughts: Vec<Duration>,
}

fn main() -> Fallible<()> {
    let (mut games, mut seed, mut only) = (400_u32, 1, String::new());
    for argument in std::env::args().skip(1) {
        match argument.split_once('=') {
            Some(("games", count)) => games = count.parse::<std::num::NonZero<u32>>()?.get(),
            Some(("seed", number)) => seed = number.parse()?,
            Some(("only", text)) => text.clone_into(&mut only),
            _ => return Err(format!("cannot read {argument}; use games=N, seed=N or only=TEXT").into()),
        }
    }
    println!("| Game | Pairing | Won-drawn-lost | Wins | 95 % interval | Mean ms | Longest ms |");
    println!("|---|---|---|---|---|---|---|");
    for (name, game, options) in tables() {
        for (level, opponent) in PAIRINGS {
            let against = opponent.map_or("random".to_owned(), |level| format!("{level:?}"));
            let row = format!("{name} | {level:?} v {against}");
            if row.contains(&only) {
                let (mut tally, mut dice) = (Tally::default(), QuickChance::new(seed));
                for round in 0..games {
                    tally.play(game, &options, Seat((round % 2) as u8), level, opponent, &mut dice)?;
                }
                println!("| {row} | {} |", tally.columns());
            }
        }
    }
    Ok(())
}

/// Every game with its default options, and Battle Sheep under its other end rule too.
fn tables() -> Vec<(String, &'static dyn AnyGame, pb::GameOptions)> {
    let play_out = pb::game_options::Game::BattleSheep(battle_sheep::v1::Options { play_out: true });
    let play_out = pb::GameOptions { game: Some(play_out) };
    let mut tables = Vec::new();
    for &game in GAMES.iter().filter(|game| game.seats().contains(&2)) {
        tables.push((game.title().to_owned(), game, pb::GameOptions::default()));
        if game.options(Some(&play_out)).is_ok() {
            tables.push((format!("{}, `play_out`", game.title()), game, play_out.clone()));
        }
    }
    tables
}

impl Tally {
    fn play(
        &mut self,
        game: &dyn AnyGame,
        options: &pb::GameOptions,
        own: Seat,
        level: Level,
        opponent: Option<Level>,
        dice: &mut QuickChance,
    ) -> Fallible<()> {
        let mut state = game.start(2, options, dice)?;
        while let Some(seat) = state.to_move().first() {
            let mut moves = state.legal_moves(seat);
            let level = if seat == own { Some(level) } else { opponent };
            let chosen = match level.and_then(|level| state.bot(seat, level, dice.below(u32::MAX).into())) {
                Some(think) => {
                    let began = ThreadTime::now();
                    let chosen = think();
                    if seat == own && moves.len() > 1 {
                        self.thoughts.push(began.elapsed());
                    }
                    chosen
                }
                None => moves.swap_remove(dice.below(moves.len() as u32) as usize),
            };
            state.play(seat, &chosen, dice)?;
        }
        let places = state.places().ok_or("nobody is to move, yet the game has no result")?;
        match places[own.index()].cmp(&places[own.next(2).index()]) {
            std::cmp::Ordering::Less => self.wins += 1,
            std::cmp::Ordering::Equal => self.draws += 1,
            std::cmp::Ordering::Greater => self.losses += 1,
        }
        Ok(())
    }

    fn columns(&self) -> String {
        let Self { wins, draws, losses, thoughts } = self;
        let games = f64::from(wins + draws + losses);
        let share = f64::from(*wins) / games;
        let [least, most] = wilson_interval(share, games).map(|bound| 100.0 * bound);
        let milliseconds = || thoughts.iter().map(|thought| 1e3 * thought.as_secs_f64());
        let (mean, longest) = (milliseconds().sum::<f64>() / thoughts.len() as f64, milliseconds().fold(0.0, f64::max));
        format!("{wins}-{draws}-{losses} | {:.1} % | {least:.1}–{most:.1} | {mean:.2} | {longest:.1}", 100.0 * share)
    }
}

/// The 95 % Wilson score interval, which stays honest near 0 and 1.
fn wilson_interval(share: f64, games: f64) -> [f64; 2] {
    let spread = 1.96_f64.powi(2) / games;
    let half = (spread * (share * (1.0 - share) + spread / 4.0)).sqrt();
    [-half, half].map(|side| (share + spread / 2.0 + side) / (1.0 + spread))
}
