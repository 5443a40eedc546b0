//! Matches that are over, and what players and backends do with them.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Result, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use parlor_client::Client;
use parlor_client::v1::{ExportMatchRequest, ListMatchesRequest, Listing, TableSettings};
use parlor_proto::admin::v1::ExportPlayerRequest;
use parlor_proto::admin::v1::admin_service_client::AdminServiceClient;
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::pairs::{self, Pair};
use crate::{PAGE_SIZE, WIDTH, announce};

const GAMES: [&str; 3] = ["pachisi", "battle_sheep", "droid_rps"];
/// Long enough for the archive to take a match, or to erase a player.
const SETTLE: Duration = Duration::from_secs(3);
const REPEATS: usize = 5;

async fn end_one(pair: &Pair, number: usize) -> Result<String> {
    let id = pair.start(GAMES[number % GAMES.len()], TableSettings::default()).await?.id;
    pair.0[0].resign_match(&id).await?;
    Ok(id)
}

pub async fn ended(server: &Client, matches: usize) -> Result<Value> {
    let count = AtomicUsize::new(0);
    pairs::start_many(server, matches, async |pair| end_one(pair, count.fetch_add(1, Relaxed)).await.map(drop)).await?;
    Ok(json!({ "matches": matches }))
}

/// A player with a page of ended matches.
struct Veteran {
    client: Client,
    id: String,
    matches: Vec<String>,
}

pub async fn past(server: &Client, admin: String, key: &str, pairs: usize) -> Result<Value> {
    let made = stream::iter(0..pairs).map(async |_| {
        let pair = Pair::new(server).await?;
        let matches: Vec<_> = stream::iter(0..PAGE_SIZE).then(|number| end_one(&pair, number)).try_collect().await?;
        let [client, _] = pair.0;
        anyhow::Ok(Veteran { id: client.get_player(None).await?.id, client, matches })
    });
    let veterans: Vec<_> = made.buffer_unordered(WIDTH).try_collect().await?;
    let admin = AdminServiceClient::connect(admin).await?;
    sleep(SETTLE).await;

    let history = async |one: &Veteran| {
        let request = ListMatchesRequest { listing: Listing::History.into(), ..Default::default() };
        ensure!(one.client.list_matches(request).await?.matches.len() == PAGE_SIZE, "a page of history is short");
        Ok(())
    };
    println!("{}", each(&veterans, REPEATS, history).await?);
    let export = async |one: &Veteran| {
        let request = ExportMatchRequest { match_id: one.matches[0].clone(), ..Default::default() };
        Ok(one.client.export_match(request).await.map(drop)?)
    };
    println!("{}", each(&veterans, 10 * REPEATS, export).await?);
    let export_player = async |one: &Veteran| {
        let mut request = tonic::Request::new(ExportPlayerRequest { player_id: one.id.clone(), ..Default::default() });
        request.metadata_mut().insert("authorization", format!("Bearer {key}").parse()?);
        ensure!(admin.clone().export_player(request).await?.get_ref().matches.len() == PAGE_SIZE, "an export is short");
        Ok(())
    };
    println!("{}", each(&veterans, REPEATS, export_player).await?);
    let deleted = each(&veterans, 1, async |one| Ok(one.client.delete_account("").await?)).await;
    sleep(SETTLE).await;
    deleted
}

async fn each(veterans: &[Veteran], times: usize, call: impl AsyncFn(&Veteran) -> Result<()>) -> Result<Value> {
    announce();
    // So that the counters are read before the first call.
    sleep(Duration::from_millis(50)).await;
    let calls = veterans.iter().cycle().take(times * veterans.len());
    stream::iter(calls.map(Ok)).try_for_each_concurrent(4, |one| call(one)).await?;
    Ok(json!({ "calls": times * veterans.len() }))
}
