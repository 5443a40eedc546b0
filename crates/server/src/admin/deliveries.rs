//! The admin API's calls on webhooks.

use std::sync::Arc;

use parlor_proto::admin::v1 as pb;

use super::audit::{Action, Audit};
use super::keys::AdminKey;
use crate::base::refusal::Result;
use crate::webhooks::Backlog;

pub(crate) struct DeliveryAdmin {
    pub(super) backlog: Arc<Backlog>,
    pub(super) audit: Arc<Audit>,
}

impl DeliveryAdmin {
    pub async fn list(&self, request: pb::ListDeliveriesRequest) -> Result<pb::ListDeliveriesResponse> {
        self.backlog.list(&request).await
    }

    pub async fn redeliver(&self, key: &AdminKey, request: pb::RedeliverRequest) -> Result<pb::RedeliverResponse> {
        let id = self.backlog.look_up(&request.delivery_id).await?;
        self.audit.record(key, Action::Redeliver, id).await?;
        Ok(pb::RedeliverResponse { delivery: Some(self.backlog.redeliver(id).await?) })
    }
}
