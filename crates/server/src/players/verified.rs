//! Remembers tokens that were checked lately, so that a move pays for one hash and not for a signature.

use std::collections::HashMap;

use parking_lot::RwLock;
use sha2::{Digest, Sha256};

use super::revocations::Bearer;
use crate::base::clock::Millis;

const CAPACITY: usize = 50_000;
const TRUST_FOR: Millis = 60_000;

pub(super) type Fingerprint = [u8; 32];

pub(super) fn fingerprint(token: &str) -> Fingerprint {
    Sha256::digest(token).into()
}

/// A token counts as verified only under the version of the issuer's key set that it was checked with.
#[derive(Default)]
pub(super) struct VerifiedTokens(RwLock<HashMap<(Fingerprint, u64), (Bearer, Millis)>>);

impl VerifiedTokens {
    pub fn get(&self, token: &Fingerprint, key_set: u64, now: Millis) -> Option<Bearer> {
        self.0.read().get(&(*token, key_set)).filter(|(_, until)| now < *until).map(|(bearer, _)| *bearer)
    }

    pub fn insert(&self, token: Fingerprint, key_set: u64, bearer: Bearer, expiry: Millis, now: Millis) {
        let mut tokens = self.0.write();
        if tokens.len() >= CAPACITY {
            tokens.clear();
        }
        tokens.insert((token, key_set), (bearer, expiry.min(now + TRUST_FOR)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::ids::PlayerId;

    #[test]
    fn a_token_is_trusted_until_it_expires_and_for_a_minute_at_most() {
        let (tokens, player) = (VerifiedTokens::default(), Bearer { player: PlayerId::random(), generation: 0 });
        for (expiry, end) in [(500, 500), (Millis::MAX, TRUST_FOR)] {
            tokens.insert([1; 32], 0, player, expiry, 0);
            assert_eq!(tokens.get(&[1; 32], 0, end - 1), Some(player));
            assert_eq!(tokens.get(&[1; 32], 0, end), None);
        }
    }

    #[test]
    fn the_number_of_tokens_is_bounded() {
        let (tokens, player) = (VerifiedTokens::default(), Bearer { player: PlayerId::random(), generation: 0 });
        (0..=CAPACITY).for_each(|n| tokens.insert(fingerprint(&n.to_string()), 0, player, 1, 0));
        assert!(tokens.0.read().len() <= CAPACITY);
    }
}
