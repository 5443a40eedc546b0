//! One version of one game, as a match holds it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use parlor_custom::{Console, Source};
use parlor_games::{Fault, GameError, Rules};
use parlor_proto::v1::ErrorReason;

use super::workers::Workers;
use crate::base::format;
use crate::base::ids::MatchId;
use crate::base::refusal::{Refusal, Result};

/// A fault that keeps coming is logged once in this time.
const LOG_EVERY: Duration = Duration::from_secs(5);

/// It is cheap to clone.
#[derive(Clone)]
pub(crate) struct GameVersion(Arc<Inner>);

struct Inner {
    id: Arc<str>,
    version: String,
    /// `None` if this replica lacks the code.
    rules: Option<Arc<dyn Rules>>,
    source: Option<Source>,
    console: Option<Console>,
    workers: Arc<Workers>,
    logged: Mutex<HashMap<(Option<u32>, String), Instant>>,
}

impl GameVersion {
    /// `console` gets its faults in full.
    pub fn new(rules: Arc<dyn Rules>, source: Option<Source>, console: Option<Console>) -> Self {
        let inner = Inner::missing(rules.id(), rules.version());
        Self(Arc::new(Inner { rules: Some(rules), source, console, ..inner }))
    }

    /// A version whose code this replica lacks.
    pub(super) fn missing(id: &str, version: &str) -> Self {
        Self(Arc::new(Inner::missing(id, version)))
    }

    pub fn id(&self) -> &Arc<str> {
        &self.0.id
    }

    /// Empty for a built-in game.
    pub fn version(&self) -> &str {
        &self.0.version
    }

    pub fn is_built_in(&self) -> bool {
        self.0.version.is_empty()
    }

    pub(super) fn is(&self, id: &str, version: &str) -> bool {
        *self.0.id == *id && self.0.version == version
    }

    pub(super) fn source(&self) -> Option<&Source> {
        self.0.source.as_ref()
    }

    /// Whether anything holds it beside this handle.
    pub(super) fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }

    /// Its code, or a refusal that sends the caller to another replica.
    pub fn code(&self) -> Result<&dyn Rules> {
        let Inner { id, version, rules, .. } = &*self.0;
        rules.as_deref().ok_or_else(|| format::newer(format!("this replica lacks version {version} of the game {id}")))
    }

    /// Asks the rules, and reports a fault of theirs. This can take long, so do it within [`Self::run`].
    pub fn ask<T>(
        &self,
        table: Option<MatchId>,
        question: impl FnOnce(&dyn Rules) -> std::result::Result<T, GameError>,
    ) -> Result<T> {
        question(self.code()?).map_err(|error| match error {
            GameError::Rejected(rejection) => rejection.into(),
            GameError::Fault(fault) => self.report(table, &fault),
            _ => table.map_or_else(|| Refusal::corrupt(self.id()), |table| Refusal::corrupt(table.key())),
        })
    }

    /// Does work that asks the rules: at once for a built-in game, and on the game's own threads for any other.
    pub async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
        if self.is_built_in() {
            return work();
        }
        let done = Box::pin(self.0.workers.run(work)).await;
        done.unwrap_or_else(|| Err(Refusal::new(ErrorReason::Internal, "a call into the game was cut off")))
    }

    fn report(&self, table: Option<MatchId>, fault: &Fault) -> Refusal {
        let Inner { id, version, console, logged, .. } = &*self.0;
        metrics::counter!("parlor_game_faults_total", "game" => id.clone()).increment(1);
        let mut logged = logged.lock();
        logged.retain(|_, when| when.elapsed() < LOG_EVERY);
        logged.entry((fault.line, fault.problem.clone())).or_insert_with(|| {
            let match_id = table.map(tracing::field::display);
            tracing::error!(game = %id, version, match_id, "game fault: {}", fault.without_detail());
            console.iter().for_each(|console| console(&fault.to_string()));
            Instant::now()
        });
        let sentence = format!("the code of {id} failed, so nothing was changed; the server's log says where");
        Refusal::new(ErrorReason::GameFault, sentence)
    }
}

impl Inner {
    fn missing(id: &str, version: &str) -> Self {
        let (rules, source, console, workers, logged) = Default::default();
        Self { id: id.into(), version: version.into(), rules, source, console, workers, logged }
    }
}

impl PartialEq for GameVersion {
    fn eq(&self, other: &Self) -> bool {
        self.is(other.id(), other.version())
    }
}
