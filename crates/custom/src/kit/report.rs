//! What the kit has found, and how that reads.

use std::fmt;

use parlor_games::Fault;

use super::trial::Played;

/// How many of a failed game's last moves are displayed.
const LAST_MOVES: usize = 20;

/// What was played without a fault. It displays as a few lines for the game's author.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// One for each table size that was played.
    pub tables: Vec<TableReport>,
    /// The table sizes for which the game refuses the options, each with its sentence.
    pub refused: Vec<(u8, String)>,
    /// The game has `imagine`, so its secrets were checked, and its bots search.
    pub bots_search: bool,
}

/// The games at one table size.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TableReport {
    /// The table size.
    pub seats: u8,
    /// How many games were played.
    pub games: u32,
    /// How many of them had a forfeit.
    pub with_forfeits: u32,
    /// How many of them took too much work to be played to their end.
    pub unfinished: u32,
    /// The moves of the longest.
    pub most_moves: usize,
}

impl TableReport {
    pub(super) fn new(seats: u8) -> Self {
        Self { seats, ..Self::default() }
    }

    pub(super) fn count(&mut self, played: &Played) {
        self.games += 1;
        self.with_forfeits += u32::from(played.had_forfeit);
        self.unfinished += u32::from(!played.is_over);
        self.most_moves = self.most_moves.max(played.moves);
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for TableReport { seats, games, with_forfeits, unfinished, most_moves } in &self.tables {
            let (seats, games) = (counted(*seats, "seat"), counted(*games, "game"));
            write!(f, "{seats}: {games} of up to {}, {with_forfeits} with a forfeit", counted(*most_moves, "move"))?;
            if *unfinished > 0 {
                write!(f, "; {unfinished} took too much work to play out, so the end is untested there")?;
            }
            writeln!(f)?;
        }
        for (seats, why) in &self.refused {
            writeln!(f, "{}: not played, as the options are refused: {why}", counted(*seats, "seat"))?;
        }
        if !self.bots_search {
            writeln!(f, "The game has no `imagine`, so its secrets are not checked, and bots pick at random.")?;
        }
        write!(f, "No fault found.")
    }
}

/// Why a test has failed. It displays the last moves, and with `{:#}` all of them.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Failure {
    /// Nothing was played, as the plan does not fit the game.
    Refused(String),
    /// The game has a fault. A plan of one game with this seed and these seats finds it again.
    #[non_exhaustive]
    Fault {
        /// Where it is, what is wrong, and the mend.
        fault: Box<Fault>,
        /// The seed of the game that found it.
        seed: u64,
        /// That game's table size.
        seats: u8,
        /// What led to it, as in `seat 0 plays {"take":2}` and `seat 1 forfeits`.
        moves: Vec<String>,
    },
}

impl Failure {
    /// The game that found the fault, in lines: its seed, and all its moves or only the last.
    pub fn game(&self, all_moves: bool) -> Vec<String> {
        let Self::Fault { seed, seats, moves, .. } = self else { return Vec::new() };
        let skipped = if all_moves { 0 } else { moves.len().saturating_sub(LAST_MOVES) };
        let when = match (moves.len(), skipped) {
            (0, _) => "before its first move.".into(),
            (_, 0) => "after these moves:".into(),
            (count, _) => format!("after {count} moves. The last were:"),
        };
        let heading = format!("The game with seed {seed} and {} failed {when}", counted(*seats, "seat"));
        let lines = (1..).zip(moves).skip(skipped).map(|(number, made)| format!("{number:>5}. {made}"));
        std::iter::once(heading).chain(lines).collect()
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(why) => f.write_str(why),
            Self::Fault { fault, .. } => write!(f, "{fault}\n{}", self.game(f.alternate()).join("\n")),
        }
    }
}

/// As it displays, so that a test which unwraps it reads well.
impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Failure {}

fn counted(count: impl fmt::Display, thing: &str) -> String {
    let count = count.to_string();
    format!("{count} {thing}{}", if count == "1" { "" } else { "s" })
}
