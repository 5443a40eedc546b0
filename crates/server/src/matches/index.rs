//! The indexes through which matches are found. Their names and members are part of the stored format.

use bytes::Bytes;
use parlor_proto::v1 as pb;
use parlor_store::{Commit, IndexEntry};

use super::model::{InviteCode, Match, Occupant};
use crate::base::clock::Millis;
use crate::base::ids::{MatchId, PlayerId};

/// Leads from an invite code or a watch code to its match. In the match's partition.
pub(super) const CODES: &str = "codes";

/// The joinable and watchable tables for friends, of every game. In the match's partition.
pub(crate) const FOR_FRIENDS: &str = "for-friends";

/// The ended matches that are to move to the archive, by the time of their end. In the match's partition.
pub(super) const FOR_ARCHIVE: &str = "for-archive";

/// The states that a match can be in.
pub(crate) const STATES: [pb::MatchState; 4] =
    [pb::MatchState::Waiting, pb::MatchState::Running, pb::MatchState::Finished, pb::MatchState::Aborted];

const CURSOR_BYTES: usize = 24;

/// An index of one game's matches, newest first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Index {
    /// Open to everyone, with an open seat. In the match's partition.
    Joinable,
    /// Open to everyone, and running. In the match's partition.
    Watchable,
    /// Where this player holds a seat. In the player's partition.
    Mine(PlayerId),
    /// Where this player's name is, though it holds no seat. In the player's partition.
    Left(PlayerId),
    /// All that are in this state, closed tables too. In the match's partition.
    InState(pb::MatchState),
}

impl Index {
    pub fn name(self, game_id: &str) -> String {
        match self {
            Self::Joinable => format!("joinable:{game_id}"),
            Self::Watchable => format!("watchable:{game_id}"),
            Self::Mine(player) => format!("mine:{player}:{game_id}"),
            Self::Left(player) => format!("left:{player}:{game_id}"),
            Self::InState(state) => format!("state{}:{game_id}", state as i32),
        }
    }

    pub(super) fn entry(self, table: &Match) -> IndexEntry {
        IndexEntry { index: self.name(table.rules.id()), member: cursor(table.created, table.id) }
    }

    /// Whether the match belongs here, for someone whom it admits.
    pub fn fits(self, table: &Match) -> bool {
        match self {
            _ if !table.is_opened() => false,
            Self::Joinable => !table.is_over() && !table.is_queued() && table.find_seat(Occupant::is_open).is_some(),
            Self::Watchable => table.is_running(),
            Self::Mine(player) => table.seat_of(player).is_some(),
            Self::Left(player) => table.participant(player).is_some(),
            Self::InState(state) => table.state() == state,
        }
    }
}

/// A member of [`FOR_FRIENDS`].
pub(crate) struct FriendsTable {
    pub host: PlayerId,
    pub index: Index,
    pub cursor: Bytes,
    pub game_id: Bytes,
}

impl FriendsTable {
    pub fn read(mut member: Bytes) -> Option<Self> {
        let game_id = member.split_off(member.len().min(17 + CURSOR_BYTES));
        let index = if *member.get(16)? == b'j' { Index::Joinable } else { Index::Watchable };
        Some(Self { host: PlayerId::from_bytes(&member[..16])?, index, cursor: member.slice(17..), game_id })
    }

    fn entry(host: PlayerId, index: Index, table: &Match) -> IndexEntry {
        let (letter, cursor) = (if index == Index::Joinable { b"j" } else { b"w" }, cursor(table.created, table.id));
        let member = [host.as_bytes(), letter, &cursor, table.rules.id().as_bytes()].concat();
        IndexEntry { index: FOR_FRIENDS.into(), member: member.into() }
    }
}

/// Adds to a match's commit what the change means for the indexes in its partition.
pub(super) fn update(commit: &mut Commit, before: &Match, after: &Match) {
    for index in [Index::Joinable, Index::Watchable] {
        match after.settings.access() {
            pb::Access::Everyone if index.fits(before) == index.fits(after) => {}
            pb::Access::Everyone if index.fits(after) => commit.index.push(index.entry(after)),
            pb::Access::Everyone => commit.unindex.push(index.entry(after)),
            // Written whole, as a replica of 0.1.0 does not keep this index, and may have changed the match since.
            pb::Access::Friends => {
                for player in after.participants.iter().map(|participant| participant.player) {
                    let listed = index.fits(after) && after.host().is_some_and(|host| host.player == player);
                    let entries = if listed { &mut commit.index } else { &mut commit.unindex };
                    entries.push(FriendsTable::entry(player, index, after));
                }
            }
            _ => {}
        }
    }
    if !before.is_opened() {
        commit.index.push(code_entry(after, after.invite_code));
    }
}

/// Moves a match to the index of its state. If it is not known where it stands, it is taken out of all the others.
/// Such a match is new, or from version 0.1.0, so its watch code is entered too.
pub(super) fn update_state(commit: &mut Commit, indexed_as: pb::MatchState, table: &Match) {
    let state = table.state();
    if indexed_as != state {
        let unknown = indexed_as == pb::MatchState::Unspecified && commit.expected.is_some();
        let left = STATES.into_iter().filter(|&other| other == indexed_as || (unknown && other != state));
        commit.unindex.extend(left.map(|other| Index::InState(other).entry(table)));
        commit.index.push(Index::InState(state).entry(table));
    }
    if indexed_as == pb::MatchState::Unspecified {
        commit.index.push(code_entry(table, table.watch_code()));
    }
}

/// The entries that go with a match's record, in its own partition.
pub(super) fn last_entries(table: &Match) -> impl Iterator<Item = IndexEntry> {
    let codes = [table.invite_code, table.watch_code()].map(|code| code_entry(table, code));
    STATES.into_iter().map(|state| Index::InState(state).entry(table)).chain(codes)
}

pub(super) fn for_archive(table: &Match) -> IndexEntry {
    IndexEntry { index: FOR_ARCHIVE.into(), member: [&table.active.to_be_bytes(), table.id.as_bytes()].concat().into() }
}

/// When the match of a member of [`FOR_ARCHIVE`] ended.
pub(super) fn ended_at(member: &[u8]) -> Millis {
    member.first_chunk().copied().map_or(0, Millis::from_be_bytes)
}

fn code_entry(table: &Match, code: InviteCode) -> IndexEntry {
    IndexEntry { index: CODES.into(), member: [&code.to_bytes(), table.id.as_bytes()].concat().into() }
}

/// A match's place in every listing. It never changes, and newer matches sort first.
pub(crate) fn cursor(created: Millis, id: MatchId) -> Bytes {
    [&(!created).to_be_bytes(), id.as_bytes()].concat().into()
}

/// The match at a cursor, or of a member of [`FOR_ARCHIVE`].
pub(crate) fn match_at(cursor: &[u8]) -> Option<MatchId> {
    MatchId::from_bytes(cursor.get(size_of::<Millis>()..)?)
}
