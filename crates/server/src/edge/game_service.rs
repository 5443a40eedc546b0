//! `GameService`.

use std::sync::Arc;

use parlor_proto::v1 as pb;
use parlor_proto::v1::game_service_server::GameService;
use tonic::{Request, Response, Status};

use super::services::Services;

pub(crate) struct GameApi(pub Arc<Services>);

#[tonic::async_trait]
impl GameService for GameApi {
    async fn list_games(&self, _: Request<pb::ListGamesRequest>) -> Result<Response<pb::ListGamesResponse>, Status> {
        let Services { games, players, lobby, chat, .. } = &*self.0;
        Ok(Response::new(pb::ListGamesResponse {
            games: games.list(),
            guests_disabled: !players.has_guests(),
            accounts_disabled: !players.has_accounts(),
            client_tables: pb::ClientTables::from(lobby.client_tables).into(),
            self_delete_disabled: players.allow_self_delete().is_err(),
            chat_disabled: !chat.is_on(),
        }))
    }
}
