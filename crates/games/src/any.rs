//! A built-in game with its types erased, in the public protobuf types.

use std::ops::RangeInclusive;

use parlor_engine::{Chance, Level, Seat, SeatSet, Viewer};
use parlor_proto::v1 as pb;

/// Any one of the listed games.
pub trait AnyGame: Send + Sync {
    /// Its id, such as `battle_sheep`.
    fn id(&self) -> &'static str;
    /// Its name for people.
    fn title(&self) -> &'static str;
    /// How many seats a match may have.
    fn seats(&self) -> RangeInclusive<u8>;
    /// Checks a table's options and fills in the defaults, which no options, or an empty `oneof`, stand for.
    fn options(&self, given: Option<&pb::GameOptions>) -> Result<pb::GameOptions, Rejection>;
    /// Sets a game up.
    fn start(
        &self,
        seats: u8,
        options: &pb::GameOptions,
        chance: &mut dyn Chance,
    ) -> Result<Box<dyn AnyState>, Rejection>;
    /// Reads what [`AnyState::pack`] wrote. Whatever it accepts is safe to view and to play on.
    fn unpack(&self, packed: &[u8]) -> Option<Box<dyn AnyState>>;
    /// Whether only the seat that made this move may see it.
    fn is_secret(&self, made: &pb::Move) -> bool;
}

/// A game in progress, secrets and options included.
pub trait AnyState: Send + Sync {
    /// Its stored form, which every later version must read.
    fn pack(&self) -> Vec<u8>;
    /// Who may move: several seats in a simultaneous step, and none once the game is over.
    fn to_move(&self) -> SeatSet;
    /// The moves open to `seat`; none when it is not to move.
    fn legal_moves(&self, seat: Seat) -> Vec<pb::Move>;
    /// What `viewer` may see.
    fn view(&self, viewer: Viewer) -> pb::GameView;
    /// Makes a move for a seat that is to move. A rejected move changes nothing and draws nothing.
    fn play(&mut self, seat: Seat, chosen: &pb::Move, chance: &mut dyn Chance) -> Result<Played, Rejection>;
    /// Whether `seat` still has something to play: the game is on, and it is not home, blocked or forfeited.
    fn can_forfeit(&self, seat: Seat) -> bool;
    /// Forfeits a seat that [can](Self::can_forfeit); does nothing to any other.
    fn forfeit(&mut self, seat: Seat);
    /// The places by seat, once the game is over.
    fn places(&self) -> Option<Vec<u32>>;
    /// The places by seat if the game were drawn now; `None` if it has no draws by agreement.
    fn places_if_drawn(&self) -> Option<Vec<u32>> {
        None
    }
    /// A bot's decision for `seat`, to be run off the async threads, or `None` if the seat is not to move.
    /// It holds only the seat's view. `seed` is the bot's own randomness, never the match's.
    fn bot(&self, seat: Seat, level: Level, seed: u64) -> Option<Thought>;
}

/// A decision that a bot has yet to make.
pub type Thought = Box<dyn FnOnce() -> pb::Move + Send>;

/// What a move did.
#[derive(Clone, Debug, PartialEq)]
pub struct Played {
    /// What everyone may know of it.
    pub effect: pb::GameEffect,
    /// Whether the seat's next decision belongs to the same turn, as the advance after a roll does.
    pub turn_goes_on: bool,
}

/// Why a move or a set-up is refused. The sentence names the cause and the mend, and tells no secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    /// It is meant for another game.
    #[error("{0}")]
    WrongGame(String),
    /// It cannot be understood: an empty `oneof`, a missing field, an unknown enum value.
    #[error("{0}")]
    Malformed(String),
    /// It is against the rules.
    #[error("{0}")]
    Illegal(String),
}
