//! Opens and drops streams in rounds, beside streams that are never read, and reports what the server still holds.

use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use tonic::transport::Endpoint;

use crate::{Feed, Player, RandomPlay, Service, eventually, table};

const STREAMS_PER_CONNECTION: usize = 10;
const TABLES: usize = 20;
const MOVES_PER_ROUND: usize = 30;
/// A stream that is not read stalls once this many bytes wait at its client, which is after a few events.
const WINDOW: u32 = 512;

/// What the server holds between rounds. Descriptors and memory are known on Linux only, and are 0 elsewhere.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct Held {
    pub streams: usize,
    pub subscriptions: usize,
    pub descriptors: usize,
    pub resident_bytes: usize,
}

/// A server on Redis, with a match in play whose spectators do not read.
pub struct Churn {
    service: Service,
    play: RandomPlay,
    last_sequence: u32,
    stalled: Vec<Feed>,
    tables: Vec<String>,
    connections: usize,
}

impl Churn {
    /// Starts the server, and opens this many streams that are never read.
    pub async fn start(never_read: usize) -> Self {
        let service = Service::redis(1).await;
        let (id, players) = service.running(table("pachisi", 4)).await;
        let mut tables = Vec::new();
        for _ in 0..TABLES {
            tables.push(players[0].create(table("pachisi", 2)).await.expect("a table opens").id);
        }
        let endpoint = Endpoint::from_shared(service.replicas[0].url().to_owned()).expect("the server's URL");
        let mut stalled = Vec::new();
        while stalled.len() < never_read {
            let spectator = Player::anonymous([endpoint.clone().initial_stream_window_size(WINDOW).connect_lazy()]);
            for _ in 0..STREAMS_PER_CONNECTION.min(never_read - stalled.len()) {
                stalled.push(spectator.stream_after(&id, 0, 0).await.expect("a stream opens"));
            }
        }
        let connections = players.len() + never_read.div_ceil(STREAMS_PER_CONNECTION);
        Self { service, play: RandomPlay::new(&id, &players, 1), last_sequence: 0, stalled, tables, connections }
    }

    /// Opens this many streams on new connections, plays some moves, drops them, and waits for the server to let go.
    pub async fn round(&mut self, streams: usize) -> Held {
        let connections = self.tables.iter().cycle().take(streams / STREAMS_PER_CONNECTION).map(async |id| {
            let spectator = self.service.anonymous();
            let feeds = (0..STREAMS_PER_CONNECTION).map(async |_| {
                let mut feed = spectator.stream(id).await.expect("a stream opens");
                feed.snapshot().await;
                feed
            });
            join_all(feeds).await
        });
        let feeds = join_all(connections).await;
        if let Some(last) = self.play.steps(MOVES_PER_ROUND).await.last() {
            self.last_sequence = last.sequence;
        }
        drop(feeds);
        self.settled(self.stalled.len(), 1).await
    }

    /// Checks that each stalled stream, once it is read, has every event in order. Then drops them.
    pub async fn finish(mut self) -> Held {
        let catching_up = self.stalled.drain(..).map(async |mut feed| {
            for sequence in 1..=self.last_sequence {
                assert_eq!(feed.event().await.sequence, sequence);
            }
        });
        stream::iter(catching_up).buffer_unordered(STREAMS_PER_CONNECTION).count().await;
        self.settled(0, 0).await
    }

    async fn settled(&self, streams: usize, subscriptions: usize) -> Held {
        let gauge = async |name| self.service.replicas[0].metric(name, &[]).await as usize;
        eventually("the server to let go of dropped streams", async || {
            let settled = gauge("parlor_open_streams").await == streams
                && gauge("parlor_store_subscriptions").await == subscriptions
                && gauge("parlor_connections").await <= self.connections;
            settled.then_some(())
        })
        .await;
        Held {
            streams: gauge("parlor_open_streams").await,
            subscriptions: gauge("parlor_store_subscriptions").await,
            descriptors: gauge("process_open_fds").await,
            resident_bytes: gauge("process_resident_memory_bytes").await,
        }
    }
}
