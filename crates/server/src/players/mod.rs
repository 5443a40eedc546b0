//! Who is calling: guests, accounts, a studio's identities, friends, blocks and ratings.
//!
//! A commit is atomic for one record, and a replica can die between any two. So work that crosses records (a sign-up,
//! a friendship, a deletion) is first written into one player's record, which makes that record due. The call then
//! finishes the work before it answers, and the player's job does the same if the call did not live to.

mod accounts;
mod ban_state;
mod bans;
mod block_list;
mod blocks;
mod claims;
mod deletion;
mod draft;
mod editing;
mod errors;
mod friends;
mod issuer;
mod jwk;
mod key_set;
mod keyring;
mod known_addresses;
mod listings;
mod names;
mod passwords;
mod privacy;
mod profile;
mod ratings;
mod repository;
mod revocations;
mod sessions;
mod settings;
mod skill;
mod spelling;
mod stored;
mod subjects;
#[cfg(test)]
mod tests;
mod throttle;
mod tokens;
mod usernames;
mod verified;

use std::sync::Arc;
use std::time::Duration;

use parlor_proto::v1::ErrorReason;
use parlor_store::Store;

use self::accounts::Accounts;
use self::bans::Bans;
pub(crate) use self::bans::NewBan;
use self::blocks::Blocks;
use self::deletion::Deletions;
pub(crate) use self::deletion::{DeletionListener, Unseat};
use self::editing::Editor;
pub(crate) use self::editing::{Edit, User};
pub(crate) use self::errors::{not_found, own_id};
use self::friends::Friends;
use self::listings::Listings;
pub(crate) use self::profile::{Profile, parse_id};
use self::repository::Repository;
pub(crate) use self::revocations::{Bearer, Revocations};
use self::sessions::Sessions;
pub use self::settings::{OpenError, Settings};
pub(crate) use self::skill::Skill;
pub(crate) use self::stored::Subject;
use self::tokens::Tokens;
use self::usernames::Usernames;
use crate::base::ids::{Kind, MatchId, PlayerId};
use crate::base::refusal::{Refusal, Result};
use crate::jobs::Jobs;

/// The parts of this feature, assembled, and the calls that other features make.
pub(crate) struct Players {
    pub accounts: Arc<Accounts>,
    pub bans: Bans,
    pub blocks: Blocks,
    pub deletions: Deletions,
    pub editor: Editor,
    pub friends: Friends,
    pub listings: Listings,
    pub revocations: Arc<Revocations>,
    pub sessions: Arc<Sessions>,
    pub usernames: Usernames,
    records: Arc<Repository>,
    tokens: Arc<Tokens>,
    settings: Settings,
}

impl Players {
    pub async fn open(
        store: Arc<dyn Store>,
        settings: Settings,
        listeners: Vec<Arc<dyn DeletionListener>>,
    ) -> std::result::Result<Self, OpenError> {
        settings.check()?;
        let records = Arc::new(Repository::new(store, settings.guest_retention));
        let tokens = Arc::new(Tokens::open(records.clone(), &settings).await?);
        let sessions = Arc::new(Sessions::new(records.clone(), tokens.clone(), &settings));
        let accounts = Arc::new(Accounts::new(records.clone(), sessions.clone()));
        let revocations = tokens.revocations.clone();
        Ok(Self {
            bans: Bans { records: records.clone(), revocations: revocations.clone() },
            deletions: Deletions::new(records.clone(), accounts.clone(), revocations.clone(), listeners),
            blocks: Blocks::new(records.clone()),
            editor: Editor { records: records.clone(), accounts: accounts.clone() },
            friends: Friends::new(records.clone()),
            listings: Listings::new(records.clone()),
            usernames: Usernames::new(records.clone()),
            accounts,
            revocations,
            sessions,
            records,
            tokens,
            settings,
        })
    }

    pub fn has_guests(&self) -> bool {
        self.settings.guests.is_on()
    }

    pub fn has_accounts(&self) -> bool {
        self.settings.accounts.is_on()
    }

    pub fn allow_self_delete(&self) -> Result<()> {
        let sentence = "players cannot delete themselves on this server; ask its studio to";
        self.settings
            .self_delete
            .is_on()
            .then_some(())
            .ok_or_else(|| Refusal::new(ErrorReason::SelfDeleteDisabled, sentence))
    }

    pub fn guest_retention(&self) -> Duration {
        self.settings.guest_retention
    }

    /// Checks an access token (without `Bearer`). One of our own takes no trip to the store.
    pub async fn authenticate(&self, token: &str) -> Result<Bearer> {
        self.tokens.authenticate(token).await
    }

    /// `None` for an unknown or deleted player.
    pub async fn profile(&self, id: PlayerId) -> Result<Option<Profile>> {
        self.records.profile(id).await
    }

    /// Like [`Self::profile`] for a caller, whose token is refused if its player is deleted or banned.
    pub async fn caller(&self, id: PlayerId) -> Result<Profile> {
        self.records.caller(id).await
    }

    /// The player with an id as it was typed.
    pub async fn find(&self, typed: &str) -> Result<Profile> {
        self.profile(profile::parse_id(typed)?).await?.ok_or_else(errors::not_found)
    }

    /// Like [`Self::profile`], and also an erased player of whom a ban is left.
    pub async fn find_for_staff(&self, id: PlayerId) -> Result<Option<Profile>> {
        let record = self.records.read(id).await?;
        Ok((record.exists() || record.ban_in_force().is_some()).then(|| Profile::new(id, record)))
    }

    /// Whether the player exists, or was deleted so lately that its tombstone does.
    pub async fn has_record(&self, id: PlayerId) -> Result<bool> {
        self.records.read(id).await.map(|record| record.exists() || record.deletion.is_some())
    }

    /// Counts a rated match for the player in `seat`, once however often it is called. `table` is each seat's skill
    /// on sitting down, and its place. Gives the change of the rating, unless version 0.1.0 counted it.
    pub async fn count_result(
        &self,
        id: PlayerId,
        source: MatchId,
        game_id: &str,
        table: &[(Skill, u32)],
        seat: usize,
    ) -> Result<Option<i32>> {
        let others = table.iter().enumerate().filter(|&(other, _)| other != seat);
        let result = others.map(|(_, (_, place))| place).min().cmp(&table.get(seat).map(|(_, place)| place));
        ratings::count(&self.records, id, source, game_id, result, |skill| skill.after(table, seat)).await
    }

    /// Drops the note that `source` was counted, as that match is being deleted or has moved to the archive.
    pub async fn forget_result(&self, id: PlayerId, source: MatchId) -> Result<()> {
        ratings::forget(&self.records, id, source).await
    }

    /// Registers the timed work of players, usernames, password throttles and revocations.
    pub fn register(self: &Arc<Self>, jobs: &mut Jobs, matches: Arc<dyn Unseat>) {
        jobs.on(Kind::PLAYER, "player", &Arc::new((self.clone(), matches)), |owner, id| async move {
            owner.0.run_player_job(PlayerId(id), &*owner.1).await
        });
        jobs.on(usernames::USERNAME, "username", self, |players, id| async move { players.usernames.review(id).await });
        jobs.on(
            revocations::REVOCATIONS,
            "revocations",
            &self.revocations,
            |list, _| async move { list.prune().await },
        );
        jobs.on(throttle::THROTTLE, "throttle", &self.records, |records, id| async move {
            throttle::expire(records.store(), id).await
        });
    }

    /// Finishes what calls left half done, and sets the record's due time from today's settings.
    async fn run_player_job(&self, id: PlayerId, matches: &dyn Unseat) -> Result<()> {
        self.usernames.finish_sign_up(id).await?;
        self.bans.enforce(id, matches).await?;
        self.deletions.expire_guest(id).await?;
        self.friends.copy_pending(id).await?;
        self.blocks.finish(id).await?;
        self.deletions.finish(id, matches).await
    }
}
