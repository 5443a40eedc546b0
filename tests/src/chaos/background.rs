//! The play and the checks of a chaos run, for a test that has replicas and faults of its own.

use std::sync::Arc;

use tokio::task::JoinSet;

use super::Report;
use super::workload::Workload;
use crate::{Player, eventually};

/// Tables of every game in play, with streams, clocks, bots and ratings. Their clients retry and resume.
pub struct BackgroundPlay {
    workload: Arc<Workload>,
    tables: JoinSet<()>,
}

impl BackgroundPlay {
    /// Starts play on the replicas of this caller. It uses nothing that version 0.1.0 lacks.
    pub fn start(anonymous: Player, tables: usize) -> Self {
        let workload = Arc::new(Workload::new(anonymous));
        let tables = (0..tables).map(|number| workload.clone().keep_table(number, number as u64)).collect();
        Self { workload, tables }
    }

    /// Waits until this many more moves are acknowledged. Panics at a violation.
    pub async fn advance(&self, moves: u64) {
        let pace = &self.workload.pace;
        let goal = pace.moves() + moves;
        while pace.moves() < goal && self.workload.is_sound() {
            let before = pace.moves();
            eventually("a move", async || (pace.moves() > before || !self.workload.is_sound()).then_some(())).await;
        }
        assert!(self.workload.is_sound(), "{}", self.workload.violations().join("\n"));
    }

    /// Ends the matches, and checks all that their clients sent and saw.
    pub async fn finish(self) -> Report {
        self.workload.wind_down();
        self.tables.join_all().await;
        self.workload.audit().await
    }
}
