//! The calls of `MatchService` for life at a table: draws, invitations and chat.

use parlor_proto::v1::match_service_client::MatchServiceClient;
use parlor_proto::v1::{self, ChatMessage, Match};

use crate::call::{Repeat, rpc};
use crate::matches::table;
use crate::{Client, Error, Result};

impl Client {
    /// Offers a draw in the position of this snapshot, or agrees to one.
    pub async fn offer_draw(&self, seen: &Match) -> Result<Match> {
        let request = v1::OfferDrawRequest { match_id: seen.id.clone(), expected_sequence: seen.sequence };
        table(self.call(Repeat::Safe, request, rpc!(MatchServiceClient::offer_draw)).await?.r#match)
    }

    /// Withdraws the caller's offer of a draw, or else refuses the others'.
    pub async fn decline_draw(&self, seen: &Match) -> Result<Match> {
        let request = v1::DeclineDrawRequest { match_id: seen.id.clone(), expected_sequence: seen.sequence };
        table(self.call(Repeat::Safe, request, rpc!(MatchServiceClient::decline_draw)).await?.r#match)
    }

    /// Turns down an invitation or a rematch offer.
    pub async fn decline_invitation(&self, match_id: &str) -> Result<()> {
        let request = v1::DeclineInvitationRequest { match_id: match_id.into() };
        self.call(Repeat::Safe, request, rpc!(MatchServiceClient::decline_invitation)).await.map(drop)
    }

    /// Takes an invitation back, for the host.
    pub async fn withdraw_invitation(&self, match_id: &str, player_id: &str) -> Result<Match> {
        let request = v1::WithdrawInvitationRequest { match_id: match_id.into(), player_id: player_id.into() };
        table(self.call(Repeat::Safe, request, rpc!(MatchServiceClient::withdraw_invitation)).await?.r#match)
    }

    /// Takes a player's seat away before the start, for the host.
    pub async fn remove_player(&self, match_id: &str, player_id: &str) -> Result<Match> {
        let request = v1::RemovePlayerRequest { match_id: match_id.into(), player_id: player_id.into() };
        table(self.call(Repeat::Safe, request, rpc!(MatchServiceClient::remove_player)).await?.r#match)
    }

    /// Says something to those who are seated, exactly once. They get it as [`Notice::Chat`](crate::Notice::Chat).
    pub async fn send_chat(&self, match_id: &str, text: &str) -> Result<ChatMessage> {
        let request_id = uuid::Uuid::new_v4().to_string();
        let request = v1::SendChatRequest { match_id: match_id.into(), text: text.into(), request_id };
        let answer = self.call(Repeat::Safe, request, rpc!(MatchServiceClient::send_chat)).await?;
        answer.message.ok_or(Error::Incomplete("the message"))
    }

    /// Reads all of a table's chat after this number, as far as it was said to the caller.
    pub async fn list_chat(&self, match_id: &str, mut after_number: u32) -> Result<Vec<ChatMessage>> {
        let mut messages = Vec::new();
        loop {
            let request = v1::ListChatRequest { match_id: match_id.into(), after_number };
            let page = self.call(Repeat::Safe, request, rpc!(MatchServiceClient::list_chat)).await?;
            let next =
                page.messages.last().map(|last| last.number).filter(|&last| page.has_more && last > after_number);
            messages.extend(page.messages);
            let Some(next) = next else { return Ok(messages) };
            after_number = next;
        }
    }
}
