//! What the edge serves.

use std::sync::Arc;

use parlor_store::Store;

use crate::admin::Admin;
use crate::chat::Chat;
use crate::games::Games;
use crate::lobby::Lobby;
use crate::matches::Matches;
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
