//! Signs a webhook, so that its receiver can tell that it comes from this service, and is fresh.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::base::secrets::{SecretList, without_comment};

const MIN_BYTES: usize = 24;
/// Each adds a signature to a header.
const MAX_SECRETS: usize = 8;

pub(super) struct Signer(Vec<Hmac<Sha256>>);

impl Signer {
    pub fn read(secrets: &SecretList<'_>) -> Result<Option<Self>, String> {
        let mut count = 0;
        let key = |line: &str| {
            count += 1;
            if count > MAX_SECRETS {
                Err(format!("is a secret more than the {MAX_SECRETS} allowed"))
            } else {
                key(line)
            }
        };
        Ok(secrets.read(key)?.map(Self))
    }

    /// The value of `webhook-signature`: one signature for each secret.
    pub fn sign(&self, id: &str, timestamp: u64, body: &[u8]) -> String {
        let sign = |key: &Hmac<Sha256>| {
            let mac = key.clone().chain_update(format!("{id}.{timestamp}.")).chain_update(body);
            format!("v1,{}", STANDARD.encode(mac.finalize().into_bytes()))
        };
        self.0.iter().map(sign).collect::<Vec<_>>().join(" ")
    }
}

fn key(line: &str) -> Result<Hmac<Sha256>, String> {
    let encoded = without_comment(line).strip_prefix("whsec_").ok_or("does not begin with whsec_")?;
    let bytes = STANDARD_NO_PAD.decode(encoded.trim_end_matches('=')).map_err(|_| "is not base64 after whsec_")?;
    let key = Hmac::new_from_slice(&bytes).ok().filter(|_| bytes.len() >= MIN_BYTES);
    key.ok_or_else(|| format!("holds {} bytes, but a secret needs {MIN_BYTES}", bytes.len()))
}
