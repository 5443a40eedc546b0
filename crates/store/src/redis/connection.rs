//! Opens a connection to one Redis process: TCP, TLS and AUTH.

use std::io;
use std::path::Path;
use std::time::Duration;

use futures_util::future::{BoxFuture, FutureExt};
use futures_util::stream::{self, BoxStream, StreamExt};
use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, Cmd, FromRedisValue, RedisConnectionInfo, RedisError, RedisResult, Value};
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, WriteHalf};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

use super::tls;
use super::url::{Address, Login};
use crate::OpenError;

/// How long a Redis may take to answer before it counts as gone.
pub(super) const REPLY_TIMEOUT: Duration = Duration::from_secs(2);

/// Why a Redis cannot be used, and what to do about it.
pub(super) type Reason = String;

pub(super) trait Socket: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Socket for T {}

pub(super) type Replies = BoxStream<'static, RedisResult<Value>>;

pub(super) struct Connector(Option<TlsConnector>);

impl Connector {
    pub fn new(tls: bool, ca_file: Option<&Path>) -> Result<Self, OpenError> {
        if !tls && ca_file.is_some() {
            return Err(OpenError("--redis-ca-file needs TLS; begin the Redis URL with rediss".to_owned()));
        }
        tls.then(|| tls::connector(ca_file)).transpose().map(Self)
    }

    pub async fn connect(&self, address: &Address) -> Result<Connection, Reason> {
        let unreachable = |error| format!("cannot reach Redis at {address}: {error}; start it, or correct --redis-url");
        let tcp = with_timeout(TcpStream::connect((&*address.host, address.port))).await.map_err(unreachable)?;
        tcp.set_nodelay(true).map_err(unreachable)?;
        let socket: Box<dyn Socket> = match &self.0 {
            None => Box::new(tcp),
            Some(connector) => {
                let failed = |error: io::Error| {
                    format!("TLS with Redis at {address} failed: {error}; {}", tls::advice(&address.host, &error))
                };
                let name = ServerName::try_from(address.host.clone()).map_err(|e| failed(io::Error::other(e)))?;
                Box::new(with_timeout(connector.connect(name, tcp)).await.map_err(failed)?)
            }
        };
        Ok(Connection { socket, address: address.clone() })
    }
}

/// A connection that serves one caller at a time. After any failure but an error reply, it is of no further use.
pub(super) struct Connection {
    pub socket: Box<dyn Socket>,
    pub address: Address,
}

impl Connection {
    /// Sends commands at once, and gives their replies, errors among them.
    pub async fn pipeline<const N: usize>(&mut self, commands: [&Cmd; N]) -> RedisResult<[Value; N]> {
        with_timeout(async {
            self.socket.write_all(&commands.map(Cmd::get_packed_command).concat()).await?;
            self.socket.flush().await?;
            let (mut replies, mut decoder) = ([const { Value::Nil }; N], Default::default());
            for reply in &mut replies {
                *reply = redis::parse_redis_value_async(&mut decoder, &mut self.socket).await?;
            }
            Ok(replies)
        })
        .await
    }

    pub async fn query<T: FromRedisValue>(&mut self, command: &Cmd) -> RedisResult<T> {
        let [reply] = self.pipeline([command]).await?;
        read(reply)
    }

    /// Sends a command that Redis may refuse, and says whether it took it.
    pub async fn attempt(&mut self, command: &Cmd) -> Result<bool, Reason> {
        let [reply] = self.pipeline([command]).await.map_err(|error| explain(&self.address, &error))?;
        Ok(!matches!(reply, Value::ServerError(_)))
    }

    /// Like [`Self::query`], with a failure put for the operator.
    pub async fn fetch<T: FromRedisValue>(&mut self, command: &Cmd) -> Result<T, Reason> {
        self.query(command).await.map_err(|error| explain(&self.address, &error))
    }

    pub async fn authenticate(&mut self, login: &Login) -> Result<(), Reason> {
        let user = Some(&login.user).filter(|user| !user.is_empty());
        self.query(redis::cmd("AUTH").arg(user).arg(&login.password)).await.map_err(|error| match error.code() {
            // The server's own words are left out: one that does not know AUTH repeats its arguments.
            Some(_) if !error.detail().is_some_and(|detail| detail.starts_with("max number of clients")) => {
                format!("Redis at {} refused the user or password; correct them in --redis-url", self.address)
            }
            _ => explain(&self.address, &error),
        })
    }

    /// For a subscriber, to which Redis also speaks unasked.
    pub fn split(self) -> (WriteHalf<Box<dyn Socket>>, Replies) {
        let (reader, writer) = tokio::io::split(self.socket);
        let replies = stream::unfold((Default::default(), reader), |(mut decoder, mut reader)| async {
            Some((redis::parse_redis_value_async(&mut decoder, &mut reader).await, (decoder, reader)))
        });
        (writer, replies.boxed())
    }

    /// Shares the connection among callers. It lives for as long as the returned future is polled.
    pub async fn multiplex(self) -> Result<(MultiplexedConnection, BoxFuture<'static, ()>), Reason> {
        // Silence is noticed once for the whole session, which spares each call a timer.
        let config = AsyncConnectionConfig::new().set_response_timeout(None).set_pipeline_buffer_size(1024);
        let settings = RedisConnectionInfo::default().set_skip_set_lib_name();
        let connected = MultiplexedConnection::new_with_config(&settings, self.socket, config).await;
        let (connection, driver) = connected.map_err(|error| explain(&self.address, &error))?;
        Ok((connection, driver.boxed()))
    }
}

/// Whether a connection is of no more use: it broke, its node is no longer a primary with the same data, or its
/// login has lapsed. Any other error reply refuses one command, and a new connection would get it too.
pub(super) fn is_fatal(error: &RedisError) -> bool {
    matches!(error.code(), None | Some("READONLY" | "MASTERDOWN" | "LOADING" | "NOAUTH"))
}

pub(super) fn explain(address: &Address, error: &RedisError) -> Reason {
    let advice = match error.code() {
        Some("NOAUTH") => return format!("Redis at {address} needs a password; put USER:PASSWORD@ before its host"),
        Some("NOPERM") => "; grant the Redis user what docs/durability.md lists",
        Some(_) => "",
        None => "; check that it is a running Redis, and that the URL begins with rediss if it uses TLS",
    };
    let words = error.to_string();
    let words: String = words.chars().map(|c| if c.is_control() { ' ' } else { c }).take(200).collect();
    format!("Redis at {address} failed: {words}{advice}")
}

pub(super) fn read<T: FromRedisValue>(reply: Value) -> RedisResult<T> {
    Ok(T::from_redis_value(reply.extract_error()?)?)
}

/// Gives up on one round trip after [`REPLY_TIMEOUT`]. The time is counted in steps that each wait their turn, so it
/// stretches when this process is overloaded or frozen, which must not pass for a silent Redis.
pub(super) async fn with_timeout<T, E: From<io::Error>>(trip: impl Future<Output = Result<T, E>>) -> Result<T, E> {
    const STEPS: u32 = 20;
    let mut trip = std::pin::pin!(trip);
    for _ in 0..STEPS {
        if let Ok(answer) = tokio::time::timeout(REPLY_TIMEOUT / STEPS, &mut trip).await {
            return answer;
        }
    }
    Err(io::Error::new(io::ErrorKind::TimedOut, format!("no answer within {REPLY_TIMEOUT:?}")).into())
}

/// The text that INFO answers with.
pub(super) struct Info(pub String);

impl Info {
    pub fn get(&self, field: &str) -> &str {
        self.0.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':')).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_frozen_process_does_not_take_its_own_pause_for_silence() {
        let trip = async {
            tokio::task::yield_now().await;
            std::thread::sleep(REPLY_TIMEOUT);
            tokio::time::sleep(REPLY_TIMEOUT / 20).await;
            Ok::<_, io::Error>(())
        };
        with_timeout(trip).await.unwrap();
    }
}
