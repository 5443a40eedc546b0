//! A player as others see it.

use std::sync::Arc;

use parlor_proto::admin::v1 as admin;
use parlor_proto::v1 as pb;

use super::skill::Skill;
use super::stored::{Ban, GameRating, PlayerKind, PlayerRecord, Subject};
use super::{errors, names, privacy};
use crate::base::clock::Millis;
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
        let private =
            record.kind() == PlayerKind::External && !record.name_edited && privacy::is_contact(&record.display_name);
        let display_name = if private { names::UNNAMED } else { &record.display_name }.to_owned();
        Self { id, display_name, guest: record.kind() == PlayerKind::Guest || record.anonymous, record }
    }

    /// The starting skill if the player is unrated in this game.
    pub fn skill(&self, game_id: &str) -> Skill {
        self.record.ratings.iter().find(|rating| rating.game_id == game_id).map_or(Skill::START, GameRating::skill)
    }

    /// Friends and open requests, both ways, in the order of their ids. Those whom the player blocks are left out.
    pub fn friends(&self) -> impl Iterator<Item = (PlayerId, pb::Friendship)> + '_ {
        let links = self.record.links.iter().filter(|link| link.friendship() != pb::Friendship::Unspecified);
        let links = links.filter(|link| !self.record.blocks(&link.player));
        links.filter_map(|link| Some((PlayerId::from_bytes(&link.player)?, link.friendship())))
    }

    /// Those whom the player blocks, in the order of their ids.
    pub fn blocked(&self) -> impl Iterator<Item = PlayerId> + '_ {
        self.record.blocked.iter().filter_map(|id| PlayerId::from_bytes(id))
    }

    pub fn blocks(&self, other: PlayerId) -> bool {
        self.record.blocks(other.as_bytes())
    }

    /// Whether either blocks the other.
    pub fn is_kept_from(&self, other: &Self) -> bool {
        self.blocks(other.id) || other.blocks(self.id)
    }

    /// Refuses to approach a player whom this one blocks. It tells the caller only what it has done itself.
    pub fn refuse_own_block(&self, other: PlayerId) -> Result<()> {
        let problem = "is on your own list of ListBlocked; call UnblockPlayer first";
        if self.blocks(other) { Err(Refusal::bad_field("player_id", problem)) } else { Ok(()) }
    }

    /// When it last signed in from each address that is remembered.
    pub fn sign_in_times(&self) -> impl Iterator<Item = Millis> + '_ {
        self.record.addresses.iter().map(|address| address.time)
    }

    pub fn public(&self) -> pb::Player {
        let rating = |rating: &GameRating| pb::Rating {
            game_id: rating.game_id.clone(),
            value: rating.skill().rating(),
            matches: rating.matches,
            wins: rating.wins,
            draws: rating.draws,
            losses: rating.losses,
            rank: 0,
        };
        pb::Player {
            id: self.id.to_string(),
            username: self.record.username.clone(),
            display_name: self.display_name.clone(),
            ratings: self.record.ratings.iter().map(rating).collect(),
            metadata: self.record.metadata.clone().into_iter().collect(),
        }
    }

    pub fn subject(&self) -> Option<&Subject> {
        self.record.subject.as_ref()
    }

    pub fn refuse_if_banned(&self) -> Result<()> {
        self.record.refuse_if_banned()
    }

    /// How many sessions it has, and when its newest access token expires.
    pub fn sessions(&self) -> (usize, Option<Millis>) {
        (self.record.sessions.len(), Some(self.record.active_until).filter(|&until| until != 0))
    }

    /// As the studio's staff see it.
    pub fn inspected(&self) -> admin::InspectPlayerResponse {
        let kind = match self.record.kind() {
            PlayerKind::Unspecified => admin::PlayerKind::Unspecified,
            PlayerKind::Guest => admin::PlayerKind::Guest,
            PlayerKind::Account => admin::PlayerKind::Account,
            PlayerKind::External => admin::PlayerKind::External,
        };
        let (Subject { issuer, subject }, ban) =
            (self.subject().cloned().unwrap_or_default(), self.record.ban_in_force());
        admin::InspectPlayerResponse {
            player: Some(self.public()),
            kind: kind.into(),
            issuer,
            subject,
            ban: ban.map(Ban::shown),
        }
    }
}

pub(crate) fn parse_id(typed: &str) -> Result<PlayerId> {
    if typed.trim().is_empty() {
        return Err(Refusal::bad_field("player_id", "is empty; GetPlayer finds the id for a username"));
    }
    PlayerId::parse(typed).ok_or_else(errors::not_found)
}
