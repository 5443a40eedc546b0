//! What a `request_id` led to. A created match takes its id from it, so that takes no record. A quick match may lead to
//! someone else's table, so it is written down.

use std::sync::Arc;

use parlor_store::{Commit, Due, Key, Store};
use uuid::Uuid;

use super::stored::IdempotencyKey;
use crate::base::clock;
use crate::base::ids::{self, Kind, MatchId, PlayerId};
use crate::base::records::{self, Loaded};
use crate::base::refusal::Result;
use crate::base::text;
use crate::jobs::Jobs;
use crate::matches::Repository;
use crate::matches::model::Match;

const KIND: Kind = Kind('t');

/// One player's `request_id`.
#[derive(Clone, Copy)]
pub(super) struct RequestId(Uuid);

impl RequestId {
    pub fn new(player: PlayerId, given: &str) -> Result<Option<Self>> {
        text::check_size("request_id", given, text::MAX_REQUEST_ID)?;
        Ok((!given.is_empty()).then(|| Self(ids::derive("request", &[player.as_bytes(), given.as_bytes()]))))
    }

    pub fn match_id(self) -> MatchId {
        MatchId(self.0)
    }

    fn key(self) -> Key {
        KIND.key(self.0)
    }
}

pub(super) struct IdempotencyKeys {
    pub store: Arc<dyn Store>,
    pub repository: Arc<Repository>,
}

impl IdempotencyKeys {
    /// The match at which an earlier call with this id seated the player.
    pub async fn answered(&self, request_id: Option<RequestId>, player: PlayerId) -> Result<Option<Arc<Match>>> {
        let Some(request_id) = request_id else { return Ok(None) };
        let id = self.sent_to(request_id).await?.unwrap_or(request_id.match_id());
        Ok(self.repository.find(id).await?.filter(|table| table.participant(player).is_some()))
    }

    async fn sent_to(&self, request_id: RequestId) -> Result<Option<MatchId>> {
        let record = Loaded::<IdempotencyKey>::read(&*self.store, request_id.key()).await?.value;
        Ok(record.and_then(|record| MatchId::from_bytes(&record.match_id)))
    }

    /// The table that all calls with this id go to: the one written down unless it is among `refused`, else `offer`.
    pub async fn send_to(&self, request_id: RequestId, offer: MatchId, refused: &[MatchId]) -> Result<MatchId> {
        let due = Due::At(clock::now() + self.repository.policy.ended_retention);
        records::update(&*self.store, &request_id.key(), |loaded: &mut Loaded<IdempotencyKey>| {
            let noted = loaded.value.as_ref().and_then(|record| MatchId::from_bytes(&record.match_id));
            Ok(match noted.filter(|noted| !refused.contains(noted)) {
                Some(noted) => (None, noted),
                None => (Some(Commit { due, ..loaded.put(&IdempotencyKey { match_id: offer.to_bytes() }) }), offer),
            })
        })
        .await
    }

    pub fn register(self: &Arc<Self>, jobs: &mut Jobs) {
        jobs.on(KIND, "idempotency_key", self, |this, id| async move { this.expire(RequestId(id)).await });
        jobs.retention(KIND, "ended", self.repository.policy.ended_retention);
    }

    /// Deletes a key whose match is gone, or else looks again when the match may be.
    async fn expire(&self, request_id: RequestId) -> Result<()> {
        let table = match self.sent_to(request_id).await? {
            Some(id) => self.repository.find(id).await?,
            None => None,
        };
        let due = table.map(|table| match table.is_over() {
            true => self.repository.expiry(&table).max(clock::now()) + 1_000,
            false => clock::now() + self.repository.policy.ended_retention,
        });
        records::update(&*self.store, &request_id.key(), |loaded: &mut Loaded<IdempotencyKey>| {
            let keep = |(record, due)| Commit { due: Due::At(due), cleanup: true, ..loaded.put(record) };
            Ok((Some(loaded.value.as_ref().zip(due).map_or_else(|| loaded.delete(), keep)), ()))
        })
        .await
    }
}
