//! What can be present.

use bytes::Bytes;

use crate::base::ids::{MatchId, PlayerId};

/// A player who is online, or one who is at a certain table. Its bytes are part of the stored format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Mark([u8; 16]);

impl Mark {
    pub fn online(player: PlayerId) -> Self {
        Self(player.0.into_bytes())
    }

    pub fn at_table(player: PlayerId, table: MatchId) -> Self {
        Self((player.0.as_u128() ^ table.0.as_u128()).to_be_bytes())
    }

    pub(super) fn pack(marks: &[Self]) -> Bytes {
        marks.iter().flat_map(|mark| mark.0).collect()
    }

    pub(super) fn unpack(bytes: &[u8]) -> impl Iterator<Item = Self> {
        bytes.as_chunks().0.iter().copied().map(Self)
    }
}
