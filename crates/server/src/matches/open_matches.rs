//! A record per player of the matches that are not over and concern it. It bounds how many the player sits in, and
//! feeds its notices and listings. Its version also orders every change to the player's indexes.

use std::sync::Arc;

use parlor_proto::v1::{Access, ErrorReason};
use parlor_store::{Commit, Due, Key, Outcome, Store};

use super::index::Index;
use super::model::{Involvement, Match, Role};
use super::repository::Repository;
use super::stored;
use crate::base::clock::{self, Millis};
use crate::base::ids::{Kind, MatchId, PlayerId};
use crate::base::locks::KeyLocks;
use crate::base::records::{self, Attempts, Loaded};
use crate::base::refusal::{Refusal, Result};
use crate::jobs::{Jobs, LEASE};

const KIND: Kind = Kind('a');

/// The most invitations, and the most rematch offers, that wait for one player. A new one pushes the oldest out.
const MAX_OFFERS: usize = 100;

/// How long a place is held for a seat that is being taken.
const HOLD: Millis = 15_000;

/// A match that concerns a player.
pub(crate) struct OpenMatch {
    pub id: MatchId,
    pub created: Millis,
    pub game_id: String,
    pub playing: bool,
    pub invited: bool,
    pub hosts_for_friends: bool,
    /// It is not open to everyone, and so in no public index.
    pub closed: bool,
}

pub(crate) struct OpenMatches {
    store: Arc<dyn Store>,
    repository: Arc<Repository>,
    limit: u32,
    locks: KeyLocks,
}

impl OpenMatches {
    pub(super) fn new(store: Arc<dyn Store>, repository: Arc<Repository>, limit: u32) -> Self {
        Self { store, repository, limit, locks: KeyLocks::new() }
    }

    pub fn key(player: PlayerId) -> Key {
        KIND.key(player.0)
    }

    pub async fn of(&self, player: PlayerId) -> Result<Vec<OpenMatch>> {
        let open = self.confirmed(player).await?.into_iter().filter_map(|item| {
            let (id, invited) = (MatchId::from_bytes(&item.match_id)?, item.role() == stored::Role::Invited);
            let playing = item.role() == stored::Role::Playing;
            let stored::OpenMatch { created, game_id, hosts_for_friends, closed, .. } = item;
            Some(OpenMatch { id, created, game_id, playing, invited, hosts_for_friends, closed })
        });
        Ok(open.collect())
    }

    /// Refuses a player who sits in as many matches as one may.
    pub async fn require_room(&self, player: PlayerId) -> Result<()> {
        self.check_limit(self.confirmed(player).await?.iter())
    }

    /// Leaves out the places that are only held.
    async fn confirmed(&self, player: PlayerId) -> Result<Vec<stored::OpenMatch>> {
        let record = Loaded::<stored::OpenMatches>::read(&*self.store, Self::key(player)).await?.value;
        Ok(record.unwrap_or_default().items.into_iter().filter(|item| item.role() != stored::Role::None).collect())
    }

    fn check_limit<'a>(&self, items: impl Iterator<Item = &'a stored::OpenMatch>) -> Result<()> {
        let (now, limit) = (clock::now(), self.limit as usize);
        if items.filter(|item| item.role() == stored::Role::Playing || item.held_until > now).count() >= limit {
            let sentence = format!("you sit in {limit} matches, which is the limit; finish or leave one first");
            return Err(Refusal::new(ErrorReason::TooManyMatches, sentence));
        }
        Ok(())
    }

    /// Counts a match among the player's open ones before it sits down, so that racing calls cannot pass the limit.
    pub(super) async fn hold_place(&self, player: PlayerId, id: MatchId) -> Result<()> {
        let _lock = self.locks.lock(&Self::key(player)).await;
        records::update(&*self.store, &Self::key(player), |loaded: &mut Loaded<stored::OpenMatches>| {
            let (mut record, now) = (loaded.value.take().unwrap_or_default(), clock::now());
            let is_own = |item: &stored::OpenMatch| item.match_id == id.as_bytes();
            if record.items.iter().any(|item| is_own(item) && item.role() == stored::Role::Playing) {
                return Ok((None, ()));
            }
            self.check_limit(record.items.iter().filter(|item| !is_own(item)))?;
            let held_until = now + HOLD;
            match record.items.iter_mut().find(|item| is_own(item)) {
                Some(item) => item.held_until = held_until,
                None => {
                    record.items.push(stored::OpenMatch { match_id: id.to_bytes(), held_until, ..Default::default() })
                }
            }
            Ok((Some(put(loaded, &record, now)), ()))
        })
        .await
    }

    /// Brings the player's record and indexes into line with a match, and gives the match as it was read.
    ///
    /// The match is read after the record, and the record is always written, so a slow run cannot undo a later one.
    pub(super) async fn sync(&self, player: PlayerId, id: MatchId) -> Result<Option<Arc<Match>>> {
        let _lock = self.locks.lock(&Self::key(player)).await;
        let mut attempts = Attempts::default();
        loop {
            let mut loaded = Loaded::<stored::OpenMatches>::read(&*self.store, Self::key(player)).await?;
            let table = self.repository.read(id).await?.map(|found| found.table);
            let mut record = loaded.value.take().unwrap_or_default();
            record.items.retain(|item| item.match_id != id.as_bytes());
            let (mut index, mut unindex) = (Vec::new(), Vec::new());
            if let Some(table) = &table {
                let part = table.involvement(player);
                add(&mut record.items, table, part);
                for (own, wanted) in [(Index::Mine(player), part.mine), (Index::Left(player), part.named && !part.mine)]
                {
                    if wanted { &mut index } else { &mut unindex }.push(own.entry(table));
                }
            }
            let cleanup = table.as_ref().is_none_or(|table| table.is_over());
            let commit = Commit { notify: true, cleanup, index, unindex, ..put(&loaded, &record, clock::now()) };
            if self.store.commit(commit).await? == Outcome::Committed {
                return Ok(table);
            }
            attempts.after_conflict().await?;
        }
    }

    pub(super) fn register(self: &Arc<Self>, jobs: &mut Jobs) {
        jobs.on(KIND, "open_matches", self, |this, id| async move { this.drop_lapsed(PlayerId(id)).await });
    }

    /// Drops the places that were held in vain, and the record itself once it is empty.
    async fn drop_lapsed(&self, player: PlayerId) -> Result<()> {
        let now = clock::now();
        records::update(&*self.store, &Self::key(player), |loaded: &mut Loaded<stored::OpenMatches>| {
            let mut record = loaded.value.take().unwrap_or_default();
            record.items.iter_mut().filter(|item| item.held_until <= now).for_each(|item| item.held_until = 0);
            record.items.retain(|item| item.role() != stored::Role::None || item.held_until != 0);
            let commit = if record.items.is_empty() { loaded.delete() } else { put(loaded, &record, now) };
            Ok((Some(Commit { cleanup: true, ..commit }), ()))
        })
        .await
    }
}

fn add(items: &mut Vec<stored::OpenMatch>, table: &Match, part: Involvement) {
    let role = match part.role {
        None => return,
        Some(Role::Playing) => stored::Role::Playing,
        Some(Role::Invited) => stored::Role::Invited,
        Some(Role::OfferedRematch) => stored::Role::OfferedRematch,
    };
    items.push(stored::OpenMatch {
        match_id: table.id.to_bytes(),
        created: table.created,
        role: role.into(),
        hosts_for_friends: part.hosts_for_friends,
        held_until: 0,
        game_id: table.rules.id().to_string(),
        closed: table.settings.access() != Access::Everyone,
    });
    let is_offer = |item: &stored::OpenMatch| item.role() == role && role != stored::Role::Playing;
    if items.iter().filter(|item| is_offer(item)).count() > MAX_OFFERS
        && let Some(oldest) = items.iter().position(is_offer)
    {
        items.remove(oldest);
    }
}

/// An empty record stays for a while, so that its version still fences off a slow run.
fn put(loaded: &Loaded<stored::OpenMatches>, record: &stored::OpenMatches, now: Millis) -> Commit {
    let held = record.items.iter().map(|item| item.held_until).filter(|&until| until != 0).min();
    let due = held.or(record.items.is_empty().then_some(now + 2 * LEASE));
    Commit { due: due.map_or(Due::Never, Due::At), ..loaded.put(record) }
}
