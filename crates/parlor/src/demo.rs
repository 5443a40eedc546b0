//! `parlor demo`: guests play one match of each game at random, through real gRPC calls.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use console::{measure_text_width, style};
use futures_util::future::try_join_all;
use parlor_client::{Client, LiveMatch, Update};
use parlor_games::Catalog;
use parlor_proto::v1::event::Kind;
use parlor_proto::v1::{CreateMatchRequest, ErrorReason, Event, ExportMatchRequest, Game, Match};
use rand::seq::IndexedRandom;

use crate::board::{self, Scene};
use crate::offer::Offer;
use crate::remote::Remote;
use crate::terminal::{self, plain, say, show, window};
use crate::venue::{self, OwnServer, Venue};
use crate::verify::{self, Rulebook};

/// Where the board cannot be redrawn, it is printed after this event and at the end.
const STILL_AT: u32 = 24;
/// Random moves may never end a studio's game, so its players leave after this event, or this long.
const LAST_EVENT: u32 = 200;
const LONGEST_MATCH: Duration = Duration::from_secs(20);

#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(flatten)]
    remote: Remote,
    /// A folder of game files: its own server offers them, and their matches are verified with them
    #[arg(long, env = "PARLOR_GAMES_DIR", value_name = "DIR")]
    games_dir: Option<PathBuf>,
    /// The pause before each move, such as 200ms [default: brisk on a terminal, and none elsewhere]
    #[arg(long, env = "PARLOR_PAUSE", value_name = "TIME", value_parser = humantime::parse_duration)]
    pause: Option<Duration>,
}

pub fn run(args: Args, catalog: Catalog) -> Result<()> {
    let rulebook = Rulebook { catalog, folder: args.games_dir.clone() };
    terminal::run(venue::visit(&args.remote, OwnServer::private(&rulebook), async |venue| {
        tokio::select! {
            result = tour(&args, &venue, &rulebook) => result,
            Ok(()) = tokio::signal::ctrl_c() => bail!("interrupted"),
        }
    }))
}

async fn tour(args: &Args, venue: &Venue, rulebook: &Rulebook) -> Result<()> {
    let mut offer = Offer::of(&venue.client, &rulebook.catalog).await?;
    let whose = if venue.is_own { "a server of its own at " } else { "" };
    say(format_args!("Random moves over gRPC, on {whose}{}.", venue.url))?;
    // Whoever has games of their own has come to see those.
    offer.games.sort_by_key(|game| game.version.is_empty());
    for game in &offer.games {
        let shown = show_match(args, venue, game, rulebook).await.map_err(|error| explain(error, game, rulebook));
        shown.with_context(|| format!("the match of {} failed", game.title))?;
    }
    for game in &offer.too_new {
        say(format_args!("\n{} is left out: it needs a newer parlor.", plain(&game.title)))?;
    }
    let folder = args.games_dir.as_ref().map(|folder| format!(" --games-dir {}", folder.display()));
    say(format_args!("\nYour turn: `parlor play{}`.", plain(&folder.unwrap_or_default())))
}

/// A server of its own keeps no log, to which a game's fault would point.
fn explain(error: anyhow::Error, game: &Game, rulebook: &Rulebook) -> anyhow::Error {
    let is_fault = error.downcast_ref().and_then(parlor_client::Error::reason) == Some(ErrorReason::GameFault);
    match is_fault.then(|| rulebook.file_of(&game.version)) {
        Some(Ok(Some(file))) => anyhow!("its code has a fault; look for it with `parlor game test {}`", file.name()),
        _ => error,
    }
}

async fn show_match(args: &Args, venue: &Venue, game: &Game, rulebook: &Rulebook) -> Result<()> {
    let host = guest(venue, 0).await?;
    let table = host.create_match(CreateMatchRequest { game_id: game.id.clone(), ..Default::default() }).await?;
    let rules = rulebook.rules_of(&table);
    let mut players = vec![host.clone()];
    for seat in 1..table.seats.len() as u32 {
        let other = guest(venue, seat).await?;
        other.join(&table.id).await?;
        players.push(other);
    }
    say(format_args!("\n{} (match {})\n", style(plain(&game.title)).bold(), plain(&table.id)))?;

    if !play(args, &players, &table).await? {
        try_join_all(players.iter().map(|player| player.leave_match(&table.id))).await?;
        say("That is enough of a long game, so the players leave.")?;
        if host.snapshot(&table.id).await?.outcome.is_none() {
            return say("Not verified: bots are still playing it to its end.");
        }
    }
    match rules {
        Ok(rules) => {
            let record = host.export_match(ExportMatchRequest { match_id: table.id, ..Default::default() }).await?;
            say(format_args!("Verified: {}.", verify::check(&record, &*rules)?))
        }
        Err(lack) => say(format_args!("Not verified: {}.", plain(&format!("{lack:#}")))),
    }
}

/// Shows the match as its host sees it. False if it is given up as too long.
async fn play(args: &Args, players: &[Client], table: &Match) -> Result<bool> {
    let is_bounded = !table.game_version.is_empty();
    let seats = try_join_all(players.iter().enumerate().map(async |(seat, player)| {
        let mut screen = (seat == 0).then_some(Screen { drawn: 0 });
        let mut live = player.follow(&table.id).await?;
        while let Some(update) = live.next().await? {
            if let Some(screen) = &mut screen {
                screen.update(live.current(), if let Update::Event(event) = &update { Some(event) } else { None })?;
            }
            if is_bounded && live.current().sequence >= LAST_EVENT {
                break;
            }
            move_at_random(args, &mut live).await?;
        }
        anyhow::Ok(live.current().outcome.is_some())
    }));
    tokio::select! {
        ended = seats => Ok(ended?.contains(&true)),
        () = tokio::time::sleep(LONGEST_MATCH), if is_bounded && args.pause.is_none() => Ok(false),
    }
}

async fn guest(venue: &Venue, seat: u32) -> Result<Client> {
    let client = venue.client.anonymous();
    client.create_guest(&format!("Player {}", seat + 1)).await?;
    Ok(client)
}

async fn move_at_random(args: &Args, live: &mut LiveMatch) -> Result<()> {
    let Some(chosen) = live.legal_moves().choose(&mut rand::rng()).cloned() else { return Ok(()) };
    let pause = args.pause.unwrap_or_else(|| usual_pause(live.current().sequence));
    if !pause.is_zero() {
        tokio::time::sleep(pause).await;
    }
    live.submit(chosen).await?;
    Ok(())
}

/// A match gathers speed, so that a short one can be followed and a long one does not drag.
fn usual_pause(sequence: u32) -> Duration {
    if window().is_some() { Duration::from_secs(4) / sequence.clamp(25, 400) } else { Duration::ZERO }
}

/// Redraws the board in place where it can.
struct Screen {
    /// How many lines the last frame took, if the next is to replace it.
    drawn: usize,
}

impl Screen {
    fn update(&mut self, table: &Match, event: Option<&Event>) -> Result<()> {
        let last = event.and_then(|event| if let Some(Kind::Moved(moved)) = &event.kind { Some(moved) } else { None });
        let picture = board::picture(table, Scene { seat: table.your_seat, last, ..Default::default() });
        let over = table.outcome.is_some();
        let caption =
            if over { Some(board::result(table)) } else { event.and_then(|event| board::narrate(table, event)) };
        let frame = format!("{}\n{}\n", picture.unwrap_or_default(), caption.unwrap_or_default());

        let height = frame.lines().count();
        let fits = window().is_some_and(|(rows, columns)| {
            height < rows && frame.lines().all(|line| measure_text_width(line) <= columns)
        });
        if !fits && !over && table.sequence != STILL_AT {
            return Ok(());
        }
        let erase = if self.drawn > 0 { format!("\x1b[{}A\x1b[J", self.drawn) } else { String::new() };
        self.drawn = if fits { height } else { 0 };
        show(format_args!("{erase}{frame}{}", if fits || over { "" } else { "\n" }))
    }
}
