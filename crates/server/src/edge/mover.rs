//! What a `Play` stream hands its moves to. `layers/moves.rs` puts one into the stream's request.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use http::Response;
use parlor_proto::v1::PlayMove;
use tokio::task::JoinHandle;
use tonic::body::Body;

use crate::base::refusal::Result;

pub(super) struct StreamedMove {
    pub match_id: Arc<str>,
    pub chosen: PlayMove,
}

pub(super) trait StartMove: Send + Sync {
    /// The response has no body, and a `MoveAccepted` or a `Status` among its extensions. An error ends the stream.
    ///
    /// The move has a task of its own, as a stream stands still when its client does not read, and a move may hold locks.
    fn start(&self, streamed: StreamedMove) -> Result<JoinHandle<Response<Body>>>;
}

#[derive(Clone)]
pub(super) struct Mover {
    pub starter: Arc<dyn StartMove>,
    pub owed: OwedAnswer,
}

/// Whether a stream is making a move. A drain lets it give the answer first.
#[derive(Clone, Default)]
pub(super) struct OwedAnswer(Arc<AtomicBool>);

impl OwedAnswer {
    pub fn set(&self, is_owed: bool) {
        self.0.store(is_owed, Relaxed);
    }

    pub fn is_owed(&self) -> bool {
        self.0.load(Relaxed)
    }
}
