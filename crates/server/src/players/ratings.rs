//! Counts each rated result once, and keeps each game's ranking: an index in every partition.

use std::cmp::Ordering;

use bytes::Bytes;
use parlor_store::IndexEntry;

use super::repository::Repository;
use super::skill::Skill;
use super::stored::{self, GameRating};
use crate::base::ids::{MatchId, PlayerId};
use crate::base::refusal::{Refusal, Result};

pub(super) fn ranking_index(game_id: &str) -> String {
    format!("leaders:{game_id}")
}

/// Sorts the best first, and equals by id. It is part of the stored format.
pub(super) fn rank(id: PlayerId, rating: &GameRating) -> IndexEntry {
    let rank = u32::MAX - rating.skill().rating().unsigned_abs();
    IndexEntry { index: ranking_index(&rating.game_id), member: [&rank.to_be_bytes(), id.as_bytes()].concat().into() }
}

/// The player that a member of a ranking stands for.
pub(super) fn ranked_player(member: &[u8]) -> Option<PlayerId> {
    PlayerId::from_bytes(member.get(size_of::<u32>()..)?)
}

/// The index of the matches that a player's ratings include.
pub(super) fn counted_index(id: PlayerId) -> String {
    format!("counted:{id}")
}

/// The extra byte makes the entry the very first that sorts after the bare id, which is how it is looked up.
fn counted(id: PlayerId, source: MatchId) -> IndexEntry {
    IndexEntry { index: counted_index(id), member: Bytes::from([source.as_bytes(), &[0]].concat()) }
}

/// Follows [`counted`] in the same index, and says how the rating changed. Version 0.1.0 wrote none.
fn change_note(id: PlayerId, source: MatchId, points: i32) -> IndexEntry {
    IndexEntry { index: counted_index(id), member: [source.as_bytes(), &[1], &points.to_be_bytes()].concat().into() }
}

fn read_change(source: MatchId, member: &[u8]) -> Option<i32> {
    Some(i32::from_be_bytes(member.strip_prefix(source.as_bytes())?.strip_prefix(&[1])?.try_into().ok()?))
}

/// The notes change only along with the record, so the record's version vouches for what is read after it.
async fn notes(records: &Repository, id: PlayerId, source: MatchId) -> Result<Vec<Bytes>> {
    let mut found = records.store().range(id.partition(), &counted_index(id), source.as_bytes(), 2).await?;
    found.retain(|member| member.starts_with(source.as_bytes()));
    Ok(found)
}

/// Applies `change` to the player's skill, unless `source` has been counted already. Gives the points that it won or
/// lost by `source`, if that is known. `result` is how it did against the best of the others.
pub(super) async fn count(
    records: &Repository,
    id: PlayerId,
    source: MatchId,
    game_id: &str,
    result: Ordering,
    change: impl Fn(Skill) -> Option<Skill>,
) -> Result<Option<i32>> {
    let note = counted(id, source);
    // The notes go once the match has left the store, which a slow run of its follow-ups must not take for uncounted.
    let find_notes = || async {
        let found = notes(records, id, source).await?;
        Ok((!found.is_empty() || records.store().read(&source.key()).await?.is_some()).then_some(found))
    };
    let counting = records.update_with(id, find_notes, |draft, found| {
        let Some(mut found) = found else { return Ok(None) };
        if !draft.record.exists() {
            return Ok(Some(0));
        }
        found.extend(draft.index.iter().filter(|entry| entry.index == note.index).map(|entry| entry.member.clone()));
        if found.contains(&note.member) {
            return Ok(found.iter().find_map(|member| read_change(source, member)));
        }
        let ratings = &mut draft.record.ratings;
        let old = ratings.iter().find(|rating| rating.game_id == game_id).cloned();
        let before = old.as_ref().map_or(Skill::START, GameRating::skill);
        let Skill { mean, uncertainty } = change(before).ok_or_else(|| Refusal::corrupt(source.key()))?;
        let skill = Some(stored::Skill { mean, uncertainty });
        let mut new = GameRating { game_id: game_id.to_owned(), skill, ..old.clone().unwrap_or_default() };
        let tally = match result {
            Ordering::Greater => &mut new.wins,
            Ordering::Equal => &mut new.draws,
            Ordering::Less => &mut new.losses,
        };
        (*tally, new.matches) = (tally.saturating_add(1), new.matches.saturating_add(1));
        ratings.retain(|rating| rating.game_id != game_id);
        ratings.insert(ratings.partition_point(|rating| *rating.game_id < *game_id), new.clone());
        if let Some(old) = old {
            draft.unindex(rank(id, &old));
        }
        let points = new.skill().rating() - before.rating();
        draft.index.extend([note.clone(), change_note(id, source, points)]);
        draft.index.extend(draft.record.ban.is_none().then(|| rank(id, &new)));
        draft.save();
        Ok(Some(points))
    });
    counting.await
}

/// Drops the notes that `source` was counted.
pub(super) async fn forget(records: &Repository, id: PlayerId, source: MatchId) -> Result<()> {
    let find_notes = || notes(records, id, source);
    let forgetting = records.update_with(id, find_notes, |draft, found| {
        if draft.record.exists() {
            found.into_iter().for_each(|member| draft.unindex(IndexEntry { index: counted_index(id), member }));
            draft.save_even_if_full();
        }
        Ok(())
    });
    forgetting.await
}
