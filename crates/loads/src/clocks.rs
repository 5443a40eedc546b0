//! Many turn clocks that run out at the same moment.

use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use parlor_client::v1::event::Kind;
use parlor_client::v1::{OnTimeout, StreamEventsRequest, TableSettings};
use parlor_client::{Client, Update};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until, timeout};

use crate::pairs::{self, Pair};
use crate::{WIDTH, announce};

/// The server is left alone for this long after the deadline, so that reading the results does not delay them.
const QUIET: Duration = Duration::from_secs(3);
/// A clock that is this late counts as lost.
const GIVE_UP: Duration = Duration::from_secs(60);

struct Clock {
    match_id: String,
    sequence: u32,
    deadline: SystemTime,
}

pub async fn run(server: &Client, matches: usize, lead: Duration) -> Result<Value> {
    let due = Instant::now() + lead;
    let clocks = pairs::start_many(server, matches, async |pair| set(pair, due).await).await?;
    announce();
    sleep_until(due + QUIET).await;

    let read = stream::iter(&clocks).map(|clock| timeout(GIVE_UP, lateness(server, clock)));
    let mut late: Vec<Duration> =
        read.buffer_unordered(WIDTH).map(|read| read.context("a clock never fired")?).try_collect().await?;
    late.sort_unstable();
    let deadlines = || clocks.iter().map(|clock| clock.deadline);
    let spread = deadlines().max().zip(deadlines().min()).and_then(|(last, first)| last.duration_since(first).ok());
    let ms = |time: Option<&Duration>| time.map(Duration::as_millis);
    Ok(json!({
        "fired": late.len(), "spread_ms": ms(spread.as_ref()), "p50_ms": ms(late.get(late.len() / 2)), "max_ms": ms(late.last()),
    }))
}

async fn set(pair: &Pair, due: Instant) -> Result<Clock> {
    let left = Duration::from_millis((due - Instant::now()).as_millis() as u64);
    ensure!(left >= Duration::from_secs(1), "the deadline came before all matches were set up; allow more seconds");
    let settings = TableSettings {
        turn_timeout: Some(left.try_into()?),
        on_timeout: OnTimeout::Forfeit.into(),
        ..Default::default()
    };
    let table = pair.start("pachisi", settings).await?;
    let deadline = table.position.and_then(|position| position.deadline).context("no clock runs")?.try_into()?;
    Ok(Clock { match_id: table.id, sequence: table.sequence, deadline })
}

/// By the server's own clock. The clock must have fired exactly once, and not early.
async fn lateness(server: &Client, clock: &Clock) -> Result<Duration> {
    let request = StreamEventsRequest {
        match_id: clock.match_id.clone(),
        after_sequence: Some(clock.sequence),
        ..Default::default()
    };
    let mut events = server.stream_events(request).await?;
    let mut fired = Vec::new();
    while let Some(Update::Event(event)) = events.next().await? {
        if matches!(event.kind, Some(Kind::Forfeited(forfeited)) if forfeited.timed_out) {
            fired.push(SystemTime::try_from(event.time.unwrap_or_default())?);
        }
    }
    ensure!(fired.len() == 1, "the clock of match {} fired {} times", clock.match_id, fired.len());
    fired[0].duration_since(clock.deadline).context("a clock fired early")
}
