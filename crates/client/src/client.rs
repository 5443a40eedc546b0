//! The client, its settings and its session.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use parlor_proto::v1::Session;

use crate::servers::Servers;
use crate::{Address, Result};

/// One player's way to a Parlor service. Clones share the session and the connection.
#[derive(Clone)]
pub struct Client {
    pub(crate) servers: Arc<Servers>,
    pub(crate) timing: Timing,
    pub(crate) two_way: bool,
    pub(crate) credentials: Arc<Credentials>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Timing {
    pub call_timeout: Duration,
    pub patience: Duration,
    pub silence_limit: Duration,
}

#[derive(Default)]
pub(crate) struct Credentials {
    pub session: Mutex<Option<Session>>,
    /// Held during a refresh, so that calls which find the token expired together renew it once.
    pub refreshing: tokio::sync::Mutex<()>,
}

impl Client {
    /// A client with the default settings. `servers` is one [`Address`], or several with commas between them, which
    /// are used in turn as each fails. Nothing is connected until the first call.
    pub fn new(servers: &str) -> Result<Self> {
        Self::builder(servers).build()
    }

    /// Like [`new`](Self::new), with settings.
    pub fn builder(servers: &str) -> Builder {
        let timing = Timing {
            call_timeout: Duration::from_secs(15),
            patience: Duration::from_secs(60),
            silence_limit: Duration::from_secs(40),
        };
        Builder { servers: Address::list(servers), ca_file: None, timing, two_way: true }
    }

    /// A client with no session that shares this one's connection, for another player or a spectator.
    pub fn anonymous(&self) -> Self {
        Self { credentials: Arc::default(), ..self.clone() }
    }

    /// The session, to save for another day. Keep it as you would a password.
    pub fn session(&self) -> Option<Session> {
        self.credentials.session.lock().clone()
    }

    /// Goes on with a saved session, of which `refresh_token` alone is enough. For a token from a studio's own
    /// identity provider, set `access_token` alone, and call this again before it expires.
    pub fn set_session(&self, session: Session) {
        *self.credentials.session.lock() = Some(session);
    }

    pub(crate) fn forget_session(&self) {
        *self.credentials.session.lock() = None;
    }
}

// By hand, to keep tokens out of logs.
impl fmt::Debug for Client {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Client").field("timing", &self.timing).finish_non_exhaustive()
    }
}

/// The settings of a [`Client`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder {
    servers: Result<Vec<Address>>,
    ca_file: Option<PathBuf>,
    timing: Timing,
    two_way: bool,
}

impl Builder {
    /// Trusts the PEM certificates in this file for `https` servers, instead of the system's.
    pub fn ca_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.ca_file = Some(path.into());
        self
    }

    /// How long one attempt at a call may take. The default is 15 s.
    pub fn call_timeout(mut self, limit: Duration) -> Self {
        self.timing.call_timeout = limit;
        self
    }

    /// How long a call or a stream keeps trying through an outage or a rate limit. The default is 60 s, and zero turns
    /// retries off. Until some server has answered, each is tried only three times, so that a wrong address fails fast.
    pub fn patience(mut self, limit: Duration) -> Self {
        self.timing.patience = limit;
        self
    }

    /// How long a stream may go without even a heartbeat before its connection counts as dead. The default is 40 s,
    /// for servers that send one every 15 s.
    pub fn silence_limit(mut self, limit: Duration) -> Self {
        self.timing.silence_limit = limit;
        self
    }

    /// Whether a followed match uses `Play`, which carries its moves too. By default it does, where the server answers
    /// that call within 2 s. Otherwise it uses `StreamEvents` and `SubmitMove`.
    pub fn two_way(mut self, wanted: bool) -> Self {
        self.two_way = wanted;
        self
    }

    /// Checks the addresses and reads the CA file.
    pub fn build(self) -> Result<Client> {
        let servers = Arc::new(Servers::new(self.servers?, self.ca_file.as_deref())?);
        Ok(Client { servers, timing: self.timing, two_way: self.two_way, credentials: Arc::default() })
    }
}
