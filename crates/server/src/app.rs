//! Assembles the services of one replica over its store.

use std::sync::Arc;

use parlor_store::Store;
use tokio_util::sync::CancellationToken;

use crate::matches;
use crate::players::{self, Players};

/// Everything behind the gRPC edge.
pub(crate) struct App {
    pub store: Arc<dyn Store>,
    pub players: Arc<Players>,
}

impl App {
    pub async fn open(
        store: Arc<dyn Store>,
        players: players::Settings,
        _matches: matches::Settings,
    ) -> Result<Arc<Self>, players::OpenError> {
        let players = Arc::new(Players::open(store.clone(), players).await?);
        Ok(Arc::new(Self { store, players }))
    }

    /// Does timed work (clocks, bots, follow-ups, clean-up) until `stop`.
    pub async fn work(self: Arc<Self>, stop: CancellationToken) {
        stop.cancelled().await;
    }
}
