//! Matches in the terminal: boards, what happened, and the words that a move is typed in.
//! Seats differ by shape, so colour is only ever a help. A studio's own game is laid out from its JSON.

mod battle_sheep;
mod droid_rps;
pub mod json;
mod pachisi;
mod story;
mod unknown;

use std::fmt::Display;

use console::{Color, style};
use parlor_proto::v1::game_view::Game;
use parlor_proto::v1::{GameView, Match, Move, Moved};
pub use story::{name, narrate, result};

use crate::json::Json;
use crate::terminal::{counted, window};

const MARKS: [char; 16] = ['●', '▲', '■', '◆', '○', '△', '□', '◇', '▼', '▽', '◐', '◑', '◢', '◣', '◤', '◥'];
const COLOURS: [Color; 6] = [Color::Red, Color::Cyan, Color::Yellow, Color::Green, Color::Magenta, Color::Blue];

/// Kept free around a picture, for the last move and a question.
const SPARE_ROWS: usize = 4;

/// One game's view, as the terminal shows it.
pub trait Board {
    /// The board's lines.
    fn draw(&self, scene: &Scene) -> Vec<String>;
    /// How a seat stands, in a few words.
    fn standing(&self, seat: u32) -> Option<String>;
    /// What a move did, to follow its player's name.
    fn describe(&self, moved: &Moved) -> Option<String>;
    /// The words that choose `chosen` among `legal`, most general first.
    fn spell(&self, chosen: &Move, legal: &[Move]) -> Vec<Word> {
        let number = legal.iter().take_while(|&other| other != chosen).count() + 1;
        vec![Word::new("Which move?", number).meaning(chosen.to_line())]
    }
    /// What else may be asked about a move that is chosen.
    fn last_question(&self, _chosen: &Move) -> Option<&'static str> {
        None
    }
    /// The move with the answer to its [`last_question`](Self::last_question), or why that is no answer.
    fn complete(&self, chosen: &Move, _answer: &str) -> Result<Move, &'static str> {
        Ok(chosen.clone())
    }
}

/// What a drawing shows besides the view.
#[derive(Default)]
pub struct Scene<'a> {
    /// Whose side the board is seen from.
    pub seat: Option<u32>,
    /// The move that led here.
    pub last: Option<&'a Moved>,
    /// The viewer's moves, if it is choosing one.
    pub legal: &'a [Move],
    /// Those that fit the words typed so far.
    pub fitting: Vec<&'a Move>,
    /// The terminal is too low for the full drawing.
    pub compact: bool,
}

/// One step in choosing a move.
pub struct Word {
    pub question: &'static str,
    /// What to type, in lower case.
    pub text: String,
    /// What it means, where the board does not show that.
    pub note: String,
}

impl Word {
    fn new(question: &'static str, text: impl Display) -> Self {
        Self { question, text: text.to_string(), note: String::new() }
    }

    fn meaning(self, note: impl Display) -> Self {
        Self { note: note.to_string(), ..self }
    }
}

pub fn of(view: &GameView) -> &dyn Board {
    match &view.game {
        Some(Game::BattleSheep(view)) => view,
        Some(Game::Pachisi(view)) => view,
        Some(Game::DroidRps(view)) => view,
        Some(Game::Json(text)) => text,
        _ => view,
    }
}

/// The board of a match that has started, and who plays on it.
pub fn picture(table: &Match, scene: Scene) -> Option<String> {
    let board = of(table.position.as_ref()?.view.as_ref()?);
    let mut lines = board.draw(&scene);
    if window().is_some_and(|(rows, _)| lines.len() + table.seats.len() + SPARE_ROWS > rows) {
        lines = board.draw(&Scene { compact: true, ..scene });
    }
    lines.push(String::new());
    lines.extend((0..table.seats.len() as u32).map(|seat| match board.standing(seat) {
        Some(standing) => format!("{}: {standing}", name(table, seat)),
        None => name(table, seat),
    }));
    Some(lines.iter().map(|line| format!("{}\n", format!("  {line}").trim_end())).collect())
}

fn mark(seat: u32) -> char {
    MARKS[seat as usize % MARKS.len()]
}

fn paint(seat: u32, text: impl Display) -> String {
    style(text).fg(COLOURS[seat as usize % COLOURS.len()]).bold().to_string()
}

fn faint(text: impl Display) -> String {
    style(text).dim().to_string()
}
