//! Keeps a HARD bot thinking, by answering each of its moves at once. These tables count in no latency.

use std::convert::Infallible;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result};
use parlor_client::{Client, LiveMatch, Update};
use parlor_proto::v1::event::Kind;
use parlor_proto::v1::{BotLevel, EndReason, ErrorReason, Event};
use rand::seq::IndexedRandom;

use super::Run;
use super::player::PATIENCE;
use crate::remote::Remote;

/// Seats bot `number`, and returns its opponent's play.
pub async fn seat(
    run: &Rc<Run>,
    remote: &Remote,
    number: u32,
) -> Result<impl Future<Output = Result<Infallible>> + use<>> {
    let client = remote.client_for(&run.lines.address(number).to_string());
    let client = client.patience(Duration::ZERO).call_timeout(PATIENCE).build()?;
    client.create_guest("Bench").await?;
    let live = challenge(run, &client).await?;
    let run = run.clone();
    Ok(async move { oppose(&run, &client, live).await.context("a bot's opponent failed") })
}

async fn challenge(run: &Run, client: &Client) -> Result<LiveMatch> {
    let table = client.create_match(run.table.clone()).await?;
    for seat in 1..run.table.seat_count {
        client.add_bot(&table.id, BotLevel::Hard, Some(seat)).await?;
    }
    Ok(client.follow(&table.id).await?)
}

async fn oppose(run: &Run, client: &Client, mut live: LiveMatch) -> Result<Infallible> {
    loop {
        match live.next().await? {
            None => live = challenge(run, client).await?,
            Some(Update::Event(Event { kind: Some(Kind::Moved(moved)), .. })) if moved.automatic => {
                run.tally.count_bot_move();
            }
            Some(Update::Event(Event { kind: Some(Kind::Ended(ended)), .. }))
                if ended.outcome.as_ref().is_some_and(|outcome| outcome.reason() == EndReason::GameFault) =>
            {
                run.tally.count_fault();
            }
            Some(_) => {}
        }
        if let Some(chosen) = live.legal_moves().choose(&mut rand::rng()).cloned() {
            match live.submit(chosen).await {
                Err(error) if error.reason() == Some(ErrorReason::GameFault) => {
                    run.tally.count_fault();
                    client.leave_match(&live.current().id).await?;
                    live = challenge(run, client).await?;
                }
                made => drop(made?),
            }
        }
    }
}
