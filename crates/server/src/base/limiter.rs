//! Bounds dear work: so much runs at once, so much more waits, and the rest is refused.

use std::sync::Arc;

use parlor_proto::v1::ErrorReason;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::refusal::{Refusal, Result};

pub(crate) struct Limiter {
    running: Arc<Semaphore>,
    waiting: Semaphore,
    /// What there is too much of, for the refusal.
    excess: &'static str,
}

impl Limiter {
    pub fn new(running: usize, waiting: usize, excess: &'static str) -> Self {
        Self { running: Arc::new(Semaphore::new(running)), waiting: Semaphore::new(waiting), excess }
    }

    /// Waits for a turn, which lasts until it is dropped.
    pub async fn turn(&self) -> Result<OwnedSemaphorePermit> {
        let busy = || Refusal::new(ErrorReason::Overloaded, format!("{}; try again shortly", self.excess));
        let _place = self.waiting.try_acquire().map_err(|_| busy())?;
        self.running.clone().acquire_owned().await.map_err(|_| busy())
    }
}
