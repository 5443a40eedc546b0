//! The statements that write, read and delete whole matches. Each is atomic, and none leaves a transaction open.

use std::collections::HashSet;
use std::num::NonZeroU32;
use std::time::{SystemTime, UNIX_EPOCH};

use bytes::Bytes;
use parlor_proto::v1::{EndReason, MatchState};
use parlor_store::{Record, Version};
use tokio_postgres::Row;
use tokio_postgres::types::ToSql;

use super::chunks::{self, Chunk};
use super::database::{Archive, column, time};
use crate::base::clock::{Millis, millis};
use crate::base::ids::{MatchId, PlayerId};
use crate::base::refusal::{Refusal, Result};

/// A match as it is archived. `migrations/1.sql` says what the columns mean.
pub(crate) struct MatchRow {
    pub id: MatchId,
    pub record: Record,
    pub created: Millis,
    pub ended: Millis,
    pub invite_code: [u8; 8],
    pub watch_code: [u8; 8],
    pub event_count: u32,
    pub rated: bool,
    pub state: MatchState,
    pub end_reason: EndReason,
    pub game_id: String,
    pub sort_key: Bytes,
    pub labels: serde_json::Value,
    pub seats: Vec<SeatRow>,
    pub log: Vec<Chunk>,
}

#[derive(Default)]
pub(crate) struct SeatRow {
    pub player: Option<PlayerId>,
    pub is_seat: bool,
    pub place: Option<u32>,
    pub score: Option<f64>,
    pub rating_change: Option<i32>,
    pub mine: bool,
    pub named: bool,
}

/// One statement takes no further match once its logs have this much, so that it ends in good time.
const STATEMENT_BYTES: usize = 8 << 20;

/// Replicas that insert the same matches lock them in the same order.
const INSERT: &str = "
    WITH new AS (
      INSERT INTO parlor.match_records (id, create_time, end_time, invite_code, watch_code, version, event_count, rated,
                                        state, end_reason, game_id, sort_key, labels, record)
      SELECT * FROM unnest($1::uuid[], $2::timestamptz[], $3::timestamptz[], $4::int8[], $5::int8[], $6::int4[],
        $7::int4[], $8::bool[], $9::text[], $10::text[], $11::text[], $12::bytea[], $13::text[]::jsonb[], $14::bytea[])
      ORDER BY 1 ON CONFLICT (id) DO NOTHING RETURNING id, end_time, game_id, sort_key
    ), seats AS (
      INSERT INTO parlor.match_seats (match_id, number, player_id, is_seat, place, score, rating_change, mine, named,
                                      end_time, game_id, sort_key)
      SELECT * FROM unnest($15::uuid[], $16::int2[], $17::uuid[], $18::bool[], $19::int2[], $20::float8[], $21::int4[],
        $22::bool[], $23::bool[]) AS seat (id) JOIN new USING (id)
    ), logs AS (
      INSERT INTO parlor.match_logs (match_id, first, events)
      SELECT * FROM unnest($24::uuid[], $25::int4[], $26::bytea[]) AS chunk (id) WHERE id IN (SELECT id FROM new)
    )
    SELECT id FROM new";

const DISCARD: &str = "
    WITH gone AS (DELETE FROM parlor.match_records WHERE id = $1 AND version = $2 RETURNING id),
      seats AS (DELETE FROM parlor.match_seats WHERE match_id = (SELECT id FROM gone))
    DELETE FROM parlor.match_logs WHERE match_id = (SELECT id FROM gone)";

const EXPIRE: &str = "
    WITH due AS (
      SELECT ARRAY (
        SELECT id FROM parlor.match_records WHERE end_time <= $1 ORDER BY end_time LIMIT 500 FOR UPDATE SKIP LOCKED
      ) AS ids
    ), seats AS (DELETE FROM parlor.match_seats USING due WHERE match_id = ANY (ids)),
      logs AS (DELETE FROM parlor.match_logs USING due WHERE match_id = ANY (ids)),
      chats AS (DELETE FROM parlor.match_chats USING due WHERE match_id = ANY (ids))
    DELETE FROM parlor.match_records USING due WHERE id = ANY (ids) RETURNING id";

const READ_LOG: &str = "
    SELECT first, events FROM parlor.match_logs
    WHERE match_id = $1 AND first < $3
      AND first >= (SELECT max(first) FROM parlor.match_logs WHERE match_id = $1 AND first <= $2)
    ORDER BY first";

impl Archive {
    /// Adds the matches that it lacks, and says which those were.
    pub async fn insert(&self, mut rows: &[&MatchRow]) -> Result<HashSet<MatchId>> {
        let mut new = HashSet::new();
        while !rows.is_empty() {
            let mut bytes = 0;
            let is_full = |row: &&MatchRow| {
                bytes += row.log.iter().map(|chunk| chunk.packed.len()).sum::<usize>();
                bytes > STATEMENT_BYTES
            };
            let some;
            (some, rows) = rows.split_at(rows.iter().position(is_full).map_or(rows.len(), |last| last + 1));
            new.extend(self.insert_together(some).await?);
        }
        Ok(new)
    }

    async fn insert_together(&self, rows: &[&MatchRow]) -> Result<HashSet<MatchId>> {
        let seats: Vec<_> =
            rows.iter().flat_map(|row| (0i16..).zip(&row.seats).map(|(number, seat)| (row.id, number, seat))).collect();
        let chunks: Vec<_> = rows.iter().flat_map(|row| row.log.iter().map(|chunk| (row.id, chunk))).collect();
        let arrays = [
            array(rows, |row| row.id.0),
            array(rows, |row| time(row.created)),
            array(rows, |row| time(row.ended)),
            array(rows, |row| i64::from_be_bytes(row.invite_code)),
            array(rows, |row| i64::from_be_bytes(row.watch_code)),
            array(rows, |row| signed(row.record.version)),
            array(rows, |row| row.event_count.cast_signed()),
            array(rows, |row| row.rated),
            array(rows, |row| state_name(row.state)),
            array(rows, |row| row.end_reason.as_str_name().trim_start_matches("END_REASON_")),
            array(rows, |row| &row.game_id),
            array(rows, |row| &row.sort_key[..]),
            array(rows, |row| row.labels.to_string()),
            array(rows, |row| &row.record.value[..]),
            array(&seats, |(id, ..)| id.0),
            array(&seats, |(_, number, _)| *number),
            array(&seats, |(.., seat)| seat.player.map(|player| player.0)),
            array(&seats, |(.., seat)| seat.is_seat),
            array(&seats, |(.., seat)| seat.place.map(|place| place as i16)),
            array(&seats, |(.., seat)| seat.score),
            array(&seats, |(.., seat)| seat.rating_change),
            array(&seats, |(.., seat)| seat.mine),
            array(&seats, |(.., seat)| seat.named),
            array(&chunks, |(id, _)| id.0),
            array(&chunks, |(_, chunk)| chunk.first.cast_signed()),
            array(&chunks, |(_, chunk)| &chunk.packed),
        ];
        let parameters: Vec<_> = arrays.iter().map(|array| &**array as _).collect();
        ids(&self.bulk("insert", INSERT, &parameters).await?)
    }

    pub async fn record(&self, id: MatchId) -> Result<Option<Record>> {
        let sql = "SELECT version, record FROM parlor.match_records WHERE id = $1";
        let Some(row) = self.query("read", sql, &[&id.0]).await?.pop() else { return Ok(None) };
        let version = NonZeroU32::new(column::<i32>(&row, 0)?.cast_unsigned());
        let version = Version(version.ok_or_else(|| Refusal::corrupt(id.key()))?);
        Ok(Some(Record { version, value: column::<Vec<u8>>(&row, 1)?.into() }))
    }

    /// Up to `limit` entries of a match's log, from position `from`.
    pub async fn log(&self, id: MatchId, from: u32, limit: u32) -> Result<Vec<Bytes>> {
        let [start, end] = [from, from.saturating_add(limit)].map(|at| i32::try_from(at).unwrap_or(i32::MAX));
        let mut entries = Vec::new();
        for row in self.query("read_log", READ_LOG, &[&id.0, &start, &end]).await? {
            let chunk = chunks::unpack(column(&row, 1)?).ok_or_else(|| Refusal::corrupt(id.key()))?;
            entries
                .extend(chunk.into_iter().skip(from.saturating_sub(column::<i32>(&row, 0)?.cast_unsigned()) as usize));
        }
        entries.truncate(limit as usize);
        Ok(entries)
    }

    pub async fn find_code(&self, code: [u8; 8]) -> Result<Option<MatchId>> {
        let sql = "SELECT id FROM parlor.match_records WHERE invite_code = $1 OR watch_code = $1";
        Ok(ids(&self.query("find_code", sql, &[&i64::from_be_bytes(code)]).await?)?.into_iter().next())
    }

    /// Those of these matches that it has.
    pub async fn which_of(&self, matches: &[MatchId]) -> Result<HashSet<MatchId>> {
        let (sql, wanted) = ("SELECT id FROM parlor.match_records WHERE id = ANY ($1)", array(matches, |id| id.0));
        ids(&self.query("mend", sql, &[&*wanted]).await?)
    }

    /// When the last of its matches ended; 0 if it has none.
    pub async fn last_end(&self) -> Result<Millis> {
        let rows = self.query("mend", "SELECT max(end_time) FROM parlor.match_records", &[]).await?;
        let last = rows.first().map(|row| column::<Option<SystemTime>>(row, 0)).transpose()?.flatten();
        Ok(last.and_then(|last| last.duration_since(UNIX_EPOCH).ok()).map_or(0, millis))
    }

    /// A compare-and-set on a record, for a change that touches no other column. False is a conflict.
    pub async fn update(&self, id: MatchId, expected: Version, value: &[u8]) -> Result<bool> {
        let sql =
            "UPDATE parlor.match_records SET version = $3, record = $4 WHERE id = $1 AND version = $2 RETURNING id";
        let rows = self.query("update", sql, &[&id.0, &signed(expected), &signed(Version::random()), &value]).await?;
        Ok(!rows.is_empty())
    }

    /// Deletes an outdated copy of a match that the store still has.
    pub async fn discard(&self, id: MatchId, expected: Version) -> Result<()> {
        self.query("update", DISCARD, &[&id.0, &signed(expected)]).await.map(drop)
    }

    /// Deletes some of the matches that had ended by this time. False if there were none.
    pub async fn expire(&self, ended_by: Millis) -> Result<bool> {
        Ok(!self.bulk("expire", EXPIRE, &[&time(ended_by)]).await?.is_empty())
    }
}

fn array<'a, T, V: ToSql + Send + Sync + 'a>(
    items: &'a [T],
    value: impl Fn(&'a T) -> V,
) -> Box<dyn ToSql + Send + Sync + 'a> {
    Box::new(items.iter().map(value).collect::<Vec<_>>())
}

fn ids(rows: &[Row]) -> Result<HashSet<MatchId>> {
    rows.iter().map(|row| column(row, 0).map(MatchId)).collect()
}

fn signed(version: Version) -> i32 {
    version.0.get().cast_signed()
}

pub(super) fn state_name(state: MatchState) -> &'static str {
    state.as_str_name().trim_start_matches("MATCH_STATE_")
}
