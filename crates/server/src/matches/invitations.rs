//! Invitations, as far as they depend on players' records: finding the one who is meant, and heeding blocks.

use std::sync::Arc;

use futures_util::future::try_join_all;

use super::access::{Access, Lookup, match_id};
use super::commands::Commands;
use super::model::{Command, Match, Phase};
use super::open_matches::OpenMatches;
use crate::base::ids::{MatchId, PlayerId};
use crate::base::refusal::{Result, skip_unreadable};
use crate::players::Profile;

pub(crate) struct Invitations {
    pub(super) access: Arc<Access>,
    pub(super) commands: Arc<Commands>,
    pub(super) open_matches: Arc<OpenMatches>,
}

impl Invitations {
    /// A host whom the player blocks gets the usual answer, but nothing is stored.
    pub async fn invite(&self, host: &Profile, typed_match: &str, typed_player: &str) -> Result<Arc<Match>> {
        let guest = self.access.players.find(typed_player).await?;
        host.refuse_own_block(guest.id)?;
        let command = Command::Invite { by: host.id, whom: guest.id };
        if !guest.blocks(host.id) {
            return self.commands.run_for(host.id, typed_match, command).await;
        }
        let table = self.access.find(&Lookup { caller: Some(host.id), match_id: typed_match, invite_code: "" }).await?;
        self.commands.would_change(&table, &command).await.map(|_| table)
    }

    /// It needs no admission, which the first try may have ended, and so it shows nothing of the match.
    pub async fn decline(&self, player: PlayerId, typed_match: &str) -> Result<()> {
        let table = self.access.repository.load(match_id(typed_match)?).await?;
        let id = if let Phase::Ended { rematch: Some(next), .. } = table.phase { next } else { table.id };
        self.commands.run(id, &Command::DeclineInvitation(player)).await.map(drop)
    }

    /// Declines all that waits for `player` at the tables of `host`.
    pub async fn decline_all_from(&self, player: PlayerId, host: PlayerId) -> Result<()> {
        let decline = async |id: MatchId| {
            let table = self.access.repository.find_stored(id).await?;
            if table.is_some_and(|table| table.host().is_some_and(|one| one.player == host)) {
                self.commands.run(id, &Command::DeclineInvitation(player)).await?;
            }
            Ok(())
        };
        let offers = self.open_matches.of(player).await?.into_iter().filter(|open| !open.playing);
        try_join_all(offers.map(async |open| skip_unreadable(decline(open.id).await))).await.map(drop)
    }
}
