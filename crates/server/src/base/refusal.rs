//! Why a call is refused. `edge/status.rs` turns a refusal into a gRPC status.

use std::fmt::Display;
use std::time::Duration;

use parlor_games::{NotInCatalog, Rejection};
use parlor_proto::v1::ErrorReason;

use super::telemetry;

pub(crate) type Result<T> = std::result::Result<T, Refusal>;

/// A stable reason, and a sentence that names the cause and the mend. It holds no secret and no user's text.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{sentence}")]
pub(crate) struct Refusal {
    pub reason: ErrorReason,
    pub sentence: String,
    /// The request's field that is at fault, by its path in the proto, where one is.
    pub field: Option<Box<str>>,
    /// When to try again, where that is known.
    pub retry_after: Option<Duration>,
}

impl Refusal {
    pub fn new(reason: ErrorReason, sentence: impl Display) -> Self {
        Self { reason, sentence: sentence.to_string(), field: None, retry_after: None }
    }

    pub fn invalid(sentence: impl Display) -> Self {
        Self::new(ErrorReason::InvalidField, sentence)
    }

    /// `problem` completes a sentence that begins with the field's name.
    pub fn bad_field(field: &str, problem: impl Display) -> Self {
        Self::invalid(format_args!("{field} {problem}")).about(field)
    }

    pub fn about(self, field: &str) -> Self {
        Self { field: Some(field.into()), ..self }
    }

    /// The same refusal, for a request whose fields are named otherwise.
    pub fn renaming(self, from: &str, to: &str) -> Self {
        let field = self.field.map(|field| field.replace(from, to).into());
        Self { sentence: self.sentence.replace(from, to), field, ..self }
    }

    pub fn corrupt(what: impl Display) -> Self {
        parlor_store::Error::Corrupt(what.to_string()).into()
    }

    pub fn retry_after(self, wait: Duration) -> Self {
        Self { retry_after: Some(wait), ..self }
    }

    /// Whether the store or the archive is away, so that the same call will work later.
    pub fn is_outage(&self) -> bool {
        matches!(self.reason, ErrorReason::StoreUnavailable | ErrorReason::ArchiveUnavailable)
    }

    /// Whether it is about a record that this replica cannot serve: a damaged one, or one that needs a newer replica.
    pub fn is_unreadable(&self) -> bool {
        matches!(self.reason, ErrorReason::CorruptData | ErrorReason::NewerFormat)
    }
}

/// Takes a record that this replica cannot serve for an absent one, as it must fail only the calls that name it.
pub(crate) fn skip_unreadable<T: Default>(result: Result<T>) -> Result<T> {
    match result {
        Err(refusal) if refusal.is_unreadable() => {
            telemetry::background_error("unreadable_record", refusal);
            Ok(T::default())
        }
        other => other,
    }
}

impl From<parlor_store::Error> for Refusal {
    fn from(error: parlor_store::Error) -> Self {
        match &error {
            // The cause may name the operator's hosts, which are no business of a client's.
            parlor_store::Error::Unavailable(_) => {
                tracing::debug!(%error);
                Self::new(ErrorReason::StoreUnavailable, "the store is unavailable; send the same request again")
            }
            parlor_store::Error::Full => {
                Self::new(ErrorReason::StoreFull, "the store is full, so nothing was changed; try again later")
            }
            parlor_store::Error::Corrupt(_) => {
                Self::new(ErrorReason::CorruptData, format!("{error}; ask the operator to restore it"))
            }
        }
    }
}

impl From<Rejection> for Refusal {
    fn from(rejection: Rejection) -> Self {
        let reason = match rejection {
            Rejection::WrongGame(_) => ErrorReason::WrongGame,
            Rejection::Malformed(_) => ErrorReason::InvalidField,
            Rejection::Illegal(_) => ErrorReason::IllegalMove,
        };
        Self::new(reason, rejection)
    }
}

impl From<NotInCatalog> for Refusal {
    fn from(unknown: NotInCatalog) -> Self {
        Self::new(ErrorReason::UnknownGame, unknown)
    }
}

/// Reads a request's enum field, refusing a number that the enum does not have.
pub(crate) fn known_value<E: TryFrom<i32>>(field: &str, number: i32) -> Result<E> {
    E::try_from(number)
        .map_err(|_| Refusal::bad_field(field, format!("has no value {number}; use one that the proto lists")))
}
