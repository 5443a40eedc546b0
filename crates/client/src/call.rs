//! The way of every call: token, time limit, refresh and retries.

use parlor_proto::v1::player_service_client::PlayerServiceClient;
use parlor_proto::v1::{ErrorReason, RefreshSessionRequest};
use tokio::time::{sleep, timeout};
use tonic::transport::Channel;
use tonic::{Request, Response, Status};

use crate::backoff::Backoff;
use crate::servers::Link;
use crate::{Client, Error, Result};

const TRIES_BEFORE_ANY_ANSWER: usize = 3;

/// Whether a call that may have happened can be sent again.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Repeat {
    Safe,
    Unsafe,
}

impl Repeat {
    pub fn safe_if(condition: bool) -> Self {
        if condition { Self::Safe } else { Self::Unsafe }
    }
}

/// One method of a generated stub.
pub(crate) trait Rpc<Q, A>: Fn(Channel, Request<Q>) -> Self::Answer {
    type Answer: Future<Output = Result<Response<A>, Status>>;
}

impl<Q, A, F, Answer> Rpc<Q, A> for F
where
    F: Fn(Channel, Request<Q>) -> Answer,
    Answer: Future<Output = Result<Response<A>, Status>>,
{
    type Answer = Answer;
}

/// Makes an [`Rpc`] of `Stub::method`.
macro_rules! rpc {
    ($stub:ident :: $method:ident) => {
        |channel: tonic::transport::Channel, request| async move { $stub::new(channel).$method(request).await }
    };
}
pub(crate) use rpc;

impl Client {
    /// Calls as this player.
    pub(crate) async fn call<Q: Clone, A>(&self, repeat: Repeat, request: Q, rpc: impl Rpc<Q, A>) -> Result<A> {
        Ok(self.call_linked(repeat, request, rpc).await?.0)
    }

    /// Calls with no token, which could only be in the way.
    pub(crate) async fn call_openly<Q: Clone, A>(&self, request: Q, rpc: impl Rpc<Q, A>) -> Result<A> {
        Ok(self.persist(Repeat::Safe, None, &request, &rpc).await?.0)
    }

    /// Calls as this player, and tells which connection answered.
    pub(crate) async fn call_linked<Q: Clone, A>(
        &self,
        repeat: Repeat,
        request: Q,
        rpc: impl Rpc<Q, A>,
    ) -> Result<(A, Link)> {
        let mut token = self.access_token();
        if token.as_deref() == Some("") {
            self.renew("").await?;
            token = self.access_token();
        }
        // Expiry is the server's word, as this device's clock may be wrong. A token can also turn invalid while its
        // session lives on, when the operator changes the signing key.
        let mut renewals = 0..3;
        loop {
            let result = self.persist(repeat, token.as_deref(), &request, &rpc).await;
            let reason = result.as_ref().err().and_then(Error::reason);
            let worn = matches!(reason, Some(ErrorReason::TokenExpired | ErrorReason::TokenInvalid));
            match token {
                Some(used) if worn && renewals.next().is_some() && self.renew(&used).await? => {}
                _ => return result,
            }
            token = self.access_token();
        }
    }

    pub(crate) fn access_token(&self) -> Option<String> {
        self.credentials.session.lock().as_ref().map(|session| session.access_token.clone())
    }

    /// Replaces the access token `worn`, unless another call has. False if there is nothing to renew it with.
    pub(crate) async fn renew(&self, worn: &str) -> Result<bool> {
        let _alone = self.credentials.refreshing.lock().await;
        let Some(session) = self.session() else { return Ok(false) };
        if session.access_token != worn {
            return Ok(true);
        }
        if session.refresh_token.is_empty() {
            return Ok(false);
        }
        let request = RefreshSessionRequest { refresh_token: session.refresh_token.clone() };
        let answer = self.call_openly(request, rpc!(PlayerServiceClient::refresh_session)).await?;
        let renewed = answer.session.ok_or(Error::Incomplete("the session"))?;
        // The player may have signed out, or in as another, meanwhile.
        if let Some(held) = self.credentials.session.lock().as_mut().filter(|held| **held == session) {
            *held = renewed;
        }
        Ok(true)
    }

    async fn persist<Q: Clone, A>(
        &self,
        repeat: Repeat,
        token: Option<&str>,
        request: &Q,
        rpc: &impl Rpc<Q, A>,
    ) -> Result<(A, Link)> {
        let mut backoff = Backoff::new(self.timing.patience);
        let mut attempts = 0;
        let mut unsettled = None;
        loop {
            let link = self.servers.link();
            let error = match self.attempt(&link, token, request.clone(), rpc).await {
                Ok(answer) => return Ok((answer, link)),
                Err(error) => error,
            };
            attempts += 1;
            if error.is_outage() {
                self.servers.give_up(&link);
            } else if !error.is_throttle() {
                return Err(error);
            }
            if error.may_have_happened() {
                if repeat == Repeat::Unsafe {
                    return Err(error);
                }
                unsettled = Some(error.clone());
            }
            let hopeful = self.servers.ever_answered() || attempts < TRIES_BEFORE_ANY_ANSWER * self.servers.count();
            match error.pause(&mut backoff).filter(|_| hopeful) {
                Some(pause) => sleep(pause).await,
                // A later failure must not hide that an earlier attempt may have happened.
                None => return Err(unsettled.unwrap_or(error)),
            }
        }
    }

    async fn attempt<Q, A>(&self, link: &Link, token: Option<&str>, message: Q, rpc: &impl Rpc<Q, A>) -> Result<A> {
        let mut request = Request::new(message);
        if let Some(token) = token {
            let mut value: tonic::metadata::AsciiMetadataValue = format!("Bearer {}", token.trim())
                .parse()
                .map_err(|_| Error::Settings("the access token holds a character that no token has".into()))?;
            value.set_sensitive(true);
            request.metadata_mut().insert("authorization", value);
        }
        let result = match timeout(self.timing.call_timeout, rpc(link.channel.clone(), request)).await {
            Ok(result) => result.map(Response::into_inner).map_err(|status| Error::from_status(&status, &link.server)),
            Err(_) => Err(Error::silence(&link.server, self.timing.call_timeout)),
        };
        if matches!(result, Ok(_) | Err(Error::Refused { .. })) {
            self.servers.note_answer();
        }
        result
    }
}
