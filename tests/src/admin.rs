//! A caller of the admin API, with a short form for each common call.

use std::time::Duration;

use parlor_proto::admin::v1::admin_service_client::AdminServiceClient;
use parlor_proto::admin::v1::arranged_seat::Holder;
use parlor_proto::admin::v1::{self as pb, DeliveryState};
use parlor_proto::v1::{self, Match};

use crate::player::{answer, filled};
use crate::{Answer, Authorized, Player, Server};

/// The holder of an admin key. Each call goes to the next of its replicas.
#[derive(Clone, Debug)]
pub struct Admin {
    /// The key, on the admin ports.
    pub caller: Player,
    /// The main ports, for the players that it signs in.
    pub(crate) anonymous: Player,
}

impl Admin {
    /// The secret of the full key `backend`, which [`Launch::admin`](crate::Launch::admin) sets up.
    pub const FULL: &str = "the-full-key-of-the-tests-0123456789";
    /// The secret of the staff key `support`.
    pub const STAFF: &str = "the-staff-key-of-the-tests-0123456789";

    /// The same connections with another secret, or with none if it is empty.
    pub fn with_key(&self, secret: &str) -> Self {
        Self { caller: self.caller.with_token(secret), ..self.clone() }
    }

    /// The same key on a new connection, to this replica alone.
    pub fn on(&self, server: &Server) -> Self {
        let caller = Player::anonymous([server.admin_channel()]).with_token(&self.caller.session.access_token);
        Self { caller, anonymous: server.anonymous() }
    }

    /// The bare `AdminService` stub.
    pub fn api(&self) -> AdminServiceClient<Authorized> {
        AdminServiceClient::new(self.caller.connection())
    }

    /// `GetOverview`.
    pub async fn overview(&self) -> Answer<pb::GetOverviewResponse> {
        answer(self.api().get_overview(pb::GetOverviewRequest {})).await
    }

    /// Every entry of the audit log, oldest first.
    pub async fn audit_log(&self) -> Vec<pb::AuditEntry> {
        let (mut request, mut entries) = (pb::ListAuditEntriesRequest { page_size: 7, page_token: "".into() }, vec![]);
        loop {
            let page = answer(self.api().list_audit_entries(request.clone())).await.expect("the log can be read");
            entries.extend(page.entries);
            if page.next_page_token.is_empty() {
                return entries.into_iter().rev().collect();
            }
            request.page_token = page.next_page_token;
        }
    }

    /// The first hundred deliveries in this state.
    pub async fn deliveries(&self, state: DeliveryState) -> Vec<pb::Delivery> {
        let request = pb::ListDeliveriesRequest { state: state.into(), page_size: 100, ..Default::default() };
        answer(self.api().list_deliveries(request)).await.expect("the deliveries can be read").deliveries
    }

    /// `ListReports`, for every page.
    pub async fn reports(&self, state: pb::ReportState) -> Vec<pb::Report> {
        let (mut request, mut reports) =
            (pb::ListReportsRequest { state: state.into(), page_size: 2, page_token: "".into() }, vec![]);
        loop {
            let page = answer(self.api().list_reports(request.clone())).await.expect("the reports can be read");
            reports.extend(page.reports);
            if page.next_page_token.is_empty() {
                return reports;
            }
            request.page_token = page.next_page_token;
        }
    }

    /// `Redeliver`.
    pub async fn redeliver(&self, id: &str) -> Answer<pb::Delivery> {
        let request = pb::RedeliverRequest { delivery_id: id.to_owned() };
        answer(self.api().redeliver(request)).await.map(|answer| filled(answer.delivery))
    }
}

/// Calls about players. `id` is the player's.
impl Admin {
    /// The backend's own user with this subject and the same name, signed in.
    pub async fn user(&self, subject: &str) -> Player {
        let player = self.ensure("", subject, subject).await.expect("the player is made");
        self.sign_in(&player.id).await.expect("a session is issued")
    }

    /// `EnsurePlayer`.
    pub async fn ensure(&self, issuer: &str, subject: &str, name: &str) -> Answer<v1::Player> {
        let request =
            pb::EnsurePlayerRequest { issuer: issuer.into(), subject: subject.into(), display_name: name.into() };
        answer(self.api().ensure_player(request)).await.map(|answer| filled(answer.player))
    }

    /// `IssueSession`.
    pub async fn sign_in(&self, id: &str) -> Answer<Player> {
        let issued = answer(self.api().issue_session(pb::IssueSessionRequest { player_id: id.into() })).await?;
        Ok(self.anonymous.signed_in(Some(v1::Player { id: id.into(), ..Default::default() }), issued.session))
    }

    /// `InspectPlayer`.
    pub async fn inspect_player(&self, id: &str) -> Answer<pb::InspectPlayerResponse> {
        answer(self.api().inspect_player(pb::InspectPlayerRequest { player_id: id.into(), ..Default::default() })).await
    }

    /// `EditPlayer`, with these changes.
    pub async fn edit(&self, id: &str, change: impl FnOnce(&mut pb::EditPlayerRequest)) -> Answer<v1::Player> {
        let mut request = pb::EditPlayerRequest { player_id: id.into(), ..Default::default() };
        change(&mut request);
        answer(self.api().edit_player(request)).await.map(|answer| filled(answer.player))
    }

    /// `BanPlayer`, for the reason "cheating".
    pub async fn ban(&self, id: &str, duration: Option<Duration>) -> Answer<pb::Ban> {
        let duration = duration.and_then(|duration| duration.try_into().ok());
        let request = pb::BanPlayerRequest { player_id: id.into(), reason: "cheating".into(), duration };
        answer(self.api().ban_player(request)).await.map(|answer| filled(answer.ban))
    }

    /// `UnbanPlayer`.
    pub async fn unban(&self, id: &str) -> Answer<()> {
        answer(self.api().unban_player(pb::UnbanPlayerRequest { player_id: id.into() })).await.map(drop)
    }

    /// `ExportPlayer`, for the first page.
    pub async fn export(&self, id: &str) -> Answer<pb::ExportPlayerResponse> {
        answer(self.api().export_player(pb::ExportPlayerRequest { player_id: id.into(), ..Default::default() })).await
    }

    /// `ErasePlayer`.
    pub async fn erase(&self, id: &str) -> Answer<()> {
        answer(self.api().erase_player(pb::ErasePlayerRequest { player_id: id.into() })).await.map(drop)
    }
}

/// Calls about matches. `id` is the match's.
impl Admin {
    /// `ArrangeMatch`; see [`pairing`].
    pub async fn arrange(&self, request: pb::ArrangeMatchRequest) -> Answer<Match> {
        answer(self.api().arrange_match(request)).await.map(|answer| filled(answer.r#match))
    }

    /// `InspectMatch`, for the first page.
    pub async fn inspect(&self, id: &str, reveal: bool) -> Answer<pb::InspectMatchResponse> {
        answer(self.api().inspect_match(pb::InspectMatchRequest { match_id: id.into(), reveal, ..Default::default() }))
            .await
    }

    /// `SearchMatches`, for the ids on every page.
    pub async fn search(&self, mut request: pb::SearchMatchesRequest) -> Answer<Vec<String>> {
        let mut ids = Vec::new();
        loop {
            let page = answer(self.api().search_matches(request.clone())).await?;
            ids.extend(page.matches.into_iter().map(|found| found.id));
            if page.next_page_token.is_empty() {
                return Ok(ids);
            }
            request.page_token = page.next_page_token;
        }
    }

    /// `EndMatch`.
    pub async fn end(&self, id: &str, places: &[u32]) -> Answer<Match> {
        let request = pb::EndMatchRequest { match_id: id.into(), places: places.into() };
        answer(self.api().end_match(request)).await.map(|answer| filled(answer.r#match))
    }
}

/// A request to seat these players, in order, with the default settings.
pub fn pairing(game: &str, players: &[&Player]) -> pb::ArrangeMatchRequest {
    let seats = players.iter().map(|player| pb::ArrangedSeat { holder: Some(Holder::PlayerId(player.id.clone())) });
    pb::ArrangeMatchRequest { game_id: game.into(), seats: seats.collect(), ..Default::default() }
}
