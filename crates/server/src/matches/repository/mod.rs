//! The only code that reads or writes a match's record. This file holds the one retry loop: load, decide, commit.

mod archived;
mod finding;
mod moving;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use parlor_proto::v1::{ErrorReason, MatchState};
use parlor_store::{Change, Commit, Due, Outcome, Store, Version};

pub(super) use self::archived::ERASURE;
pub(super) use self::moving::Packing;
use super::last_commit::{LastCommits, Versioned};
use super::log::Log;
use super::model::{
    self, Announcement, Command, Context, Decision, Event, EventKind, InviteCode, Match, Policy, TableSpec, decide,
};
use super::{index, mapping};
use crate::archive::Archive;
use crate::base::clock::{self, Millis};
use crate::base::format::{self, UnknownFields};
use crate::base::ids::MatchId;
use crate::base::outages::Outages;
use crate::base::records::Attempts;
use crate::base::refusal::{Refusal, Result};
use crate::games::Games;
use crate::jobs::Uptime;

pub(crate) struct Repository {
    pub policy: Policy,
    pub archive: Option<Arc<Archive>>,
    /// When the archive was turned on, or 0 if no match is older than it.
    pub archiving_since: AtomicU64,
    pub(super) log: Log,
    pub(super) last_commits: LastCommits,
    store: Arc<dyn Store>,
    games: Arc<Games>,
    uptime: Arc<Uptime>,
    generation: AtomicU64,
}

/// A match after a command.
pub(super) struct Executed {
    pub table: Arc<Match>,
    /// What the command led to, now or when it was first sent.
    pub events: Vec<Event>,
    /// Whether anything was written now.
    pub committed: bool,
    /// What that write added to the outbox.
    pub announcements: Vec<Announcement>,
}

impl Executed {
    fn without_commit(table: Arc<Match>, events: Vec<Event>) -> Self {
        Self { table, events, committed: false, announcements: Vec::new() }
    }
}

impl Repository {
    pub(super) fn new(
        store: Arc<dyn Store>,
        archive: Option<Arc<Archive>>,
        games: Arc<Games>,
        uptime: Arc<Uptime>,
        policy: Policy,
    ) -> Self {
        let (log, generation) = (Log { store: store.clone(), archive: archive.clone() }, AtomicU64::new(0));
        let archiving_since = AtomicU64::new(clock::now());
        Self {
            policy,
            archive,
            archiving_since,
            generation,
            log,
            last_commits: LastCommits::default(),
            store,
            games,
            uptime,
        }
    }

    /// A number that changes when this replica changes any match, or reads one with newer play than it has seen.
    pub fn generation(&self) -> u64 {
        self.generation.load(Relaxed)
    }

    /// When retention will end the match or, once it is over, delete it.
    pub fn expiry(&self, table: &Match) -> Millis {
        model::expiry(table, &self.policy, &self.uptime.outages(clock::now()))
    }

    /// What a command would do, without storing it.
    pub(super) async fn try_out(&self, table: &Arc<Match>, command: &Command) -> Result<Decision> {
        let now = clock::now();
        let context = Context { now, tag: 1, policy: &self.policy, outages: &self.uptime.outages(now) };
        run_decide(table, command, context).await
    }

    /// Carries a command out, and no more. If the match does not exist, it is opened as `spec` says.
    pub(super) async fn execute(&self, id: MatchId, spec: Option<&TableSpec>, command: &Command) -> Result<Executed> {
        let housekeeping = matches!(command, Command::Tick | Command::ClearOutbox(_));
        let (mut attempts, mut unsure, mut refused) = (Attempts::default(), Vec::new(), None);
        let mut guess = match command {
            Command::Move(sent) => self.last_commits.take(id).filter(|guess| sent.is_from(guess.table.head)),
            _ => None,
        };
        loop {
            let guessed = guess.is_some();
            let found = if guessed { guess.take() } else { self.read(id).await? };
            let before = match (found, spec) {
                (Some(found), _) if housekeeping || !found.table.expired => found,
                (None, Some(spec)) => Box::pin(self.unopened(id, spec)).await?,
                (None, None) if !housekeeping => return Box::pin(self.execute_archived(id, command)).await,
                _ => return Err(not_found()),
            };
            if let Some(events) = self.log.done_before(&before.table, command, std::mem::take(&mut unsure)).await? {
                return Ok(Executed::without_commit(before.table, events));
            }
            if let Some((_, refusal)) = refused.take().filter(|(guess, _)| *guess == before.version) {
                return Err(refusal);
            }

            let (version, now) = (Version::random(), clock::now());
            let outages = self.uptime.outages(now);
            let context = Context { now, tag: version.0.get(), policy: &self.policy, outages: &outages };
            let (table, events) = match run_decide(&before.table, command, context).await {
                Ok(Decision { table, events }) => (Arc::new(table), events),
                // No commit would show that a refusal rests on a wrong guess.
                Err(refusal) if guessed => {
                    refused = Some((before.version, refusal));
                    continue;
                }
                Err(refusal) => return Err(refusal),
            };
            let due = model::next_due(&table, before.scheduled, now, &self.policy, &outages);
            let (is_tick, unchanged) = (matches!(command, Command::Tick), events.is_empty() && table == before.table);
            if unchanged && !is_tick {
                return Ok(Executed::without_commit(table, events));
            }
            let after = Versioned {
                table: table.clone(),
                version: Some(version),
                scheduled: due.unwrap_or(before.scheduled),
                indexed_as: table.state(),
                unknown: before.unknown.clone(),
            };
            let commit = Commit {
                due: due.map_or(Due::Keep, Due::At),
                cleanup: (housekeeping || matches!(command, Command::End(_))) && (table.is_over() || events.is_empty()),
                ..self.commit_of(&before, &after, version, &events)
            };
            // A tick also mends a due time or an index entry that no longer follows from the match.
            if unchanged && due.is_none() && commit.index.is_empty() {
                return Ok(Executed::without_commit(table, events));
            }
            if self.store.commit(commit).await? == Outcome::Committed {
                count(&table, &events);
                self.generation.fetch_add(1, Relaxed);
                self.last_commits.put(after);
                let mut announcements = table.outbox.announcements.clone();
                announcements.retain(|announcement| !before.table.outbox.announcements.contains(announcement));
                return Ok(Executed { table, events, committed: true, announcements });
            }
            unsure = events;
            attempts.after_conflict().await?;
        }
    }

    fn commit_of(&self, before: &Versioned, after: &Versioned, version: Version, events: &[Event]) -> Commit {
        let value = format::encode(&mapping::store_match(&after.table, after.scheduled), &after.unknown);
        let mut commit = Commit::new(after.table.id.key(), before.version, Change::Put { version, value });
        let none = UnknownFields::default();
        commit.append = events.iter().map(|event| format::encode(&mapping::store_event(event), &none)).collect();
        // Notices tell of an end once its ratings are counted.
        commit.notify = !events.is_empty() || before.table.awaits_ratings() != after.table.awaits_ratings();
        if !Event::is_one_move(events) {
            index::update(&mut commit, &before.table, &after.table);
        }
        index::update_state(&mut commit, before.indexed_as, &after.table);
        if self.archive.is_some() && after.table.is_over() {
            commit.index.push(index::for_archive(&after.table));
        }
        commit
    }

    async fn unopened(&self, id: MatchId, spec: &TableSpec) -> Result<Versioned> {
        self.games.keep(&spec.rules).await?;
        let mut seed = [0; 32];
        let no_seed = |error| Refusal::new(ErrorReason::Internal, format!("the system gave no random bytes: {error}"));
        getrandom::fill(&mut seed).map_err(no_seed)?;
        let table = Arc::new(spec.build(id, clock::now(), seed, InviteCode::new(id, rand::random())));
        Ok(Versioned {
            table,
            version: None,
            scheduled: 0,
            indexed_as: MatchState::Unspecified,
            unknown: UnknownFields::default(),
        })
    }

    /// Deletes an expired match that nothing refers to any more. After a conflict it just comes due again.
    pub(super) async fn delete(&self, id: MatchId) -> Result<()> {
        let Some(found) = self.read(id).await?.filter(|found| found.table.outbox.is_empty()) else { return Ok(()) };
        let unindex = index::last_entries(&found.table).chain([index::for_archive(&found.table)]).collect();
        let commit = Commit { unindex, ..Commit::new(id.key(), found.version, Change::Delete) };
        self.store.commit(commit).await.map(drop).map_err(Into::into)
    }
}

/// Decides where the game's code may run.
async fn run_decide(table: &Arc<Match>, command: &Command, context: Context<'_>) -> Result<Decision> {
    if table.rules.is_built_in() || !command.may_ask_the_game() {
        return decide(table, command, context);
    }
    let Context { now, tag, policy, outages } = context;
    let (before, command, policy, outages) = (table.clone(), command.clone(), *policy, Outages::clone(outages));
    let decision = move || decide(&before, &command, Context { now, tag, policy: &policy, outages: &outages });
    Box::pin(table.rules.run(decision)).await
}

fn count(table: &Match, events: &[Event]) {
    let (game, match_id) = (|| table.rules.id().clone(), table.id);
    for event in events {
        match &event.kind {
            EventKind::Moved { .. } => metrics::counter!("parlor_moves_total", "game" => game()).increment(1),
            EventKind::Started(_) => {
                tracing::debug!(%match_id, game = %game(), "match started");
                metrics::counter!("parlor_matches_started_total", "game" => game()).increment(1);
            }
            EventKind::Ended { outcome, .. } => {
                let reason = outcome.reason().as_str_name().trim_start_matches("END_REASON_");
                tracing::debug!(%match_id, game = %game(), reason, "match ended");
                metrics::counter!("parlor_matches_ended_total", "game" => game(), "reason" => reason).increment(1);
            }
            _ => {}
        }
    }
}

pub(super) fn not_found() -> Refusal {
    Refusal::new(ErrorReason::MatchNotFound, "there is no such match; check the id or invite code, or it has expired")
}
