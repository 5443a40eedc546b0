//! Short forms of the calls about players, and of the tables that these tests open.

use parlor_proto::v1::get_player_request::Who;
use tonic::Response;

use crate::prelude::*;

pub const GAME: &str = "pachisi";

pub async fn answer<T>(call: impl Future<Output = Answer<Response<T>>>) -> Answer<T> {
    within("an answer", call).await.map(Response::into_inner)
}

pub trait Calls {
    async fn sign_up(&self, username: &str, password: &str, display_name: &str) -> Answer<Player>;
    async fn sign_in(&self, username: &str, password: &str) -> Answer<Player>;
    /// The same player with a new access token.
    async fn refresh(&self) -> Answer<Player>;
    async fn sign_out(&self) -> Answer<()>;
    async fn look_up(&self, who: Option<Who>) -> Answer<v1::Player>;
    async fn me(&self) -> Answer<v1::Player>;
    async fn delete(&self, password: &str) -> Answer<()>;
    async fn add(&self, id: &str) -> Answer<Friendship>;
    async fn remove(&self, id: &str) -> Answer<()>;
    async fn befriend(&self, other: &Player);
    async fn friends_page(&self, page_size: i32, page_token: &str) -> Answer<v1::ListFriendsResponse>;
    async fn friends(&self) -> Vec<(String, Friendship)>;
    async fn leaders(&self, game_id: &str, page_size: i32, page_token: &str) -> Answer<v1::ListLeadersResponse>;
    async fn invite(&self, match_id: &str, player_id: &str) -> Answer<Match>;
    async fn quick(&self, request: v1::QuickMatchRequest) -> Answer<Match>;
    async fn rematch(&self, match_id: &str) -> Answer<Match>;
    async fn decline(&self, match_id: &str) -> Answer<()>;
    async fn withdraw(&self, match_id: &str, player_id: &str) -> Answer<Match>;
    async fn unseat(&self, match_id: &str, player_id: &str) -> Answer<Match>;
    async fn block(&self, id: &str) -> Answer<()>;
    async fn unblock(&self, id: &str) -> Answer<()>;
    async fn blocked_page(&self, page_token: &str) -> Answer<v1::ListBlockedResponse>;
    async fn report(&self, id: &str, match_id: &str, text: &str) -> Answer<()>;
    async fn update(&self, name: Option<&str>, metadata: &[(&str, &str)]) -> Answer<v1::Player>;
    /// The same player in its new session.
    async fn change_password(&self, old: &str, new: &str) -> Answer<Player>;
    async fn lists(&self, listing: Listing, match_id: &str) -> bool;
    /// Waits until exactly this many matches are counted, and gives the rating.
    async fn rating_after(&self, matches: u32) -> i32;
}

impl Calls for Player {
    async fn sign_up(&self, username: &str, password: &str, display_name: &str) -> Answer<Player> {
        let [username, password, display_name] = [username, password, display_name].map(str::to_owned);
        let request = v1::CreateAccountRequest { username, password, display_name };
        answer(self.players().create_account(request)).await.map(|made| self.signed_in(made.player, made.session))
    }

    async fn sign_in(&self, username: &str, password: &str) -> Answer<Player> {
        let request = v1::SignInRequest { username: username.to_owned(), password: password.to_owned() };
        answer(self.players().sign_in(request)).await.map(|found| self.signed_in(found.player, found.session))
    }

    async fn refresh(&self) -> Answer<Player> {
        let request = v1::RefreshSessionRequest { refresh_token: self.session.refresh_token.clone() };
        let mut renewed = self.clone();
        renewed.session = answer(self.players().refresh_session(request)).await?.session.unwrap();
        Ok(renewed)
    }

    async fn sign_out(&self) -> Answer<()> {
        let request = v1::SignOutRequest { refresh_token: self.session.refresh_token.clone() };
        answer(self.players().sign_out(request)).await.map(drop)
    }

    async fn look_up(&self, who: Option<Who>) -> Answer<v1::Player> {
        answer(self.players().get_player(v1::GetPlayerRequest { who })).await.map(|found| found.player.unwrap())
    }

    async fn me(&self) -> Answer<v1::Player> {
        self.look_up(None).await
    }

    async fn delete(&self, password: &str) -> Answer<()> {
        answer(self.players().delete_account(v1::DeleteAccountRequest { password: password.to_owned() }))
            .await
            .map(drop)
    }

    async fn add(&self, id: &str) -> Answer<Friendship> {
        let added = answer(self.players().add_friend(v1::AddFriendRequest { player_id: id.to_owned() })).await?;
        Ok(added.friend.unwrap().friendship())
    }

    async fn remove(&self, id: &str) -> Answer<()> {
        answer(self.players().remove_friend(v1::RemoveFriendRequest { player_id: id.to_owned() })).await.map(drop)
    }

    async fn befriend(&self, other: &Player) {
        self.add(&other.id).await.unwrap();
        assert_eq!(other.add(&self.id).await.unwrap(), Friendship::Mutual);
    }

    async fn friends_page(&self, page_size: i32, page_token: &str) -> Answer<v1::ListFriendsResponse> {
        answer(self.players().list_friends(v1::ListFriendsRequest { page_size, page_token: page_token.to_owned() }))
            .await
    }

    async fn friends(&self) -> Vec<(String, Friendship)> {
        let friends = self.friends_page(100, "").await.unwrap().friends;
        friends.iter().map(|friend| (friend.player.clone().unwrap().id, friend.friendship())).collect()
    }

    async fn leaders(&self, game_id: &str, page_size: i32, page_token: &str) -> Answer<v1::ListLeadersResponse> {
        let request = v1::ListLeadersRequest {
            game_id: game_id.into(),
            page_size,
            page_token: page_token.into(),
            ..Default::default()
        };
        answer(self.players().list_leaders(request)).await
    }

    async fn invite(&self, match_id: &str, player_id: &str) -> Answer<Match> {
        let request = v1::InvitePlayerRequest { match_id: match_id.to_owned(), player_id: player_id.to_owned() };
        answer(self.matches().invite_player(request)).await.map(|answer| answer.r#match.unwrap())
    }

    async fn quick(&self, request: v1::QuickMatchRequest) -> Answer<Match> {
        answer(self.matches().quick_match(request)).await.map(|answer| answer.r#match.unwrap())
    }

    async fn rematch(&self, match_id: &str) -> Answer<Match> {
        let request = v1::RematchRequest { match_id: match_id.to_owned(), ..Default::default() };
        answer(self.matches().rematch(request)).await.map(|answer| answer.r#match.unwrap())
    }

    async fn decline(&self, match_id: &str) -> Answer<()> {
        answer(self.matches().decline_invitation(v1::DeclineInvitationRequest { match_id: match_id.into() }))
            .await
            .map(drop)
    }

    async fn withdraw(&self, match_id: &str, player_id: &str) -> Answer<Match> {
        let request = v1::WithdrawInvitationRequest { match_id: match_id.into(), player_id: player_id.into() };
        answer(self.matches().withdraw_invitation(request)).await.map(|answer| answer.r#match.unwrap())
    }

    async fn unseat(&self, match_id: &str, player_id: &str) -> Answer<Match> {
        let request = v1::RemovePlayerRequest { match_id: match_id.into(), player_id: player_id.into() };
        answer(self.matches().remove_player(request)).await.map(|answer| answer.r#match.unwrap())
    }

    async fn block(&self, id: &str) -> Answer<()> {
        answer(self.players().block_player(v1::BlockPlayerRequest { player_id: id.into() })).await.map(drop)
    }

    async fn unblock(&self, id: &str) -> Answer<()> {
        answer(self.players().unblock_player(v1::UnblockPlayerRequest { player_id: id.into() })).await.map(drop)
    }

    async fn blocked_page(&self, page_token: &str) -> Answer<v1::ListBlockedResponse> {
        answer(self.players().list_blocked(v1::ListBlockedRequest { page_size: 2, page_token: page_token.into() }))
            .await
    }

    async fn report(&self, id: &str, match_id: &str, text: &str) -> Answer<()> {
        let request = v1::ReportPlayerRequest { player_id: id.into(), match_id: match_id.into(), text: text.into() };
        answer(self.players().report_player(request)).await.map(drop)
    }

    async fn update(&self, name: Option<&str>, metadata: &[(&str, &str)]) -> Answer<v1::Player> {
        let metadata = metadata.iter().map(|&(key, value)| (key.to_owned(), value.to_owned())).collect();
        let request = v1::UpdateProfileRequest { display_name: name.map(str::to_owned), metadata };
        answer(self.players().update_profile(request)).await.map(|answer| answer.player.unwrap())
    }

    async fn change_password(&self, old: &str, new: &str) -> Answer<Player> {
        let request = v1::ChangePasswordRequest { old_password: old.into(), new_password: new.into() };
        let mut renewed = self.clone();
        renewed.session = answer(self.players().change_password(request)).await?.session.unwrap();
        Ok(renewed)
    }

    async fn lists(&self, listing: Listing, match_id: &str) -> bool {
        self.list(listing).await.unwrap().iter().any(|listed| listed.id == match_id)
    }

    async fn rating_after(&self, matches: u32) -> i32 {
        let counted = async || self.me().await.unwrap().ratings.into_iter().find(|rating| rating.matches >= matches);
        let rating = eventually("the result to be counted", counted).await;
        assert_eq!(rating.matches, matches);
        rating.value
    }
}

pub fn closed(access: Access, seats: u32) -> v1::CreateMatchRequest {
    table_with(GAME, seats, TableSettings { access: access.into(), ..Default::default() })
}

pub fn rated(seats: u32) -> v1::CreateMatchRequest {
    table_with(GAME, seats, TableSettings { rated: true, ..Default::default() })
}

/// Seats the players in order, and gives the match's id.
pub async fn seat(table: v1::CreateMatchRequest, players: &[&Player]) -> String {
    let created = players[0].create(table).await.unwrap();
    for player in &players[1..] {
        player.join_by_code(&created.invite_code).await.unwrap();
    }
    created.id
}

/// Plays a rated match that the loser resigns, and gives its id.
pub async fn beat(winner: &Player, loser: &Player) -> String {
    let id = seat(rated(2), &[winner, loser]).await;
    loser.resign(&id).await.unwrap();
    id
}

pub async fn accounts<const N: usize>(service: &Service) -> [Player; N] {
    let made = join_all((0..N).map(async |number| service.account(&format!("player{number}")).await)).await;
    made.try_into().unwrap()
}

/// Who sits in each seat.
pub fn holders(snapshot: &Match) -> Vec<&str> {
    snapshot.seats.iter().map(|seat| seat.player_id.as_str()).collect()
}
