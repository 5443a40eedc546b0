//! Quick match. The queue promises a seat and a match id; whoever reaches that table first opens it. The queue holds
//! only hints, which each waiting table renews, so a replica that dies on the way costs nobody more than seconds.

use std::sync::Arc;

use futures_util::future::try_join_all;
use parlor_proto::v1::{self as pb, ErrorReason};
use parlor_store::Key;
use prost::Message;

use super::idempotency::{IdempotencyKeys, RequestId};
use super::keeping_apart::Party;
use super::queue::OFFER_PERIODS;
use super::queues::Queues;
use super::settings::ClientTables;
use super::stored::{Queue, QueuedPlayer, QueuedTable};
use super::tables::table_spec;
use crate::base::clock::{self, Millis};
use crate::base::ids::{self, Kind, MatchId, PlayerId};
use crate::base::records::Attempts;
use crate::base::refusal::{Refusal, Result, skip_unreadable};
use crate::games::Games;
use crate::jobs::Jobs;
use crate::matches::model::{Command, Joiner, Match, Occupant, Phase, SeatState, has_default_clock, queue_period};
use crate::matches::{Matches, TableKeeper, joiner};
use crate::players::{Players, Profile, Skill};

const QUEUE: Kind = Kind('q');

pub(crate) struct QuickMatch {
    pub(super) queues: Queues,
    pub(super) games: Arc<Games>,
    pub(super) players: Arc<Players>,
    pub(super) matches: Arc<Matches>,
    pub(super) keys: Arc<IdempotencyKeys>,
    pub(super) client_tables: ClientTables,
}

impl QuickMatch {
    pub async fn seat(&self, caller: &Profile, request: pb::QuickMatchRequest) -> Result<Arc<Match>> {
        self.client_tables.allow(request.rated)?;
        let (game, player) = (self.games.find(&request.game_id)?, caller.id);
        let pb::QuickMatchRequest { rated, turn_timeout, time_bank, increment, .. } = request;
        let settings = pb::TableSettings { rated, turn_timeout, time_bank, increment, ..pb::TableSettings::default() };
        let spec = table_spec(&game, request.seat_count, request.options, settings).await;
        // This request has the clock's fields at its top level.
        let spec = spec.map_err(|refusal| refusal.renaming("settings.", ""))?.quick();
        let request_id = RequestId::new(player, &request.request_id)?;
        let joiner = Joiner { only_waiting: true, ..joiner(caller, &game, request.entropy)? };
        if let Some(table) = self.keys.answered(request_id, player).await? {
            return self.merged_onward(table, player).await;
        }
        // A caller who is refused anyway must not be promised a seat that another could have.
        joiner.require_account(&spec.settings)?;
        self.matches.open_matches.require_room(player).await?;

        let (own, seats, mut party) = (queued(&joiner, Some(caller)), spec.seats.len(), Party::new([caller]));
        let queue = queue_of(game.id(), seats, &spec.settings, &spec.options);
        let (mut refused, mut attempts) = (Vec::new(), Attempts::default());
        loop {
            let fresh = MatchId::random();
            let place = self.change_queue_for(&mut party, &queue, |queue, party, now| {
                refused.iter().for_each(|&id| queue.withdraw(id));
                queue.place(own.clone(), seats, fresh, now, &|other| party.may_meet(other))
            });
            let place = place.await?;
            let mut id = place.table;
            if place.again
                && skip_unreadable(self.matches.repository.find_stored(id).await)?.is_some_and(|t| !t.is_waiting())
            {
                refused.push(id);
                continue;
            }
            if let Some(request_id) = request_id {
                id = self.keys.send_to(request_id, id, &refused).await?;
            }
            // An offer can outlast its table's stay in the store, and must not open that again.
            if id != fresh && skip_unreadable(self.matches.repository.has_moved(id).await)? {
                refused.push(id);
                continue;
            }
            match self.matches.commands.seat(id, Some(&spec), joiner.clone()).await {
                Err(refusal) if is_closed(&refusal) => refused.push(id),
                seated => return seated,
            }
            attempts.after_conflict().await?;
        }
    }

    /// The table at which the player sits now, if this one was merged into another.
    async fn merged_onward(&self, mut table: Arc<Match>, player: PlayerId) -> Result<Arc<Match>> {
        while let Phase::Closed { merged_into: Some(next), .. } = table.phase {
            match self.matches.repository.find(next).await? {
                Some(next) if next.participant(player).is_some() && next.created <= table.created => table = next,
                _ => break,
            }
        }
        Ok(table)
    }

    /// Closes a table to newcomers, seats its players at `into`, and then ends it, or opens it again if they did not
    /// fit. The first step is stored, so a merge that is cut off is taken up when the table next comes due.
    async fn merge(&self, id: MatchId, into: MatchId) -> Result<()> {
        let commands = &self.matches.commands;
        let table = commands.run(id, &Command::MergeInto(Some(into))).await?;
        let Phase::Waiting { merging_into: Some(into) } = table.phase else { return Ok(()) };
        let last = match commands.run(into, &Command::Join(party(&table).collect())).await {
            Ok(_) => Command::FinishMerge,
            Err(refusal) if is_closed(&refusal) || refusal.reason == ErrorReason::GameFault => Command::MergeInto(None),
            Err(refusal) => return Err(refusal),
        };
        commands.run(id, &last).await.map(drop)
    }

    pub(super) fn register(self: &Arc<Self>, jobs: &mut Jobs) {
        // This drops the lapsed offers, and the queue with the last of them.
        jobs.on(QUEUE, "queue", self, |this, id| async move {
            this.queues.change(&QUEUE.key(id), |_, _| Ok::<_, ()>(())).await.map(drop)
        });
    }

    /// Like [`Queues::change`], once the party knows whom it may meet there.
    async fn change_queue_for<T>(
        &self,
        party: &mut Party<'_>,
        key: &Key,
        mut change: impl FnMut(&mut Queue, &Party<'_>, Millis) -> T,
    ) -> Result<T> {
        loop {
            let changing = self.queues.change(key, |queue, now| match party.unread(queue) {
                unread if unread.is_empty() => Ok(change(queue, party, now)),
                unread => Err(unread),
            });
            match changing.await? {
                Ok(answer) => return Ok(answer),
                Err(unread) => party.read(&self.players, unread).await?,
            }
        }
    }
}

#[async_trait::async_trait]
impl TableKeeper for QuickMatch {
    /// Renews a table's offer while its players are there, and merges it into an older one that fits.
    async fn attend(&self, table: &Match) -> Result<()> {
        if let Some(into) = table.successor() {
            return self.merge(table.id, into).await;
        }
        let (joiners, period): (Vec<_>, _) = (party(table).collect(), queue_period(table, clock::now()));
        let ids: Vec<_> = joiners.iter().map(|one| one.player).collect();
        let profiles =
            try_join_all(ids.into_iter().map(async |id| skip_unreadable(self.players.profile(id).await))).await?;
        let players = joiners.iter().zip(&profiles).map(|(one, profile)| queued(one, profile.as_ref())).collect();
        let offered_until = clock::now() + OFFER_PERIODS * period;
        let offer = QueuedTable { match_id: table.id.to_bytes(), opened: table.created, offered_until, players };
        let mut waiting = Party::new(profiles.iter().flatten());
        let absence = self.matches.repository.policy.quick_patience / 2;
        let queue = queue_of(table.rules.id(), table.seats.len(), &table.settings, &table.options);
        let into = self.change_queue_for(&mut waiting, &queue, |queue, waiting, now| {
            // A table that its host has given a bot is no longer what the queue's callers ask for.
            let is_fit = |state: &SeatState| match state.occupant {
                Occupant::Person { .. } if !table.seats_need_keeping() => true,
                Occupant::Person { .. } => state.last_seen.is_some_and(|seen| now.saturating_sub(seen) <= absence),
                other => other.is_vacant(),
            };
            if !table.seats.iter().all(is_fit) {
                queue.withdraw(table.id);
                return None;
            }
            queue.renew(offer.clone(), table.seats.len(), now, &|other| waiting.may_meet(other))
        });
        // The table's own clock must not be put off for its queue.
        match skip_unreadable(into.await)? {
            Some(into) => self.merge(table.id, into).await,
            None => Ok(()),
        }
    }
}

/// Those who wait at a table, as they would sit down at another.
fn party(table: &Match) -> impl Iterator<Item = Joiner> {
    table.seats.iter().filter_map(|state| {
        let person = table.person(state.occupant)?;
        Some(Joiner {
            player: person.player,
            name: person.name.clone()?,
            guest: false,
            skill: person.skill.unwrap_or(Skill::START),
            seat: None,
            entropy: state.entropy.clone(),
            only_waiting: true,
        })
    })
}

fn queued(joiner: &Joiner, profile: Option<&Profile>) -> QueuedPlayer {
    let has_blocks = profile.is_some_and(|profile| profile.blocked().next().is_some());
    QueuedPlayer { id: joiner.player.to_bytes(), rating: joiner.skill.rating(), promised_until: 0, has_blocks }
}

/// Part of the stored format. The default clock is left out, as every version must find the same queue for it.
fn queue_of(game_id: &str, seats: usize, settings: &pb::TableSettings, options: &pb::GameOptions) -> Key {
    let (table, options, clock) =
        ([seats as u8, settings.rated.into()], options.encode_to_vec(), settings.encode_to_vec());
    let parts = [game_id.as_bytes(), &table, &options, &clock];
    QUEUE.key(ids::derive("queue", &parts[..if has_default_clock(settings) { 3 } else { 4 }]))
}

/// Whether a table that the queue offered has turned out to take nobody.
fn is_closed(refusal: &Refusal) -> bool {
    use ErrorReason::{ArchiveUnavailable, LimitReached, MatchFull, MatchNotFound, MatchOver};
    refusal.is_unreadable()
        || matches!(refusal.reason, MatchFull | MatchOver | MatchNotFound | ArchiveUnavailable | LimitReached)
}
