//! The limits of a studio's game. They guard against mistakes, not against a hostile author.

use std::time::Duration;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// The bytes of a game's file.
pub const FILE_BYTES: usize = 4 * MIB;
/// The game files in one folder.
pub const FILES: usize = 200;
/// The characters of an id.
pub const ID_CHARS: usize = 40;
/// The characters of a Rust game's version.
pub const VERSION_CHARS: usize = 40;
/// The characters of a title.
pub const TITLE_CHARS: usize = 80;
/// The characters of a sentence that refuses a move or options, or of an error's message. A longer one is cut.
pub const SENTENCE_CHARS: usize = 500;

/// A move, a table's options, or an effect.
pub const MESSAGE: Size = Size { bytes: 16 * KIB, depth: 64 };
/// A state or a view. It may be deeper than a move, as it may hold one.
pub const STATE: Size = Size { bytes: 512 * KIB, depth: 100 };
/// The legal moves of one seat.
pub const LEGAL_MOVES: usize = 20_000;
/// The bytes of those moves together.
pub const LEGAL_MOVES_BYTES: usize = MIB;

/// One call of a script's hook.
pub const CALL: Budget = Budget { steps: 20_000_000, cpu: Duration::from_secs(2), memory: 64 * MIB };
/// Running a script's top level.
pub const LOAD: Budget = Budget { steps: 200_000_000, cpu: Duration::from_secs(10), memory: 256 * MIB };

/// How large a JSON value may be.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Size {
    /// Of its text, without spaces.
    pub bytes: usize,
    /// How many lists and objects may lie within each other.
    pub depth: usize,
}

/// What a script may spend.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Budget {
    /// A step is a function call or a branch, so the count does not depend on the machine or its load.
    pub steps: u64,
    /// Catches a loop around a dear built-in function, which takes few steps.
    pub cpu: Duration,
    /// Bytes, beyond what the script held when it was loaded.
    pub memory: usize,
}

/// A game's own words, fit for a header or a log. They may quote a player.
pub(crate) fn one_line(words: &str) -> String {
    words.chars().take(SENTENCE_CHARS).map(|c| if c.is_control() { ' ' } else { c }).collect()
}
