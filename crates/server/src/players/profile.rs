//! A player as others see it.

use std::sync::Arc;

use parlor_proto::v1 as pb;

use super::skill::Skill;
use super::stored::{GameRating, PlayerKind, PlayerRecord};
use super::{errors, names, privacy};
use crate::base::ids::PlayerId;
use crate::base::refusal::{Refusal, Result};

/// A player, as matches and the lobby need to know it.
pub(crate) struct Profile {
    pub id: PlayerId,
    pub display_name: String,
    /// Whether it is kept out of rated play: a guest, or one whom `--jwt-guest-claim` counts as such.
    pub guest: bool,
    pub(super) record: Arc<PlayerRecord>,
}

impl Profile {
    pub(super) fn new(id: PlayerId, record: Arc<PlayerRecord>) -> Self {
        // An older replica takes any name from a token.
        let private = record.kind() == PlayerKind::External && privacy::is_contact(&record.display_name);
        let display_name = if private { names::UNNAMED } else { &record.display_name }.to_owned();
        Self { id, display_name, guest: record.kind() == PlayerKind::Guest || record.anonymous, record }
    }

    /// The starting skill if the player is unrated in this game.
    pub fn skill(&self, game_id: &str) -> Skill {
        self.record.ratings.iter().find(|rating| rating.game_id == game_id).map_or(Skill::START, GameRating::skill)
    }

    /// Friends and open requests, both ways, in the order of their ids.
    pub fn friends(&self) -> impl Iterator<Item = (PlayerId, pb::Friendship)> + '_ {
        let links = self.record.links.iter().filter(|link| link.friendship() != pb::Friendship::Unspecified);
        links.filter_map(|link| Some((PlayerId::from_bytes(&link.player)?, link.friendship())))
    }

    pub fn public(&self) -> pb::Player {
        let rating = |rating: &GameRating| pb::Rating {
            game_id: rating.game_id.clone(),
            value: rating.skill().rating(),
            matches: rating.matches,
        };
        pb::Player {
            id: self.id.to_string(),
            username: self.record.username.clone(),
            display_name: self.display_name.clone(),
            ratings: self.record.ratings.iter().map(rating).collect(),
            metadata: Default::default(),
        }
    }
}

pub(super) fn parse_id(typed: &str) -> Result<PlayerId> {
    if typed.trim().is_empty() {
        return Err(Refusal::invalid("player_id is empty; GetPlayer finds the id for a username"));
    }
    PlayerId::parse(typed).ok_or_else(errors::not_found)
}
