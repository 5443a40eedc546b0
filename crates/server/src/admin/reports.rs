//! The admin API's calls on reports.

use std::sync::Arc;

use parlor_proto::admin::v1 as pb;

use super::audit::{Action, Audit};
use super::keys::AdminKey;
use crate::base::refusal::Result;
use crate::reports::Reports;

pub(crate) struct ReportAdmin {
    pub(super) reports: Arc<Reports>,
    pub(super) audit: Arc<Audit>,
}

impl ReportAdmin {
    pub async fn list(&self, request: pb::ListReportsRequest) -> Result<pb::ListReportsResponse> {
        self.reports.list(&request).await
    }

    pub async fn resolve(
        &self,
        key: &AdminKey,
        request: pb::ResolveReportRequest,
    ) -> Result<pb::ResolveReportResponse> {
        let id = self.reports.look_up(&request.report_id).await?;
        self.audit.record(key, Action::ResolveReport, id).await?;
        Ok(pb::ResolveReportResponse { report: Some(self.reports.resolve(id, &key.name).await?) })
    }
}
