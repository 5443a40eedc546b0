//! The messages of `stored/players.proto`.

use super::skill;
use crate::base::format::Stored;

include!(concat!(env!("OUT_DIR"), "/parlor.stored.players.rs"));

impl Stored for PlayerRecord {
    const NEWEST: u8 = 2;

    fn format(&self) -> u8 {
        if self.ban.is_some() || self.name_edited || !self.metadata.is_empty() || !self.blocked.is_empty() {
            2
        } else {
            1
        }
    }
}

impl Stored for RevocationList {}
impl Stored for UsernameClaim {}
impl Stored for SignInThrottle {}
impl Stored for GeneratedKey {}

impl PlayerRecord {
    /// False if the player is deleted, or does not exist yet.
    pub(super) fn exists(&self) -> bool {
        self.kind() != PlayerKind::Unspecified
    }
}

impl GameRating {
    pub(super) fn skill(&self) -> skill::Skill {
        self.skill.map_or(skill::Skill::START, |Skill { mean, uncertainty }| skill::Skill { mean, uncertainty }.sane())
    }
}
