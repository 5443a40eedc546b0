//! The rules that a move can break, each with its mend.

use super::team::Progress;

/// A broken rule of Pachisi.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Foul {
    #[error("no die is waiting to be played, so send `roll`")]
    RollDue,
    #[error("your {0} is waiting to be played, so send `advance`")]
    AdvanceDue(u8),
    #[error("you have no piece at progress {0}, so name one of your team's `pieces`")]
    NoSuchPiece(Progress),
    #[error("only a 6 enters a piece from the yard and you rolled a {0}, so advance another piece")]
    EnteringTakesASix(u8),
    #[error("a {die} would take the piece at {origin} beyond 44, the end of the finish, so advance another piece")]
    BeyondTheFinish { origin: Progress, die: u8 },
    #[error("the piece at {origin} would land on your own at {target}, so advance another piece")]
    OwnPiece { origin: Progress, target: Progress },
    #[error("a 6 must enter a piece while one is in the yard, so advance from 0")]
    MustEnter,
    #[error("the start field must be cleared while a piece waits in the yard, so advance from 1")]
    MustClearStart,
    #[error("this table plays `must_hit` and the piece at {0} can hit, so advance a piece that hits")]
    MustHit(Progress),
    #[error("you may decline only when every move would hit, and the piece at {0} would not, so send `advance`")]
    NothingToDecline(Progress),
}
