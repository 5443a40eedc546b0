//! The calls of `PlayerService`.

use parlor_proto::v1::get_player_request::Who;
use parlor_proto::v1::player_service_client::PlayerServiceClient;
use parlor_proto::v1::{self, Friend, Player, Session};

use crate::call::{Repeat, rpc};
use crate::{Client, Error, Result};

impl Client {
    /// Becomes a new guest. If an answer is lost, the retry leaves an unused guest behind, which expires.
    pub async fn create_guest(&self, display_name: &str) -> Result<Player> {
        let request = v1::CreateGuestRequest { display_name: display_name.into() };
        let answer = self.call_openly(request, rpc!(PlayerServiceClient::create_guest)).await?;
        self.adopt(answer.player, answer.session)
    }

    /// Becomes a new account; a guest keeps its id and its matches. After a failure that
    /// [may have happened](Error::may_have_happened), [`sign_in`](Self::sign_in) tells whether it did.
    pub async fn create_account(&self, request: v1::CreateAccountRequest) -> Result<Player> {
        let answer = self.call(Repeat::Unsafe, request, rpc!(PlayerServiceClient::create_account)).await?;
        self.adopt(answer.player, answer.session)
    }

    /// Becomes the player with this account.
    pub async fn sign_in(&self, username: &str, password: &str) -> Result<Player> {
        let request = v1::SignInRequest { username: username.into(), password: password.into() };
        let answer = self.call_openly(request, rpc!(PlayerServiceClient::sign_in)).await?;
        self.adopt(answer.player, answer.session)
    }

    /// Gets a new access token now. Calls do that by themselves when they need to.
    pub async fn refresh_session(&self) -> Result<()> {
        let worn = self.session().unwrap_or_default().access_token;
        if self.renew(&worn).await? {
            Ok(())
        } else {
            Err(Error::Settings("there is no refresh token; create a guest or sign in first".into()))
        }
    }

    /// Revokes the session and forgets it. For a guest there is no way back.
    pub async fn sign_out(&self) -> Result<()> {
        if let Some(Session { refresh_token, .. }) = self.session().filter(|held| !held.refresh_token.is_empty()) {
            self.call_openly(v1::SignOutRequest { refresh_token }, rpc!(PlayerServiceClient::sign_out)).await?;
        }
        self.forget_session();
        Ok(())
    }

    /// Looks up a player, or with `None` the caller.
    pub async fn get_player(&self, who: Option<Who>) -> Result<Player> {
        let answer =
            self.call(Repeat::Safe, v1::GetPlayerRequest { who }, rpc!(PlayerServiceClient::get_player)).await?;
        answer.player.ok_or(Error::Incomplete("the player"))
    }

    /// Deletes the caller for good. A guest's password is empty.
    pub async fn delete_account(&self, password: &str) -> Result<()> {
        let request = v1::DeleteAccountRequest { password: password.into() };
        self.call(Repeat::Unsafe, request, rpc!(PlayerServiceClient::delete_account)).await?;
        self.forget_session();
        Ok(())
    }

    /// Asks a player to be friends, or accepts their request.
    pub async fn add_friend(&self, player_id: &str) -> Result<Friend> {
        let request = v1::AddFriendRequest { player_id: player_id.into() };
        let answer = self.call(Repeat::Safe, request, rpc!(PlayerServiceClient::add_friend)).await?;
        answer.friend.ok_or(Error::Incomplete("the friend"))
    }

    /// Ends a friendship, or withdraws or declines a request.
    pub async fn remove_friend(&self, player_id: &str) -> Result<()> {
        let request = v1::RemoveFriendRequest { player_id: player_id.into() };
        self.call(Repeat::Safe, request, rpc!(PlayerServiceClient::remove_friend)).await.map(drop)
    }

    /// Reads one page of the caller's friends and requests.
    pub async fn list_friends(&self, request: v1::ListFriendsRequest) -> Result<v1::ListFriendsResponse> {
        self.call(Repeat::Safe, request, rpc!(PlayerServiceClient::list_friends)).await
    }

    /// Reads one page of a game's ranking.
    pub async fn list_leaders(&self, request: v1::ListLeadersRequest) -> Result<v1::ListLeadersResponse> {
        self.call(Repeat::Safe, request, rpc!(PlayerServiceClient::list_leaders)).await
    }

    /// Changes the caller's name or metadata.
    pub async fn update_profile(&self, request: v1::UpdateProfileRequest) -> Result<Player> {
        let answer = self.call(Repeat::Safe, request, rpc!(PlayerServiceClient::update_profile)).await?;
        answer.player.ok_or(Error::Incomplete("the player"))
    }

    /// Sets a new password, and goes on in a new session. All others end. After a failure that
    /// [may have happened](Error::may_have_happened), [`sign_in`](Self::sign_in) tells whether it did.
    pub async fn change_password(&self, old: &str, new: &str) -> Result<()> {
        let request = v1::ChangePasswordRequest { old_password: old.into(), new_password: new.into() };
        let answer = self.call(Repeat::Unsafe, request, rpc!(PlayerServiceClient::change_password)).await?;
        self.set_session(answer.session.ok_or(Error::Incomplete("the session"))?);
        Ok(())
    }

    /// Keeps a player from reaching the caller.
    pub async fn block_player(&self, player_id: &str) -> Result<()> {
        let request = v1::BlockPlayerRequest { player_id: player_id.into() };
        self.call(Repeat::Safe, request, rpc!(PlayerServiceClient::block_player)).await.map(drop)
    }

    /// Ends a block.
    pub async fn unblock_player(&self, player_id: &str) -> Result<()> {
        let request = v1::UnblockPlayerRequest { player_id: player_id.into() };
        self.call(Repeat::Safe, request, rpc!(PlayerServiceClient::unblock_player)).await.map(drop)
    }

    /// Reads one page of the players whom the caller blocks.
    pub async fn list_blocked(&self, request: v1::ListBlockedRequest) -> Result<v1::ListBlockedResponse> {
        self.call(Repeat::Safe, request, rpc!(PlayerServiceClient::list_blocked)).await
    }

    /// Tells the studio's staff of a player.
    pub async fn report_player(&self, request: v1::ReportPlayerRequest) -> Result<()> {
        self.call(Repeat::Safe, request, rpc!(PlayerServiceClient::report_player)).await.map(drop)
    }

    fn adopt(&self, player: Option<Player>, session: Option<Session>) -> Result<Player> {
        self.set_session(session.ok_or(Error::Incomplete("the session"))?);
        player.ok_or(Error::Incomplete("the player"))
    }
}
