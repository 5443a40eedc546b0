//! A TCP relay before a Redis, which can fail as networks do.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU32, Ordering::SeqCst};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;

use crate::Port;
use crate::split::{Caller, Cause, Split, Splits, Traffic};

/// Relays connections to a port. But for a [split](Self::split), its faults touch only Parlor's, which it knows by the
/// client name that they set, so replicas and sentinels may pass through it too.
pub struct Link {
    port: Port,
    faults: Arc<Faults>,
    _relay: JoinSet<()>,
}

#[derive(Default)]
struct Faults {
    cut: watch::Sender<()>,
    mute: watch::Sender<bool>,
    replies_to_drop: AtomicU32,
    hide_cluster: AtomicBool,
    clock_ahead_micros: AtomicI64,
    splits: Splits,
}

impl Link {
    /// Starts relaying to a loopback port.
    pub async fn start(target: u16) -> Self {
        let (port, faults) = (Port::reserve(), Arc::<Faults>::default());
        let listener = TcpListener::bind(("127.0.0.1", port.number())).await.expect("a reserved port");
        let shared = faults.clone();
        let accept = async move {
            let mut connections = JoinSet::new();
            while let Ok((client, _)) = listener.accept().await {
                connections.spawn(relay(client, target, shared.clone()));
                while connections.try_join_next().is_some() {}
            }
        };
        Self { port, faults, _relay: JoinSet::from_iter([accept]) }
    }

    /// Where it listens.
    pub fn port(&self) -> u16 {
        self.port.number()
    }

    /// Closes the connections that are open now.
    pub fn cut(&self) {
        self.faults.cut.send_replace(());
    }

    /// Has the connections that are subscribed now stay open, and carry nothing ever again.
    pub fn mute_subscribers(&self) {
        self.faults.mute.send_replace(true);
    }

    /// Lets the next `count` notifying commits reach Redis, and closes their connections in place of the reply.
    pub fn drop_commit_replies(&self, count: u32) {
        self.faults.replies_to_drop.store(count, SeqCst);
    }

    /// Has INFO call a cluster node standalone, as the proxy of a sharded Redis does.
    pub fn hide_cluster_mode(&self) {
        self.faults.hide_cluster.store(true, SeqCst);
    }

    /// Has INFO tell a time that is so many seconds ahead of this machine's.
    pub fn shift_clock(&self, seconds: i64) {
        self.faults.clock_ahead_micros.store(seconds * 1_000_000, SeqCst);
    }

    /// Carries none of this traffic, on old connections or new, and tells neither side. When the split is dropped, what
    /// was sent meanwhile arrives late, as TCP's retransmissions do.
    pub fn split(&self, traffic: Traffic) -> Split {
        self.faults.splits.begin(traffic, Cause::BlackHole)
    }

    /// Closes each connection of this traffic as soon as it has something to carry, until the split is dropped.
    pub fn refuse(&self, traffic: Traffic) -> Split {
        self.faults.splits.begin(traffic, Cause::Refusal)
    }

    /// How many replies are still to be dropped.
    pub fn replies_to_drop(&self) -> u32 {
        self.faults.replies_to_drop.load(SeqCst)
    }
}

async fn relay(mut client: TcpStream, target: u16, faults: Arc<Faults>) -> std::io::Result<()> {
    let mut server = TcpStream::connect(("127.0.0.1", target)).await?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    let (mut cut, mut mute) = (faults.cut.subscribe(), faults.mute.subscribe());
    let (mut from_client, mut to_client) = client.split();
    let (mut from_server, mut to_server) = server.split();
    let [parlor, subscribed, doomed] = [(); 3].map(|()| AtomicBool::new(false));
    let caller = Caller::new(&faults.splits);

    let requests = async {
        let mut buffer = vec![0; 16 << 10];
        while let length @ 1.. = from_client.read(&mut buffer).await? {
            caller.hear(&buffer[..length]);
            caller.passage().await?;
            let text = String::from_utf8_lossy(&buffer[..length]);
            parlor.fetch_or(text.contains("SETNAME\r\n$6\r\nparlor\r\n"), SeqCst);
            subscribed.fetch_or(text.contains("SSUBSCRIBE\r\n"), SeqCst);
            // Of the scripts, only a notifying commit names a channel.
            if text.contains("EVALSHA\r\n") && text.contains("@0\r\n") {
                let taken = faults.replies_to_drop.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1));
                doomed.fetch_or(taken.is_ok(), SeqCst);
            }
            to_server.write_all(&buffer[..length]).await?;
        }
        caller.passage().await
    };
    let replies = async {
        let mut buffer = vec![0; 16 << 10];
        while let length @ 1.. = from_server.read(&mut buffer).await? {
            if doomed.load(SeqCst) {
                break;
            }
            caller.passage().await?;
            let reply = &buffer[..length];
            let disguised = match faults.clock_ahead_micros.load(SeqCst) {
                0 => faults.hide_cluster.load(SeqCst).then(|| as_standalone(reply)).flatten(),
                ahead => with_clock_ahead(reply, ahead),
            };
            to_client.write_all(disguised.as_ref().map_or(reply, String::as_bytes)).await?;
        }
        caller.passage().await
    };
    tokio::select! {
        ended = requests => return ended,
        ended = replies => return ended,
        () = async { while cut.changed().await.is_ok() && !parlor.load(SeqCst) {} } => return Ok(()),
        () = async { while mute.changed().await.is_ok() && !subscribed.load(SeqCst) {} } => {}
    }
    tokio::io::copy(&mut from_client, &mut tokio::io::sink()).await.map(drop)
}

/// Rewrites the start of an answer to INFO, with its length.
fn as_standalone(reply: &[u8]) -> Option<String> {
    let (length, text) = std::str::from_utf8(reply).ok()?.strip_prefix('$')?.split_once("\r\n")?;
    let rewritten = text.replace("_mode:cluster\r", "_mode:standalone\r");
    Some(format!("${}\r\n{rewritten}", length.parse::<usize>().ok()? + rewritten.len() - text.len()))
}

/// Rewrites the time in an answer to INFO, which keeps its number of digits.
fn with_clock_ahead(reply: &[u8], micros: i64) -> Option<String> {
    let (before, rest) = std::str::from_utf8(reply).ok()?.split_once("server_time_usec:")?;
    let (time, after) = rest.split_once('\r')?;
    Some(format!("{before}server_time_usec:{}\r{after}", time.parse::<i64>().ok()? + micros))
}
