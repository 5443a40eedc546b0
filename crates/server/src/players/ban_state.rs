//! What a player's record says of its ban, and of which sessions count.

use parlor_proto::admin::v1 as admin;

use super::errors;
use super::stored::{Ban, PlayerRecord};
use crate::base::clock::{self, Millis};
use crate::base::refusal::Result;

impl Ban {
    pub(super) fn end(&self) -> Option<Millis> {
        Some(self.until).filter(|&until| until != Millis::MAX)
    }

    pub(super) fn shown(&self) -> admin::Ban {
        let (create_time, expire_time) = (Some(clock::timestamp(self.time)), self.end().map(clock::timestamp));
        admin::Ban { reason: self.reason.clone(), create_time, expire_time }
    }
}

impl PlayerRecord {
    /// A ban that has run out stays on the record until the player's job lifts it.
    pub(super) fn ban_in_force(&self) -> Option<&Ban> {
        self.ban.as_ref().filter(|ban| ban.until > clock::now())
    }

    pub(super) fn refuse_if_banned(&self) -> Result<()> {
        self.ban_in_force().map_or(Ok(()), |ban| Err(errors::banned(ban.until)))
    }

    /// Whoever knew the old one loses its sessions, and its address is no longer known.
    pub(super) fn set_password(&mut self, hash: String) {
        (self.password_hash, self.addresses) = (hash, Vec::new());
        self.end_sessions();
    }

    /// Ends every session, and once that is enforced every access token too.
    pub(super) fn end_sessions(&mut self) {
        self.sessions.clear();
        // From the clock, so that it also rises past one that was lost with an erased record.
        self.session_generation = clock::now().max(self.session_generation.saturating_add(1));
        self.unenforced = true;
    }
}
