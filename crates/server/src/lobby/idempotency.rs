//! What a `request_id` led to. A new match takes its id from it, so that takes no record. It is written down for a quick
//! match, which may lead to someone else's table, and wherever there is an archive: an id must not be used twice there,
//! and opening a table must not wait to ask.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use parlor_store::{Commit, Due, Key, Store};
use uuid::Uuid;

use super::stored::IdempotencyKey;
use crate::base::clock::{self, Millis};
use crate::base::ids::{self, Kind, MatchId, PlayerId};
use crate::base::records::{self, Loaded};
use crate::base::refusal::Result;
use crate::base::text;
use crate::jobs::Jobs;
use crate::matches::Repository;
use crate::matches::model::Match;

const KIND: Kind = Kind('t');

/// With an archive, a key is kept this long, and for as long as its match is not over.
const LIFE: Millis = 24 * 60 * 60_000;

/// A `request_id` of one player's, or of the backend's.
#[derive(Clone, Copy)]
pub(crate) struct RequestId(Uuid);

impl RequestId {
    pub fn new(player: PlayerId, given: &str) -> Result<Option<Self>> {
        text::check_size("request_id", given, text::MAX_REQUEST_ID)?;
        Ok((!given.is_empty()).then(|| Self(ids::derive("request", &[player.as_bytes(), given.as_bytes()]))))
    }

    pub fn of_backend(given: &str) -> Result<Option<Self>> {
        text::check_size("request_id", given, text::MAX_REQUEST_ID)?;
        Ok((!given.is_empty()).then(|| Self(ids::derive("arranged match", &[given.as_bytes()]))))
    }

    fn match_id(self) -> MatchId {
        MatchId(self.0)
    }

    fn key(self) -> Key {
        KIND.key(self.0)
    }
}

pub(crate) struct IdempotencyKeys {
    pub store: Arc<dyn Store>,
    pub repository: Arc<Repository>,
}

impl IdempotencyKeys {
    /// The match that an earlier call with this id led to.
    pub async fn find(&self, request_id: Option<RequestId>) -> Result<Option<Arc<Match>>> {
        let Some(request_id) = request_id else { return Ok(None) };
        let key = Loaded::<IdempotencyKey>::read(&*self.store, request_id.key()).await?.value.unwrap_or_default();
        let (repository, now) = (&self.repository, clock::now());
        match MatchId::from_bytes(&key.match_id) {
            Some(id) if repository.archive.as_ref().is_some_and(|archive| key.time + archive.after <= now) => {
                repository.find(id).await
            }
            // It is too young to have moved, but may never have been opened.
            Some(id) => repository.find_if_reachable(id).await,
            // A match from before the archive has no key.
            None if now < repository.archiving_since.load(Relaxed) + LIFE => {
                repository.find_if_reachable(request_id.match_id()).await
            }
            None => repository.find_stored(request_id.match_id()).await,
        }
    }

    /// The match at which an earlier call with this id seated the player.
    pub async fn answered(&self, request_id: Option<RequestId>, player: PlayerId) -> Result<Option<Arc<Match>>> {
        Ok(self.find(request_id).await?.filter(|table| table.participant(player).is_some()))
    }

    /// The id for a new match, which is the same for all calls with this `request_id`.
    pub async fn new_match(&self, request_id: Option<RequestId>) -> Result<MatchId> {
        match request_id {
            None => Ok(MatchId::random()),
            Some(request_id) if self.repository.archive.is_none() => Ok(request_id.match_id()),
            Some(request_id) => self.send_to(request_id, MatchId::random(), &[]).await,
        }
    }

    /// The table that all calls with this id go to: the one written down unless it is among `refused`, else `offer`.
    pub async fn send_to(&self, request_id: RequestId, offer: MatchId, refused: &[MatchId]) -> Result<MatchId> {
        let key = IdempotencyKey { match_id: offer.to_bytes(), time: clock::now() };
        records::update(&*self.store, &request_id.key(), |loaded: &mut Loaded<IdempotencyKey>| {
            let noted = loaded.value.as_ref().and_then(|record| MatchId::from_bytes(&record.match_id));
            Ok(match noted.filter(|noted| !refused.contains(noted)) {
                Some(noted) => (None, noted),
                None => (Some(Commit { due: Due::At(key.time + self.life()), ..loaded.put(&key) }), offer),
            })
        })
        .await
    }

    fn life(&self) -> Millis {
        let retention = self.repository.policy.ended_retention;
        if self.repository.archive.is_some() { retention.min(LIFE) } else { retention }
    }

    pub fn register(self: &Arc<Self>, jobs: &mut Jobs) {
        jobs.on(KIND, "idempotency_key", self, |this, id| async move { this.expire(RequestId(id)).await });
        jobs.retention(KIND, "ended", self.repository.policy.ended_retention);
    }

    /// Deletes a key that has served its time, or else looks again when it may have. A conflict leaves it due.
    async fn expire(&self, request_id: RequestId) -> Result<()> {
        let (loaded, now) = (Loaded::<IdempotencyKey>::read(&*self.store, request_id.key()).await?, clock::now());
        let mut key = loaded.value.clone().unwrap_or_default();
        let table = match MatchId::from_bytes(&key.match_id) {
            Some(id) => self.repository.find_stored(id).await?,
            None => None,
        };
        key.time = if key.time == 0 { now } else { key.time };
        let due = match table {
            Some(table) if !table.is_over() => Some(now + self.life()),
            _ if self.repository.archive.is_some() => Some(key.time + self.life()).filter(|&end| end > now),
            table => table.map(|table| self.repository.expiry(&table).max(now) + 1_000),
        };
        let commit = match due.filter(|_| loaded.value.is_some()) {
            Some(due) => Commit { due: Due::At(due), cleanup: true, ..loaded.put(&key) },
            None => loaded.delete(),
        };
        Ok(self.store.commit(commit).await.map(drop)?)
    }
}
