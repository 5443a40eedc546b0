//! The contract between a game's rules and everything that runs them.

use std::error::Error;
use std::fmt::Debug;
use std::ops::RangeInclusive;

use crate::{BitReader, BitWriter, Chance, Places, Seat, SeatSet, Viewer};

/// The rules of a game, implemented by its whole state: secrets, options and all.
///
/// Every method is pure, and chance is passed in. Bots clone the state for each line that they try, so keep it small
/// and off the heap.
pub trait Game: Clone + PartialEq + Debug + Send + Sync + 'static {
    /// How many seats a table may have, up to [`MAX_SEATS`](crate::MAX_SEATS).
    const SEATS: RangeInclusive<u8>;

    /// What a table may choose before the start.
    type Options: Copy + Default + Debug;
    /// One decision of one seat.
    type Move: Copy + PartialEq + Debug;
    /// What everyone may know of a move's result. A move that lets a secret out says so here.
    type Effect: Copy + PartialEq + Debug;
    /// What one viewer may see. A game without secrets uses `Self`.
    type View: PartialEq + Debug + Send + 'static;
    /// A broken rule. Its sentence names the rule and the mend, and depends only on what the seat may see.
    type Foul: Error + PartialEq;

    /// The options under which the [test kit](crate::kit) plays.
    fn variants() -> Vec<Self::Options> {
        vec![Self::Options::default()]
    }

    /// Sets up a table whose size is within [`SEATS`](Self::SEATS).
    fn start(seats: u8, options: Self::Options, chance: &mut impl Chance) -> Self;

    /// Who may move: several seats in a simultaneous step, and none exactly when the game is over.
    fn to_move(&self) -> SeatSet;

    /// Appends the moves of a seat that is to move: at least one, and none twice.
    fn legal_moves(&self, seat: Seat, moves: &mut Vec<Self::Move>);

    /// Judges any move at all by a seat that is to move.
    fn check(&self, seat: Seat, chosen: Self::Move) -> Result<(), Self::Foul>;

    /// Makes a move that [`check`](Self::check) accepts.
    fn apply(&mut self, seat: Seat, chosen: Self::Move, chance: &mut impl Chance) -> Self::Effect;

    /// Asked just after `seat` has moved: whether its next decision belongs to the same turn.
    fn turn_goes_on(&self, _seat: Seat) -> bool {
        false
    }

    /// Whether the game is on, and `seat` is at the table with something left to play.
    fn can_forfeit(&self, seat: Seat) -> bool;

    /// Takes out a seat that [can forfeit](Self::can_forfeit), on or off turn. It ranks below every seat that has not
    /// forfeited, and above those that did so earlier. The game ends when only one seat has not.
    fn forfeit(&mut self, seat: Seat);

    /// The result, once the game is over.
    fn places(&self) -> Option<Places>;

    /// The result if a game that is on were drawn now: seats with a place of their own keep it, and those that are still
    /// in play share the best one left. `None` if the game has no draws by agreement.
    fn places_if_drawn(&self) -> Option<Places> {
        None
    }

    /// What `viewer` may see. There is no default, so that no game shows a secret by omission.
    fn view(&self, viewer: Viewer) -> Self::View;

    /// Whether only the seat that makes this move may see it.
    fn is_secret(chosen: Self::Move) -> bool;

    /// A whole state that fits `view`, with what is hidden drawn at random. This is all that a bot knows.
    fn imagine(view: &Self::View, chance: &mut impl Chance) -> Self;

    /// Writes the stored form, which every event holds and every later version must read.
    fn write(&self, bits: &mut BitWriter);

    /// Reads the stored form. It must refuse whatever would make another method panic.
    fn read(bits: &mut BitReader) -> Option<Self>;
}

/// A state's stored form.
pub fn pack<G: Game>(state: &G) -> Vec<u8> {
    let mut bits = BitWriter::new();
    state.write(&mut bits);
    bits.finish()
}

/// Reads what [`pack`] wrote, with nothing left over.
pub fn unpack<G: Game>(packed: &[u8]) -> Option<G> {
    let mut bits = BitReader::new(packed);
    G::read(&mut bits).filter(|_| bits.is_spent())
}
