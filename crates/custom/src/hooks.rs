//! The hooks that a studio writes, as the rest of this crate calls them, whichever language they are in.

use parlor_engine::{Chance, FairChance, Seat, SeatSet};
use parlor_games::{Description, Fault};
use parlor_proto::v1 as pb;

use crate::limits;

pub(crate) type Result<T> = std::result::Result<T, Box<Fault>>;

/// A game's code.
pub(crate) trait Code: Send + Sync {
    fn description(&self) -> Result<&Description>;

    /// Does `work`, with hooks that no other thread uses meanwhile.
    fn run(&self, purpose: Purpose, work: Work<'_>) -> Result<()>;
}

pub(crate) type Work<'a> = Box<dyn FnOnce(&mut dyn Hooks) + 'a>;

/// What hooks are called for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Making a state that is to be stored.
    Play,
    /// Showing a stored state. Its hooks have worked before, so they must not now fail by a hair's breadth.
    Show,
    /// A bot's search. It plays on without saving, which can reach a script's constants, so it shares nothing with play.
    Search,
}

/// A game's hooks, and the one state that they work on. Texts are JSON within the [limits]; moves are canonical.
///
/// A hook that should only read the state may change it all the same, so load it afresh wherever that would matter.
/// A method that gives an `Option<bool>` gives `None` where the game leaves the answer to Parlor.
pub(crate) trait Hooks {
    fn load(&mut self, state: &str) -> Result<()>;
    fn save(&mut self) -> Result<String>;

    /// The sentence that refuses these options.
    fn check_options(&mut self, options: &str, seats: u8) -> Result<Option<String>>;
    fn start(&mut self, seats: u8, options: &str, chance: &mut FairChance) -> Result<()>;
    /// Seats of a table of `seats`.
    fn seats_to_move(&mut self, seats: u8) -> Result<SeatSet>;
    /// At least one.
    fn legal_moves(&mut self, seat: Seat) -> Result<Vec<String>>;
    /// The sentence that refuses this move. Only for a game with `partial_legal_moves`.
    fn check(&mut self, seat: Seat, chosen: &str) -> Result<Option<String>>;
    /// Gives the effect.
    fn apply(&mut self, seat: Seat, chosen: &str, chance: &mut FairChance) -> Result<String>;
    fn view(&mut self, seat: Option<Seat>) -> Result<String>;
    /// One finite number for each of `seats`.
    fn scores(&mut self, seats: u8) -> Result<Vec<f64>>;
    fn is_secret(&mut self, seat: Seat, chosen: &str) -> Result<Option<bool>>;
    fn turn_goes_on(&mut self, seat: Seat) -> Result<Option<bool>>;
    fn can_forfeit(&mut self, seat: Seat) -> Result<Option<bool>>;
    /// False if the game has no such hook.
    fn forfeit(&mut self, seat: Seat, chance: &mut FairChance) -> Result<bool>;
    /// Takes on a state that fits the view. False if the game has no such hook.
    fn imagine(&mut self, view: &str, seat: Seat, chance: &mut FairChance) -> Result<bool>;

    /// Blames a hook for a result that breaks the contract. `problem` reads on from the hook's name.
    fn blame(&self, hook: Hook, problem: &str) -> Box<Fault>;

    /// Makes one of the seat's legal moves, picked by one draw. Gives how many there were.
    fn apply_any(&mut self, seat: Seat, chance: &mut FairChance) -> Result<usize> {
        let moves = self.legal_moves(seat)?;
        self.apply(seat, &moves[chance.below(moves.len() as u32) as usize], chance)?;
        Ok(moves.len())
    }

    /// What the last call that changes the state has returned, if that is JSON. The contract ignores it.
    fn returned(&self) -> Option<String> {
        None
    }

    /// The steps that these hooks have taken, where steps can be counted.
    fn steps(&self) -> u64 {
        0
    }

    /// Lowers the steps that one call may take. Only for a search, and before its first call.
    fn limit_calls(&mut self, _steps: u64) {}

    /// The bytes of the game's file, if it has one.
    fn file_bytes(&self) -> usize {
        0
    }

    /// Has the next hooks for this purpose start from a newly loaded game, where a game can be loaded anew.
    fn discard(&mut self) {}
}

/// A function of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hook {
    Start,
    ToMove,
    LegalMoves,
    Apply,
    View,
    Scores,
    CheckOptions,
    Check,
    IsSecret,
    TurnGoesOn,
    CanForfeit,
    Forfeit,
    Imagine,
}

impl Hook {
    /// In the order of their declaration.
    pub const ALL: [Self; 13] = {
        use Hook::*;
        [
            Start,
            ToMove,
            LegalMoves,
            Apply,
            View,
            Scores,
            CheckOptions,
            Check,
            IsSecret,
            TurnGoesOn,
            CanForfeit,
            Forfeit,
            Imagine,
        ]
    };

    pub fn is_required(self) -> bool {
        self as u8 <= Self::Scores as u8
    }

    /// As a script declares it.
    pub fn signature(self) -> &'static str {
        match self {
            Self::Start => "start({ seats, options }, ctx)",
            Self::ToMove => "toMove(state)",
            Self::LegalMoves => "legalMoves(state, seat)",
            Self::Apply => "apply(state, seat, move, ctx)",
            Self::View => "view(state, seat)",
            Self::Scores => "scores(state)",
            Self::CheckOptions => "checkOptions(options, seats)",
            Self::Check => "check(state, seat, move)",
            Self::IsSecret => "isSecret(state, seat, move)",
            Self::TurnGoesOn => "turnGoesOn(state, seat)",
            Self::CanForfeit => "canForfeit(state, seat)",
            Self::Forfeit => "forfeit(state, seat, ctx)",
            Self::Imagine => "imagine(view, seat, ctx)",
        }
    }

    pub fn name(self) -> &'static str {
        self.signature().split_once('(').map_or("", |(name, _)| name)
    }
}

/// What a game says of itself, before it is checked.
pub(crate) struct Declaration<'a> {
    pub id: &'a str,
    pub title: &'a str,
    pub seats: (f64, f64),
    /// Canonical.
    pub options: String,
    pub has_check: bool,
}

impl Declaration<'_> {
    /// Fails with the member that is wrong, and a sentence that reads on from its name.
    pub fn check(self) -> std::result::Result<Description, (&'static str, String)> {
        let Self { id, title, seats: (least, most), options, has_check } = self;
        check_id(id).map_err(|problem| ("id", problem))?;
        let longest = limits::TITLE_CHARS;
        if title.trim().is_empty() || title.chars().count() > longest || title.contains(char::is_control) {
            return Err(("title", format!("must be one line of 1 to {longest} characters, such as \"Crazy Eights\"")));
        }
        let largest = SeatSet::CAPACITY;
        if least.fract() != 0.0 || most.fract() != 0.0 || least < 1.0 || least > most || most > largest.into() {
            return Err(("seats", format!("must be the fewest and the most seats, from 1 to {largest}, as in [2, 4]")));
        }
        if !options.starts_with('{') {
            return Err(("options", "must be an object of defaults, such as { rounds: 3 }".into()));
        }
        let defaults = pb::GameOptions { game: Some(pb::game_options::Game::Json(options)) };
        let mut description = Description::new(title, least as u8..=most as u8, defaults);
        description.partial_legal_moves = has_check;
        Ok(description)
    }
}

/// Checks that a studio's game may have this id. The sentence reads on from "the id".
pub fn check_id(id: &str) -> std::result::Result<(), String> {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_' || c == '-';
    let longest = limits::ID_CHARS;
    if !id.starts_with(|c: char| c.is_ascii_alphanumeric()) || !id.chars().all(allowed) || id.len() > longest {
        return Err(format!("must be 1 to {longest} lower-case letters, digits, `_` or `-`, such as \"crazy_eights\""));
    }
    match parlor_games::find(id) {
        Ok(built_in) => Err(format!("is that of the built-in game {}; choose another", built_in.title())),
        Err(_) => Ok(()),
    }
}
