//! Webhooks.

mod delivery;
mod events;

use crate::prelude::*;

/// Waits until nothing waits to be delivered.
async fn drained(admin: &Admin) {
    eventually("the backlog to drain", async || {
        (admin.overview().await.unwrap().waiting_deliveries == 0).then_some(())
    })
    .await;
}
