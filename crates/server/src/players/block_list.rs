//! What a player's record says of whom it blocks.
//!
//! A blocked player's friend request is stored like any other, so that its sender sees nothing unusual. It is only
//! hidden from the blocker.

use parlor_proto::v1::Friendship;

use super::stored::{FriendLink, PlayerRecord};

impl PlayerRecord {
    /// Where this id is in the list, or would be.
    pub(super) fn place_of_block(&self, other: &[u8]) -> Result<usize, usize> {
        self.blocked.binary_search_by(|blocked| blocked[..].cmp(other))
    }

    pub(super) fn blocks(&self, other: &[u8]) -> bool {
        self.place_of_block(other).is_ok()
    }

    /// The friendships, and the player's own requests, that a block has yet to end.
    pub(super) fn links_to_end(&self) -> impl Iterator<Item = &FriendLink> {
        let is_chosen = |link: &FriendLink| matches!(link.friendship(), Friendship::Sent | Friendship::Mutual);
        self.links.iter().filter(move |link| is_chosen(link) && self.blocks(&link.player))
    }
}
