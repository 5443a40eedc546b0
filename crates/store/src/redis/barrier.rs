//! Waits until enough replicas have all that a primary has done so far.
//!
//! WAIT blocks its connection and counts only that connection's writes. So the barrier has a connection of its own,
//! on which it writes and then waits, once for all the calls that have gathered since the last time.

use std::sync::Arc;

use redis::cmd;
use tokio::sync::{mpsc, oneshot};

use super::dial::{Trouble, Wire, explain, promptly};
use super::keys::Partitions;
use super::scripts::TOUCH;
use super::session::History;
use super::site::Site;
use crate::Partition;

/// How long replicas may take. It is below the time after which a connection counts as silent.
const WAIT_MILLIS: u32 = 1000;

pub(super) struct Barrier(mpsc::UnboundedSender<oneshot::Sender<()>>);

impl Barrier {
    /// Fails unless the replicas are there now. The returned future serves the barrier until they are not.
    pub async fn open(
        site: Arc<Site>,
        wire: Wire,
        history: History,
        partitions: Partitions,
    ) -> Result<(Self, impl Future<Output = Trouble>), Trouble> {
        let first = partitions.iter().next();
        let mut waiter = Waiter { site, wire, history, partition: first.unwrap_or(Partition::of(0)) };
        if first.is_some() {
            waiter.check_connected().await?;
            waiter.wait().await?;
        }
        let (calls, mut queue) = mpsc::unbounded_channel::<oneshot::Sender<()>>();
        let serve = async move {
            let address = waiter.wire.address.clone();
            let mut batch = Vec::new();
            while queue.recv_many(&mut batch, usize::MAX).await > 0 {
                if let Err(trouble) = promptly(&address, waiter.wait()).await {
                    return trouble;
                }
                for call in batch.drain(..) {
                    let _ = call.send(());
                }
            }
            Trouble::new()
        };
        Ok((Self(calls), serve))
    }

    /// Says whether the replicas have what the primary had when this was called.
    pub async fn pass(&self) -> bool {
        let (call, passed) = oneshot::channel();
        self.0.send(call).is_ok() && passed.await.is_ok()
    }
}

struct Waiter {
    site: Arc<Site>,
    wire: Wire,
    history: History,
    /// One in which this node last took a write.
    partition: Partition,
}

impl Waiter {
    /// Spares a new session the full wait for replicas that are plainly not there.
    async fn check_connected(&mut self) -> Result<(), Trouble> {
        let info: String = self.wire.ask(&History::question()).await?;
        self.enough(info.matches("state=online").count())
    }

    async fn wait(&mut self) -> Result<(), Trouble> {
        self.touch().await?;
        let replicas = self.wire.ask(cmd("WAIT").arg(self.site.min_replicas).arg(WAIT_MILLIS)).await?;
        self.enough(replicas)?;
        // Had the node been demoted and promoted again meanwhile, its replicas would have confirmed other data.
        let answer = self.wire.ask(&History::question()).await?;
        self.history.check(&self.wire.address, answer)
    }

    /// Any partition will do, but a node takes no new key in a slot that is leaving it.
    async fn touch(&mut self) -> Result<(), Trouble> {
        for _ in 0..Partition::COUNT {
            let touch = cmd("EVAL").arg(TOUCH.source()).arg(1).arg(self.site.keys.scratch(self.partition)).take();
            let mut touched = self.wire.query::<()>(&touch).await;
            if touched.as_ref().is_err_and(|error| error.code() == Some("MOVED")) {
                self.wire.ask::<()>(&cmd("ASKING")).await?;
                touched = self.wire.query(&touch).await;
            }
            match touched {
                Err(error) if matches!(error.code(), Some("MOVED" | "ASK")) => {
                    self.partition = Partition::of(self.partition.number() + 1);
                }
                touched => return touched.map_err(|error| explain(&self.wire.address, &error)),
            }
        }
        Err(format!("Redis at {} holds no partition any more", self.wire.address))
    }

    fn enough(&self, replicas: usize) -> Result<(), Trouble> {
        let (address, wanted) = (&self.wire.address, self.site.min_replicas);
        (replicas >= wanted as usize).then_some(()).ok_or_else(|| {
            format!(
                "Redis at {address} has {replicas} replicas in step, and --redis-min-replicas asks for {wanted}; \
                 start more, or lower it"
            )
        })
    }
}
