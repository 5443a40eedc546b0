//! What every stream does to outlive its connection: notice that it is dead, and pause before the next.

use std::time::Duration;

use parlor_proto::v1::ErrorReason;
use tokio::time::{Instant, sleep_until, timeout};
use tonic::Streaming;

use crate::backoff::Backoff;
use crate::call::{Repeat, Rpc};
use crate::servers::Link;
use crate::{Client, Error, Result};

/// A stream that has lasted this long was a success, even if it had nothing to say.
const SETTLED: Duration = Duration::from_millis(500);

pub(crate) struct Resuming<T> {
    pub client: Client,
    open: Option<Open<T>>,
    failures: Option<Backoff>,
    not_before: Option<Instant>,
}

struct Open<T> {
    messages: Streaming<T>,
    link: Link,
    last_heard: Instant,
}

pub(crate) enum Heard<T> {
    Message(T),
    /// The server closed the stream with OK.
    End,
    /// The stream broke, and is worth opening again.
    Break,
}

impl<T> Resuming<T> {
    pub fn new(client: Client) -> Self {
        Self { client, open: None, failures: None, not_before: None }
    }

    /// Opens the stream with `request`, unless it is open.
    pub async fn open<Q: Clone>(&mut self, request: &Q, rpc: impl Rpc<Q, Streaming<T>> + Copy) -> Result<()> {
        while self.open.is_none() {
            if let Some(time) = self.not_before {
                sleep_until(time).await;
            }
            match self.client.call_linked(Repeat::Safe, request.clone(), rpc).await {
                Ok((messages, link)) => self.open = Some(Open { messages, link, last_heard: Instant::now() }),
                // The server may still be counting the stream that this one replaces.
                Err(error) if error.reason() == Some(ErrorReason::TooManyStreams) && self.failures.is_some() => {
                    self.pause_after(error)?;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    pub async fn hear(&mut self) -> Result<Heard<T>> {
        let Some(open) = &mut self.open else { return Ok(Heard::Break) };
        let limit = self.client.timing.silence_limit;
        let error = match timeout(limit.saturating_sub(open.last_heard.elapsed()), open.messages.message()).await {
            Ok(Ok(Some(message))) => {
                open.last_heard = Instant::now();
                self.failures = None;
                return Ok(Heard::Message(message));
            }
            Ok(Ok(None)) => return Ok(Heard::End),
            Ok(Err(status)) => Error::from_status(&status, &open.link.server),
            Err(_) => Error::silence(&open.link.server, limit),
        };
        self.broke(error).map(|()| Heard::Break)
    }

    /// Drops a stream that did not keep to the protocol, to open it again.
    pub fn distrust(&mut self, cause: &str) -> Result<()> {
        let Some(open) = &self.open else { return Ok(()) };
        self.broke(Error::Interrupted { server: open.link.server.clone(), cause: cause.into() })
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn close(&mut self) {
        self.open = None;
    }

    fn broke(&mut self, error: Error) -> Result<()> {
        if let Some(open) = self.open.take() {
            if open.last_heard.elapsed() >= SETTLED {
                self.failures = None;
            }
            if error.is_outage() {
                self.client.servers.give_up(&open.link);
            }
        }
        if error.is_outage() || error.is_throttle() { self.pause_after(error) } else { Err(error) }
    }

    fn pause_after(&mut self, error: Error) -> Result<()> {
        let failures = self.failures.get_or_insert_with(|| Backoff::new(self.client.timing.patience));
        let Some(pause) = error.pause(failures) else {
            self.failures = None;
            return Err(error);
        };
        self.not_before = Instant::now().checked_add(pause);
        Ok(())
    }
}
