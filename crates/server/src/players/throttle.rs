//! Slows the guessing of an account's password, across replicas.
//!
//! An attempt is charged before its password is checked, and refunded if that was right. So attempts made in parallel
//! count like any others.

use std::time::Duration;

use parlor_proto::v1::ErrorReason;
use parlor_store::{Commit, Due, Store};
use uuid::Uuid;

use super::stored::SignInThrottle;
use crate::base::clock::{self, Millis};
use crate::base::ids::Kind;
use crate::base::records::{self, Loaded};
use crate::base::refusal::{Refusal, Result};

pub(super) const THROTTLE: Kind = Kind('f');

/// How long it takes for one wrong password to be forgiven.
const COST: Millis = 60_000;

/// A count of wrong passwords: a username's, or that of one of its known addresses.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    id: Uuid,
    free_attempts: u64,
}

impl Allowance {
    pub fn usual(id: Uuid) -> Self {
        Self { id, free_attempts: 10 }
    }

    /// More than any person mistypes. It is still bounded, as a guesser may share the owner's address.
    pub fn generous(id: Uuid) -> Self {
        Self { id, free_attempts: 100 }
    }
}

pub(super) async fn charge(store: &dyn Store, allowance: Allowance) -> Result<()> {
    adjust(store, allowance.id, |debt| charged(debt, allowance.free_attempts)).await
}

pub(super) async fn refund(store: &dyn Store, allowance: Allowance) -> Result<()> {
    adjust(store, allowance.id, |debt| Ok(debt.saturating_sub(COST))).await
}

pub(super) async fn forgive(store: &dyn Store, username: Uuid) -> Result<()> {
    adjust(store, username, |_| Ok(0)).await
}

/// Deletes the record if everything is forgiven.
pub(super) async fn expire(store: &dyn Store, username: Uuid) -> Result<()> {
    adjust(store, username, Ok).await
}

/// The debt after one more attempt. A debt is the time until all attempts are forgiven.
fn charged(debt: Millis, free_attempts: u64) -> Result<Millis> {
    match debt.saturating_sub((free_attempts - 1) * COST) {
        0 => Ok(debt + COST),
        wait => {
            let sentence = format!("too many wrong passwords for this username; wait {} s", wait.div_ceil(1000));
            Err(Refusal::new(ErrorReason::RateLimited, sentence).retry_after(Duration::from_millis(wait)))
        }
    }
}

async fn adjust(store: &dyn Store, username: Uuid, change: impl Fn(Millis) -> Result<Millis>) -> Result<()> {
    records::update(store, &THROTTLE.key(username), |loaded: &mut Loaded<SignInThrottle>| {
        let now = clock::now();
        let before = loaded.value.as_ref().map_or(0, |throttle| throttle.clear_time.saturating_sub(now));
        let commit = match change(before)? {
            0 => loaded.value.is_some().then(|| loaded.delete()),
            debt => {
                let clear_time = now + debt;
                // A full store must still check the password of someone who wants to delete their account.
                Some(Commit { due: Due::At(clear_time), cleanup: true, ..loaded.put(&SignInThrottle { clear_time }) })
            }
        };
        Ok((commit, ()))
    })
    .await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ten_attempts_are_free_and_then_one_a_minute() {
        let charged = |debt| charged(debt, Allowance::usual(Uuid::nil()).free_attempts);
        let debt = (0..10).try_fold(0, |debt, _| charged(debt)).unwrap();
        assert_eq!(charged(debt).unwrap_err().retry_after, Some(Duration::from_secs(60)));
        assert!(charged(debt - 59_999).is_err());
        assert_eq!(charged(debt - 60_000), Ok(debt));
    }
}
