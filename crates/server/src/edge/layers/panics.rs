//! Answers a call that panics with `INTERNAL`. The panic hook has logged the cause by then.

use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;

use super::{Next, Reply};
use crate::edge::call::Call;
use crate::edge::status;

pub(in crate::edge) async fn contain(call: Box<Call>, mut next: impl Next) -> Reply {
    catch(async move { next.call(call).await }).await
}

fn catch(answering: impl Future<Output = Reply>) -> impl Future<Output = Reply> {
    // A call changes shared state only by whole commits, so none is left half-changed.
    AssertUnwindSafe(answering).catch_unwind().map(|caught| caught.unwrap_or_else(|_| Err(status::panicked())))
}

/// No request can make a real service panic, so this test stands in for one that does.
#[cfg(test)]
mod tests {
    use parlor_proto::v1::ErrorReason;

    use super::*;

    #[tokio::test]
    async fn a_call_that_panics_gets_internal() {
        assert_eq!(catch(async { panic!("a bug") }).await.unwrap_err().reason, ErrorReason::Internal);
    }
}
