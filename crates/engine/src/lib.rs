//! The Game trait, seats, chance, search bots and the test kit that every game passes.
//!
//! A game implements [`Game`]. An empty `impl` of [`Tactics`] then gives it bots, through [`choose`].

mod bits;
mod bot;
mod chance;
mod game;
pub mod kit;
mod places;
mod search;
mod seat;

pub use bits::{BitReader, BitWriter};
pub use bot::{Effort, Level, Tactics, choose};
pub use chance::{Chance, FairChance, QuickChance, commitment};
pub use game::{Game, pack, unpack};
pub use places::{Places, SeatOrder};
pub use seat::{MAX_SEATS, Seat, SeatSet, Viewer};
