//! Opening a new table.

use std::sync::Arc;

use parlor_proto::v1 as pb;

use super::idempotency::{IdempotencyKeys, RequestId};
use super::settings::ClientTables;
use crate::base::refusal::Result;
use crate::games::{GameVersion, Games};
use crate::matches::model::{Match, TableSpec};
use crate::matches::{Matches, joiner};
use crate::players::Profile;

pub(crate) struct Tables {
    pub(super) games: Arc<Games>,
    pub(super) matches: Arc<Matches>,
    pub(super) keys: Arc<IdempotencyKeys>,
    pub(super) client_tables: ClientTables,
}

impl Tables {
    pub async fn create(&self, caller: &Profile, request: pb::CreateMatchRequest) -> Result<Arc<Match>> {
        let settings = request.settings.unwrap_or_default();
        self.client_tables.allow(settings.rated)?;
        let game = self.games.find(&request.game_id)?;
        let spec = table_spec(&game, request.seat_count, request.options, settings).await?;
        let request_id = RequestId::new(caller.id, &request.request_id)?;
        let joiner = joiner(caller, &game, request.entropy)?;
        if let Some(table) = self.keys.answered(request_id, caller.id).await? {
            return Ok(table);
        }
        let id = self.keys.new_match(request_id).await?;
        self.matches.commands.seat(id, Some(&spec), joiner).await
    }
}

/// Checks a caller's wishes, which the game has a say in.
pub(crate) async fn table_spec(
    game: &GameVersion,
    seat_count: u32,
    options: Option<pb::GameOptions>,
    settings: pb::TableSettings,
) -> Result<TableSpec> {
    let rules = game.clone();
    game.run(move || TableSpec::new(rules, seat_count, options.as_ref(), settings)).await
}
