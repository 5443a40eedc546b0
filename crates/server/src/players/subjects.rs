//! The players that stand for a studio's own users.

use super::draft::Draft;
use super::stored::{PlayerRecord, Subject};
use crate::base::ids::{self, PlayerId};
use crate::base::refusal::{Refusal, Result};
use crate::base::text;

const MAX_ISSUER_BYTES: usize = 1_024;
/// As in OpenID Connect.
const MAX_SUBJECT_BYTES: usize = 255;

impl Subject {
    /// A user as the studio's backend names it.
    pub(crate) fn new(issuer: &str, subject: &str) -> Result<Self> {
        if subject.is_empty() {
            return Err(Refusal::bad_field("subject", "is empty; send your own id for the user"));
        }
        text::check_size("issuer", issuer, MAX_ISSUER_BYTES)?;
        text::check_size("subject", subject, MAX_SUBJECT_BYTES)?;
        Ok(Self { issuer: issuer.trim().to_owned(), subject: subject.to_owned() })
    }

    /// Part of the stored format.
    pub(crate) fn player(&self) -> PlayerId {
        PlayerId(ids::derive("studio player", &[self.issuer.as_bytes(), self.subject.as_bytes()]))
    }
}

impl Draft {
    /// Clears a tombstone away for a user who has come back. A ban outlasts the deletion.
    pub(super) fn start_afresh(&mut self) {
        let PlayerRecord { deletion, ban, session_generation, unenforced, .. } = std::mem::take(&mut self.record);
        let deleted_time = deletion.map_or(0, |deletion| deletion.time);
        self.replace(PlayerRecord { deleted_time, ban, session_generation, unenforced, ..Default::default() });
    }
}
