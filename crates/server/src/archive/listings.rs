//! The statements that list matches. Each gives sort keys, in order, and reads no more of an index than its page.

use std::sync::Arc;

use bytes::Bytes;
use parlor_proto::v1::MatchState;
use tokio_postgres::Row;

use super::database::{Archive, column, time};
use super::matches::state_name;
use crate::base::clock::Millis;
use crate::base::ids::{MatchId, PlayerId};
use crate::base::refusal::Result;

const OF_PLAYER: &str = "
    SELECT sort_key FROM parlor.match_seats
    WHERE player_id = $1 AND named AND (mine OR $2) AND game_id = ANY ($3) AND end_time > $4 AND sort_key > $5
    ORDER BY sort_key LIMIT $6";

const IN_STATES: &str = "
    SELECT sort_key FROM unnest($1::text[]) AS wanted (state), unnest($2::text[]) AS game (id), LATERAL (
      SELECT sort_key FROM parlor.match_records
      WHERE state = wanted.state AND game_id = game.id AND sort_key > $3 ORDER BY sort_key LIMIT $4
    ) AS page
    ORDER BY sort_key LIMIT $4";

/// Which of a player's matches are listed.
#[derive(Clone, Copy)]
pub(crate) struct OfPlayer<'a> {
    pub player: PlayerId,
    pub games: &'a [Arc<str>],
    /// Also those in which it holds no seat.
    pub with_left: bool,
}

impl Archive {
    pub async fn of_player(
        &self,
        of: OfPlayer<'_>,
        ended_after: Millis,
        after: &[u8],
        limit: usize,
    ) -> Result<Vec<Bytes>> {
        let (games, ended_after, limit) = (texts(of.games), time(ended_after), limit as i64);
        let rows =
            self.query("list", OF_PLAYER, &[&of.player.0, &of.with_left, &games, &ended_after, &after, &limit]).await?;
        sort_keys(&rows)
    }

    pub async fn in_states(
        &self,
        states: &[MatchState],
        games: &[Arc<str>],
        after: &[u8],
        limit: usize,
    ) -> Result<Vec<Bytes>> {
        let states: Vec<_> = states.iter().copied().map(state_name).collect();
        sort_keys(&self.query("list", IN_STATES, &[&states, &texts(games), &after, &(limit as i64)]).await?)
    }

    /// Some of the matches that had ended by this time, and are still listed under the player's name.
    pub async fn naming(&self, player: PlayerId, ended_by: Millis, limit: usize) -> Result<Vec<MatchId>> {
        let sql = "SELECT match_id FROM parlor.match_seats WHERE player_id = $1 AND named AND end_time <= $2 LIMIT $3";
        let rows = self.query("erase", sql, &[&player.0, &time(ended_by), &(limit as i64)]).await?;
        rows.iter().map(|row| column(row, 0).map(MatchId)).collect()
    }

    /// Takes these matches out of every listing of the player's.
    pub async fn unlist(&self, player: PlayerId, matches: &[MatchId]) -> Result<()> {
        let sql = "UPDATE parlor.match_seats SET named = false WHERE match_id = ANY ($2) AND player_id = $1";
        let matches: Vec<_> = matches.iter().map(|id| id.0).collect();
        self.query("erase", sql, &[&player.0, &matches]).await.map(drop)
    }
}

fn texts(games: &[Arc<str>]) -> Vec<&str> {
    games.iter().map(|game| &**game).collect()
}

fn sort_keys(rows: &[Row]) -> Result<Vec<Bytes>> {
    rows.iter().map(|row| column::<Vec<u8>>(row, 0).map(Bytes::from)).collect()
}
