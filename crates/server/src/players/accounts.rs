//! Making an account, signing in to one, and changing its password.

use std::net::IpAddr;
use std::sync::Arc;

use parlor_proto::v1::{self as pb, ErrorReason};

use super::passwords::{self, Hashers};
use super::profile::Profile;
use super::repository::Repository;
use super::sessions::{Sessions, SignedIn, StartedBy};
use super::stored::{KnownAddress, PlayerKind, PlayerRecord, SignUp};
use super::usernames::{MAX_SPELLINGS, Usernames};
use super::{errors, known_addresses, names, spelling, throttle};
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
        from: IpAddr,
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
        let address = Some(KnownAddress::new(&username, from, false));
        let sign_up = SignUp { username, password_hash, display_name, session, active_until, address };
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

    pub async fn sign_in(&self, username: &str, password: &str, from: IpAddr) -> Result<SignedIn> {
        self.sessions.allow(PlayerKind::Account)?;
        let account = self.usernames.find(username, MAX_SPELLINGS).await?;
        self.check_password(username, password, account.as_ref().map(|account| &*account.record), from).await?;
        let account = account.ok_or_else(wrong_credentials)?;
        let generation = account.record.session_generation;
        let credentials = self.sessions.credentials(account.id, generation, StartedBy::Player).await?;
        self.usernames.claim_plain(&account.record.username, account.id).await?;
        let address = KnownAddress::new(username, from, true);
        self.sessions.add(&account, &credentials, Some(address), wrong_credentials).await?;
        Ok(credentials.hand_out(account.record))
    }

    /// Gives the one session that is left. The caller then has the end of the others enforced.
    pub async fn change_password(&self, id: PlayerId, old: &str, new: &str, from: IpAddr) -> Result<pb::Session> {
        let before = self.records.caller(id).await?.record;
        if before.kind() != PlayerKind::Account {
            return Err(Refusal::new(ErrorReason::AccountRequired, "only an account of this server has a password"));
        }
        self.sessions.allow(PlayerKind::Account)?;
        passwords::check(new).map_err(|refusal| Refusal {
            sentence: format!("new_password: {refusal}"),
            ..refusal.about("new_password")
        })?;
        self.check_password(&before.username, old, Some(&before), from).await?;
        let hash = self.hash(new).await?;
        let changing = self.records.update(id, |draft| {
            if draft.record.password_hash == before.password_hash {
                draft.record.set_password(hash.clone());
                draft.save_even_if_full();
            }
            // The hash is salted, so it tells this call's change from any other.
            let changed = Profile::new(id, Arc::new(draft.record.clone()));
            (draft.record.password_hash == hash).then_some(changed).ok_or_else(wrong_credentials)
        });
        let account = changing.await?;
        let credentials = self.sessions.credentials(id, account.record.session_generation, StartedBy::Player).await?;
        let address = KnownAddress::new(&before.username, from, true);
        self.sessions.add(&account, &credentials, Some(address), wrong_credentials).await?;
        Ok(credentials.hand_out(account.record).1)
    }

    pub(super) async fn hash(&self, password: &str) -> Result<String> {
        self.hashers.turn().await?.hash(password).await
    }

    pub(super) async fn forgive_wrong_passwords(&self, username: &str) -> Result<()> {
        throttle::forgive(self.records.store(), spelling::plain_id(username)).await
    }

    /// Hashes alike, and gives the same answer, for an unknown name (no `account`) and for a wrong password.
    pub(super) async fn check_password(
        &self,
        username: &str,
        password: &str,
        account: Option<&PlayerRecord>,
        from: IpAddr,
    ) -> Result<()> {
        // The turn comes first, so that right passwords which merely wait for theirs are not charged meanwhile.
        let turn = self.hashers.turn().await?;
        let allowance = known_addresses::allowance(username, account, from);
        throttle::charge(self.records.store(), allowance).await?;
        if !turn.verify(password, account.map(|account| account.password_hash.as_str())).await? {
            return Err(wrong_credentials());
        }
        throttle::refund(self.records.store(), allowance).await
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
