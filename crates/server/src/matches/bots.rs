//! Has bots and stand-ins move. They think off the async threads, a bounded number at once.
//!
//! The replica that commits a move starts on the bot's answer at once. If that takes longer than a lease, the match
//! comes due, and other replicas queue it too. So a move that has waited is leased before any thought is spent on it.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use parlor_engine::Level;
use parlor_proto::v1::{self as pb, ErrorReason};
use tokio::sync::Semaphore;

use super::follow_ups::FollowUps;
use super::model::{Command, Match};
use super::repository::Repository;
use crate::base::ids::MatchId;
use crate::base::refusal::{Refusal, Result};
use crate::base::telemetry::background_error;

/// A move that has waited less than this is done before its match can come due.
const SHORT_WAIT: Duration = Duration::from_secs(1);

/// So many moves per thread may talk to the store or wait for the thread, which then never idles.
const UNDER_WAY: usize = 4;

pub(super) struct Bots {
    repository: Arc<Repository>,
    follow_ups: FollowUps,
    under_way: Semaphore,
    threads: Semaphore,
    /// The matches that a task of this replica is moving in, and whether each was woken again meanwhile.
    busy: Mutex<HashMap<MatchId, bool>>,
}

impl Bots {
    pub fn new(repository: Arc<Repository>, follow_ups: FollowUps, threads: usize) -> Self {
        let (under_way, threads) = (Semaphore::new(threads * UNDER_WAY), Semaphore::new(threads));
        Self { repository, follow_ups, under_way, threads, busy: Mutex::default() }
    }

    /// Sees to it that this replica moves for the table's bots. `contested` says that another may be doing so too.
    pub fn wake(self: &Arc<Self>, table: &Arc<Match>, contested: bool) {
        if table.bot_turn().is_none() {
            return;
        }
        match self.busy.lock().entry(table.id) {
            Entry::Occupied(mut woken) => *woken.get_mut() = true,
            Entry::Vacant(entry) => {
                entry.insert(false);
                tokio::spawn(self.clone().run(table.id, (!contested).then(|| table.clone())));
            }
        }
    }

    async fn run(self: Arc<Self>, id: MatchId, mut own: Option<Arc<Match>>) {
        loop {
            // In a task of its own, so that not even a panic leaves the match marked as busy.
            match tokio::spawn(self.clone().play(id, own.take())).await {
                Ok(Err(refusal)) if refusal.reason != ErrorReason::MatchNotFound => background_error("bot", refusal),
                Err(error) if error.is_panic() => background_error("bot", error),
                _ => {}
            }
            let mut busy = self.busy.lock();
            if busy.insert(id, false) != Some(true) {
                busy.remove(&id);
                return;
            }
        }
    }

    /// Moves until no bot is to move. `own` is the match as this replica has just committed it.
    async fn play(self: Arc<Self>, id: MatchId, mut own: Option<Arc<Match>>) -> Result<()> {
        loop {
            let (queued, gauge) = (Instant::now(), metrics::gauge!("parlor_bot_queue"));
            gauge.increment(1);
            let place = self.under_way.acquire().await;
            gauge.decrement(1);
            let table = match own.filter(|_| queued.elapsed() < SHORT_WAIT) {
                Some(table) => table,
                None => match self.repository.execute(id, None, &Command::LeaseBotMove).await? {
                    leased if leased.committed => leased.table,
                    _ => return Ok(()),
                },
            };
            let Some(command) = self.think(&table).await? else { return Ok(()) };
            // A studio's game may take long over the move, which must not hold up the bots of others.
            let place = place.ok().filter(|_| table.rules.is_built_in());
            let moved = self.repository.execute(id, None, &command).await?;
            drop(place);
            if moved.table.bot_turn().is_none() {
                self.follow_ups.run(&moved).await;
                return Ok(());
            }
            own = moved.committed.then_some(moved.table);
        }
    }

    async fn think(&self, table: &Arc<Match>) -> Result<Option<Command>> {
        let Some((seat, turn)) = table.bot_turn() else { return Ok(None) };
        let level = match table.seat(seat).occupant.bot() {
            Some(pb::BotLevel::Easy) => Level::Easy,
            Some(pb::BotLevel::Hard) => Level::Hard,
            _ => Level::Medium,
        };
        let (table, game) = (table.clone(), table.saved_game()?);
        let thought = move || table.ask(|rules| rules.bot(&game, seat, level, rand::random()));
        let _thread = self.threads.acquire().await;
        metrics::counter!("parlor_bot_decisions_total").increment(1);
        let choices = match tokio::task::spawn_blocking(thought).await {
            Ok(Err(refusal)) if refusal.reason == ErrorReason::GameFault => Vec::new(),
            thought => thought.map_err(|_| Refusal::new(ErrorReason::Internal, "a bot failed"))??,
        };
        Ok(Some(Command::BotMove { seat, since: turn.since, choices }))
    }
}
