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
        let (guests_disabled, accounts_disabled) = (!self.0.players.has_guests(), !self.0.players.has_accounts());
        Ok(Response::new(pb::ListGamesResponse {
            games: self.0.games.list(),
            guests_disabled,
            accounts_disabled,
            ..Default::default()
        }))
    }
}
