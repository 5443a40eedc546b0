//! `parlor bench`: plays real matches as fast as they go, or at a pace, and reports throughput and latency.
//!
//! Nothing is retried here: any error or gap fails the run. Only the faults of a studio's game are counted instead.

mod bots;
mod feed;
mod idle;
mod pace;
mod player;
mod report;
mod spectators;
mod table;
mod wire;

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use clap::builder::BoolishValueParser;
use clap::value_parser;
use futures_util::{StreamExt, TryStreamExt, stream};
use nix::sys::resource::{Resource, getrlimit};
use parlor_games::Catalog;
use parlor_proto::v1::{CreateMatchRequest, Game};
use tokio::task::{JoinSet, LocalSet};
use tokio::time::{Instant, sleep_until};

use self::pace::Pace;
use self::player::{Lines, PATIENCE};
use self::report::{Progress, Tally};
use self::table::Table;
use crate::offer::{self, Offer};
use crate::remote::Remote;
use crate::terminal;
use crate::venue::{self, OwnServer};
use crate::verify::Rulebook;

/// How many tables are set up at a time.
const SETUP_WIDTH: usize = 16;
/// Files that the process needs besides its connections.
const SPARE_FILES: u64 = 64;
const USUAL_GAME: &str = "pachisi";
const MOST: i64 = 1_000_000;
const LONGEST: Duration = Duration::from_secs(7 * 24 * 60 * 60);

#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(flatten)]
    remote: Remote,
    /// Which game to play [default: the only one in --games-dir, or else pachisi]
    #[arg(long, env = "PARLOR_GAME")]
    game: Option<String>,
    /// A folder of game files. Without --server, they are played on a server of this command's own
    #[arg(long, env = "PARLOR_GAMES_DIR", value_name = "DIR")]
    games_dir: Option<PathBuf>,
    /// The game's options: a JSON object, or NAME and NAME=VALUE with commas between them
    #[arg(long, env = "PARLOR_OPTIONS", value_name = "OPTIONS", value_delimiter = ',')]
    options: Vec<String>,
    /// How many seats each table has [default: the fewest]
    #[arg(long, env = "PARLOR_SEATS", value_name = "N", value_parser = value_parser!(u32).range(1..=16))]
    seats: Option<u32>,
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
    /// Move by SubmitMove and follow by StreamEvents, as a browser does, instead of by Play
    #[arg(long, env = "PARLOR_UNARY", value_parser = BoolishValueParser::new())]
    unary: bool,
    /// Print the result as one line of JSON
    #[arg(long, env = "PARLOR_JSON", value_parser = BoolishValueParser::new())]
    json: bool,
}

/// What all the tasks of a run share. They run on one thread, to leave the other cores to the server.
struct Run {
    /// Opens each of its tables.
    table: CreateMatchRequest,
    lines: Lines,
    unary: bool,
    tally: Tally,
}

pub fn run(args: Args, catalog: Catalog) -> Result<()> {
    let rulebook = Rulebook { catalog, folder: args.games_dir.clone() };
    terminal::run(LocalSet::new().run_until(async {
        if args.games_dir.is_none() || args.remote.named().is_some() {
            return measure(&args, &args.remote, &rulebook).await;
        }
        venue::visit(&args.remote, OwnServer::private(&rulebook), async |venue| {
            report::note("measuring on a server of its own, whose store writes each move to disk");
            let own = Remote::at(&venue.url);
            tokio::select! {
                result = measure(&args, &own, &rulebook) => result,
                Ok(()) = tokio::signal::ctrl_c() => bail!("interrupted"),
            }
        })
        .await
    }))
}

async fn measure(args: &Args, remote: &Remote, rulebook: &Rulebook) -> Result<()> {
    let client = remote.client().patience(Duration::ZERO).call_timeout(PATIENCE).build()?;
    let table = args.table(&Offer::of(&client, &rulebook.catalog).await?, rulebook)?;
    drop(client);
    let (seats, lines) = (table.seat_count, Lines::new(remote, args.connections)?);
    allow_open_files(args.connection_count(seats, lines.servers()))?;
    let run = Rc::new(Run { table, lines, unary: args.unary, tally: Tally::new()? });

    let progress = Progress::setting_up(args.matches + args.idle_players.div_ceil(seats) + args.hard_bots);
    let mut background = JoinSet::new();
    for idlers in set_up(args.idle_players.div_ceil(seats), &progress, |number| idle::seat(&run, number)).await? {
        background.spawn_local(idlers);
    }
    let bots = set_up(args.hard_bots, &progress, |number| bots::seat(&run, remote, number)).await?;
    let tables = set_up(args.matches, &progress, |number| Table::open(&run, number, args.spectators)).await?;

    progress.measuring(args.seconds);
    let began = Instant::now();
    let end = began + args.seconds;
    for opponent in bots {
        background.spawn_local(opponent);
    }
    let mut playing = JoinSet::new();
    for (number, table) in (0..).zip(tables) {
        playing.spawn_local(table.play(Pace::new(args, number, began), end));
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
    ensure!(
        args.matches == 0 || run.tally.moves() + run.tally.faults() > 0,
        "no move was made; raise --seconds, or the pace"
    );
    run.tally.print(args, &run.table.game_id, began.elapsed())
}

async fn set_up<T, F>(count: u32, progress: &Progress, one: impl Fn(u32) -> F) -> Result<Vec<T>>
where
    F: Future<Output = Result<T>>,
{
    stream::iter(0..count).map(one).buffered(SETUP_WIDTH).inspect(|_| progress.advance()).try_collect().await
}

impl Args {
    fn table(&self, offer: &Offer, rulebook: &Rulebook) -> Result<CreateMatchRequest> {
        let game = self.game(offer, rulebook)?;
        let seat_count = self.seats.unwrap_or(game.min_seats).max(1);
        ensure!(self.hard_bots == 0 || seat_count > 1, "--hard-bots needs tables of two seats or more; give --seats");
        let options = (!self.options.is_empty()).then(|| offer::options(game, &self.options)).transpose()?;
        Ok(CreateMatchRequest { game_id: game.id.clone(), seat_count, options, ..Default::default() })
    }

    fn game<'a>(&self, offer: &'a Offer, rulebook: &Rulebook) -> Result<&'a Game> {
        match (&self.game, &self.games_dir) {
            (Some(typed), _) => offer.find(typed),
            (None, None) => offer.find(USUAL_GAME),
            (None, Some(folder)) => match offer.in_folder(rulebook)?[..] {
                [only] => Ok(only),
                [] => bail!("{} holds none of the server's games; give --game", folder.display()),
                ref several => bail!("give --game with one of {}", offer::ids(several.iter().copied())),
            },
        }
    }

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
