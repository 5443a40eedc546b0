//! The calls of `MatchService` and `GameService`, and the health check.

use parlor_proto::v1::game_service_client::GameServiceClient;
use parlor_proto::v1::match_service_client::MatchServiceClient;
use parlor_proto::v1::{self, BotLevel, Event, Game, Match};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::call::{Repeat, rpc};
use crate::{Client, Error, Result};

/// A server's exports stop at 32 MiB of moves and effects, far above the 4 MiB that gRPC takes by default.
const LARGEST_EXPORT: usize = 48 << 20;

impl Client {
    /// Whether the server says that `service` is serving: `""` or `readiness` for readiness, `liveness` for liveness.
    pub async fn is_serving(&self, service: &str) -> Result<bool> {
        let answer =
            self.call_openly(HealthCheckRequest { service: service.into() }, rpc!(HealthClient::check)).await?;
        Ok(answer.status() == ServingStatus::Serving)
    }

    /// The games that the server hosts.
    pub async fn list_games(&self) -> Result<Vec<Game>> {
        Ok(self.call_openly(v1::ListGamesRequest {}, rpc!(GameServiceClient::list_games)).await?.games)
    }

    /// Opens a table, with the caller in seat 0. An empty `request_id` or `entropy` is filled in.
    pub async fn create_match(&self, mut request: v1::CreateMatchRequest) -> Result<Match> {
        fill_request_id(&mut request.request_id);
        fill_entropy(&mut request.entropy);
        table(self.call(Repeat::Safe, request, rpc!(MatchServiceClient::create_match)).await?.r#match)
    }

    /// Takes a seat, by match id or invite code. An empty `entropy` is filled in.
    pub async fn join_match(&self, mut request: v1::JoinMatchRequest) -> Result<Match> {
        fill_entropy(&mut request.entropy);
        table(self.call(Repeat::Safe, request, rpc!(MatchServiceClient::join_match)).await?.r#match)
    }

    /// Takes the lowest open seat of the match with this id.
    pub async fn join(&self, match_id: &str) -> Result<Match> {
        self.join_match(v1::JoinMatchRequest { match_id: match_id.into(), ..Default::default() }).await
    }

    /// Makes a move. It is sent again after a failure only if it has an `expected_sequence`, which
    /// [`LiveMatch::submit`](crate::LiveMatch::submit) fills in.
    pub async fn submit_move(&self, request: v1::SubmitMoveRequest) -> Result<Event> {
        let repeat = Repeat::safe_if(request.expected_sequence != 0);
        let answer = self.call(repeat, request, rpc!(MatchServiceClient::submit_move)).await?;
        answer.event.ok_or(Error::Incomplete("the event"))
    }

    /// Reads a snapshot, by match id or invite code.
    pub async fn get_match(&self, request: v1::GetMatchRequest) -> Result<Match> {
        table(self.call(Repeat::Safe, request, rpc!(MatchServiceClient::get_match)).await?.r#match)
    }

    /// Reads a snapshot of the match with this id.
    pub async fn snapshot(&self, match_id: &str) -> Result<Match> {
        self.get_match(v1::GetMatchRequest { match_id: match_id.into(), ..Default::default() }).await
    }

    /// Reads one page of a listing.
    pub async fn list_matches(&self, request: v1::ListMatchesRequest) -> Result<v1::ListMatchesResponse> {
        self.call(Repeat::Safe, request, rpc!(MatchServiceClient::list_matches)).await
    }

    /// Starts a waiting match without its empty seats, for its host.
    pub async fn start_match(&self, match_id: &str) -> Result<Match> {
        let request = v1::StartMatchRequest { match_id: match_id.into() };
        table(self.call(Repeat::Safe, request, rpc!(MatchServiceClient::start_match)).await?.r#match)
    }

    /// Seats a bot, for the host. It is sent again after a failure only if it names its `seat`.
    pub async fn add_bot(&self, match_id: &str, level: BotLevel, seat: Option<u32>) -> Result<Match> {
        let request = v1::AddBotRequest { match_id: match_id.into(), level: level.into(), seat };
        table(self.call(Repeat::safe_if(seat.is_some()), request, rpc!(MatchServiceClient::add_bot)).await?.r#match)
    }

    /// Gives up the caller's seat.
    pub async fn leave_match(&self, match_id: &str) -> Result<Match> {
        let request = v1::LeaveMatchRequest { match_id: match_id.into() };
        table(self.call(Repeat::Safe, request, rpc!(MatchServiceClient::leave_match)).await?.r#match)
    }

    /// Forfeits the caller's seat.
    pub async fn resign_match(&self, match_id: &str) -> Result<Match> {
        let request = v1::ResignMatchRequest { match_id: match_id.into() };
        table(self.call(Repeat::Safe, request, rpc!(MatchServiceClient::resign_match)).await?.r#match)
    }

    /// Reads the whole record of a match that is over.
    pub async fn export_match(&self, request: v1::ExportMatchRequest) -> Result<v1::ExportMatchResponse> {
        let export = |channel, request| async move {
            MatchServiceClient::new(channel).max_decoding_message_size(LARGEST_EXPORT).export_match(request).await
        };
        self.call(Repeat::Safe, request, export).await
    }

    /// Admits a player to the table and tells them so, for its host.
    pub async fn invite_player(&self, match_id: &str, player_id: &str) -> Result<Match> {
        let request = v1::InvitePlayerRequest { match_id: match_id.into(), player_id: player_id.into() };
        table(self.call(Repeat::Safe, request, rpc!(MatchServiceClient::invite_player)).await?.r#match)
    }

    /// Sits down with others who want the same game. An empty `request_id` or `entropy` is filled in.
    pub async fn quick_match(&self, mut request: v1::QuickMatchRequest) -> Result<Match> {
        fill_request_id(&mut request.request_id);
        fill_entropy(&mut request.entropy);
        table(self.call(Repeat::Safe, request, rpc!(MatchServiceClient::quick_match)).await?.r#match)
    }

    /// Sits down at the rematch table of a match that is over. An empty `entropy` is filled in.
    pub async fn rematch(&self, mut request: v1::RematchRequest) -> Result<Match> {
        fill_entropy(&mut request.entropy);
        table(self.call(Repeat::Safe, request, rpc!(MatchServiceClient::rematch)).await?.r#match)
    }
}

pub(crate) fn table(answered: Option<Match>) -> Result<Match> {
    answered.ok_or(Error::Incomplete("the match"))
}

fn fill_request_id(request_id: &mut String) {
    if request_id.is_empty() {
        *request_id = uuid::Uuid::new_v4().to_string();
    }
}

fn fill_entropy(entropy: &mut Vec<u8>) {
    if entropy.is_empty() {
        entropy.extend(rand::random::<[u8; 16]>());
    }
}
