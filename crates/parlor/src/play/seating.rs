//! From the flags to a seat: choosing a game, opening a table with its bots, or joining one.

use anyhow::{Context, Result, anyhow, ensure};
use parlor_games::{AnyGame, GAMES};
use parlor_proto::v1::{Access, CreateMatchRequest, ErrorReason, GameOptions, JoinMatchRequest, Match, TableSettings};
use serde_json::{Map, Value, json};

use super::Args;
use super::keyboard::Keyboard;
use crate::json::Json;
use crate::terminal::{plain, say, show};
use crate::venue::Venue;

/// The match as it was when this player gave its entropy; `None` if the player chose no game.
pub async fn sit_down(args: &Args, venue: &Venue, keyboard: &mut Keyboard) -> Result<Option<Match>> {
    venue.client.create_guest(&args.name).await?;
    if let Some(code) = &args.join {
        return join(venue, code).await.map(Some);
    }
    let game = match args.named_game.as_ref().or(args.game.as_ref()) {
        Some(typed) => Some(parlor_games::find(typed)?),
        None => ask_for_game(keyboard).await?,
    };
    let Some(game) = game else { return Ok(None) };
    open_table(args, venue, game).await.map(Some)
}

async fn ask_for_game(keyboard: &mut Keyboard) -> Result<Option<&'static dyn AnyGame>> {
    (1..).zip(GAMES).try_for_each(|(number, game)| say(format_args!("  {number}  {}", game.title())))?;
    loop {
        show(format_args!("Which game? (1 to {}) ", GAMES.len()))?;
        let Some(typed) = keyboard.line().await.filter(|typed| typed != "quit") else { return Ok(None) };
        let numbered = typed.parse::<usize>().ok().and_then(|number| GAMES.get(number.checked_sub(1)?).copied());
        if let Some(game) = numbered.or_else(|| parlor_games::find(&typed).ok()) {
            return Ok(Some(game));
        }
    }
}

async fn join(venue: &Venue, code: &str) -> Result<Match> {
    let client = &venue.client;
    let joined = client.join_match(JoinMatchRequest { invite_code: code.into(), ..Default::default() }).await;
    let table = match joined {
        Err(error) if matches!(error.reason(), Some(ErrorReason::MatchNotFound | ErrorReason::InvalidField)) => client
            .join(code)
            .await
            .map_err(|other| if other.reason() == Some(ErrorReason::MatchNotFound) { error } else { other })?,
        joined => joined?,
    };
    let Ok(game) = parlor_games::find(&table.game_id) else {
        client.leave_match(&table.id).await?;
        return Err(anyhow!("that table plays `{}`, which needs a newer parlor", table.game_id));
    };
    welcome(game)?;
    Ok(table)
}

async fn open_table(args: &Args, venue: &Venue, game: &dyn AnyGame) -> Result<Match> {
    let people = u32::from(args.friends) + 1;
    let seat_count = args.seats.map_or(people.max((*game.seats().start()).into()), u32::from);
    ensure!(people <= seat_count, "you and {} more need --seats {people} at least", args.friends);
    let turn_timeout = args.turn_timeout.unwrap_or_default().try_into().context("--turn-timeout is too long")?;
    let request = CreateMatchRequest {
        game_id: game.id().into(),
        seat_count,
        options: Some(options(game, &args.options)?),
        settings: Some(TableSettings {
            access: Access::Invited.into(),
            turn_timeout: Some(turn_timeout),
            ..Default::default()
        }),
        ..Default::default()
    };
    let client = &venue.client;
    // Joining again gives fresh entropy after the commitment, so the server cannot have chosen its seed to suit it.
    let table = client.join(&client.create_match(request).await?.id).await?;
    for seat in people..seat_count {
        client.add_bot(&table.id, args.level.into(), Some(seat)).await?;
    }
    welcome(game)?;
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
    Ok(table)
}

fn welcome(game: &dyn AnyGame) -> Result<()> {
    say(format_args!("\n{}. Type `any` for a random move, and `help` for more.", game.title()))
}

/// Reads `name` and `name=value` through the game's own proto.
fn options(game: &dyn AnyGame, typed: &[String]) -> Result<GameOptions> {
    let field = |option: &str| {
        let (name, value) = option.split_once('=').unwrap_or((option, "true"));
        (name.trim().replace('-', "_"), serde_json::from_str(value).unwrap_or_else(|_| Value::from(value.trim())))
    };
    let fields: Map<_, _> =
        typed.iter().filter(|option| !option.trim().is_empty()).map(|option| field(option)).collect();
    let defaults = game.options(None)?.to_line();
    GameOptions::from_json(&json!({ game.id(): fields }).to_string(), true)
        .map_err(|_| anyhow!("--options does not fit {}, whose options and defaults are {defaults}", game.title()))
}
