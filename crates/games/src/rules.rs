//! What the server, and a replay, ask of any game: built in, a script, or a studio's Rust type.

use std::fmt;
use std::ops::RangeInclusive;

use bytes::Bytes;
use parlor_engine::{FairChance, Level, Seat, SeatSet, Viewer};
use parlor_proto::v1 as pb;

use crate::Rejection;

type Result<T> = std::result::Result<T, GameError>;

/// One version of one game. It holds no match: each call gets a saved game, and the same call gives the same result.
pub trait Rules: Send + Sync {
    /// The game's id, such as `battle_sheep`.
    fn id(&self) -> &str;

    /// Which of the game's versions this is. It is empty exactly for a built-in game.
    fn version(&self) -> &str;

    /// What a lobby shows of the game.
    fn description(&self) -> Result<&Description>;

    /// Checks the options of a table of `seats`, and fills in the defaults.
    fn options(&self, given: Option<&pb::GameOptions>, seats: u8) -> Result<pb::GameOptions>;

    /// Sets a game up.
    fn start(&self, seats: u8, options: &pb::GameOptions, chance: &mut FairChance) -> Result<Step>;

    /// Makes a move.
    fn play(&self, game: &Saved, seat: Seat, chosen: &pb::Move, chance: &mut FairChance) -> Result<(Step, Made)>;

    /// Whether `seat` has something left to play.
    fn can_forfeit(&self, game: &Saved, seat: Seat) -> Result<bool>;

    /// Takes out seats that forfeit together. Each is to move, or [can forfeit](Self::can_forfeit).
    fn forfeit(&self, game: &Saved, seats: SeatSet, chance: &mut FairChance) -> Result<Step>;

    /// The places if a game that is on were drawn now; `None` if it has no draws. See [`seats_in_play`].
    fn places_if_drawn(&self, _game: &Saved) -> Result<Option<Vec<u32>>> {
        Ok(None)
    }

    /// The position as a viewer sees it, without its deadline.
    fn show(&self, game: &Saved, sight: Sight) -> Result<pb::Position>;

    /// Like [`Self::show`], or `None` if that would run a studio's code, which may take long.
    fn show_at_once(&self, game: &Saved, sight: Sight) -> Option<Result<pb::Position>> {
        Some(self.show(game, sight))
    }

    /// Whether a move is secret by its very kind, whatever [`Made::secret`] said.
    fn is_always_secret(&self, _made: &pb::Move) -> bool {
        false
    }

    /// A bot's move for a seat that is to move, and then others to try if that one fails. The bot sees only the seat's
    /// view. `seed` is its own randomness, never the match's.
    fn bot(&self, game: &Saved, seat: Seat, level: Level, seed: u64) -> Result<Vec<pb::Move>>;
}

/// The seats that have to agree to a draw with these `places`: those that share the last place before the forfeits.
pub fn seats_in_play(places: &[u32], has_forfeited: impl Fn(Seat) -> bool) -> SeatSet {
    let left = || (0..).map(Seat).zip(places).filter(|&(seat, _)| !has_forfeited(seat));
    let last = left().map(|(_, place)| place).max();
    left().filter(|&(_, place)| Some(place) == last).map(|(seat, _)| seat).collect()
}

/// What a lobby shows of a game.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Description {
    /// Its name for people.
    pub title: String,
    /// How many seats a match may have.
    pub seats: RangeInclusive<u8>,
    /// The options of a table that sets none.
    pub default_options: pb::GameOptions,
    /// The game takes moves that it does not list.
    pub partial_legal_moves: bool,
}

impl Description {
    /// A game that lists all its moves.
    pub fn new(title: impl Into<String>, seats: RangeInclusive<u8>, default_options: pb::GameOptions) -> Self {
        Self { title: title.into(), seats, default_options, partial_legal_moves: false }
    }
}

/// A game in its stored form, secrets included, which every later version must read.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Saved {
    /// What all states of one match share. It is fixed at the start, and stored once.
    pub base: Bytes,
    /// This state. It is never empty, and every event holds one.
    pub packed: Bytes,
}

/// A game after its start, a move or a forfeit.
#[non_exhaustive]
pub struct Step {
    /// What to store.
    pub game: Saved,
    /// Who may move: several seats in a simultaneous step, and none once the game is over.
    pub to_move: SeatSet,
    /// The places by seat, once the game is over.
    pub places: Option<Vec<u32>>,
    /// The scores by seat, if the game is over and has any.
    pub scores: Vec<f64>,
}

impl Step {
    /// A step with no scores.
    pub fn new(game: Saved, to_move: SeatSet, places: Option<Vec<u32>>) -> Self {
        Self { game, to_move, places, scores: Vec::new() }
    }
}

/// What a move did.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Made {
    /// What everyone may know of it.
    pub effect: pb::GameEffect,
    /// Whether the seat's next decision belongs to the same turn.
    pub turn_goes_on: bool,
    /// Whether only the mover may see the move.
    pub secret: bool,
}

/// Who looks at a position, and how closely.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sight {
    /// Whose secrets are shown.
    pub viewer: Viewer,
    /// How much is shown.
    pub detail: Detail,
    /// The match is over, which the game does not know if it was cut short.
    pub over: bool,
}

/// How much of a position is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Who is to move.
    Summary,
    /// The view as well.
    View,
    /// The viewer's legal moves as well.
    Moves,
}

impl Sight {
    /// The seat whose legal moves are to be listed, when `to_move` may move.
    pub fn mover(self, to_move: SeatSet) -> Option<Seat> {
        let Viewer::Seat(seat) = self.viewer else { return None };
        (self.detail == Detail::Moves && !self.over && to_move.contains(seat)).then_some(seat)
    }

    /// A position that has only its seats to move.
    pub fn summary(self, to_move: SeatSet) -> pb::Position {
        let seats_to_move = to_move.iter().filter(|_| !self.over).map(|seat| seat.0.into()).collect();
        pb::Position { seats_to_move, ..pb::Position::default() }
    }
}

/// Why a game gives no result. Nothing has changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum GameError {
    /// The move or the set-up is refused.
    #[error(transparent)]
    Rejected(#[from] Rejection),
    /// A studio's code has failed.
    #[error(transparent)]
    Fault(#[from] Box<Fault>),
    /// The saved game cannot be read.
    #[error("the saved game is damaged")]
    Damaged,
}

/// A failure of a studio's code. It displays as `file:line: problem (detail)`, which only the game's author may see.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The game's file, or a Rust game's id.
    pub file: String,
    /// Where in that file, counted from 1.
    pub line: Option<u32>,
    /// What went wrong, and the mend. These are Parlor's own words, so they hold no secret.
    pub problem: String,
    /// What the game's code said, or where in a value the problem is. It may hold a match's secrets.
    pub detail: Option<String>,
}

impl Fault {
    /// A fault with no detail.
    pub fn new(file: impl Into<String>, line: Option<u32>, problem: impl Into<String>) -> Box<Self> {
        Box::new(Self { file: file.into(), line, problem: problem.into(), detail: None })
    }

    /// The same fault, with what may be secret about it.
    pub fn with_detail(mut self: Box<Self>, detail: impl Into<String>) -> Box<Self> {
        self.detail = Some(detail.into());
        self
    }

    /// The same fault, fit for a log.
    pub fn without_detail(&self) -> Self {
        Self { detail: None, ..self.clone() }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))?;
        write!(f, ": {}", self.problem)?;
        self.detail.as_ref().map_or(Ok(()), |detail| write!(f, " ({detail})"))
    }
}

impl std::error::Error for Fault {}
