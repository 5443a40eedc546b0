//! `parlor bench`: plays real matches as fast as they go, or at a pace, and reports throughput and latency.
//!
//! Nothing is retried here: any error or gap fails the run.

mod bots;
mod idle;
mod pace;
mod player;
mod report;
mod spectators;
mod table;
mod wire;

use std::rc::Rc;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::builder::BoolishValueParser;
use clap::value_parser;
use futures_util::{StreamExt, TryStreamExt, stream};
use nix::sys::resource::{Resource, getrlimit};
use parlor_games::Catalog;
use tokio::task::{JoinSet, LocalSet};
use tokio::time::{Instant, sleep_until};

use self::pace::Pace;
use self::player::Lines;
use self::report::{Progress, Tally};
use self::table::Table;
use crate::remote::Remote;
use crate::terminal;

/// How many tables are set up at a time.
const SETUP_WIDTH: usize = 16;
/// Files that the process needs besides its connections.
const SPARE_FILES: u64 = 64;
const MOST: i64 = 1_000_000;
const LONGEST: Duration = Duration::from_secs(7 * 24 * 60 * 60);

#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(flatten)]
    remote: Remote,
    /// Which game to play
    #[arg(long, env = "PARLOR_GAME", default_value = "pachisi")]
    game: String,
    /// How many matches run at a time; one that ends is replaced
    #[arg(long, env = "PARLOR_MATCHES", value_name = "N", default_value_t = 100, value_parser = value_parser!(u32).range(..=MOST))]
    matches: u32,
    /// How long to play
    #[arg(long, env = "PARLOR_SECONDS", value_name = "S", default_value = "10", value_parser = seconds)]
    seconds: Duration,
    /// Share this many connections to each server, as behind a gateway [default: one for each player]
    #[arg(long, env = "PARLOR_CONNECTIONS", value_name = "N", value_parser = value_parser!(u32).range(1..=MOST))]
    connections: Option<u32>,
    /// Think before each move, for a random time with this mean, such as 100ms
    #[arg(long, env = "PARLOR_THINK", value_name = "TIME", value_parser = think, conflicts_with = "rate")]
    think: Option<Duration>,
    /// Make this many moves a second in all, on a schedule; a late move's latency counts from when it was due
    #[arg(long, env = "PARLOR_RATE", value_name = "MOVES", value_parser = rate)]
    rate: Option<f64>,
    /// How many spectators watch each match
    #[arg(long, env = "PARLOR_SPECTATORS", value_name = "N", default_value_t = 0, value_parser = value_parser!(u32).range(..=MOST))]
    spectators: u32,
    /// How many more players sit at other tables with a stream open, and never move
    #[arg(long, env = "PARLOR_IDLE_PLAYERS", value_name = "N", default_value_t = 0, value_parser = value_parser!(u32).range(..=MOST))]
    idle_players: u32,
    /// How many HARD bots are kept thinking at other tables
    #[arg(long, env = "PARLOR_HARD_BOTS", value_name = "N", default_value_t = 0, value_parser = value_parser!(u32).range(..=MOST))]
    hard_bots: u32,
    /// Print the result as one line of JSON
    #[arg(long, env = "PARLOR_JSON", value_parser = BoolishValueParser::new())]
    json: bool,
}

/// What all the tasks of a run share. They run on one thread, to leave the other cores to the server.
struct Run {
    game_id: &'static str,
    seats: u32,
    lines: Lines,
    tally: Tally,
}

pub fn run(args: Args, _catalog: Catalog) -> Result<()> {
    terminal::run(LocalSet::new().run_until(measure(args)))
}

async fn measure(args: Args) -> Result<()> {
    let game = parlor_games::find(&args.game)?;
    let seats = u32::from(*game.seats().start());
    let lines = Lines::new(&args.remote, args.connections)?;
    allow_open_files(args.connection_count(seats, lines.servers()))?;
    let run = Rc::new(Run { game_id: game.id(), seats, lines, tally: Tally::new()? });

    let progress = Progress::setting_up(args.matches + args.idle_players.div_ceil(seats) + args.hard_bots);
    let mut background = JoinSet::new();
    for idlers in set_up(args.idle_players.div_ceil(seats), &progress, |number| idle::seat(&run, number)).await? {
        background.spawn_local(idlers);
    }
    let bots = set_up(args.hard_bots, &progress, |number| bots::seat(&run, &args.remote, number)).await?;
    let tables = set_up(args.matches, &progress, |number| Table::open(&run, number, args.spectators)).await?;

    progress.measuring(args.seconds);
    let began = Instant::now();
    let end = began + args.seconds;
    for opponent in bots {
        background.spawn_local(opponent);
    }
    let mut playing = JoinSet::new();
    for (number, table) in (0..).zip(tables) {
        playing.spawn_local(table.play(Pace::new(&args, number, began), end));
    }
    // The tables are kept until the report is out, so that whoever measures the server does not bill their closing.
    let finish = async {
        let mut finished = Vec::new();
        while let Some(table) = playing.join_next().await {
            finished.push(table??);
        }
        sleep_until(end).await;
        anyhow::Ok(finished)
    };
    let _tables = tokio::select! {
        finished = finish => finished?,
        Some(failed) = background.join_next() => match failed?? {},
        never = progress.show(&run.tally, began) => match never {},
    };
    drop(progress);
    ensure!(args.matches == 0 || run.tally.moves() > 0, "no move was made; raise --seconds, or the pace");
    run.tally.print(&args, run.game_id, began.elapsed())
}

async fn set_up<T, F>(count: u32, progress: &Progress, one: impl Fn(u32) -> F) -> Result<Vec<T>>
where
    F: Future<Output = Result<T>>,
{
    stream::iter(0..count).map(one).buffered(SETUP_WIDTH).inspect(|_| progress.advance()).try_collect().await
}

impl Args {
    fn connection_count(&self, seats: u32, servers: usize) -> u64 {
        let players = u64::from(self.matches) * u64::from(seats + self.spectators) + u64::from(self.idle_players);
        let shared = self.connections.map_or(u64::MAX, |each| u64::from(each) * servers as u64);
        players.min(shared) + u64::from(self.hard_bots)
    }
}

fn allow_open_files(connections: u64) -> Result<()> {
    crate::serve::raise_open_files_limit();
    ensure!(
        connections + SPARE_FILES <= getrlimit(Resource::RLIMIT_NOFILE)?.0,
        "{connections} connections need more open files than are allowed; raise `ulimit -n`, or use --connections"
    );
    Ok(())
}

fn seconds(typed: &str) -> Result<Duration, &'static str> {
    let bare = typed.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let time = bare.or_else(|| humantime::parse_duration(typed).ok());
    time.filter(|time| !time.is_zero() && *time <= LONGEST).ok_or("give seconds above 0, up to a week")
}

fn think(typed: &str) -> Result<Duration, &'static str> {
    let time = humantime::parse_duration(typed).ok();
    time.filter(|time| *time <= pace::LONGEST_PAUSE).ok_or("give a time such as 100ms, up to 2m")
}

fn rate(typed: &str) -> Result<f64, &'static str> {
    typed.trim().parse().ok().filter(|rate| (0.01..=1e7).contains(rate)).ok_or("give a number from 0.01 to 10000000")
}
