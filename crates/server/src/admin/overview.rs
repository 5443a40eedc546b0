//! How the whole service stands: for the console, and as gauges.

use std::sync::Arc;

use futures_util::future::try_join_all;
use parlor_proto::admin::v1 as pb;
use parlor_proto::v1::MatchState;
use parlor_store::Store;

use super::keys::AdminKey;
use crate::base::cache::{Cached, LISTING_TTL};
use crate::base::clock;
use crate::base::refusal::Result;
use crate::games::Games;
use crate::matches::Archiver;
use crate::matches::index::Index;
use crate::reports::Reports;
use crate::webhooks::Backlog;

pub(crate) struct Overview {
    store: Arc<dyn Store>,
    games: Arc<Games>,
    reports: Arc<Reports>,
    backlog: Arc<Backlog>,
    archiver: Option<Arc<Archiver>>,
    gauges_set: Cached<()>,
}

impl Overview {
    pub(super) fn new(
        store: Arc<dyn Store>,
        games: Arc<Games>,
        reports: Arc<Reports>,
        backlog: Arc<Backlog>,
        archiver: Option<Arc<Archiver>>,
    ) -> Self {
        Self { store, games, reports, backlog, archiver, gauges_set: Cached::default() }
    }

    pub async fn get(&self, key: &AdminKey) -> Result<pb::GetOverviewResponse> {
        let (match_counts, deliveries, reports) =
            tokio::try_join!(self.count_matches(), self.backlog.count(), self.reports.count_open())?;
        Ok(pb::GetOverviewResponse {
            key_name: key.name.to_string(),
            staff: key.staff,
            version: env!("CARGO_PKG_VERSION").into(),
            games: self.games.list(),
            match_counts,
            webhooks_on: self.backlog.is_sent_from_here(),
            waiting_deliveries: saturated(deliveries.waiting),
            failed_deliveries: saturated(deliveries.failed),
            open_reports: saturated(reports),
        })
    }

    /// Brings the gauges up to date, for a scrape. So they cost nothing where nobody looks at them.
    pub async fn set_gauges(&self) -> Result<()> {
        let setting = async {
            tokio::try_join!(
                self.set_match_gauges(),
                self.set_webhook_gauges(),
                self.set_report_gauge(),
                self.set_archive_gauges()
            )
            .map(drop)
        };
        self.gauges_set.get(LISTING_TTL, None, setting).await
    }

    async fn set_match_gauges(&self) -> Result<()> {
        for pb::MatchCount { game_id, waiting, running } in self.count_matches().await? {
            metrics::gauge!("parlor_waiting_tables", "game" => game_id.clone()).set(waiting);
            metrics::gauge!("parlor_running_matches", "game" => game_id).set(running);
        }
        Ok(())
    }

    async fn set_report_gauge(&self) -> Result<()> {
        metrics::gauge!("parlor_open_reports").set(self.reports.count_open().await? as f64);
        Ok(())
    }

    async fn set_archive_gauges(&self) -> Result<()> {
        if let Some(archiver) = &self.archiver {
            let (count, overdue) = archiver.backlog().await?;
            metrics::gauge!("parlor_archive_backlog").set(count as f64);
            metrics::gauge!("parlor_archive_oldest_seconds").set(overdue as f64 / 1000.0);
        }
        Ok(())
    }

    async fn set_webhook_gauges(&self) -> Result<()> {
        if self.backlog.is_sent_from_here() {
            let (counts, oldest) = tokio::try_join!(self.backlog.count(), self.backlog.oldest())?;
            metrics::gauge!("parlor_webhook_backlog").set(counts.waiting as f64);
            metrics::gauge!("parlor_webhook_failed").set(counts.failed as f64);
            let age = oldest.map_or(0, |time| clock::now().saturating_sub(time));
            metrics::gauge!("parlor_webhook_oldest_seconds").set(age as f64 / 1000.0);
        }
        Ok(())
    }

    async fn count_matches(&self) -> Result<Vec<pb::MatchCount>> {
        let count = async |game: Arc<str>| {
            let [waiting, running] =
                [MatchState::Waiting, MatchState::Running].map(|state| Index::InState(state).name(&game));
            let (waiting, running) =
                tokio::try_join!(self.store.count_everywhere(&waiting), self.store.count_everywhere(&running))?;
            Ok(pb::MatchCount { game_id: game.to_string(), waiting: saturated(waiting), running: saturated(running) })
        };
        try_join_all(self.games.recent_ids().await?.into_iter().map(count)).await
    }
}

fn saturated(count: u64) -> u32 {
    count.try_into().unwrap_or(u32::MAX)
}
