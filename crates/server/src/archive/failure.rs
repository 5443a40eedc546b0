//! Why PostgreSQL could not be used, and whether waiting can help.

use std::error::Error as _;
use std::io;

use deadpool_postgres::{HookError, PoolError};

#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    /// It is down, starting, out of reach or silent.
    #[error("{0}")]
    Away(String),
    /// It has answered, and refuses.
    #[error("{0}")]
    Refused(String),
}

impl From<tokio_postgres::Error> for Failure {
    fn from(error: tokio_postgres::Error) -> Self {
        if let Some(refusal) = error.as_db_error() {
            // The detail is left out, as it can quote a row.
            let words = refusal.message().to_owned();
            // These classes are a broken connection, a lack of resources, and a server that starts or stops.
            let is_away = ["08", "53", "57"].iter().any(|class| refusal.code().code().starts_with(class));
            return if is_away { Self::Away(words) } else { Self::Refused(words) };
        }
        let cause = error.source();
        let words = cause.map_or_else(|| error.to_string(), |cause| format!("{error}: {cause}"));
        let is_tls = |io: &io::Error| io.get_ref().is_some_and(|inner| inner.is::<rustls::Error>());
        let is_network = cause.and_then(|cause| cause.downcast_ref::<io::Error>()).is_some_and(|io| !is_tls(io));
        if is_network || error.is_closed() { Self::Away(words) } else { Self::Refused(words) }
    }
}

impl From<PoolError> for Failure {
    fn from(error: PoolError) -> Self {
        match error {
            PoolError::Backend(error) | PoolError::PostCreateHook(HookError::Backend(error)) => error.into(),
            PoolError::PostCreateHook(HookError::Message(words)) => Self::Refused(words.into_owned()),
            error => Self::Away(error.to_string()),
        }
    }
}
