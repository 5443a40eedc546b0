//! The keys that sign and check our own access tokens.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;
use jsonwebtoken::{DecodingKey, EncodingKey};
use parking_lot::RwLock;
use parlor_store::{Commit, Store};

use super::repository::Repository;
use super::settings::{OpenError, Settings};
use super::stored::GeneratedKey;
use crate::base::clock::{self, Millis};
use crate::base::ids::{self, Kind};
use crate::base::records;
use crate::base::refusal::{Refusal, Result};
use crate::base::secrets::SecretList;

const MIN_KEY_BYTES: usize = 32;
const LOOK_AGAIN_AFTER: Millis = 1_000;

pub(super) struct SigningKey {
    pub id: String,
    pub encoding: EncodingKey,
    pub decoding: DecodingKey,
}

impl SigningKey {
    /// `None` if the secret is too short.
    fn new(secret: &[u8]) -> Option<Arc<Self>> {
        if secret.len() < MIN_KEY_BYTES {
            return None;
        }
        Some(Arc::new(Self {
            id: hex::encode(&ids::derive("signing key id", &[secret]).as_bytes()[..6]),
            encoding: EncodingKey::from_secret(secret).ok()?,
            decoding: DecodingKey::from_secret(secret).ok()?,
        }))
    }
}

pub(super) enum Keyring {
    /// The operator's keys, of which there is at least one. The first signs.
    Given(Vec<Arc<SigningKey>>),
    /// The key in the store. It is looked up again, so that replicas still agree after the store has lost it.
    Generated { records: Arc<Repository>, key: RwLock<Arc<SigningKey>>, looked: AtomicU64 },
}

impl Keyring {
    pub async fn open(records: Arc<Repository>, settings: &Settings) -> std::result::Result<Self, OpenError> {
        let (flag, inline, file) = ("--signing-key", &settings.signing_key, settings.signing_key_file.as_deref());
        let list = SecretList { flag, inline, file, noun: "key", advice: "make one with `openssl rand -hex 32`" };
        let short = |line: &str| format!("has {} bytes, but a key needs {MIN_KEY_BYTES}", line.len());
        let given = list.read(|line| SigningKey::new(line.as_bytes()).ok_or_else(|| short(line)));
        if let Some(keys) = given.map_err(OpenError::new)? {
            return Ok(Self::Given(keys));
        }
        let key = agree(records.store(), &rand::random::<[u8; MIN_KEY_BYTES]>()).await.map_err(|refusal| {
            OpenError::new(format!("cannot keep a signing key in the store ({refusal}); set --signing-key"))
        })?;
        Ok(Self::Generated { records, key: RwLock::new(key), looked: AtomicU64::new(0) })
    }

    /// The key to sign with now.
    pub async fn signer(&self) -> Result<Arc<SigningKey>> {
        match self {
            Self::Given(keys) => Ok(keys[0].clone()),
            Self::Generated { records, key, .. } => {
                let known = key.read().clone();
                let agreed = agree(records.store(), known.encoding.as_bytes()).await?;
                *key.write() = agreed.clone();
                Ok(agreed)
            }
        }
    }

    pub async fn find(&self, id: &str) -> Result<Option<Arc<SigningKey>>> {
        match self {
            Self::Given(keys) => Ok(keys.iter().find(|key| key.id == id).cloned()),
            Self::Generated { key, looked, .. } => {
                let mut key = key.read().clone();
                let now = clock::now();
                if key.id != id && now.abs_diff(looked.load(Ordering::Relaxed)) >= LOOK_AGAIN_AFTER {
                    looked.store(now, Ordering::Relaxed);
                    key = self.signer().await?;
                }
                Ok((key.id == id).then_some(key))
            }
        }
    }
}

/// The key in the store, which becomes `proposal` if there is none.
async fn agree(store: &dyn Store, proposal: &[u8]) -> Result<Arc<SigningKey>> {
    let key = Kind::SERVICE.key(ids::derive("signing key", &[]));
    let secret = records::update::<GeneratedKey, _>(store, &key, |loaded| {
        Ok(match loaded.value.take() {
            Some(stored) => (None, stored.secret),
            None => {
                let new = GeneratedKey { secret: Bytes::copy_from_slice(proposal) };
                (Some(Commit { cleanup: true, ..loaded.put(&new) }), new.secret)
            }
        })
    })
    .await?;
    SigningKey::new(&secret).ok_or_else(|| Refusal::corrupt(key))
}
