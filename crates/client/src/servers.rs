//! The servers that a client may use, and its connection to one of them.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint};

use crate::{Address, Error, Result};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

pub(crate) struct Servers {
    endpoints: Vec<(Address, Endpoint)>,
    /// How many connections have been given up, which also picks the server, and the one in use.
    current: Mutex<(usize, Option<Channel>)>,
    answered: AtomicBool,
    /// `Play` has not worked on the connection in use.
    lacks_play: AtomicBool,
}

/// The connection that one attempt uses.
pub(crate) struct Link {
    pub server: Address,
    pub channel: Channel,
    generation: usize,
}

impl Servers {
    pub fn new(addresses: Vec<Address>, ca_file: Option<&Path>) -> Result<Self> {
        let endpoints = addresses.into_iter().map(|address| address.endpoint(ca_file).map(|built| (address, built)));
        let (current, answered, lacks_play) = Default::default();
        Ok(Self { endpoints: endpoints.collect::<Result<_>>()?, current, answered, lacks_play })
    }

    pub fn count(&self) -> usize {
        self.endpoints.len()
    }

    pub fn link(&self) -> Link {
        let (generation, channel) = &mut *self.current.lock();
        let (server, endpoint) = &self.endpoints[*generation % self.count()];
        let channel = channel.get_or_insert_with(|| endpoint.connect_lazy()).clone();
        Link { server: server.clone(), channel, generation: *generation }
    }

    /// Moves on to a new connection, to the next server. Many calls that fail together move on only once.
    pub fn give_up(&self, link: &Link) {
        let mut current = self.current.lock();
        if current.0 == link.generation {
            *current = (link.generation + 1, None);
            self.lacks_play.store(false, Ordering::Relaxed);
        }
    }

    pub fn note_no_play(&self) {
        self.lacks_play.store(true, Ordering::Relaxed);
    }

    pub fn may_have_play(&self) -> bool {
        !self.lacks_play.load(Ordering::Relaxed)
    }

    pub fn note_answer(&self) {
        self.answered.store(true, Ordering::Relaxed);
    }

    pub fn ever_answered(&self) -> bool {
        self.answered.load(Ordering::Relaxed)
    }
}

impl Address {
    /// A tonic endpoint for this address, for use with the generated stubs. Over TLS it trusts the PEM certificates in
    /// `ca_file`, or else the system's.
    pub fn endpoint(&self, ca_file: Option<&Path>) -> Result<Endpoint> {
        let endpoint = Endpoint::from(self.uri().clone()).connect_timeout(CONNECT_TIMEOUT);
        let tls = match (self.is_tls(), ca_file) {
            (false, None) => return Ok(endpoint),
            (false, Some(_)) => {
                return Err(Error::Settings(format!("a CA file is given, but {self} has no TLS; write https://")));
            }
            (true, None) => ClientTlsConfig::new().with_native_roots(),
            (true, Some(path)) => ClientTlsConfig::new().ca_certificate(read_certificates(path)?),
        };
        let host = self.uri().host().unwrap_or_default().trim_matches(['[', ']']);
        endpoint.tls_config(tls.domain_name(host).timeout(CONNECT_TIMEOUT)).map_err(|error| {
            let cause = std::error::Error::source(&error).unwrap_or(&error);
            Error::Settings(format!("cannot set up TLS for {self} ({cause}); give a CA file in PEM form"))
        })
    }
}

fn read_certificates(path: &Path) -> Result<Certificate> {
    let problem = |problem: &str| Error::Settings(format!("the CA file {} {problem}", path.display()));
    let bytes = std::fs::read(path).map_err(|error| problem(&format!("cannot be read ({error}); check the path")))?;
    let text = String::from_utf8_lossy(&bytes);
    let start = text.find("-----BEGIN CERTIFICATE-----").ok_or_else(|| problem("holds no certificate in PEM form"))?;
    Ok(Certificate::from_pem(&text[start..]))
}
