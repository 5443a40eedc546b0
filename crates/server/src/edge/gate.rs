//! Lets calls into the admin API by their key, and slows the guessing of keys.

use std::collections::HashSet;
use std::net::IpAddr;
use std::num::NonZeroU32;
use std::time::Duration;

use parking_lot::Mutex;
use parlor_proto::v1::ErrorReason;

use super::limits::RateLimiter;
use crate::admin::{AdminKey, Keys};
use crate::base::flags::Rate;
use crate::base::refusal::{Refusal, Result};

const GUESSES: Rate = Rate { count: NonZeroU32::new(100).expect("above zero"), period: Duration::from_secs(60) };
const MAX_REMEMBERED: usize = 10_000;

pub(super) struct Gate {
    keys: Keys,
    guesses: RateLimiter<IpAddr>,
    /// The keys that have worked from each address. They go on working while a neighbour there uses up the guesses.
    proven: Mutex<HashSet<(IpAddr, u32)>>,
    wrong: metrics::Counter,
}

impl Gate {
    pub fn new(keys: Keys) -> Self {
        let wrong = metrics::counter!("parlor_admin_wrong_keys_total");
        wrong.increment(0);
        Self {
            keys,
            guesses: RateLimiter::new(GUESSES, "wrong admin keys from this address"),
            proven: Mutex::default(),
            wrong,
        }
    }

    pub fn admit(&self, secret: &str, address: IpAddr) -> Result<AdminKey> {
        let key = self.keys.find(secret);
        if let Some(key) = key.filter(|key| self.proven.lock().contains(&(address, key.number))) {
            return Ok(key.clone());
        }
        self.wrong.increment(key.is_none().into());
        // A right guess is refused too, or the limit would hide nothing.
        self.guesses.charge(&address)?;
        let sentence =
            "this is no admin key; send a key's secret alone, without its name. A player's token does not work here";
        let key = key.ok_or_else(|| Refusal::new(ErrorReason::TokenInvalid, sentence))?;
        let mut proven = self.proven.lock();
        if proven.len() >= MAX_REMEMBERED {
            proven.clear();
        }
        proven.insert((address, key.number));
        Ok(key.clone())
    }

    pub fn forget_idle(&self) {
        self.guesses.forget_idle();
    }
}

pub(super) fn no_key() -> Refusal {
    Refusal::new(
        ErrorReason::TokenMissing,
        "this call needs `authorization: Bearer <secret>`, with an admin key's secret",
    )
}
