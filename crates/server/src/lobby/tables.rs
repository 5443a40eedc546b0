//! Opening a table: a new one, or a rematch.

use std::sync::Arc;

use parlor_proto::v1::{self as pb, ErrorReason};

use super::idempotency::{IdempotencyKeys, RequestId};
use super::settings::ClientTables;
use crate::base::ids::{self, MatchId};
use crate::base::refusal::{Refusal, Result};
use crate::games::{GameVersion, Games};
use crate::matches::model::{Match, TableSpec};
use crate::matches::{Lookup, Matches, joiner};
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
        let id = request_id.map_or_else(MatchId::random, RequestId::match_id);
        self.matches.commands.seat(id, Some(&spec), joiner).await
    }

    /// A rematch's id follows from the old match's, so all who call land at one table.
    pub async fn rematch(&self, caller: &Profile, request: pb::RematchRequest) -> Result<Arc<Match>> {
        let lookup = Lookup { caller: Some(caller.id), match_id: &request.match_id, invite_code: "" };
        let old = self.matches.access.find(&lookup).await?;
        let played = old.participant(caller.id).is_some_and(|participant| participant.seat.is_some());
        if !played && old.seat_of(caller.id).is_none() {
            return Err(Refusal::new(ErrorReason::NotSeated, "only the match's players may call for a rematch"));
        }
        self.client_tables.allow(old.settings.rated)?;
        if !old.is_over() {
            return Err(Refusal::new(ErrorReason::MatchNotOver, "the match is not over; call again after its end"));
        }
        if old.game().is_none() {
            return Err(Refusal::new(ErrorReason::MatchNotRunning, "the match never started; open a new table"));
        }
        let joiner = joiner(caller, &old.rules, request.entropy)?;
        let id = MatchId(ids::derive("rematch", &[old.id.as_bytes()]));
        if self.matches.repository.find(id).await?.is_some() {
            return self.matches.commands.seat(id, None, joiner).await;
        }
        // Like any new table, it gets the game as it is now.
        let (game, seats) = (self.games.find(old.rules.id())?, old.seats.len() as u32);
        let spec = table_spec(&game, seats, Some(old.options.clone()), old.settings).await.map_err(changed_since)?;
        self.matches.commands.seat(id, Some(&spec.rematch_of(&old)), joiner).await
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

fn changed_since(refusal: Refusal) -> Refusal {
    match refusal.reason {
        ErrorReason::InvalidField => Refusal::invalid(format!("the game has changed, so open a new table: {refusal}")),
        _ => refusal,
    }
}
