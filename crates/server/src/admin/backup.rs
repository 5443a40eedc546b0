//! Streams a backup of the store, while the replica serves.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use futures_util::{Stream, StreamExt, stream};
use parlor_proto::admin::v1::BackupResponse;
use parlor_proto::v1::ErrorReason;
use parlor_store::Store;
use tokio::sync::{Semaphore, mpsc};
use tokio_stream::wrappers::ReceiverStream;
use uuid::Uuid;

use super::audit::{Action, Audit};
use super::keys::AdminKey;
use crate::base::refusal::{Refusal, Result};

const PIECE: usize = 64 << 10;
/// A backup keeps old data from being freed, so one whose client stops reading is given up.
const STALL: Duration = Duration::from_secs(60);

pub(crate) struct Backups {
    store: Arc<dyn Store>,
    audit: Arc<Audit>,
    turn: Arc<Semaphore>,
}

impl Backups {
    pub(super) fn new(store: Arc<dyn Store>, audit: Arc<Audit>) -> Self {
        Self { store, audit, turn: Arc::new(Semaphore::new(1)) }
    }

    pub async fn take(&self, key: &AdminKey) -> Result<impl Stream<Item = Result<BackupResponse>> + use<>> {
        key.require_full("take a backup")?;
        let busy = |_| Refusal::new(ErrorReason::Overloaded, "this replica is taking a backup; wait for its end");
        let turn = self.turn.clone().try_acquire_owned().map_err(busy)?;
        self.audit.record(key, Action::Backup, Uuid::nil()).await?;

        let (store, (to_client, pieces)) = (self.store.clone(), mpsc::channel(1));
        let taking = tokio::spawn(async move {
            let (_turn, (out, mut written)) = (turn, mpsc::channel(1));
            let passing_on = async move {
                while let Some(data) = written.recv().await
                    && to_client.send_timeout(Ok(BackupResponse { data }), STALL).await.is_ok()
                {}
            };
            tokio::join!(store.backup(Box::new(Pieces(out))), passing_on).0.map_err(|error| error.to_string())
        });
        let failure = stream::once(taking).filter_map(async |taken| {
            let cause = taken.unwrap_or_else(|stopped| Err(stopped.to_string())).err()?;
            Some(Err(Refusal::new(ErrorReason::StoreUnavailable, cause)))
        });
        Ok(ReceiverStream::new(pieces).chain(failure))
    }
}

struct Pieces(mpsc::Sender<Vec<u8>>);

impl Write for Pieces {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let piece = &bytes[..bytes.len().min(PIECE)];
        self.0.blocking_send(piece.to_vec()).map_err(|_| io::Error::other("the client has stopped reading"))?;
        Ok(piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
