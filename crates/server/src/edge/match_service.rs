//! `MatchService`: who is calling, which call it is, and the answer as that caller may see it.

use std::sync::Arc;

use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt};
use parlor_proto::v1 as pb;
use parlor_proto::v1::match_service_server::MatchService;
use tonic::{Request, Response, Status, Streaming};

use super::services::Services;
use super::{caller, encoded, play};
use crate::base::ids::PlayerId;
use crate::base::refusal::{Refusal, known_value};
use crate::matches::Lookup;
use crate::matches::model::{Command, EventId, Match, Submission};
use crate::matches::views::{self, Detail};
use crate::players::{self, Profile};

pub(crate) struct MatchApi(pub Arc<Services>);

type Answer<T> = Result<Response<T>, Status>;

/// A token can outlive its player, so these two read the caller's record. Only a move does without.
impl MatchApi {
    async fn player<T>(&self, request: Request<T>) -> Result<(Profile, T), Refusal> {
        Ok((self.0.players.caller(caller::required(&request)?).await?, request.into_inner()))
    }

    async fn anyone<T>(&self, request: Request<T>) -> Result<(Option<Profile>, T), Refusal> {
        match caller::optional(&request)? {
            Some(id) => Ok((Some(self.0.players.caller(id).await?), request.into_inner())),
            None => Ok((None, request.into_inner())),
        }
    }

    async fn run(&self, by: PlayerId, match_id: &str, command: Command) -> Result<Option<pb::Match>, Refusal> {
        shown(&*self.0.matches.commands.run_for(by, match_id, command).await?, by).await
    }
}

async fn shown(table: &Match, caller: impl Into<Option<PlayerId>>) -> Result<Option<pb::Match>, Refusal> {
    views::snapshot(table, caller.into(), Detail::Moves).await.map(Some)
}

#[tonic::async_trait]
impl MatchService for MatchApi {
    async fn create_match(&self, request: Request<pb::CreateMatchRequest>) -> Answer<pb::CreateMatchResponse> {
        let (caller, request) = self.player(request).await?;
        let table = self.0.lobby.tables.create(&caller, request).await?;
        Ok(Response::new(pb::CreateMatchResponse { r#match: shown(&table, caller.id).await? }))
    }

    async fn join_match(&self, request: Request<pb::JoinMatchRequest>) -> Answer<pb::JoinMatchResponse> {
        let (caller, request) = self.player(request).await?;
        let table = self.0.matches.commands.join(&caller, request).await?;
        Ok(Response::new(pb::JoinMatchResponse { r#match: shown(&table, caller.id).await? }))
    }

    async fn submit_move(&self, request: Request<pb::SubmitMoveRequest>) -> Answer<pb::SubmitMoveResponse> {
        let (player, request) = (caller::required(&request)?, request.into_inner());
        let expected = EventId { sequence: request.expected_sequence, tag: request.expected_tag };
        let submission = Submission { player, chosen: request.r#move.unwrap_or_default(), expected };
        let stored = self.0.submit(&request.match_id, submission).await?;
        Ok(Response::new(pb::SubmitMoveResponse { event: Some(stored.show().await?) }))
    }

    type StreamEventsStream = BoxStream<'static, Result<pb::StreamEventsResponse, Status>>;

    async fn stream_events(&self, request: Request<pb::StreamEventsRequest>) -> Answer<Self::StreamEventsStream> {
        let (caller, request) = self.anyone(request).await?;
        let events = self.0.matches.streams.open(caller.map(|caller| caller.id), &request).await?;
        Ok(Response::new(events.messages().map_err(Status::from).boxed()))
    }

    type PlayStream = BoxStream<'static, Result<pb::PlayResponse, Status>>;

    async fn play(&self, mut request: Request<Streaming<pb::PlayRequest>>) -> Answer<Self::PlayStream> {
        let mover = request.extensions_mut().remove().ok_or_else(|| Status::internal("the stream has no mover"))?;
        let (caller, mut requests) = self.anyone(request).await?;
        let follow = play::opening(&mut requests).await?;
        let events = self.0.matches.streams.open(caller.map(|caller| caller.id), &follow).await?;
        Ok(Response::new(play::converse(mover, requests, events).boxed()))
    }

    async fn get_match(&self, request: Request<pb::GetMatchRequest>) -> Answer<pb::GetMatchResponse> {
        let (caller, request) = self.anyone(request).await?;
        let caller = caller.map(|caller| caller.id);
        let lookup = Lookup { caller, match_id: &request.match_id, invite_code: &request.invite_code };
        let table = self.0.matches.access.get(&lookup).await?;
        Ok(Response::new(pb::GetMatchResponse { r#match: shown(&table, caller).await? }))
    }

    async fn list_matches(&self, request: Request<pb::ListMatchesRequest>) -> Answer<pb::ListMatchesResponse> {
        Ok(encoded::answer(&self.0.lobby.listings.list(caller::optional(&request)?, request.get_ref()).await?))
    }

    async fn start_match(&self, request: Request<pb::StartMatchRequest>) -> Answer<pb::StartMatchResponse> {
        let (Profile { id: by, .. }, request) = self.player(request).await?;
        Ok(Response::new(pb::StartMatchResponse {
            r#match: self.run(by, &request.match_id, Command::Start { by }).await?,
        }))
    }

    async fn add_bot(&self, request: Request<pb::AddBotRequest>) -> Answer<pb::AddBotResponse> {
        let (Profile { id: by, .. }, request) = self.player(request).await?;
        let level = match known_value("level", request.level)? {
            pb::BotLevel::Unspecified => pb::BotLevel::Medium,
            level => level,
        };
        let command = Command::AddBot { by, level, seat: request.seat };
        Ok(Response::new(pb::AddBotResponse { r#match: self.run(by, &request.match_id, command).await? }))
    }

    async fn leave_match(&self, request: Request<pb::LeaveMatchRequest>) -> Answer<pb::LeaveMatchResponse> {
        let (Profile { id, .. }, request) = self.player(request).await?;
        Ok(Response::new(pb::LeaveMatchResponse {
            r#match: self.run(id, &request.match_id, Command::Leave(id)).await?,
        }))
    }

    async fn resign_match(&self, request: Request<pb::ResignMatchRequest>) -> Answer<pb::ResignMatchResponse> {
        let (Profile { id, .. }, request) = self.player(request).await?;
        Ok(Response::new(pb::ResignMatchResponse {
            r#match: self.run(id, &request.match_id, Command::Resign(id)).await?,
        }))
    }

    async fn export_match(&self, request: Request<pb::ExportMatchRequest>) -> Answer<pb::ExportMatchResponse> {
        let (caller, request) = self.anyone(request).await?;
        let caller = caller.map(|caller| caller.id);
        let lookup = Lookup { caller, match_id: &request.match_id, invite_code: &request.invite_code };
        let table = self.0.matches.access.find(&lookup).await?;
        Ok(Response::new(self.0.matches.exports.export(&table, caller).await?))
    }

    async fn invite_player(&self, request: Request<pb::InvitePlayerRequest>) -> Answer<pb::InvitePlayerResponse> {
        let (caller, request) = self.player(request).await?;
        let table = self.0.matches.invitations.invite(&caller, &request.match_id, &request.player_id).await?;
        Ok(Response::new(pb::InvitePlayerResponse { r#match: shown(&table, caller.id).await? }))
    }

    async fn quick_match(&self, request: Request<pb::QuickMatchRequest>) -> Answer<pb::QuickMatchResponse> {
        let (caller, request) = self.player(request).await?;
        let table = self.0.lobby.quick_match.seat(&caller, request).await?;
        Ok(Response::new(pb::QuickMatchResponse { r#match: shown(&table, caller.id).await? }))
    }

    async fn rematch(&self, request: Request<pb::RematchRequest>) -> Answer<pb::RematchResponse> {
        let (caller, request) = self.player(request).await?;
        let table = self.0.lobby.rematches.seat(&caller, request).await?;
        Ok(Response::new(pb::RematchResponse { r#match: shown(&table, caller.id).await? }))
    }

    async fn offer_draw(&self, request: Request<pb::OfferDrawRequest>) -> Answer<pb::OfferDrawResponse> {
        let (Profile { id: by, .. }, request) = self.player(request).await?;
        let command = Command::OfferDraw { by, seen: request.expected_sequence };
        Ok(Response::new(pb::OfferDrawResponse { r#match: self.run(by, &request.match_id, command).await? }))
    }

    async fn decline_draw(&self, request: Request<pb::DeclineDrawRequest>) -> Answer<pb::DeclineDrawResponse> {
        let (Profile { id: by, .. }, request) = self.player(request).await?;
        let command = Command::DeclineDraw { by, seen: request.expected_sequence };
        Ok(Response::new(pb::DeclineDrawResponse { r#match: self.run(by, &request.match_id, command).await? }))
    }

    async fn decline_invitation(
        &self,
        request: Request<pb::DeclineInvitationRequest>,
    ) -> Answer<pb::DeclineInvitationResponse> {
        let (caller, request) = self.player(request).await?;
        self.0.matches.invitations.decline(caller.id, &request.match_id).await?;
        Ok(Response::new(pb::DeclineInvitationResponse {}))
    }

    async fn withdraw_invitation(
        &self,
        request: Request<pb::WithdrawInvitationRequest>,
    ) -> Answer<pb::WithdrawInvitationResponse> {
        let (Profile { id: by, .. }, request) = self.player(request).await?;
        let command = Command::WithdrawInvitation { by, whom: players::parse_id(&request.player_id)? };
        Ok(Response::new(pb::WithdrawInvitationResponse { r#match: self.run(by, &request.match_id, command).await? }))
    }

    async fn remove_player(&self, request: Request<pb::RemovePlayerRequest>) -> Answer<pb::RemovePlayerResponse> {
        let (Profile { id: by, .. }, request) = self.player(request).await?;
        let command = Command::Remove { by, whom: players::parse_id(&request.player_id)? };
        Ok(Response::new(pb::RemovePlayerResponse { r#match: self.run(by, &request.match_id, command).await? }))
    }

    async fn send_chat(&self, request: Request<pb::SendChatRequest>) -> Answer<pb::SendChatResponse> {
        let (caller, request) = self.player(request).await?;
        Ok(Response::new(pb::SendChatResponse { message: Some(self.0.chat.send(&caller, &request).await?) }))
    }

    async fn list_chat(&self, request: Request<pb::ListChatRequest>) -> Answer<pb::ListChatResponse> {
        let (caller, request) = self.player(request).await?;
        Ok(Response::new(self.0.chat.list(&caller, &request).await?))
    }
}
