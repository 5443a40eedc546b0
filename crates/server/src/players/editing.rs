//! Changing a player's profile, and making one for a user of the studio's own.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use parlor_proto::v1::ErrorReason;

use super::accounts::Accounts;
use super::profile::Profile;
use super::repository::Repository;
use super::stored::{PlayerKind, PlayerRecord, Subject};
use super::{errors, names, passwords, privacy};
use crate::base::ids::PlayerId;
use crate::base::refusal::{Refusal, Result};
use crate::base::text;

const MAX_METADATA: usize = 16;

/// A user of the studio's, as its backend describes it.
pub(crate) struct User {
    pub subject: Subject,
    name: Option<String>,
}

impl User {
    pub fn new(subject: Subject, display_name: &str) -> Result<Self> {
        Ok(Self { subject, name: names::display_name(display_name)?.filter(|name| !privacy::is_contact(name)) })
    }

    /// Whether the player is already as described.
    pub fn is(&self, profile: &Profile) -> bool {
        let record = &profile.record;
        record.subject.is_some() && self.name_for(record) == record.display_name
    }

    fn name_for<'a>(&'a self, record: &'a PlayerRecord) -> &'a str {
        let stored = Some(record.display_name.as_str()).filter(|name| !name.is_empty());
        self.name.as_deref().filter(|_| !record.name_edited).or(stored).unwrap_or(names::UNNAMED)
    }
}

/// Changes to a profile. They are checked as far as that can be done without the store.
pub(crate) struct Edit {
    /// `Some(None)` hands the name back to the player's issuer.
    name: Option<Option<String>>,
    metadata: HashMap<String, String>,
    password: Option<String>,
}

impl Edit {
    pub fn new(name: Option<&str>, metadata: HashMap<String, String>, password: Option<String>) -> Result<Self> {
        password.as_deref().map_or(Ok(()), passwords::check)?;
        // One call can replace every entry.
        text::check_map("metadata", metadata.iter(), 2 * MAX_METADATA)?;
        Ok(Self { name: name.map(names::display_name).transpose()?, metadata, password })
    }

    /// Refuses changes that do not suit this player.
    pub fn check(&self, profile: &Profile) -> Result<()> {
        self.metadata_for(&profile.record).map(drop)
    }

    fn metadata_for(&self, record: &PlayerRecord) -> Result<BTreeMap<String, String>> {
        if !record.exists() {
            return Err(errors::not_found());
        }
        if self.password.is_some() && record.kind() != PlayerKind::Account {
            return Err(Refusal::bad_field("password", "is set, but this player has no account and so no password"));
        }
        if self.name == Some(None) && record.kind() != PlayerKind::External {
            return Err(Refusal::new(
                ErrorReason::InvalidName,
                "display_name is empty; give a name, or leave it unset",
            )
            .about("display_name"));
        }
        let mut metadata = record.metadata.clone();
        metadata.extend(self.metadata.clone());
        metadata.retain(|_, value| !value.is_empty());
        text::check_map("metadata", metadata.iter(), MAX_METADATA)?;
        Ok(metadata)
    }
}

pub(crate) struct Editor {
    pub(super) records: Arc<Repository>,
    pub(super) accounts: Arc<Accounts>,
}

impl Editor {
    /// Makes the user's player, or brings it up to date. A deletion that is under way has to be finished first.
    pub async fn ensure(&self, user: &User) -> Result<Profile> {
        let id = user.subject.player();
        let ensuring = self.records.update(id, |draft| {
            match &draft.record.deletion {
                Some(deletion) if deletion.swept => draft.start_afresh(),
                Some(_) => {
                    let sentence = "this user's player is still being deleted; send the same request again";
                    return Err(Refusal::new(ErrorReason::StoreUnavailable, sentence));
                }
                None => {}
            }
            draft.record.display_name = user.name_for(&draft.record).to_owned();
            draft.record.subject = Some(user.subject.clone());
            draft.record.set_kind(PlayerKind::External);
            draft.save();
            Ok(Profile::new(id, Arc::new(draft.record.clone())))
        });
        ensuring.await
    }

    /// After a new password, the caller has the end of the player's sessions enforced.
    pub async fn edit(&self, id: PlayerId, edit: &Edit) -> Result<Profile> {
        let hash = match &edit.password {
            Some(password) => Some(self.accounts.hash(password).await?),
            None => None,
        };
        let editing = self.records.update(id, |draft| {
            let record = &mut draft.record;
            record.metadata = edit.metadata_for(record)?;
            if let Some(name) = &edit.name {
                record.name_edited = name.is_some() && record.kind() == PlayerKind::External;
                record.display_name = name.as_ref().unwrap_or(&record.display_name).clone();
            }
            if let Some(hash) = hash.as_ref().filter(|&hash| *hash != record.password_hash) {
                record.set_password(hash.clone());
            }
            draft.save();
            Ok(Profile::new(id, Arc::new(draft.record.clone())))
        });
        let profile = editing.await?;
        if hash.is_some() {
            self.accounts.forgive_wrong_passwords(&profile.record.username).await?;
        }
        Ok(profile)
    }
}
