//! `AdminService`: unpacks each request for [`crate::admin`].

use std::sync::Arc;

use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt};
use parlor_proto::admin::v1 as pb;
use parlor_proto::admin::v1::admin_service_server::AdminService;
use tonic::{Request, Response, Status};

use super::gate;
use super::services::Services;
use crate::admin::AdminKey;
use crate::base::refusal::Refusal;

type Answer<T> = Result<Response<T>, Status>;

pub(crate) struct AdminApi(pub Arc<Services>);

/// The key that the gate has let in, and the message.
fn open<T>(mut request: Request<T>) -> Result<(AdminKey, T), Refusal> {
    Ok((request.extensions_mut().remove().ok_or_else(gate::no_key)?, request.into_inner()))
}

#[tonic::async_trait]
impl AdminService for AdminApi {
    async fn get_overview(&self, request: Request<pb::GetOverviewRequest>) -> Answer<pb::GetOverviewResponse> {
        let (key, _) = open(request)?;
        Ok(Response::new(self.0.admin.overview.get(&key).await?))
    }

    async fn ensure_player(&self, request: Request<pb::EnsurePlayerRequest>) -> Answer<pb::EnsurePlayerResponse> {
        let (key, request) = open(request)?;
        Ok(Response::new(self.0.admin.players.ensure(&key, request).await?))
    }

    async fn issue_session(&self, request: Request<pb::IssueSessionRequest>) -> Answer<pb::IssueSessionResponse> {
        let (key, request) = open(request)?;
        Ok(Response::new(self.0.admin.players.issue_session(&key, request).await?))
    }

    async fn inspect_player(&self, request: Request<pb::InspectPlayerRequest>) -> Answer<pb::InspectPlayerResponse> {
        let (_, request) = open(request)?;
        Ok(Response::new(self.0.admin.players.inspect(request).await?))
    }

    async fn edit_player(&self, request: Request<pb::EditPlayerRequest>) -> Answer<pb::EditPlayerResponse> {
        let (key, request) = open(request)?;
        Ok(Response::new(self.0.admin.players.edit(&key, request).await?))
    }

    async fn ban_player(&self, request: Request<pb::BanPlayerRequest>) -> Answer<pb::BanPlayerResponse> {
        let (key, request) = open(request)?;
        Ok(Response::new(self.0.admin.players.ban(&key, request).await?))
    }

    async fn unban_player(&self, request: Request<pb::UnbanPlayerRequest>) -> Answer<pb::UnbanPlayerResponse> {
        let (key, request) = open(request)?;
        Ok(Response::new(self.0.admin.players.unban(&key, request).await?))
    }

    async fn export_player(&self, request: Request<pb::ExportPlayerRequest>) -> Answer<pb::ExportPlayerResponse> {
        let (key, request) = open(request)?;
        Ok(Response::new(self.0.admin.players.export(&key, request).await?))
    }

    async fn erase_player(&self, request: Request<pb::ErasePlayerRequest>) -> Answer<pb::ErasePlayerResponse> {
        let (key, request) = open(request)?;
        Ok(Response::new(self.0.admin.players.erase(&key, request).await?))
    }

    async fn arrange_match(&self, request: Request<pb::ArrangeMatchRequest>) -> Answer<pb::ArrangeMatchResponse> {
        let (key, request) = open(request)?;
        Ok(Response::new(self.0.admin.matches.arrange(&key, request).await?))
    }

    async fn inspect_match(&self, request: Request<pb::InspectMatchRequest>) -> Answer<pb::InspectMatchResponse> {
        let (key, request) = open(request)?;
        Ok(Response::new(self.0.admin.matches.inspect(&key, request).await?))
    }

    async fn search_matches(&self, request: Request<pb::SearchMatchesRequest>) -> Answer<pb::SearchMatchesResponse> {
        let (_, request) = open(request)?;
        Ok(Response::new(self.0.admin.matches.search(request).await?))
    }

    async fn end_match(&self, request: Request<pb::EndMatchRequest>) -> Answer<pb::EndMatchResponse> {
        let (key, request) = open(request)?;
        Ok(Response::new(self.0.admin.matches.end(&key, request).await?))
    }

    async fn list_reports(&self, request: Request<pb::ListReportsRequest>) -> Answer<pb::ListReportsResponse> {
        let (_, request) = open(request)?;
        Ok(Response::new(self.0.admin.reports.list(request).await?))
    }

    async fn resolve_report(&self, request: Request<pb::ResolveReportRequest>) -> Answer<pb::ResolveReportResponse> {
        let (key, request) = open(request)?;
        Ok(Response::new(self.0.admin.reports.resolve(&key, request).await?))
    }

    async fn list_deliveries(&self, request: Request<pb::ListDeliveriesRequest>) -> Answer<pb::ListDeliveriesResponse> {
        let (_, request) = open(request)?;
        Ok(Response::new(self.0.admin.deliveries.list(request).await?))
    }

    async fn redeliver(&self, request: Request<pb::RedeliverRequest>) -> Answer<pb::RedeliverResponse> {
        let (key, request) = open(request)?;
        Ok(Response::new(self.0.admin.deliveries.redeliver(&key, request).await?))
    }

    async fn list_audit_entries(
        &self,
        request: Request<pb::ListAuditEntriesRequest>,
    ) -> Answer<pb::ListAuditEntriesResponse> {
        let (_, request) = open(request)?;
        Ok(Response::new(self.0.admin.audit.list(&request).await?))
    }

    type BackupStream = BoxStream<'static, Result<pb::BackupResponse, Status>>;

    async fn backup(&self, request: Request<pb::BackupRequest>) -> Answer<Self::BackupStream> {
        let (key, _) = open(request)?;
        Ok(Response::new(self.0.admin.backups.take(&key).await?.map_err(Status::from).boxed()))
    }
}
