//! Players who sit at a running match with a stream open, and never move.

use std::convert::Infallible;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use futures_util::future::{select_all, try_join_all};
use parlor_proto::v1::{OnTimeout, TableSettings};

use super::player::Player;
use super::{LONGEST, Run};

/// Outlasts any run, and then clears the table away.
const CLOCK: Duration = LONGEST.saturating_mul(2);

/// Fills table `number`, and returns what keeps its streams read.
pub async fn seat(run: &Run, number: u32) -> Result<impl Future<Output = Result<Infallible>> + use<>> {
    let players = Player::for_table(run, number).await?;
    let settings = TableSettings {
        turn_timeout: Some(CLOCK.try_into()?),
        on_timeout: OnTimeout::Forfeit.into(),
        ..Default::default()
    };
    let match_id = Player::start_match(run, &players, settings).await?;
    let mut feeds = try_join_all(players.iter().map(|player| player.follow(&match_id, !run.unary))).await?;
    Ok(async move {
        let _connections = players;
        select_all(feeds.iter_mut().map(|feed| Box::pin(feed.advance()))).await.0.context("an idle player failed")?;
        bail!("something happened in match {match_id}, where nobody moves")
    })
}
