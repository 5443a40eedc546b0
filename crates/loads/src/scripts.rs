//! Loads for games in JavaScript: matches that loop, and reading the newest event of long matches.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures_util::future::try_join_all;
use parlor_client::v1::{CreateMatchRequest, ErrorReason, GameOptions, StreamEventsRequest, game_options};
use parlor_client::{Client, LiveMatch, Update};
use rand::seq::IndexedRandom;
use serde_json::{Value, json};

use crate::announce;
use crate::pairs::Pair;

/// A new match, followed from both seats.
async fn start(server: &Client, game: &str, options: Value) -> Result<[LiveMatch; 2]> {
    let Pair([host, guest]) = Pair::new(server).await?;
    let options = Some(GameOptions { game: Some(game_options::Game::Json(options.to_string())) });
    let id = host.create_match(CreateMatchRequest { game_id: game.into(), options, ..Default::default() }).await?.id;
    guest.join(&id).await?;
    let mut seats = [host.follow(&id).await?, guest.follow(&id).await?];
    for seat in &mut seats {
        seat.next().await?;
    }
    Ok(seats)
}

/// Keeps a move that loops under way in each match.
pub async fn loops(server: &Client, matches: usize, length: Duration) -> Result<Value> {
    let tables = try_join_all((0..matches).map(|_| start(server, "fill", json!({ "loop": true })))).await?;
    announce();
    let end = Instant::now() + length;
    let keep_failing = async |[mut first, _]: [LiveMatch; 2]| {
        let mut faults = 0;
        while Instant::now() < end {
            let refusal = first.submit(first.legal_moves()[0].clone()).await.err().context("a loop ended")?;
            ensure!(refusal.reason() == Some(ErrorReason::GameFault), refusal);
            faults += 1;
        }
        Ok(faults)
    };
    let faults: u32 = try_join_all(tables.into_iter().map(keep_failing)).await?.into_iter().sum();
    Ok(json!({ "faults": faults }))
}

/// Plays Crazy Eights up to move `moves` on `server`, and has a spectator read that event from `other`, which has
/// seen none of the play.
pub async fn reread(server: &Client, other: &str, matches: usize, moves: u32, reads: u32) -> Result<Value> {
    let play = async |_| {
        let mut seats = start(server, "crazy_eights", json!({ "target": 2000 })).await?;
        for _ in 0..moves {
            let mover =
                seats.iter_mut().find(|seat| !seat.legal_moves().is_empty()).context("the match ended early")?;
            mover.submit(mover.legal_moves().choose(&mut rand::rng()).cloned().unwrap_or_default()).await?;
            for seat in &mut seats {
                seat.next().await?;
            }
        }
        let table = seats[0].current();
        let after_sequence = Some(table.sequence - 1);
        anyhow::Ok(StreamEventsRequest { match_id: table.id.clone(), after_sequence, ..Default::default() })
    };
    let (requests, other) = (try_join_all((0..matches).map(play)).await?, Client::new(other)?);
    announce();
    let read = async |request: StreamEventsRequest| {
        for _ in 0..reads {
            let update = other.stream_events(request.clone()).await?.next().await?;
            ensure!(matches!(update, Some(Update::Event(_))), "no event was read");
        }
        Ok(())
    };
    try_join_all(requests.into_iter().map(read)).await?;
    Ok(json!({ "reads": matches * reads as usize }))
}
