//! Sends a call again until its fate is known, as the API asks of every client.

use std::time::{Duration, Instant};

use tonic::{Code, Status};

use crate::{Answer, PATIENCE, reason_of};

pub(super) const PAUSE: Duration = Duration::from_millis(25);

/// Whether a call may or may not have happened: the server said so, or the connection broke.
pub(super) fn is_unsettled(status: &Status) -> bool {
    matches!(status.code(), Code::Unavailable | Code::DeadlineExceeded) || reason_of(status).is_none()
}

/// The first answer or refusal. Each try goes to the next replica.
pub(super) async fn settled<T, F: Future<Output = Answer<T>>>(mut call: impl FnMut() -> F) -> Answer<T> {
    let began = Instant::now();
    loop {
        match call().await {
            Err(status) if is_unsettled(&status) && began.elapsed() < PATIENCE => tokio::time::sleep(PAUSE).await,
            answer => return answer,
        }
    }
}
