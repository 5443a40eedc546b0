//! Bans, and ending all of a player's sessions.
//!
//! One commit to the player's record decides either, and marks it as not yet enforced. Enforcing it tells the other
//! replicas, and takes a banned player out of its matches.

use std::sync::Arc;

use parlor_proto::admin::v1 as admin;

use super::deletion::Unseat;
use super::draft::Draft;
use super::repository::Repository;
use super::revocations::Revocations;
use super::stored::{Ban, PlayerRecord};
use super::{errors, ratings};
use crate::base::clock::{self, Millis};
use crate::base::ids::PlayerId;
use crate::base::refusal::{Refusal, Result};
use crate::base::text;

const MAX_REASON_BYTES: usize = 1_000;
const MAX_SECONDS: i64 = 100 * 366 * 24 * 60 * 60;

/// A ban that has been checked, and begins now.
pub(crate) struct NewBan(Ban);

impl NewBan {
    pub fn new(reason: &str, duration: Option<prost_types::Duration>) -> Result<Self> {
        text::check_size("reason", reason, MAX_REASON_BYTES)?;
        reason.lines().try_for_each(|line| text::check_line("reason", line, MAX_REASON_BYTES))?;
        let time = clock::now();
        let until = match duration {
            None => Millis::MAX,
            Some(prost_types::Duration { seconds: seconds @ 1..=MAX_SECONDS, nanos: nanos @ 0..1_000_000_000 }) => {
                time + seconds as Millis * 1000 + nanos as Millis / 1_000_000
            }
            Some(_) => {
                return Err(Refusal::bad_field("duration", "must be from 1 second to 100 years, or unset for good"));
            }
        };
        Ok(Self(Ban { reason: reason.to_owned(), time, until }))
    }
}

pub(crate) struct Bans {
    pub(super) records: Arc<Repository>,
    pub(super) revocations: Arc<Revocations>,
}

impl Bans {
    pub async fn ban(&self, id: PlayerId, NewBan(ban): NewBan, matches: &dyn Unseat) -> Result<admin::Ban> {
        let banning = self.records.update(id, |draft| {
            if !draft.record.exists() && draft.record.ban.is_none() {
                return Err(errors::not_found());
            }
            draft.record.ratings.clone().iter().for_each(|rating| draft.unindex(ratings::rank(id, rating)));
            (draft.record.ban, draft.record.unenforced) = (Some(ban.clone()), true);
            draft.save_even_if_full();
            Ok(())
        });
        banning.await?;
        self.enforce(id, matches).await?;
        Ok(ban.shown())
    }

    pub async fn unban(&self, id: PlayerId, matches: &dyn Unseat) -> Result<()> {
        let unbanning = self.records.update(id, |draft| {
            if draft.record.ban.is_some() {
                draft.record.unenforced = true;
                lift(id, draft);
            }
            Ok(())
        });
        unbanning.await?;
        self.enforce(id, matches).await
    }

    /// Does what the last change to the player's ban or sessions has left to do, and lifts a ban that has run out.
    pub async fn enforce(&self, id: PlayerId, matches: &dyn Unseat) -> Result<()> {
        let seen = self.records.read(id).await?;
        if seen.unenforced {
            self.revocations.publish(id).await?;
            if seen.ban_in_force().is_some() {
                matches.leave_all(id).await?;
            }
        } else if seen.ban.is_none() {
            return Ok(());
        }
        let finishing = self.records.update(id, |draft| {
            let record = &mut draft.record;
            if record.ban == seen.ban && record.session_generation == seen.session_generation {
                record.unenforced &= !seen.unenforced;
                if record.ban_in_force().is_none() {
                    lift(id, draft);
                }
                draft.save_even_if_full();
            }
            Ok(())
        });
        finishing.await
    }
}

/// Takes a ban off the record. If that was all that was left of an erased player, the record goes too.
fn lift(id: PlayerId, draft: &mut Draft) {
    let record = &mut draft.record;
    if record.ban.take().is_some() {
        draft.index.extend(record.ratings.iter().map(|rating| ratings::rank(id, rating)));
    }
    if !record.exists() && record.deletion.is_none() && !record.unenforced {
        draft.replace(PlayerRecord::default());
    }
    draft.save_even_if_full();
}
