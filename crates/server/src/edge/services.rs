//! What the edge serves.

use std::sync::Arc;

use parlor_proto::v1::ErrorReason;
use parlor_store::Store;

use crate::admin::Admin;
use crate::base::refusal::Result;
use crate::chat::Chat;
use crate::games::Games;
use crate::lobby::Lobby;
use crate::matches::model::Submission;
use crate::matches::{Matches, StoredMove};
use crate::notices::Notices;
use crate::players::Players;
use crate::presence::Presence;
use crate::reports::Reports;

/// Everything behind the edge. `app.rs` assembles it.
pub(crate) struct Services {
    pub store: Arc<dyn Store>,
    pub games: Arc<Games>,
    pub players: Arc<Players>,
    pub matches: Arc<Matches>,
    pub presence: Arc<Presence>,
    pub chat: Arc<Chat>,
    pub reports: Arc<Reports>,
    pub notices: Arc<Notices>,
    pub lobby: Lobby,
    pub admin: Admin,
}

impl Services {
    /// Makes a move, by whichever call it came.
    pub(super) async fn submit(&self, typed_id: &str, submission: Submission) -> Result<StoredMove> {
        let player = submission.player;
        let stored = self.matches.commands.submit(typed_id, submission).await;
        // A deleted player has no move left to make, so only a refused one needs the check.
        if stored.as_ref().is_err_and(|refusal| refusal.reason != ErrorReason::StoreUnavailable) {
            Box::pin(self.players.caller(player)).await?;
        }
        stored
    }
}
