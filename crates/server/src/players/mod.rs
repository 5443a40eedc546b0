//! Who is calling: guests, accounts, a studio's identities, friends and ratings.

use std::sync::Arc;

use bytes::Bytes;
use parlor_proto::v1 as pb;
use parlor_store::Store;
use uuid::Uuid;

use crate::ids::{Kind, MatchId, PlayerId};
use crate::refusal::Result;
use crate::stored::Skill;

/// The operator's settings for identities.
#[derive(Clone, Debug, clap::Args)]
#[group(id = "players")]
pub struct Settings {}

/// Why identities cannot be set up, in one line that says what to do.
#[derive(Debug, thiserror::Error)]
pub enum OpenError {}

/// Clears a deleted player out of matches.
#[async_trait::async_trait]
pub(crate) trait Forget: Send + Sync {
    /// Leaves the player's matches and erases its names. Safe to repeat; a deletion is retried until this succeeds.
    async fn forget(&self, player: PlayerId) -> Result<()>;
}

/// A player, as matches and the lobby need to know it.
pub(crate) struct Profile {
    pub id: PlayerId,
    pub display_name: String,
    /// Neither an account nor a studio's identity.
    pub guest: bool,
}

impl Profile {
    /// The starting skill if the player is unrated in this game.
    pub fn skill(&self, game_id: &str) -> Skill {
        todo!()
    }

    /// Friends and open requests, both ways.
    pub fn friends(&self) -> impl Iterator<Item = (PlayerId, pb::Friendship)> + '_ {
        std::iter::empty()
    }

    pub fn public(&self) -> pb::Player {
        todo!()
    }
}

impl Skill {
    /// On the scale that starts at 1500.
    pub(crate) fn rating(&self) -> i32 {
        todo!()
    }
}

pub(crate) struct Players {}

impl Players {
    pub async fn open(store: Arc<dyn Store>, settings: Settings) -> std::result::Result<Self, OpenError> {
        todo!()
    }

    /// Checks an access token (without `Bearer`). One of our own takes no trip to the store.
    pub async fn authenticate(&self, token: &str) -> Result<PlayerId> {
        todo!()
    }

    /// `None` for an unknown or deleted player.
    pub async fn profile(&self, id: PlayerId) -> Result<Option<Profile>> {
        todo!()
    }

    /// Like [`Self::profile`] for a caller, whose token is refused if it outlived its player.
    pub async fn caller(&self, id: PlayerId) -> Result<Profile> {
        todo!()
    }

    /// Counts a rated match for the player in `seat`, once however often it is called. `table` is each seat's skill
    /// on sitting down, and its place.
    pub async fn count_result(
        &self,
        id: PlayerId,
        source: MatchId,
        game_id: &str,
        table: &[(Skill, u32)],
        seat: usize,
    ) -> Result<()> {
        todo!()
    }

    /// Drops the note that `source` was counted, as that match is being deleted.
    pub async fn forget_result(&self, id: PlayerId, source: MatchId) -> Result<()> {
        todo!()
    }

    /// Does what a player, username or throttle record has come due for, and sets its next due time.
    pub async fn wake(&self, kind: Kind, id: Uuid, matches: &dyn Forget) -> Result<()> {
        todo!()
    }
}
