//! From the flags to a seat: choosing a game, opening a table with its bots, or joining one.

use anyhow::{Context, Result, bail, ensure};
use parlor_client::JsonMessage;
use parlor_proto::v1::{Access, CreateMatchRequest, ErrorReason, Game, JoinMatchRequest, Match, TableSettings};

use super::Args;
use super::keyboard::Keyboard;
use crate::board::json::label;
use crate::offer::{self, Offer};
use crate::terminal::{plain, say, show};
use crate::venue::Venue;
use crate::verify::Rulebook;

pub struct Seated {
    pub game: Game,
    /// The match as it was when this player gave its entropy.
    pub joined: Match,
    /// The match once its bots had sat down, and before any of them had moved.
    pub ready: Match,
}

/// `None` if the player chose no game.
pub async fn sit_down(
    args: &Args,
    venue: &Venue,
    rulebook: &Rulebook,
    keyboard: &mut Keyboard,
) -> Result<Option<Seated>> {
    venue.client.create_guest(&args.name).await?;
    let offer = Offer::of(&venue.client, &rulebook.catalog).await?;
    let in_folder = offer.in_folder(rulebook)?;
    if let Some(code) = &args.join {
        return join(venue, &offer, code).await.map(Some);
    }
    let game = match (args.named_game.as_ref().or(args.game.as_ref()), &in_folder[..]) {
        (Some(typed), _) => Some(offer.find(typed)?),
        (None, &[only]) => Some(only),
        (None, _) => {
            if in_folder.is_empty() && venue.is_own && args.games_dir.is_some() {
                say("--games-dir holds no .js file. `parlor game new ID` writes one.")?;
            }
            ask_for_game(&offer, keyboard).await?
        }
    };
    let Some(game) = game else { return Ok(None) };
    open_table(args, venue, game).await.map(Some)
}

async fn ask_for_game<'a>(offer: &'a Offer, keyboard: &mut Keyboard) -> Result<Option<&'a Game>> {
    let games = &offer.games;
    (1..).zip(games).try_for_each(|(number, game)| say(format_args!("  {number}  {}", plain(&game.title))))?;
    loop {
        show(format_args!("Which game? (1 to {}) ", games.len()))?;
        let Some(typed) = keyboard.line().await.filter(|typed| typed != "quit") else { return Ok(None) };
        let numbered = typed.parse::<usize>().ok().and_then(|number| games.get(number.checked_sub(1)?));
        let titled = || games.iter().find(|game| game.title.eq_ignore_ascii_case(&typed));
        if let Some(game) = numbered.or_else(|| offer.find(&typed).ok()).or_else(titled) {
            return Ok(Some(game));
        }
    }
}

async fn join(venue: &Venue, offer: &Offer, code: &str) -> Result<Seated> {
    let client = &venue.client;
    let joined = client.join_match(JoinMatchRequest { invite_code: code.into(), ..Default::default() }).await;
    let table = match joined {
        Err(error) if matches!(error.reason(), Some(ErrorReason::MatchNotFound | ErrorReason::InvalidField)) => client
            .join(code)
            .await
            .map_err(|other| if other.reason() == Some(ErrorReason::MatchNotFound) { error } else { other })?,
        joined => joined?,
    };
    let game = match offer.find(&table.game_id) {
        Ok(game) => game.clone(),
        // The table outlives its game's file.
        Err(_) if !table.game_version.is_empty() => Game { title: table.game_id.clone(), ..Game::default() },
        Err(_) => {
            client.leave_match(&table.id).await?;
            bail!("that table plays `{}`, which needs a newer parlor", table.game_id);
        }
    };
    welcome(&game, &table)?;
    Ok(Seated { game, joined: table.clone(), ready: table })
}

async fn open_table(args: &Args, venue: &Venue, game: &Game) -> Result<Seated> {
    let people = u32::from(args.friends) + 1;
    let seat_count = args.seats.map_or(people.max(game.min_seats), u32::from);
    ensure!(people <= seat_count, "you and {} more need --seats {people} at least", args.friends);
    let turn_timeout = args.turn_timeout.unwrap_or_default().try_into().context("--turn-timeout is too long")?;
    let time_bank = args.time_bank.map(TryInto::try_into).transpose().context("--time-bank is too long")?;
    let increment = args.increment.map(TryInto::try_into).transpose().context("--increment is too long")?;
    let request = CreateMatchRequest {
        game_id: game.id.clone(),
        seat_count,
        options: Some(offer::options(game, &args.options)?),
        settings: Some(TableSettings {
            access: Access::Invited.into(),
            turn_timeout: Some(turn_timeout),
            time_bank,
            increment,
            ..Default::default()
        }),
        ..Default::default()
    };
    let client = &venue.client;
    // Joining again gives fresh entropy after the commitment, so the server cannot have chosen its seed to suit it.
    let table = client.join(&client.create_match(request).await?.id).await?;
    let mut ready = table.clone();
    for seat in people..seat_count {
        ready = client.add_bot(&table.id, args.level.into(), Some(seat)).await?;
    }
    welcome(game, &table)?;
    if args.friends > 0 {
        say(format_args!(
            "\nA friend joins with:  parlor play --server {} --join {}",
            venue.url,
            plain(&table.invite_code)
        ))?;
        if venue.is_own && args.listen.ip().is_loopback() {
            say("That works on this machine only. For others, give --listen with your address.")?;
        }
    }
    Ok(Seated { game: game.clone(), joined: table, ready })
}

fn welcome(game: &Game, table: &Match) -> Result<()> {
    say(format_args!("\n{}. Type `any` for a random move, and `help` for more.", plain(&game.title)))?;
    match table.options.as_ref().and_then(JsonMessage::json_text) {
        None | Some("{}") => Ok(()),
        Some(options) => say(format_args!("Options: {}.", label(options))),
    }
}
