//! Argon2id, off the async threads, with a bound on the work under way and waiting.

use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use argon2::{Argon2, Params};
use parlor_proto::v1::ErrorReason;
use tokio::sync::OwnedSemaphorePermit;
use unicode_normalization::UnicodeNormalization;

use crate::base::limiter::Limiter;
use crate::base::refusal::{Refusal, Result};

const MIN_CHARACTERS: usize = 8;
const MAX_BYTES: usize = 1024;
const MAX_THREADS: usize = 4;
const MAX_WAITING: usize = 256;

/// Checks a new password.
pub(super) fn check(password: &str) -> Result<()> {
    let sentence = if password.len() > MAX_BYTES {
        format!("the password is too long; use at most {MAX_BYTES} bytes")
    } else if password.chars().count() < MIN_CHARACTERS {
        format!("the password is too short; use at least {MIN_CHARACTERS} characters")
    } else {
        return Ok(());
    };
    Err(Refusal::new(ErrorReason::InvalidPassword, sentence).about("password"))
}

pub(super) struct Hashers(Limiter);

impl Hashers {
    /// Takes up to half of the cores, so that a rush of sign-ins leaves room for moves.
    pub fn new() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = (cores / 2).clamp(1, MAX_THREADS);
        Self(Limiter::new(threads, MAX_WAITING, "too many passwords are waiting to be checked"))
    }

    /// Waits for a free thread.
    pub async fn turn(&self) -> Result<Turn> {
        self.0.turn().await.map(Turn)
    }
}

/// The right to compute one hash.
pub(super) struct Turn(OwnedSemaphorePermit);

impl Turn {
    pub async fn hash(self, password: &str) -> Result<String> {
        self.run(password, |password| Argon2::default().hash_password(password).ok().map(|hash| hash.to_string())).await
    }

    /// Takes as long without a stored hash as with one.
    pub async fn verify(self, password: &str, stored: Option<&str>) -> Result<bool> {
        let Some(stored) = stored else { return self.hash(password).await.map(|_| false) };
        let stored = parse(stored).ok_or_else(|| Refusal::corrupt("this account's password"))?;
        self.run(password, move |password| Some(Argon2::default().verify_password(password, &stored).is_ok())).await
    }

    async fn run<T: Send + 'static>(
        self,
        password: &str,
        work: impl FnOnce(&[u8]) -> Option<T> + Send + 'static,
    ) -> Result<T> {
        // Keyboards differ in how they compose the same letter. What is cut is too long to be anyone's password.
        let password: String = password.chars().take(4 * MAX_BYTES).nfkc().collect();
        // The permit goes along, as the work does not stop when its caller hangs up.
        let task = tokio::task::spawn_blocking(move || {
            let _permit = self.0;
            work(password.as_bytes())
        });
        task.await.ok().flatten().ok_or_else(|| Refusal::new(ErrorReason::Internal, "the password could not be hashed"))
    }
}

/// A damaged hash could name costs that take all of the replica's memory or time.
fn parse(stored: &str) -> Option<PasswordHash> {
    let hash = PasswordHash::new(stored).ok()?;
    let params = Params::try_from(&hash).ok()?;
    (params.m_cost() <= 256 * 1024 && params.t_cost() <= 16).then_some(hash)
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_password_matches_its_argon2id_hash_in_any_unicode_form() {
        let hashers = Hashers::new();
        let hash = hashers.turn().await.unwrap().hash("crème brûlée").await.unwrap();
        assert!(hash.starts_with("$argon2id$v=19$m=19456,t=2,p=1$"));
        for (typed, right) in [("cre\u{300}me bru\u{302}le\u{301}e", true), ("creme brulee", false)] {
            assert_eq!(hashers.turn().await.unwrap().verify(typed, Some(&hash)).await.unwrap(), right);
        }
        assert!(parse(&hash.replace("m=19456", "m=4000000000")).is_none());
    }

    #[tokio::test]
    async fn callers_beyond_the_queue_are_turned_away() {
        let hashers = Hashers(Limiter::new(0, 1, "too many"));
        let mut first = Box::pin(hashers.turn());
        assert!((&mut first).now_or_never().is_none());
        assert_eq!(hashers.turn().await.err().unwrap().reason, ErrorReason::Overloaded);
    }
}
