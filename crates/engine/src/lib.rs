//! The Game trait, seats, chance, search bots and the test kit that every game passes.

mod chance;
mod seat;

pub use chance::{Chance, FairChance, commitment};
pub use seat::{Seat, SeatSet, Viewer};

/// How well a bot plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// Often overlooks the best move.
    Easy,
    /// Plays sensibly.
    Medium,
    /// Plays as well as it can.
    Hard,
}
