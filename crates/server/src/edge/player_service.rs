//! `PlayerService`: unpacks each request for [`crate::players`].

use std::sync::Arc;

use futures_util::TryStreamExt;
use futures_util::stream::BoxStream;
use parlor_proto::v1 as pb;
use parlor_proto::v1::get_player_request::Who;
use parlor_proto::v1::player_service_server::PlayerService;
use tonic::{Request, Response, Status};

use super::services::Services;
use super::{caller, limits};
use crate::base::ids::PlayerId;
use crate::players::Edit;
use crate::presence::Mark;

type Answer<T> = Result<Response<T>, Status>;

pub(crate) struct PlayerApi(pub Arc<Services>);

impl PlayerApi {
    fn mark_if_online(&self, friend: &mut pb::Friend) {
        let id = friend.player.as_ref().and_then(|player| PlayerId::parse(&player.id));
        friend.online =
            friend.friendship() == pb::Friendship::Mutual && id.is_some_and(|id| self.0.presence.has(Mark::online(id)));
    }
}

#[tonic::async_trait]
impl PlayerService for PlayerApi {
    async fn create_guest(&self, request: Request<pb::CreateGuestRequest>) -> Answer<pb::CreateGuestResponse> {
        let (player, session) = self.0.players.sessions.create_guest(&request.get_ref().display_name).await?;
        Ok(Response::new(pb::CreateGuestResponse { player: Some(player), session: Some(session) }))
    }

    async fn create_account(&self, request: Request<pb::CreateAccountRequest>) -> Answer<pb::CreateAccountResponse> {
        let guest = caller::optional(&request)?;
        let pb::CreateAccountRequest { username, password, display_name } = request.get_ref();
        let (player, session) =
            self.0.players.accounts.create(guest, username, password, display_name, caller::address(&request)).await?;
        Ok(Response::new(pb::CreateAccountResponse { player: Some(player), session: Some(session) }))
    }

    async fn sign_in(&self, request: Request<pb::SignInRequest>) -> Answer<pb::SignInResponse> {
        let pb::SignInRequest { username, password } = request.get_ref();
        let (player, session) = self.0.players.accounts.sign_in(username, password, caller::address(&request)).await?;
        Ok(Response::new(pb::SignInResponse { player: Some(player), session: Some(session) }))
    }

    async fn refresh_session(&self, request: Request<pb::RefreshSessionRequest>) -> Answer<pb::RefreshSessionResponse> {
        let session = self.0.players.sessions.refresh(&request.get_ref().refresh_token).await?;
        Ok(Response::new(pb::RefreshSessionResponse { session: Some(session) }))
    }

    async fn sign_out(&self, request: Request<pb::SignOutRequest>) -> Answer<pb::SignOutResponse> {
        self.0.players.sessions.sign_out(&request.get_ref().refresh_token).await?;
        Ok(Response::new(pb::SignOutResponse {}))
    }

    async fn get_player(&self, request: Request<pb::GetPlayerRequest>) -> Answer<pb::GetPlayerResponse> {
        let players = &self.0.players;
        let own = players.caller(caller::required(&request)?).await?;
        let profile = match &request.get_ref().who {
            Some(Who::PlayerId(id)) => players.find(id).await?,
            Some(Who::Username(username)) => players.usernames.look_up(username).await?,
            None => own,
        };
        Ok(Response::new(pb::GetPlayerResponse { player: Some(profile.public()) }))
    }

    async fn delete_account(&self, request: Request<pb::DeleteAccountRequest>) -> Answer<pb::DeleteAccountResponse> {
        let player = caller::required(&request)?;
        self.0.players.allow_self_delete()?;
        self.0
            .players
            .deletions
            .delete(player, &request.get_ref().password, caller::address(&request), &*self.0.matches.eraser)
            .await?;
        Ok(Response::new(pb::DeleteAccountResponse {}))
    }

    async fn add_friend(&self, request: Request<pb::AddFriendRequest>) -> Answer<pb::AddFriendResponse> {
        let mut friend = self.0.players.friends.add(caller::required(&request)?, &request.get_ref().player_id).await?;
        self.mark_if_online(&mut friend);
        Ok(Response::new(pb::AddFriendResponse { friend: Some(friend) }))
    }

    async fn remove_friend(&self, request: Request<pb::RemoveFriendRequest>) -> Answer<pb::RemoveFriendResponse> {
        self.0.players.friends.remove(caller::required(&request)?, &request.get_ref().player_id).await?;
        Ok(Response::new(pb::RemoveFriendResponse {}))
    }

    async fn list_friends(&self, request: Request<pb::ListFriendsRequest>) -> Answer<pb::ListFriendsResponse> {
        let player = caller::required(&request)?;
        let pb::ListFriendsRequest { page_size, page_token } = request.get_ref();
        let mut page = self.0.players.listings.friends(player, *page_size, page_token).await?;
        page.friends.iter_mut().for_each(|friend| self.mark_if_online(friend));
        Ok(Response::new(page))
    }

    async fn list_leaders(&self, request: Request<pb::ListLeadersRequest>) -> Answer<pb::ListLeadersResponse> {
        let own = self.0.players.caller(caller::required(&request)?).await?;
        let pb::ListLeadersRequest { game_id, page_size, page_token, start_at_caller } = request.get_ref();
        let game_id = self.0.games.find_id(game_id).await?;
        Ok(Response::new(
            self.0.players.listings.leaders(&game_id, *page_size, page_token, start_at_caller.then_some(&own)).await?,
        ))
    }

    type StreamNoticesStream = BoxStream<'static, Result<pb::StreamNoticesResponse, Status>>;

    async fn stream_notices(&self, request: Request<pb::StreamNoticesRequest>) -> Answer<Self::StreamNoticesStream> {
        let budget = request.extensions().get().ok_or_else(|| Status::internal("the stream has no budget"))?;
        let notices = self.0.notices.stream(caller::required(&request)?, Box::new(limits::meter(budget))).await?;
        Ok(Response::new(Box::pin(notices.map_err(Status::from))))
    }

    async fn update_profile(&self, request: Request<pb::UpdateProfileRequest>) -> Answer<pb::UpdateProfileResponse> {
        let (own, request) = (self.0.players.caller(caller::required(&request)?).await?, request.into_inner());
        let edit = Edit::new(request.display_name.as_deref(), request.metadata, None)?;
        let player = Some(self.0.players.editor.edit(own.id, &edit).await?.public());
        Ok(Response::new(pb::UpdateProfileResponse { player }))
    }

    async fn change_password(&self, request: Request<pb::ChangePasswordRequest>) -> Answer<pb::ChangePasswordResponse> {
        let (player, from, players) = (caller::required(&request)?, caller::address(&request), &self.0.players);
        let pb::ChangePasswordRequest { old_password, new_password } = request.get_ref();
        let session = players.accounts.change_password(player, old_password, new_password, from).await?;
        players.bans.enforce(player, &*self.0.matches.eraser).await?;
        Ok(Response::new(pb::ChangePasswordResponse { session: Some(session) }))
    }

    async fn block_player(&self, request: Request<pb::BlockPlayerRequest>) -> Answer<pb::BlockPlayerResponse> {
        let player = caller::required(&request)?;
        let other = self.0.players.blocks.block(player, &request.get_ref().player_id).await?;
        self.0.matches.invitations.decline_all_from(player, other).await?;
        Ok(Response::new(pb::BlockPlayerResponse {}))
    }

    async fn unblock_player(&self, request: Request<pb::UnblockPlayerRequest>) -> Answer<pb::UnblockPlayerResponse> {
        self.0.players.blocks.unblock(caller::required(&request)?, &request.get_ref().player_id).await?;
        Ok(Response::new(pb::UnblockPlayerResponse {}))
    }

    async fn list_blocked(&self, request: Request<pb::ListBlockedRequest>) -> Answer<pb::ListBlockedResponse> {
        let pb::ListBlockedRequest { page_size, page_token } = request.get_ref();
        Ok(Response::new(self.0.players.listings.blocked(caller::required(&request)?, *page_size, page_token).await?))
    }

    async fn report_player(&self, request: Request<pb::ReportPlayerRequest>) -> Answer<pb::ReportPlayerResponse> {
        let own = self.0.players.caller(caller::required(&request)?).await?;
        self.0.reports.make(&own, request.get_ref()).await?;
        Ok(Response::new(pb::ReportPlayerResponse {}))
    }
}
