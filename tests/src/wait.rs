//! Waiting for conditions, with a limit that only a hang reaches.

use std::time::Duration;

/// How long a test waits for anything. It is generous, because the machine may be busy.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Awaits `work`, and panics with `what` if it outlasts [`PATIENCE`].
pub async fn within<T>(what: &str, work: impl Future<Output = T>) -> T {
    tokio::time::timeout(PATIENCE, work).await.unwrap_or_else(|_| panic!("gave up waiting for {what}"))
}

/// Asks `probe` again and again until it gives a value. For a plain condition, end it with `.then_some(())`.
pub async fn eventually<T>(what: &str, mut probe: impl AsyncFnMut() -> Option<T>) -> T {
    within(what, async {
        loop {
            if let Some(value) = probe().await {
                return value;
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    })
    .await
}
