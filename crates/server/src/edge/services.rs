//! What the edge serves.

use std::sync::Arc;

use parlor_store::Store;

use crate::admin::Admin;
use crate::games::Games;
use crate::lobby::Lobby;
use crate::matches::Matches;
use crate::players::Players;

/// Everything behind the edge. `app.rs` assembles it.
pub(crate) struct Services {
    pub store: Arc<dyn Store>,
    pub games: Arc<Games>,
    pub players: Arc<Players>,
    pub matches: Arc<Matches>,
    pub lobby: Lobby,
    pub admin: Admin,
}
