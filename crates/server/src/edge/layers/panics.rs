//! Answers a call that panics with `INTERNAL`. The panic hook has logged the cause by then.

use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use parlor_proto::v1::ErrorReason;

use super::{Next, Reply};
use crate::base::refusal::Refusal;
use crate::edge::call::Call;

pub(in crate::edge) async fn contain(call: Box<Call>, mut next: impl Next) -> Reply {
    catch(async move { next.call(call).await }).await
}

fn catch(answering: impl Future<Output = Reply>) -> impl Future<Output = Reply> {
    // A call changes shared state only by whole commits, so none is left half-changed.
    AssertUnwindSafe(answering).catch_unwind().map(|caught| caught.unwrap_or_else(|_| Err(refusal())))
}

pub(in crate::edge) fn refusal() -> Refusal {
    Refusal::new(ErrorReason::Internal, "the server hit a fault in this call; its log has the cause")
}

/// No request can make a real service panic, so this test stands in for one that does.
#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_call_that_panics_gets_internal() {
        assert_eq!(catch(async { panic!("a bug") }).await.unwrap_err().reason, ErrorReason::Internal);
    }
}
