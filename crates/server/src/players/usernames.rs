//! Makes usernames unique. A claim is a record that names the player who has a username; an account holds one for each
//! of its name's ids. An account made by an older version holds only the exact one, until it signs in.

use std::sync::Arc;

use futures_util::future::try_join_all;
use parlor_proto::v1::ErrorReason;
use parlor_store::{Commit, Due, Outcome};
use tokio::sync::Semaphore;
use uuid::Uuid;

use super::draft::HEAD_START;
use super::profile::Profile;
use super::repository::Repository;
use super::spelling;
use super::stored::{PlayerKind, PlayerRecord, SignUp, UsernameClaim};
use crate::base::clock;
use crate::base::ids::{Kind, PlayerId};
use crate::base::records::{self, Attempts, Loaded};
use crate::base::refusal::{Refusal, Result, skip_unreadable};

pub(super) const USERNAME: Kind = Kind('u');

/// How many spellings are tried for an account that has no plain claim: all, for up to six letters `i`.
pub(super) const MAX_SPELLINGS: usize = 729;
/// `GetPlayer` may be called far more often than a password is hashed, so it stops at four.
const MAX_SPELLINGS_IN_LOOK_UP: usize = 81;
const READS_AT_ONCE: usize = 27;
const SEARCHES_AT_ONCE: usize = 16;

pub(crate) struct Usernames {
    records: Arc<Repository>,
    searches: Semaphore,
}

impl Usernames {
    pub(super) fn new(records: Arc<Repository>) -> Self {
        Self { records, searches: Semaphore::new(SEARCHES_AT_ONCE) }
    }

    pub async fn look_up(&self, typed: &str) -> Result<Profile> {
        let unknown = || Refusal::new(ErrorReason::PlayerNotFound, "no account has this username; check its spelling");
        self.find(typed, MAX_SPELLINGS_IN_LOOK_UP).await?.ok_or_else(unknown)
    }

    /// The account with this username. The exact spelling comes first, as two older accounts may differ only in that.
    pub(super) async fn find(&self, typed: &str, max_spellings: usize) -> Result<Option<Profile>> {
        let ids = spelling::ids(typed);
        for &name in &ids {
            if let Some(account) = self.holder(name).await? {
                return Ok(Some(account));
            }
        }
        let _turn = self.searches.acquire().await;
        let mut others = spelling::spellings(typed, max_spellings);
        loop {
            let names: Vec<_> = others.by_ref().filter(|name| !ids.contains(name)).take(READS_AT_ONCE).collect();
            let holders = try_join_all(names.into_iter().map(|name| self.holder(name))).await?;
            if holders.is_empty() || holders.iter().any(Option::is_some) {
                return Ok(holders.into_iter().flatten().next());
            }
        }
    }

    async fn holder(&self, name: Uuid) -> Result<Option<Profile>> {
        let Some(id) = claimant(&self.read(name).await?) else { return Ok(None) };
        let mut record = self.records.read(id).await?;
        // A sign-up that was cut off after its claim may yet succeed, so it must not look like a free name.
        if record.sign_up.is_some() {
            self.finish_sign_up(id).await?;
            record = self.records.read(id).await?;
        }
        Ok((record.exists() && record.holds(name)).then(|| Profile::new(id, record)))
    }

    /// Writes the sign-up into the player's record, unless that has stopped being a guest's.
    pub(super) async fn begin_sign_up(&self, id: PlayerId, guest: bool, sign_up: &SignUp) -> Result<()> {
        let mut attempts = Attempts::default();
        loop {
            let beginning = self.records.update(id, |draft| {
                if draft.record.kind() != PlayerKind::Guest && (guest || draft.record != PlayerRecord::default()) {
                    return Ok(true);
                }
                if draft.record.sign_up.is_none() {
                    draft.save();
                }
                Ok(draft.record.sign_up.get_or_insert_with(|| sign_up.clone()) == sign_up)
            });
            if beginning.await? {
                return Ok(());
            }
            // Another sign-up of the same guest is in the way.
            self.finish_sign_up(id).await?;
            attempts.after_conflict().await?;
        }
    }

    /// Claims the username of the player's sign-up, if it has one, and then makes the account or drops the sign-up.
    pub(super) async fn finish_sign_up(&self, id: PlayerId) -> Result<()> {
        let Some(sign_up) = self.records.read(id).await?.sign_up.clone() else { return Ok(()) };
        let claim = || self.claim_all(&sign_up.username, id);
        let finishing = self.records.update_with(id, claim, |draft, claimed| {
            if let Some(sign_up) = draft.record.sign_up.take_if(|own| *own == sign_up) {
                if claimed {
                    draft.record.become_account(sign_up);
                }
                draft.save_even_if_full();
            }
            Ok(())
        });
        finishing.await
    }

    /// Whether `player` got the name.
    pub(super) async fn claim_all(&self, username: &str, player: PlayerId) -> Result<bool> {
        // The plain claim is never reviewed, as an older replica would take it for unused and delete it.
        for (name, due) in spelling::ids(username).into_iter().zip([Due::At(clock::now() + HEAD_START), Due::Never]) {
            if !self.claim(name, player, due).await? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Gives an account the plain claim on its name, if that is another one and is free.
    pub(super) async fn claim_plain(&self, username: &str, player: PlayerId) -> Result<()> {
        let Some(&name) = spelling::ids(username).get(1) else { return Ok(()) };
        skip_unreadable(self.claim(name, player, Due::Never).await.map(drop))
    }

    /// Takes a claim that is free or unused. One that the player has already is written again, so that whoever found
    /// it unused can no longer delete or take it.
    async fn claim(&self, name: Uuid, player: PlayerId, due: Due) -> Result<bool> {
        let (own, mut attempts) = (UsernameClaim { player: player.to_bytes() }, Attempts::default());
        loop {
            let loaded = self.read(name).await?;
            if let Some(other) = claimant(&loaded).filter(|&other| other != player)
                && self.records.read(other).await?.claims().any(|wanted| wanted == name)
            {
                return Ok(false);
            }
            if self.records.store().commit(Commit { due, cleanup: true, ..loaded.put(&own) }).await?
                == Outcome::Committed
            {
                return Ok(true);
            }
            attempts.after_conflict().await?;
        }
    }

    /// Keeps a new claim for good if its player has taken the name, and deletes it if that will never happen.
    pub(super) async fn review(&self, name: Uuid) -> Result<()> {
        let loaded = self.read(name).await?;
        let player = match claimant(&loaded) {
            Some(id) => self.records.read(id).await?,
            None => Arc::default(),
        };
        let commit = match &loaded.value {
            Some(claim) if player.claims().any(|wanted| wanted == name) => {
                let due = if player.holds(name) { Due::Never } else { Due::At(clock::now() + HEAD_START) };
                Commit { due, cleanup: true, ..loaded.put(claim) }
            }
            _ => loaded.delete(),
        };
        // Whoever wrote the claim meanwhile has also set its due time.
        Ok(self.records.store().commit(commit).await.map(drop)?)
    }

    pub(super) async fn release(&self, name: Uuid, player: PlayerId) -> Result<()> {
        let release = |loaded: &mut Loaded<_>| Ok(((claimant(loaded) == Some(player)).then(|| loaded.delete()), ()));
        records::update(self.records.store(), &USERNAME.key(name), release).await
    }

    async fn read(&self, name: Uuid) -> Result<Loaded<UsernameClaim>> {
        Loaded::read(self.records.store(), USERNAME.key(name)).await
    }
}

fn claimant(claim: &Loaded<UsernameClaim>) -> Option<PlayerId> {
    PlayerId::from_bytes(&claim.value.as_ref()?.player)
}

impl PlayerRecord {
    fn holds(&self, name: Uuid) -> bool {
        !self.username.is_empty() && spelling::ids(&self.username).contains(&name)
    }

    /// The ids of the name that the player has, or is signing up for.
    pub(super) fn claims(&self) -> impl Iterator<Item = Uuid> {
        let wanted = self.sign_up.iter().map(|sign_up| &sign_up.username);
        wanted.chain([&self.username]).filter(|name| !name.is_empty()).flat_map(|name| spelling::ids(name))
    }

    fn become_account(&mut self, sign_up: SignUp) {
        self.set_kind(PlayerKind::Account);
        if !sign_up.display_name.is_empty() {
            self.display_name = sign_up.display_name;
        } else if self.display_name.is_empty() {
            self.display_name.clone_from(&sign_up.username);
        }
        self.username = sign_up.username;
        self.password_hash = sign_up.password_hash;
        self.addresses = sign_up.address.into_iter().collect();
        self.use_session(sign_up.session.unwrap_or_default(), sign_up.active_until);
    }
}
