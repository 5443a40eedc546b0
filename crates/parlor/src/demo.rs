//! `parlor demo`: guests play one match of each game at random, through real gRPC calls.

use std::net::Ipv4Addr;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use console::{measure_text_width, style};
use futures_util::future::{try_join, try_join_all};
use parlor_client::{Client, LiveMatch, Update};
use parlor_games::{AnyGame, Catalog};
use parlor_proto::v1::event::Kind;
use parlor_proto::v1::{CreateMatchRequest, Event, ExportMatchRequest, Match};
use rand::seq::IndexedRandom;

use crate::board::{self, Scene};
use crate::remote::Remote;
use crate::terminal::{self, plain, say, show, window};
use crate::venue::{self, Venue};
use crate::verify;

/// Where the board cannot be redrawn, it is printed after this event and at the end.
const STILL_AT: u32 = 24;

#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(flatten)]
    remote: Remote,
    /// The pause before each move, such as 200ms [default: brisk on a terminal, and none elsewhere]
    #[arg(long, env = "PARLOR_PAUSE", value_name = "TIME", value_parser = humantime::parse_duration)]
    pause: Option<Duration>,
}

pub fn run(args: Args, _catalog: Catalog) -> Result<()> {
    terminal::run(venue::visit(&args.remote, (Ipv4Addr::LOCALHOST, 0).into(), async |venue| {
        tokio::select! {
            result = tour(&args, &venue) => result,
            Ok(()) = tokio::signal::ctrl_c() => bail!("interrupted"),
        }
    }))
}

async fn tour(args: &Args, venue: &Venue) -> Result<()> {
    let games = venue.client.list_games().await?;
    let whose = if venue.is_own { "a server of its own at " } else { "" };
    say(format_args!("Random moves over gRPC, on {whose}{}.", venue.url))?;
    for listed in games {
        match parlor_games::find(&listed.id) {
            Ok(game) => {
                play(args, venue, game).await.with_context(|| format!("the match of {} failed", game.title()))?
            }
            Err(_) => say(format_args!("\n{} is left out: it needs a newer parlor.", plain(&listed.title)))?,
        }
    }
    say("\nYour turn: `parlor play`.")
}

async fn play(args: &Args, venue: &Venue, game: &dyn AnyGame) -> Result<()> {
    let host = guest(venue, 0).await?;
    let table = host.create_match(CreateMatchRequest { game_id: game.id().into(), ..Default::default() }).await?;
    let mut others = Vec::new();
    for seat in 1..table.seats.len() as u32 {
        let other = guest(venue, seat).await?;
        other.join(&table.id).await?;
        others.push(other.follow(&table.id).await?);
    }
    say(format_args!("\n{} (match {})\n", style(game.title()).bold(), plain(&table.id)))?;

    let mut screen = Screen { drawn: 0 };
    let shown = take_turns(args, host.follow(&table.id).await?, |table, event| screen.update(table, event));
    try_join(shown, try_join_all(others.into_iter().map(|live| take_turns(args, live, |_, _| Ok(()))))).await?;

    let record = host.export_match(ExportMatchRequest { match_id: table.id, ..Default::default() }).await?;
    say(format_args!("Verified: {}.", verify::check(&record)?))
}

async fn guest(venue: &Venue, seat: u32) -> Result<Client> {
    let client = venue.client.anonymous();
    client.create_guest(&format!("Player {}", seat + 1)).await?;
    Ok(client)
}

async fn take_turns(
    args: &Args,
    mut live: LiveMatch,
    mut see: impl FnMut(&Match, Option<&Event>) -> Result<()>,
) -> Result<()> {
    while let Some(update) = live.next().await? {
        see(live.current(), if let Update::Event(event) = &update { Some(event) } else { None })?;
        if let Some(chosen) = live.legal_moves().choose(&mut rand::rng()).cloned() {
            let pause = args.pause.unwrap_or_else(|| usual_pause(live.current().sequence));
            if !pause.is_zero() {
                tokio::time::sleep(pause).await;
            }
            live.submit(chosen).await?;
        }
    }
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
