//! The trait that a studio implements.

use std::ops::RangeInclusive;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Context;

/// A place at the table, counted from 0.
pub type Seat = usize;

/// Judges a move: see [`Game::CHECK`].
pub type Check<G> = fn(&G, Seat, &<G as Game>::Move) -> Result<(), String>;

/// One version of a game. The type that implements it is the game's whole state, secrets included.
///
/// States, options, moves and views travel and are stored as JSON. None may hold a `HashMap`, a `HashSet` or a number
/// that is not finite, and only the state may hold a whole number of 2⁵³ or more. A match must replay exactly, so take
/// all chance from the [`Context`], and read no clock, file or global variable that can change.
///
/// A panic fails the call with `GAME_FAULT`, and nothing is stored. Nothing stops a loop that does not end.
pub trait Game: Serialize + DeserializeOwned + Sync + 'static {
    /// What clients call the game: 1 to 40 lower-case letters, digits, `_` or `-`.
    const ID: &'static str;

    /// Its name for people.
    const TITLE: &'static str;

    /// 1 to 40 letters, digits, `.`, `-`, `_` or `+`. A match is played and verified only by the version that opened
    /// its table, so any change to the rules or to the JSON of these types needs a new one.
    const VERSION: &'static str;

    /// The fewest and the most seats, from 1 to 16.
    const SEATS: RangeInclusive<usize>;

    /// For a game that cannot list every move, such as one with bids or words. This function then alone judges a move,
    /// and refuses it with a sentence, so [`legal_moves`](Self::legal_moves) need offer only some. Without it, a move
    /// is legal if it is listed.
    const CHECK: Option<Check<Self>> = None;

    /// A struct with named fields, or `()`. What a table sets is laid over its default.
    type Options: Default + Serialize + DeserializeOwned;

    /// What a seat submits.
    type Move: Serialize + DeserializeOwned;

    /// What a seat or a spectator sees. It is `Self` in a game with no secrets.
    type View: Serialize + DeserializeOwned;

    /// The first state.
    fn start(seats: usize, options: Self::Options, ctx: &mut Context) -> Self;

    /// The seats that may move: several in a simultaneous step, and none exactly when the game is over.
    fn to_move(&self) -> Vec<Seat>;

    /// At least one, for a seat that is to move.
    fn legal_moves(&self, seat: Seat) -> Vec<Self::Move>;

    /// Makes a legal move.
    fn apply(&mut self, seat: Seat, chosen: Self::Move, ctx: &mut Context);

    /// What that seat may see, or a spectator for `None`.
    fn view(&self, seat: Option<Seat>) -> Self::View;

    /// At the end, a number for each seat, higher being better. Places follow, with forfeits last.
    fn scores(&self) -> Vec<f64>;

    /// Refuses a table's options with a sentence. It is asked again if the table starts with fewer seats.
    fn check_options(_options: &Self::Options, _seats: usize) -> Result<(), String> {
        Ok(())
    }

    /// Asked before a move: whether only the mover sees it. With `None`, it is secret if another seat was to move at any
    /// time during this decision.
    fn is_secret(&self, _seat: Seat, _chosen: &Self::Move) -> Option<bool> {
        None
    }

    /// Asked after a move: whether the seat's next decision belongs to the same turn.
    fn turn_goes_on(&self, _seat: Seat) -> bool {
        false
    }

    /// Whether the seat has something left to play.
    fn can_forfeit(&self, _seat: Seat) -> bool {
        true
    }

    /// Takes the seat out for good, and gives true: play then goes on while two are left. With false, the game ends.
    fn forfeit(&mut self, _seat: Seat, _ctx: &mut Context) -> bool {
        false
    }

    /// A whole state that fits the seat's view, with the secrets drawn at random. With one, bots search. With `None`,
    /// they pick at random.
    fn imagine(_view: Self::View, _seat: Seat, _ctx: &mut Context) -> Option<Self> {
        None
    }
}
