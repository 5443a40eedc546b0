//! Erases deleted players from the archive. A deletion only leaves a record in the store, so it never waits for
//! PostgreSQL. That record hides the player's name, and stays due until the archive is clean.

use std::sync::Arc;

use futures_util::future::try_join_all;
use parlor_proto::v1::ErrorReason;
use parlor_store::{Commit, Due, Store};

use crate::archive::Archive;
use crate::base::clock::{self, Millis};
use crate::base::ids::{MatchId, PlayerId};
use crate::base::records::{self, Loaded};
use crate::base::refusal::Result;
use crate::base::telemetry::background_error;
use crate::jobs::{Jobs, LEASE};
use crate::matches::commands::Commands;
use crate::matches::follow_ups::{Attachment, unless_lost};
use crate::matches::model::Command;
use crate::matches::repository::ERASURE;
use crate::matches::stored::Erasure;

const PAGE: usize = 32;
/// The replica that ended a match may have a clock that is ahead.
const CLOCK_SKEW: Millis = 1_000;
/// While the archive is away, a try follows the last after a tenth of the wait so far, and at most this much later.
const LONGEST_PAUSE: Millis = 60_000;

pub(in crate::matches) struct Erasures {
    pub store: Arc<dyn Store>,
    pub archive: Arc<Archive>,
    pub commands: Arc<Commands>,
    pub attachment: Arc<dyn Attachment>,
}

impl Erasures {
    pub async fn begin(&self, player: PlayerId) -> Result<()> {
        let now = clock::now();
        records::update(&*self.store, &ERASURE.key(player.0), |loaded: &mut Loaded<Erasure>| {
            let erasure = Erasure { ended_by: now + CLOCK_SKEW };
            Ok((Some(Commit { due: Due::At(now), cleanup: true, ..loaded.put(&erasure) }), ()))
        })
        .await
    }

    pub fn register(self: &Arc<Self>, jobs: &mut Jobs) {
        jobs.on(ERASURE, "archive_erasure", self, |this, id| async move { this.go_on(PlayerId(id)).await });
    }

    async fn go_on(&self, player: PlayerId) -> Result<()> {
        let (loaded, now) = (Loaded::<Erasure>::read(&*self.store, ERASURE.key(player.0)).await?, clock::now());
        let erasure = loaded.value.unwrap_or_default();
        let again_at = |time| Commit { due: Due::At(time), cleanup: true, ..loaded.put(&erasure) };
        let commit = match self.erase_some(player, erasure.ended_by).await {
            Ok(true) => again_at(now),
            Ok(false) => loaded.delete(),
            Err(refusal) if refusal.reason == ErrorReason::ArchiveUnavailable => {
                background_error("archive_erasure", refusal);
                again_at(now + (now.saturating_sub(erasure.ended_by) / 10).clamp(LEASE / 3, LONGEST_PAUSE))
            }
            Err(refusal) => return Err(refusal),
        };
        Ok(self.store.commit(commit).await.map(drop)?)
    }

    /// Says whether there may be more.
    async fn erase_some(&self, player: PlayerId, ended_by: Millis) -> Result<bool> {
        let matches = self.archive.naming(player, ended_by, PAGE).await?;
        if !matches.is_empty() {
            try_join_all(matches.iter().map(|&id| self.erase(id, player))).await?;
            self.archive.unlist(player, &matches).await?;
        }
        Ok(matches.len() == PAGE)
    }

    async fn erase(&self, id: MatchId, player: PlayerId) -> Result<()> {
        unless_lost(self.commands.run(id, &Command::Forget(player)).await.map(drop))?;
        unless_lost(self.attachment.forget(id, player).await)
    }
}
