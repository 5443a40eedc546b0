//! Why a call failed.

use std::error::Error as _;
use std::iter::successors;
use std::time::Duration;

use parlor_proto::v1::{ErrorReason, MoveRefused};
use parlor_proto::{FIELD_TRAILER, REASON_TRAILER};
use tonic::{Code, ConnectError, Status};
use tonic_types::StatusExt;

use crate::Address;
use crate::backoff::Backoff;

/// A wait in milliseconds. A negative one is gRPC's way to say "do not retry".
const PUSHBACK_TRAILER: &str = "grpc-retry-pushback-ms";

/// The result of a call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed, once every safe retry is used up.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The client's own settings are wrong: an address, the CA file or a token.
    #[error("{0}")]
    Settings(String),
    /// The server refused the call.
    #[error("{message}")]
    #[non_exhaustive]
    Refused {
        /// The gRPC code.
        code: Code,
        /// The stable reason, if the server gave one that this version knows.
        reason: Option<ErrorReason>,
        /// The request's field that is at fault, such as `settings.min_rating`, if the server named one.
        field: Option<String>,
        /// A sentence for people, which names the cause and the mend.
        message: String,
        /// How long the server asks the client to wait.
        retry_after: Option<Duration>,
        /// Whether the server says that sending the call again will not help, however long the client waits.
        do_not_retry: bool,
    },
    /// No connection could be made.
    #[error("cannot reach {server} ({cause}); check the address, and that the server is running")]
    #[non_exhaustive]
    Unreachable {
        /// The last server tried.
        server: Address,
        /// What the network or TLS reported.
        cause: String,
    },
    /// The connection broke or fell silent before the answer came.
    #[error("no answer from {server} ({cause}); check that a Parlor server listens there, with that scheme")]
    #[non_exhaustive]
    Interrupted {
        /// The last server tried.
        server: Address,
        /// What went wrong.
        cause: String,
    },
    /// The answer breaks the protocol.
    #[error("the server's answer lacks {0}; check that it is a Parlor server")]
    Incomplete(&'static str),
    /// A value has no JSON form, or a game's JSON does not fit the type asked for. Nothing was sent.
    #[error("{0}")]
    Json(String),
}

impl Error {
    /// The reason for a refusal, such as [`ErrorReason::NotYourTurn`].
    pub fn reason(&self) -> Option<ErrorReason> {
        match self {
            Self::Refused { reason, .. } => *reason,
            _ => None,
        }
    }

    /// The request's field that a refusal is about, such as `username`.
    pub fn field(&self) -> Option<&str> {
        match self {
            Self::Refused { field, .. } => field.as_deref(),
            _ => None,
        }
    }

    /// The gRPC code, or the nearest one for a failure on the way.
    pub fn code(&self) -> Code {
        match self {
            Self::Settings(_) | Self::Json(_) => Code::InvalidArgument,
            Self::Refused { code, .. } => *code,
            Self::Unreachable { .. } | Self::Interrupted { .. } => Code::Unavailable,
            Self::Incomplete(_) => Code::Internal,
        }
    }

    /// Whether the call may have taken effect all the same.
    pub fn may_have_happened(&self) -> bool {
        match self {
            Self::Settings(_) | Self::Json(_) | Self::Unreachable { .. } => false,
            Self::Refused { code, .. } => matches!(code, Code::Unavailable | Code::DeadlineExceeded),
            Self::Interrupted { .. } | Self::Incomplete(_) => true,
        }
    }

    /// Whether another replica, or a new connection, may do better.
    pub(crate) fn is_outage(&self) -> bool {
        matches!(self.code(), Code::Unavailable | Code::DeadlineExceeded)
    }

    /// Whether the server only asks for a pause.
    pub(crate) fn is_throttle(&self) -> bool {
        matches!(self.reason(), Some(ErrorReason::RateLimited | ErrorReason::Overloaded))
    }

    /// The pause before the next attempt, or `None` if there is to be none.
    pub(crate) fn pause(&self, backoff: &mut Backoff) -> Option<Duration> {
        match self {
            Self::Refused { do_not_retry: true, .. } => None,
            Self::Refused { retry_after, .. } => backoff.next_pause(*retry_after),
            _ => backoff.next_pause(None),
        }
    }

    pub(crate) fn silence(server: &Address, waited: Duration) -> Self {
        Self::Interrupted { server: server.clone(), cause: format!("silent for {waited:?}") }
    }

    pub(crate) fn from_refused_move(refused: MoveRefused) -> Self {
        Self::Refused {
            code: refused.code.into(),
            reason: Some(refused.reason()).filter(|&reason| reason != ErrorReason::Unspecified),
            field: Some(refused.field).filter(|field| !field.is_empty()),
            message: refused.message,
            retry_after: refused.retry_after.and_then(|wait| wait.try_into().ok()),
            do_not_retry: refused.code == Code::ResourceExhausted as i32 && refused.retry_after.is_none(),
        }
    }

    pub(crate) fn from_status(status: &Status, server: &Address) -> Self {
        let trailer = |name| status.metadata().get(name).and_then(|value| value.to_str().ok());
        let named = trailer(REASON_TRAILER);
        let causes = || successors(status.source(), |&cause| cause.source());
        let cause = || causes().last().map_or_else(|| status.message().to_owned(), ToString::to_string);
        if causes().any(|cause| cause.is::<ConnectError>()) {
            return Self::Unreachable { server: server.clone(), cause: cause() };
        }
        // Parlor names a reason whenever it refuses, so these come from the transport or from a proxy.
        let on_the_way = matches!(status.code(), Code::Unavailable | Code::Unknown | Code::Internal | Code::Cancelled);
        if named.is_none() && (on_the_way || status.source().is_some()) {
            return Self::Interrupted { server: server.clone(), cause: cause() };
        }
        Self::Refused {
            code: status.code(),
            reason: named.and_then(ErrorReason::from_wire_name),
            field: trailer(FIELD_TRAILER).map(str::to_owned),
            message: Some(status.message())
                .filter(|text| !text.is_empty())
                .unwrap_or(status.code().description())
                .into(),
            retry_after: status.get_details_retry_info().and_then(|info| info.retry_delay),
            do_not_retry: status.metadata().get(PUSHBACK_TRAILER).is_some_and(|ms| ms.as_bytes().starts_with(b"-")),
        }
    }
}
