//! `parlor play`: a person plays any game in the terminal, against bots or friends.

mod chat;
mod entry;
mod keyboard;
mod menu;
mod seating;
mod sitting;
mod typed;

use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use console::style;
use parlor_client::Client;
use parlor_games::{Catalog, Rules};
use parlor_proto::v1::{BotLevel, ExportMatchRequest, Match};

use self::chat::Chat;
use self::keyboard::Keyboard;
use self::seating::Seated;
use self::sitting::Sitting;
use crate::remote::Remote;
use crate::terminal::{self, plain, say};
use crate::venue::{self, OwnServer, Venue};
use crate::verify::{self, Rulebook};

/// Someone who wants to go does not wait for a server that is away.
const FAREWELL: Duration = Duration::from_secs(3);
const UNSOUND: &str = "the match's record is not sound";

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Which game, such as pachisi [default: the only one in --games-dir, or else ask]
    #[arg(value_name = "GAME")]
    named_game: Option<String>,
    /// The same as GAME
    #[arg(long, env = "PARLOR_GAME")]
    game: Option<String>,
    #[command(flatten)]
    remote: Remote,
    /// A folder of game files: its own server offers them, and the match is verified with them
    #[arg(long, env = "PARLOR_GAMES_DIR", value_name = "DIR")]
    games_dir: Option<PathBuf>,
    /// The name that others see
    #[arg(long, env = "PARLOR_NAME", default_value = "Guest")]
    name: String,
    /// Join a friend's table by its invite code, or an open one by its match id
    #[arg(long, env = "PARLOR_JOIN", value_name = "CODE")]
    join: Option<String>,
    /// Keep this many seats for friends, and show the code that they join with
    #[arg(long, env = "PARLOR_FRIENDS", value_name = "N", default_value_t = 0)]
    friends: u8,
    /// How many seats the table has; bots take those left over [default: the fewest]
    #[arg(long, env = "PARLOR_SEATS", value_name = "N")]
    seats: Option<u8>,
    /// How well the bots play
    #[arg(long, env = "PARLOR_LEVEL", default_value = "medium")]
    level: Level,
    /// The game's options: a JSON object, or NAME and NAME=VALUE with commas between them, such as must_hit
    #[arg(long, env = "PARLOR_OPTIONS", value_name = "OPTIONS", value_delimiter = ',')]
    options: Vec<String>,
    /// The time for each decision, after which a bot makes it, such as 30s [default: no clock]
    #[arg(long, env = "PARLOR_TURN_TIMEOUT", value_name = "TIME", value_parser = humantime::parse_duration)]
    turn_timeout: Option<Duration>,
    /// Each player's time for the whole match, such as 10m. Whoever runs out forfeits [default: no bank]
    #[arg(long, env = "PARLOR_TIME_BANK", value_name = "TIME", value_parser = humantime::parse_duration)]
    time_bank: Option<Duration>,
    /// Added to a player's bank after each turn, such as 5s
    #[arg(long, env = "PARLOR_INCREMENT", value_name = "TIME", value_parser = humantime::parse_duration, requires = "time_bank")]
    increment: Option<Duration>,
    /// Without --server, where this command's own server listens for friends
    #[arg(long, env = "PARLOR_LISTEN", value_name = "IP:PORT", default_value = "127.0.0.1:0")]
    listen: SocketAddr,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
enum Level {
    Easy,
    Medium,
    Hard,
}

impl From<Level> for BotLevel {
    fn from(level: Level) -> Self {
        match level {
            Level::Easy => Self::Easy,
            Level::Medium => Self::Medium,
            Level::Hard => Self::Hard,
        }
    }
}

pub fn run(args: Args, catalog: Catalog) -> Result<()> {
    ensure!(args.join.is_none() || args.remote.named().is_some(), "--join needs --server, with your friend's server");
    let rulebook = Rulebook { catalog, folder: args.games_dir.clone() };
    let own = OwnServer { games: &rulebook, listen: args.listen, console: Some(Arc::new(log)) };
    terminal::run(venue::visit(&args.remote, own, async |venue| {
        let mut match_id = None;
        let result = tokio::select! {
            result = play(&args, &venue, &rulebook, &mut match_id) => result,
            Ok(()) = tokio::signal::ctrl_c() => say(""),
        };
        if let Some(match_id) = match_id {
            // If this fails, the table's own clock or retention clears the seat.
            tokio::time::timeout(FAREWELL, venue.client.leave_match(&match_id)).await.ok();
            return result.and_then(|()| say("You left the match."));
        }
        result
    }))
}

/// Shows what a game logs, or a fault of its code. The prefix keeps it from passing for Parlor's own words.
fn log(text: &str) {
    let prefix = style("game:").for_stderr().dim();
    let lines: String = text.lines().map(|line| format!("{prefix} {}\n", plain(&line.replace('\t', "  ")))).collect();
    io::stderr().write_all(lines.as_bytes()).ok();
}

/// `held` names the match in which a seat is held, for as long as there is one to leave.
async fn play(args: &Args, venue: &Venue, rulebook: &Rulebook, held: &mut Option<String>) -> Result<()> {
    let mut keyboard = Keyboard::open();
    let seated = seating::sit_down(args, venue, rulebook, &mut keyboard).await?;
    let Some(Seated { game, joined: table, ready }) = seated else { return Ok(()) };
    *held = Some(table.id.clone());
    // Now, as the file may be saved again during the match.
    let rules = rulebook.rules_of(&table);
    let live = venue.client.follow_from(ready).await?;
    let chat = Chat::open(&venue.client, &table.id).await;
    if !Sitting::new(&venue.client, live, &mut keyboard, game.partial_legal_moves).play(chat).await? {
        return Ok(());
    }
    *held = None;
    check_fairness(&venue.client, &table, rules).await?;
    if venue.is_own && args.friends > 0 {
        say("Press Enter to stop the server, once your friends have seen the end.")?;
        keyboard.line().await;
    }
    Ok(())
}

/// Replays the record, and holds it against what this player saw on sitting down.
async fn check_fairness(client: &Client, seated: &Match, rules: Result<Arc<dyn Rules>>) -> Result<()> {
    let request = ExportMatchRequest { match_id: seated.id.clone(), invite_code: seated.invite_code.clone() };
    let record = client.export_match(request).await.context("cannot fetch the match's record to check it")?;
    let ended = record.r#match.as_ref().context("the match's record holds no match")?;
    let commitment = verify::revealed_commitment(ended).context(UNSOUND)?;
    let seen = seated.fairness.clone().unwrap_or_default();
    ensure!(seen.commitment == commitment, "the match's commitment is not the one shown at its start");
    let used = ended.fairness.clone().unwrap_or_default().entropies;
    let given = seated.your_seat.and_then(|seat| seen.entropies.get(seat as usize));
    ensure!(given.is_none_or(|given| used.contains(given)), "the match's chance left out this player's entropy");
    let id = plain(&seated.id);
    match rules {
        Ok(rules) => say(format_args!("Match {id} verified: {}.", verify::check(&record, &*rules).context(UNSOUND)?)),
        Err(lack) => say(format_args!(
            "The seed of match {id} is the one committed to, but its moves are not checked: {}.",
            plain(&format!("{lack:#}"))
        )),
    }
}
