//! Why a server cannot start, or has stopped.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

/// Why a server cannot start, or has stopped. It displays as one line that says what to do, with no secret in it.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(Cause);

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self(cause)
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("{address} is already in use; stop what listens there, or give {flag} another port")]
    PortBusy { address: SocketAddr, flag: &'static str },
    #[error("cannot listen on {address}: {error}; give {flag} an address of this machine and a port that you may use")]
    Listen { address: SocketAddr, flag: &'static str, error: io::Error },
    #[error("cannot read --redis-password-file {file:?}: {error}")]
    PasswordFile { file: PathBuf, error: io::Error },
    #[error("{0}")]
    Tls(String),
    #[error("cannot set up logs, traces or metrics: {0}")]
    Telemetry(String),
    #[error(transparent)]
    Store(parlor_store::OpenError),
    #[error("{0}")]
    Settings(String),
    #[error("{0}")]
    Games(String),
    #[error("clocks and bots have stopped on a fault, which the log shows; start the server again")]
    WorkStopped,
}
