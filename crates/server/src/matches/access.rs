//! Finds the match that a caller names, if it admits the caller.

use std::sync::Arc;

use parlor_proto::v1::{self as pb, ErrorReason};

use super::model::{Admission, Command, InviteCode, Match};
use super::repository::{Repository, not_found};
use crate::base::ids::{MatchId, PlayerId};
use crate::base::refusal::{Refusal, Result};
use crate::base::telemetry;
use crate::players::Players;

/// Who asks for which match, as a request names it.
pub(crate) struct Lookup<'a> {
    pub caller: Option<PlayerId>,
    pub match_id: &'a str,
    pub invite_code: &'a str,
}

/// Reads a request's `match_id`, and names it in the call's log lines.
pub(crate) fn match_id(typed: &str) -> Result<MatchId> {
    if typed.trim().is_empty() {
        return Err(Refusal::bad_field("match_id", "is empty; send the id of a match"));
    }
    let id = MatchId::parse(typed).ok_or_else(not_found)?;
    telemetry::record_match(id);
    Ok(id)
}

pub(crate) struct Access {
    pub(super) repository: Arc<Repository>,
    pub(super) players: Arc<Players>,
}

impl Access {
    pub async fn find(&self, lookup: &Lookup<'_>) -> Result<Arc<Match>> {
        let code = InviteCode::parse(lookup.invite_code);
        let id = if lookup.match_id.trim().is_empty() && !lookup.invite_code.trim().is_empty() {
            self.repository.find_code(code.ok_or_else(not_found)?).await?.ok_or_else(not_found)?
        } else {
            match_id(lookup.match_id)?
        };
        let table = self.repository.load(id).await?;
        if code.is_some_and(|code| code == table.invite_code || code == table.watch_code())
            || self.admits(&table, lookup.caller).await?
        {
            return Ok(table);
        }
        Err(match lookup.caller {
            Some(_) => closed(),
            None => Refusal::new(
                ErrorReason::TokenMissing,
                "this table is not open to everyone; send `authorization: Bearer <access_token>`, or its invite code",
            ),
        })
    }

    /// Like [`Self::find`], for a caller who wants a seat.
    pub async fn find_to_sit(&self, lookup: &Lookup<'_>) -> Result<Arc<Match>> {
        let table = self.find(lookup).await?;
        if InviteCode::parse(lookup.invite_code).is_some_and(|code| code == table.watch_code()) {
            let sentence = "this is the table's watch code, which takes no seat; ask its host for the invite code";
            return Err(Refusal::new(ErrorReason::NotAdmitted, sentence));
        }
        if let Some(caller) = lookup.caller {
            self.refuse_if_kept_out(&table, caller).await?;
        }
        Ok(table)
    }

    /// A player whom the host blocks is told the same as any stranger at a closed table.
    pub async fn refuse_if_kept_out(&self, table: &Match, caller: PlayerId) -> Result<()> {
        match table.host().filter(|_| !table.is_over() && table.seat_of(caller).is_none()) {
            Some(host) if self.players.blocks.holds(host.player, caller).await? => Err(closed()),
            _ => Ok(()),
        }
    }

    async fn admits(&self, table: &Match, caller: Option<PlayerId>) -> Result<bool> {
        Ok(match table.admits(caller) {
            Admission::Yes => true,
            Admission::No => false,
            Admission::IfFriendOf(host) => self.players.profile(host).await?.is_some_and(|host| {
                host.friends()
                    .any(|(friend, friendship)| Some(friend) == caller && friendship == pb::Friendship::Mutual)
            }),
        })
    }

    /// Like [`Self::find`]. For a player who waits at a quick table or a rematch, it counts as being there.
    pub async fn get(&self, lookup: &Lookup<'_>) -> Result<Arc<Match>> {
        let table = self.find(lookup).await?;
        self.keep_seat(&table, lookup.caller).await;
        Ok(table)
    }

    pub(super) async fn keep_seat(&self, table: &Match, caller: Option<PlayerId>) {
        if let Some(player) = caller.filter(|&caller| table.seats_need_keeping() && table.seat_of(caller).is_some())
            && let Err(refusal) = self.repository.execute(table.id, None, &Command::KeepSeat(player)).await
        {
            // A read must not fail for this, and the next one makes up for it.
            telemetry::background_error("queue", refusal);
        }
    }
}

fn closed() -> Refusal {
    Refusal::new(
        ErrorReason::NotAdmitted,
        "this table is closed to you; ask its host for an invitation or the invite code",
    )
}
