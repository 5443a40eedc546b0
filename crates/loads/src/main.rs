//! The special loads behind `make bench`. As `parlor bench` does, each prints one line of JSON when it is done and
//! fails on any error, and one that is timed says `measuring` on stderr once it is set up.

mod clocks;
mod crowd;
mod history;
mod pairs;
mod presence;
mod scripts;
mod shootout;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::{Parser, Subcommand};
use futures_util::{StreamExt, TryStreamExt, stream};
use parlor_client::Client;
use parlor_client::v1::{ListMatchesRequest, Listing, QuickMatchRequest, TableSettings};
use serde_json::{Value, json};

/// How many calls are in flight at a time.
const WIDTH: usize = 32;
const PAGE_SIZE: usize = 20;

#[derive(Parser)]
struct Args {
    #[arg(long)]
    server: String,
    #[command(subcommand)]
    load: Load,
}

#[derive(Subcommand)]
enum Load {
    /// Stores running matches in which nobody moves
    Stock { game: String, matches: usize },
    /// Reads the first page of the running matches, again and again
    List { pages: usize },
    /// Measures `moves` moves in each match, after its first `skip`, all of them tied shootouts in Droid RPS
    Shootout { matches: usize, skip: u32, moves: u32 },
    /// Starts matches whose clocks all run out `seconds` from now, and reports how late they fired
    Clocks { matches: usize, seconds: u64 },
    /// Keeps making moves that loop, in the game of bench/games
    Loops { matches: usize, seconds: f64 },
    /// Plays Crazy Eights for `moves` moves, and reads each match's last event `reads` times from the `other` replica
    Reread { other: String, matches: usize, moves: u32, reads: u32 },
    /// Keeps players online for `seconds`, with a stream of notices each
    Idle { players: usize, seconds: f64 },
    /// Brings one player online, whose `friends` listen on the `other` replica
    Arrival { other: String, friends: usize },
    /// Players who do all that people do, at their pace. It says `measuring` and what was done, at the end of each phase
    Crowd(crowd::Plan),
    /// Quick matches for `players` guests, who all ask at once
    Rush { players: usize },
    /// Opens matches of each built-in game with a `request_id`, and resigns them at once
    Ended { matches: usize },
    /// Gives `pairs` of players a past. Then it reads their history, exports matches, exports them through the `admin`
    /// API with `key`, and deletes them, with a line for each of the four
    Past { admin: String, key: String, pairs: usize },
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let args = Args::parse();
    let server = Client::builder(&args.server).patience(Duration::ZERO).build()?;
    let result = match args.load {
        Load::Stock { game, matches } => stock(&server, &game, matches).await?,
        Load::List { pages } => list(&server, pages).await?,
        Load::Shootout { matches, skip, moves } => shootout::run(&server, matches, skip, moves).await?,
        Load::Clocks { matches, seconds } => clocks::run(&server, matches, Duration::from_secs(seconds)).await?,
        Load::Loops { matches, seconds } => {
            scripts::loops(&server, matches, Duration::try_from_secs_f64(seconds)?).await?
        }
        Load::Reread { other, matches, moves, reads } => {
            scripts::reread(&server, &other, matches, moves, reads).await?
        }
        Load::Idle { players, seconds } => {
            presence::idle(&server, players, Duration::try_from_secs_f64(seconds)?).await?
        }
        Load::Arrival { other, friends } => presence::arrival(&server, &Client::new(&other)?, friends).await?,
        Load::Crowd(plan) => crowd::run(&args.server, plan).await?,
        Load::Rush { players } => rush(&server, players).await?,
        Load::Ended { matches } => history::ended(&server, matches).await?,
        Load::Past { admin, key, pairs } => history::past(&server, admin, &key, pairs).await?,
    };
    println!("{result}");
    Ok(())
}

fn announce() {
    eprintln!("measuring");
}

async fn stock(server: &Client, game: &str, matches: usize) -> Result<Value> {
    let settings = TableSettings { turn_timeout: Some(Duration::from_secs(86_400).try_into()?), ..Default::default() };
    pairs::start_many(server, matches, async |pair| pair.start(game, settings).await.map(drop)).await?;
    Ok(json!({ "matches": matches }))
}

async fn list(server: &Client, pages: usize) -> Result<Value> {
    let request =
        ListMatchesRequest { listing: Listing::Watchable.into(), page_size: PAGE_SIZE as i32, ..Default::default() };
    announce();
    let read = stream::iter(0..pages).map(Ok).try_for_each_concurrent(WIDTH, async |_| {
        let listed = server.list_matches(request.clone()).await?.matches.len();
        ensure!(listed == PAGE_SIZE, "a page held {listed} matches, not {PAGE_SIZE}");
        Ok(())
    });
    read.await.map(|()| json!({ "pages": pages }))
}

async fn rush(server: &Client, players: usize) -> Result<Value> {
    const AT_ONCE: usize = 256;
    let guests: Vec<_> = (0..players).map(|_| server.anonymous()).collect();
    stream::iter(&guests)
        .map(|guest| guest.create_guest("Bench"))
        .buffer_unordered(WIDTH)
        .try_collect::<Vec<_>>()
        .await?;
    announce();
    let (request, began) = (QuickMatchRequest { game_id: "pachisi".into(), ..Default::default() }, Instant::now());
    let seated = stream::iter(&guests).map(|guest| guest.quick_match(request.clone())).buffer_unordered(AT_ONCE);
    seated.try_for_each(async |_| Ok(())).await?;
    Ok(json!({ "players": players, "seconds": began.elapsed().as_secs_f64() }))
}
