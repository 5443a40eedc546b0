//! A studio's public keys, read from a file or a URL and kept fresh.

use std::path::Path;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use jsonwebtoken::{DecodingKey, Header};
use parking_lot::RwLock;
use parlor_proto::v1::ErrorReason;
use serde_json::Value;
use tokio::sync::Mutex;
use ureq::tls::{RootCerts, TlsConfig};

use super::errors::invalid_token;
use super::jwk::{self, PublicKey};
use super::settings::OpenError;
use crate::base::refusal::{Refusal, Result};
use crate::base::{telemetry, text_file};

const REFRESH_EVERY: Duration = Duration::from_secs(300);
/// Anyone can send a token with an unknown key id, so the fetches that those cause are spaced.
const FETCH_GAP: Duration = Duration::from_secs(2);
const FETCH_TIMEOUT: Duration = Duration::from_secs(5);
const NO_USABLE_KEY: &str = "it has no public RSA, EC or Ed25519 key for signatures";

#[derive(Default)]
struct Known {
    listed: Vec<Value>,
    keys: Arc<[PublicKey]>,
    /// Rises whenever the set changes.
    version: u64,
    /// The ids of the keys in the set and of those lately withdrawn, newest first. No token of theirs has a new key.
    seen: Vec<String>,
    /// When the last reading that succeeded began.
    as_of: Option<Instant>,
}

pub(super) struct KeySet {
    source: String,
    known: RwLock<Known>,
    /// When the last reading ended. Held during a reading, so that callers share one.
    read_at: Arc<Mutex<Option<Instant>>>,
}

impl KeySet {
    /// A bad file stops the start. A URL may only be down, which is no reason to keep other players out.
    pub async fn open(source: &str) -> std::result::Result<Arc<Self>, OpenError> {
        let set = Arc::new(Self { source: source.to_owned(), known: RwLock::default(), read_at: Arc::default() });
        if is_url(source) {
            set.refresh().await;
        } else {
            set.read().map_err(|cause| {
                OpenError::new(format!("cannot use --jwks {source}: {cause}; give the issuer's JSON Web Key Set"))
            })?;
        }
        tokio::spawn(keep_fresh(Arc::downgrade(&set)));
        Ok(set)
    }

    pub fn version(&self) -> u64 {
        self.known.read().version
    }

    /// What `decode` gives with the key that signed a token. It gives `None` with any other.
    pub async fn verify<T>(self: &Arc<Self>, header: &Header, decode: impl Fn(&DecodingKey) -> Option<T>) -> Result<T> {
        let asked = Instant::now();
        let attempt = || {
            let keys = self.known.read().keys.clone();
            keys.iter().filter(|key| key.fits(header)).find_map(|key| decode(&key.key))
        };
        let version = self.version();
        if let Some(decoded) = attempt() {
            return Ok(decoded);
        }
        self.refresh().await;
        if let Some(decoded) = (self.version() != version).then(attempt).flatten() {
            return Ok(decoded);
        }
        let known = self.known.read();
        let seen = header.kid.as_ref().is_some_and(|id| known.seen.contains(id));
        Err(if !seen && known.as_of.is_none_or(|as_of| as_of < asked) {
            let sentence = "the token's key may be new, and its issuer's keys cannot be fetched now; try again shortly";
            Refusal::new(ErrorReason::IssuerUnavailable, sentence).retry_after(FETCH_GAP)
        } else if known.keys.iter().any(|key| key.fits(header)) {
            invalid_token("the token's signature does not match its issuer's key")
        } else {
            invalid_token("the issuer publishes no key with this token's key id and algorithm")
        })
    }

    /// Reads the keys again, unless that was done just now.
    async fn refresh(self: &Arc<Self>) {
        let asked = Instant::now();
        let mut read_at = self.read_at.clone().lock_owned().await;
        let too_soon = is_url(&self.source) && read_at.is_some_and(|time| time.elapsed() < FETCH_GAP);
        if too_soon || self.known.read().as_of > Some(asked) {
            return;
        }
        let set = self.clone();
        // The task takes the lock along, so a caller that hangs up neither loses the reading nor allows a second.
        let reading = tokio::task::spawn_blocking(move || {
            if let Err(cause) = set.read() {
                telemetry::background_error("jwks", format_args!("cannot use the keys at --jwks: {cause}"));
            }
            *read_at = Some(Instant::now());
        });
        if let Err(error) = reading.await {
            telemetry::background_error("jwks", error);
        }
    }

    /// Takes any set that can be read, an empty one too. Otherwise the old keys stay.
    fn read(&self) -> std::result::Result<(), String> {
        let began = Instant::now();
        let listed = load(&self.source)?;
        let known = &mut *self.known.write();
        known.as_of = Some(began);
        if listed != known.listed {
            known.keys = listed.iter().filter_map(jwk::public_key).collect();
            let ids: Vec<_> = known.keys.iter().filter_map(|key| key.id.clone()).collect();
            let withdrawn = known.seen.iter().filter(|id| !ids.contains(id)).take(jwk::MAX_KEYS);
            known.seen = ids.iter().chain(withdrawn).cloned().collect();
            (known.listed, known.version) = (listed, known.version + 1);
        }
        if known.keys.is_empty() && !known.listed.is_empty() { Err(NO_USABLE_KEY.to_owned()) } else { Ok(()) }
    }
}

async fn keep_fresh(set: Weak<KeySet>) {
    loop {
        tokio::time::sleep(REFRESH_EVERY).await;
        let Some(set) = set.upgrade() else { return };
        set.refresh().await;
    }
}

fn is_url(source: &str) -> bool {
    source.split_once("://").is_some_and(|(scheme, _)| ["http", "https"].iter().any(|s| scheme.eq_ignore_ascii_case(s)))
}

fn load(source: &str) -> std::result::Result<Vec<Value>, String> {
    let text = if is_url(source) { fetch(source) } else { text_file::read(Path::new(source)) };
    jwk::list(&text.map_err(|error| error.to_string())?)
}

fn fetch(url: &str) -> std::io::Result<String> {
    let config = ureq::Agent::config_builder()
        .timeout_global(Some(FETCH_TIMEOUT))
        // No redirect may lead from HTTPS to plain HTTP.
        .https_only(url.get(..6).is_some_and(|scheme| scheme.eq_ignore_ascii_case("https:")))
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .build();
    let response = config.new_agent().get(url).call().map_err(ureq::Error::into_io)?;
    text_file::decode(response.into_body().into_reader())
}
