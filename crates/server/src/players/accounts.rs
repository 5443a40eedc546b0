//! Making an account, and signing in to one.

use std::sync::Arc;

use parlor_proto::v1::ErrorReason;

use super::passwords::{self, Hashers};
use super::repository::Repository;
use super::sessions::{Sessions, SignedIn, StartedBy};
use super::stored::{PlayerKind, SignUp};
use super::usernames::{MAX_SPELLINGS, Usernames};
use super::{errors, names, spelling, throttle};
use crate::base::ids::PlayerId;
use crate::base::refusal::{Refusal, Result};

pub(crate) struct Accounts {
    records: Arc<Repository>,
    sessions: Arc<Sessions>,
    usernames: Usernames,
    hashers: Hashers,
}

impl Accounts {
    pub(super) fn new(records: Arc<Repository>, sessions: Arc<Sessions>) -> Self {
        Self { usernames: Usernames::new(records.clone()), records, sessions, hashers: Hashers::new() }
    }

    /// Makes an account, out of the guest who calls if there is one.
    pub async fn create(
        &self,
        guest: Option<PlayerId>,
        username: &str,
        password: &str,
        display_name: &str,
    ) -> Result<SignedIn> {
        let kind = match guest {
            Some(id) => self.records.caller(id).await?.record.kind(),
            None => PlayerKind::Guest,
        };
        self.sessions.allow(PlayerKind::Account)?;
        let username = names::username(username)?;
        passwords::check(password)?;
        let display_name = names::display_name(display_name)?.unwrap_or_default();
        if kind != PlayerKind::Guest {
            return Err(already_an_account());
        }
        // The claims below decide a race. This spares a hash, and protects an account that has no plain claim.
        if self.usernames.find(&username, MAX_SPELLINGS).await?.is_some() {
            return Err(taken());
        }

        let password_hash = self.hash(password).await?;
        let id = guest.unwrap_or_else(PlayerId::random);
        let credentials = self.sessions.credentials(id, 0, StartedBy::Player).await?;
        let (session, active_until) = (Some(credentials.stored()), credentials.expiry());
        let sign_up = SignUp { username, password_hash, display_name, session, active_until };
        self.usernames.begin_sign_up(id, guest.is_some(), &sign_up).await?;
        self.usernames.finish_sign_up(id).await?;

        // The hash is salted, so it tells this call's sign-up from any other.
        match self.records.profile(id).await?.map(|profile| profile.record) {
            Some(record) if record.password_hash == sign_up.password_hash => Ok(credentials.hand_out(record)),
            Some(record) if record.kind() != PlayerKind::Guest => Err(already_an_account()),
            None if guest.is_some() => Err(errors::deleted()),
            _ => Err(taken()),
        }
    }

    pub async fn sign_in(&self, username: &str, password: &str) -> Result<SignedIn> {
        self.sessions.allow(PlayerKind::Account)?;
        let account = self.usernames.find(username, MAX_SPELLINGS).await?;
        let hash = account.as_ref().map(|account| account.record.password_hash.as_str());
        self.check_password(username, password, hash).await?;
        let account = account.ok_or_else(wrong_credentials)?;
        let generation = account.record.session_generation;
        let credentials = self.sessions.credentials(account.id, generation, StartedBy::Player).await?;
        self.usernames.claim_plain(&account.record.username, account.id).await?;
        self.sessions.add(&account, &credentials, wrong_credentials).await?;
        Ok(credentials.hand_out(account.record))
    }

    pub(super) async fn hash(&self, password: &str) -> Result<String> {
        self.hashers.turn().await?.hash(password).await
    }

    pub(super) async fn forgive_wrong_passwords(&self, username: &str) -> Result<()> {
        throttle::forgive(self.records.store(), spelling::plain_id(username)).await
    }

    /// Hashes alike, and gives the same answer, for an unknown name (no `hash`) and for a wrong password.
    pub(super) async fn check_password(&self, username: &str, password: &str, hash: Option<&str>) -> Result<()> {
        // The turn comes first, so that right passwords which merely wait for theirs are not charged meanwhile.
        let turn = self.hashers.turn().await?;
        let name = spelling::plain_id(username);
        throttle::charge(self.records.store(), name).await?;
        if !turn.verify(password, hash).await? {
            return Err(wrong_credentials());
        }
        throttle::refund(self.records.store(), name).await
    }
}

fn taken() -> Refusal {
    Refusal::new(ErrorReason::UsernameTaken, "that username is taken, in some letter case or form; choose another")
}

fn already_an_account() -> Refusal {
    Refusal::new(ErrorReason::AlreadyAnAccount, "the caller is no guest; call without a token to make another account")
}

fn wrong_credentials() -> Refusal {
    Refusal::new(ErrorReason::WrongCredentials, "the username or the password is wrong")
}
