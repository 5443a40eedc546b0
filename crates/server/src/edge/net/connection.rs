//! The life of connections: admitted up to a limit, served, and closed when they are old or the replica drains.

use std::future::poll_fn;
use std::net::IpAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto;
use metrics::Gauge;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;

use super::Listener;
use super::cork::Corked;
use crate::edge::call::{Connection, Edge};
use crate::edge::limits::Budget;
use crate::edge::stack;

/// How long a new connection may take over its first byte, or its TLS handshake.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// Above the 60 s for which balancers keep an idle HTTP/1.1 connection, so that they are the ones to close it.
const HTTP1_IDLE: Duration = Duration::from_secs(75);
/// An HTTP/2 client that is silent this long is pinged, and dropped if it does not answer in time.
const PING_AFTER: Duration = Duration::from_secs(60);
const PING_TIMEOUT: Duration = Duration::from_secs(20);
/// More than a connection's budget admits, because a client at this limit queues calls without a word.
const STREAMS_PER_CONNECTION: u32 = 20_000;
/// What is buffered for a stream whose client does not read.
const SEND_BUFFER: usize = 32 << 10;
const HEADER_BYTES: u32 = 16 << 10;

/// So many connections past the limit are kept briefly, to be told why they are refused. Any more are just closed.
const EXCESS: usize = 128;
const EXCESS_AGE: Duration = Duration::from_secs(1);

/// How long a closing connection gets to deliver its last answers.
const FLUSH: Duration = Duration::from_secs(2);
/// How long a drain waits for calls. With the default pause, it keeps the whole exit within 20 s.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(10);

/// All connections to one port. Dropping it cuts them.
pub(super) struct Connections {
    edge: Arc<Edge>,
    tls: Option<TlsAcceptor>,
    http: Arc<auto::Builder<TokioExecutor>>,
    limit: usize,
    max_age: Duration,
    admitted: JoinSet<()>,
    excess: JoinSet<()>,
    draining: CancellationToken,
}

impl Connections {
    pub fn new(edge: Arc<Edge>, tls: Option<TlsAcceptor>, limit: usize, max_age: Duration) -> Self {
        let mut http = auto::Builder::new(TokioExecutor::new());
        http.http1().timer(TokioTimer::new()).header_read_timeout(HTTP1_IDLE).max_buf_size(HEADER_BYTES as usize);
        http.http2()
            .timer(TokioTimer::new())
            .keep_alive_interval(PING_AFTER)
            .keep_alive_timeout(PING_TIMEOUT)
            .max_concurrent_streams(STREAMS_PER_CONNECTION)
            // A client may open and cancel all its streams at once, before any is looked at.
            .max_pending_accept_reset_streams(1024)
            // A message that arrives after its call was refused counts as such an error.
            .max_local_error_reset_streams(5 * STREAMS_PER_CONNECTION as usize)
            .max_send_buf_size(SEND_BUFFER)
            .max_header_list_size(HEADER_BYTES)
            .auto_date_header(false);
        Self {
            edge,
            tls,
            http: Arc::new(http),
            limit,
            max_age,
            admitted: JoinSet::new(),
            excess: JoinSet::new(),
            draining: CancellationToken::new(),
        }
    }

    /// Serves whoever connects. It never returns.
    pub async fn accept(&mut self, listener: &Listener) -> ! {
        // The gauge is held against --max-connections, which is the main port's.
        let gauge = if self.edge.gate.is_none() { metrics::gauge!("parlor_connections") } else { Gauge::noop() };
        loop {
            gauge.set(self.admitted.len() as f64);
            tokio::select! {
                biased;
                Some(_) = self.admitted.join_next() => {}
                Some(_) = self.excess.join_next() => {}
                (socket, peer) = listener.accept() => self.admit(socket, peer.ip()),
            }
        }
    }

    fn admit(&mut self, socket: TcpStream, peer: IpAddr) {
        let excess = self.admitted.len() >= self.limit;
        let (tasks, age) = match excess {
            false if self.max_age.is_zero() => (&mut self.admitted, Duration::MAX),
            // Spread, so that clients which came together do not all come back together.
            false => (&mut self.admitted, self.max_age.mul_f64(rand::random_range(0.9..1.1))),
            true if self.excess.len() < EXCESS => (&mut self.excess, EXCESS_AGE),
            true => return,
        };
        let budget = Budget::new(self.edge.budget.clone());
        let accepted = Accepted {
            connection: Arc::new(Connection {
                edge: self.edge.clone(),
                peer,
                budget,
                excess,
                closing: CancellationToken::new(),
            }),
            http: self.http.clone(),
            age,
            // A token of its own, as polling one takes its lock.
            draining: self.draining.child_token(),
        };
        match &self.tls {
            None => tasks.spawn(accepted.serve_plain(socket)),
            Some(tls) => tasks.spawn(accepted.serve_tls(socket, tls.clone())),
        };
    }

    /// Tells every client to reconnect, ends the streams, and waits for calls to finish, but not for frozen clients.
    pub async fn drain(mut self) {
        tracing::info!(connections = self.admitted.len(), "closing connections");
        self.draining.cancel();
        let calls_finished = async {
            loop {
                let busy = self.edge.has_unanswered_calls();
                sleep(FLUSH).await;
                if !busy && !self.edge.has_unanswered_calls() {
                    break;
                }
            }
        };
        tokio::select! {
            () = async { while self.admitted.join_next().await.is_some() {} } => {}
            _ = timeout(DRAIN_TIMEOUT + FLUSH, calls_finished) => {
                tracing::info!(connections = self.admitted.len(), "cutting the connections that did not close");
            }
        }
        self.admitted.shutdown().await;
        self.excess.shutdown().await;
    }
}

struct Accepted {
    connection: Arc<Connection>,
    http: Arc<auto::Builder<TokioExecutor>>,
    age: Duration,
    draining: CancellationToken,
}

impl Accepted {
    async fn serve_plain(self, socket: TcpStream) {
        // A mute socket gets no buffers.
        if let Ok(Ok(())) = timeout(HANDSHAKE_TIMEOUT, socket.readable()).await {
            self.serve(socket).await;
        }
    }

    async fn serve_tls(self, socket: TcpStream, tls: TlsAcceptor) {
        match timeout(HANDSHAKE_TIMEOUT, Box::pin(tls.accept(socket))).await {
            Ok(Ok(socket)) => self.serve(Box::new(socket)).await,
            Ok(Err(error)) => tracing::debug!(peer = %self.connection.peer, "TLS handshake failed: {error}"),
            Err(_) => {}
        }
    }

    async fn serve(&self, socket: impl AsyncRead + AsyncWrite + Unpin + Send + 'static) {
        let connection = self.connection.clone();
        let service = service_fn(move |request| stack::answer(connection.clone(), request));
        let socket = Corked::new(socket);
        let mut serving = pin!(self.http.serve_connection(TokioIo::new(socket.clone()), service));
        tokio::select! {
            biased;
            ended = poll_fn(|cx| socket.drive(serving.as_mut(), cx)) => {
                if let Err(error) = ended.unwrap_or_else(|error| Err(error.into())) {
                    tracing::debug!(peer = %self.connection.peer, "connection failed: {error}");
                }
                return;
            }
            () = self.draining.cancelled() => {}
            () = sleep(self.age) => {}
        }
        // GOAWAY goes first, so that a client does not resume its streams on this same connection.
        serving.as_mut().graceful_shutdown();
        self.connection.closing.cancel();
        timeout(self.connection.edge.call_timeout() + FLUSH, poll_fn(|cx| socket.drive(serving.as_mut(), cx)))
            .await
            .ok();
    }
}
