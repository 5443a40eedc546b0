//! The rules that a move can break, each with its mend. None depends on the opponent's secrets.

use super::square::Square;

/// A broken rule of Droid RPS.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Foul {
    #[error("your army is not on the board yet, so send `deploy`")]
    DeployDue,
    #[error("both armies are deployed and no shootout is on, so send `step`")]
    StepDue,
    #[error("a shootout is on, so send `shoot`")]
    ShotDue,
    #[error("the flag and the trap stand in your camp, so put both on row {first_row} or {}", .first_row + 1)]
    OutsideCamp { first_row: u8 },
    #[error("the flag and the trap cannot share a square, so move one of them")]
    SharedSquare,
    #[error("an army has four rocks, four papers and four scissors, so send those, or no `weapons` for a shuffle")]
    UnevenWeapons,
    #[error("you have no piece at {0}, so step with one of your droids")]
    NotYourPiece(Square),
    #[error("the flag and the trap never move, so step with one of your droids")]
    NotADroid,
    #[error("a droid moves exactly one square, so choose a target next to {0}")]
    NotAdjacent(Square),
    #[error("this table plays `orthogonal_only`, so step along a row or a column")]
    Diagonal,
    #[error("your own piece stands at {0}, so step onto an empty square or an opponent's piece")]
    OwnPiece(Square),
}
