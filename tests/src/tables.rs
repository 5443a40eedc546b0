//! Requests for the tables that tests open.

use std::time::Duration;

use parlor_proto::v1::{CreateMatchRequest, OnTimeout, TableSettings};

/// The id of each game.
pub const GAMES: [&str; 3] = ["battle_sheep", "pachisi", "droid_rps"];

/// A table with the default settings.
pub fn table(game: &str, seats: u32) -> CreateMatchRequest {
    CreateMatchRequest { game_id: game.to_owned(), seat_count: seats, ..Default::default() }
}

/// A table with these settings.
pub fn table_with(game: &str, seats: u32, settings: TableSettings) -> CreateMatchRequest {
    CreateMatchRequest { settings: Some(settings), ..table(game, seats) }
}

/// Settings with this clock. Zero turns it off.
pub fn clock(turn_timeout: Duration, on_timeout: OnTimeout) -> TableSettings {
    let turn_timeout = turn_timeout.try_into().ok();
    TableSettings { turn_timeout, on_timeout: on_timeout.into(), ..Default::default() }
}
