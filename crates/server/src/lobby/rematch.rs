//! Playing again. A rematch's id follows from the old match's, so all who call land at one table. If that offer has lapsed,
//! the next one's id follows from its id in turn.

use std::sync::Arc;

use futures_util::future::try_join_all;
use parlor_proto::v1::{self as pb, ErrorReason};

use super::settings::ClientTables;
use super::tables::table_spec;
use crate::base::ids::{self, MatchId, PlayerId};
use crate::base::refusal::{Refusal, Result, skip_unreadable};
use crate::games::Games;
use crate::matches::model::{Command, Match, Phase, TableSpec};
use crate::matches::{Lookup, Matches, TableKeeper, joiner};
use crate::players::{Players, Profile};
use crate::presence::{Mark, Presence};

const MAX_OFFERS: usize = 20;

pub(crate) struct Rematches {
    pub(super) games: Arc<Games>,
    pub(super) players: Arc<Players>,
    pub(super) matches: Arc<Matches>,
    pub(super) presence: Arc<Presence>,
    pub(super) client_tables: ClientTables,
}

impl Rematches {
    pub async fn seat(&self, caller: &Profile, request: pb::RematchRequest) -> Result<Arc<Match>> {
        let old = self.played_by(caller.id, &request.match_id).await?;
        let joiner = joiner(caller, &old.rules, request.entropy)?;
        let mut id = MatchId(ids::derive("rematch", &[old.id.as_bytes()]));
        for _ in 0..MAX_OFFERS {
            // Without a link, no rematch has been played, so the archive can have none but offers that lapsed.
            let found = match old.successor() {
                None => self.matches.repository.find_if_reachable(id).await?,
                Some(_) => self.matches.repository.find(id).await?,
            };
            let seated = match found {
                None => self.matches.commands.seat(id, Some(&self.spec(caller, &old).await?), joiner.clone()).await,
                Some(table) if has_lapsed(&table) => Ok(table),
                Some(table) => {
                    self.matches.access.refuse_if_kept_out(&table, caller.id).await?;
                    self.matches.commands.seat(id, None, joiner.clone()).await
                }
            };
            match seated {
                Ok(table) if !has_lapsed(&table) => return Ok(table),
                // It may have lapsed since it was read.
                Err(refusal)
                    if refusal.reason != ErrorReason::MatchOver
                        || !has_lapsed(&*self.matches.repository.load(id).await?) =>
                {
                    return Err(refusal);
                }
                _ => id = MatchId(ids::derive("rematch again", &[id.as_bytes()])),
            }
        }
        let sentence = format!("{MAX_OFFERS} offers of this rematch have lapsed, which is the limit; open a new table");
        Err(Refusal::new(ErrorReason::LimitReached, sentence))
    }

    async fn played_by(&self, caller: PlayerId, typed_id: &str) -> Result<Arc<Match>> {
        let old =
            self.matches.access.find(&Lookup { caller: Some(caller), match_id: typed_id, invite_code: "" }).await?;
        let played = old.participant(caller).is_some_and(|participant| participant.seat.is_some());
        if !played && old.seat_of(caller).is_none() {
            return Err(Refusal::new(ErrorReason::NotSeated, "only the match's players may call for a rematch"));
        }
        self.client_tables.allow(old.settings.rated)?;
        if !old.is_over() {
            return Err(Refusal::new(ErrorReason::MatchNotOver, "the match is not over; call again after its end"));
        }
        if old.game().is_none() {
            return Err(Refusal::new(ErrorReason::MatchNotRunning, "the match never started; open a new table"));
        }
        Ok(old)
    }

    /// Like any new table, it gets the game as it is now.
    async fn spec(&self, caller: &Profile, old: &Match) -> Result<TableSpec> {
        let (game, seats) = (self.games.find(old.rules.id())?, old.seats.len() as u32);
        let spec = table_spec(&game, seats, Some(old.options.clone()), old.settings).await.map_err(changed_since)?;
        let others: Vec<_> = old.seated().map(|(_, player)| player).filter(|&player| player != caller.id).collect();
        let others =
            try_join_all(others.into_iter().map(async |id| skip_unreadable(self.players.profile(id).await))).await?;
        let kept_apart: Vec<_> =
            others.iter().flatten().filter(|other| other.is_kept_from(caller)).map(|it| it.id).collect();
        Ok(spec.rematch_of(old, &kept_apart))
    }
}

#[async_trait::async_trait]
impl TableKeeper for Rematches {
    /// Any stream keeps a seat at a rematch, as its player may wait for the answer on its notices.
    async fn attend(&self, table: &Match) -> Result<()> {
        let online: Vec<_> = table.seated().filter(|&(_, player)| self.presence.has(Mark::online(player))).collect();
        for (_, player) in online {
            self.matches.commands.run(table.id, &Command::KeepSeat(player)).await?;
        }
        Ok(())
    }
}

fn has_lapsed(table: &Match) -> bool {
    matches!(table.phase, Phase::Closed { .. })
}

fn changed_since(refusal: Refusal) -> Refusal {
    match refusal.reason {
        ErrorReason::InvalidField => Refusal::invalid(format!("the game has changed, so open a new table: {refusal}")),
        _ => refusal,
    }
}
