//! `parlor game test`: runs the test kit on a game.

use std::path::Path;

use anyhow::anyhow;
use parlor_custom::Source;
use parlor_custom::kit::{self, Failure, Plan};

use super::logs::Logs;
use crate::rust_games::RustGames;
use crate::terminal::{plain, say};

#[derive(clap::Args)]
pub struct Args {
    /// The game's .js file, or the id of a Rust game that this program has
    #[arg(value_name = "FILE|ID")]
    game: String,
    /// The seed of the first game at each table size; each later game takes the next number
    #[arg(long, value_name = "N", default_value_t = Plan::default().seed)]
    seed: u64,
    /// How many games to play at each table size; with 1, every move and log line is shown [default: a few seconds' worth]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    games: Option<u32>,
    /// Test only this table size
    #[arg(long, value_name = "N")]
    seats: Option<u8>,
    /// The table's options, such as '{"target": 50}'
    #[arg(long, value_name = "JSON")]
    options: Option<String>,
}

pub fn run(args: &Args, games: &RustGames) -> anyhow::Result<()> {
    let (logs, in_full) = (Logs::default(), args.games == Some(1));
    let mut plan = Plan::default();
    (plan.seed, plan.games, plan.seats, plan.options) = (args.seed, args.games, args.seats, args.options.clone());

    let tested = match games.unless_file(&args.game)? {
        Some(game) => Ok(kit::test(game, &plan)),
        None => {
            let game = Source::read(Path::new(&args.game))?.load(Some(logs.console(in_full)));
            game.map(|game| kit::test(&game, &plan))
        }
    };
    // A fault must decide the exit status even if nobody reads the output.
    logs.show().ok();
    let failure = match tested? {
        Ok(report) => return report.to_string().lines().try_for_each(|line| say(plain(line))),
        Err(failure) => failure,
    };
    let Failure::Fault { fault, seed, seats, .. } = &failure else { return Err(failure.into()) };
    let repeat = format!("To repeat it: {}", args.command_for(*seed, *seats));
    failure.game(in_full).iter().chain([&repeat]).try_for_each(|line| say(plain(line))).ok();
    Err(anyhow!("{fault}"))
}

impl Args {
    /// The command that plays one game again. A studio's own program has its own name.
    fn command_for(&self, seed: u64, seats: u8) -> String {
        let program = std::env::args_os().next().map_or("parlor".into(), |name| name.to_string_lossy().into_owned());
        let options = self.options.as_ref().map(|options| format!(" --options {}", quoted(&one_line(options))));
        let (program, game, options) = (quoted(&program), quoted(&self.game), options.unwrap_or_default());
        format!("{program} game test {game} --seed {seed} --seats {seats} --games 1{options}")
    }
}

/// JSON has line breaks and tabs only between its values.
fn one_line(json: &str) -> String {
    json.replace(['\n', '\r', '\t'], " ")
}

/// As one word of a shell.
fn quoted(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "_-./".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
