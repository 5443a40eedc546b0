//! Where a match's seats stand on a draw.

use parlor_engine::SeatSet;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct DrawOffers {
    /// Those who want a draw now.
    pub agreed: SeatSet,
    /// Those who have made an offer since their last move, and so may only answer another's.
    pub offered: SeatSet,
    /// Those who have withdrawn since their last move, and so may agree only if that settles it.
    pub withdrawn: SeatSet,
}
