//! Choosing one of hundreds of moves with two or three short answers, given one at a time or on one line.

use parlor_proto::v1::{GameView, Move};
use rand::seq::IndexedRandom;

use crate::board::{self, Board, Word};
use crate::json::Json;

/// More answers than this are left to the board to show.
const MOST_LISTED: usize = 14;

/// A way of asking for one move.
pub trait Dialogue {
    /// The moves that it offers.
    fn legal(&self) -> &[Move];
    /// Those that fit what is typed so far.
    fn fitting(&self) -> Vec<&Move>;
    /// The next question, with its answers.
    fn prompt(&mut self, view: &GameView) -> String;
    /// Takes a line. One that is wrong changes nothing.
    fn answer(&mut self, view: &GameView, line: &str) -> Answer;
    /// Forgets what is typed.
    fn start_over(&mut self);
    /// A board has been drawn below the last question.
    fn scrolled_away(&mut self) {}
    /// Whether a line is a move, even if it reads like a command.
    fn claims(&self, _line: &str) -> bool {
        false
    }
    /// How to answer.
    fn help(&self) -> &'static str;
}

/// Asks for the words in which a built-in game's [`Board`] spells its moves.
pub struct Entry {
    legal: Vec<Move>,
    /// The words for each legal move.
    spellings: Vec<Vec<Word>>,
    typed: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub enum Answer {
    Chosen(Move),
    /// Ask the next question.
    Partial,
    Wrong(String),
}

impl Entry {
    pub fn new(board: &dyn Board, legal: &[Move]) -> Self {
        let spellings = legal.iter().map(|chosen| board.spell(chosen, legal)).collect();
        Self { legal: legal.to_vec(), spellings, typed: Vec::new() }
    }
}

impl Dialogue for Entry {
    fn legal(&self) -> &[Move] {
        &self.legal
    }

    fn fitting(&self) -> Vec<&Move> {
        self.candidates().map(|(legal, _)| legal).collect()
    }

    fn prompt(&mut self, view: &GameView) -> String {
        if let Some(question) = self.settled().and_then(|chosen| board::of(view).last_question(chosen)) {
            return format!("{question}: ");
        }
        let words = self.next_words();
        let question = words.first().map_or("Your move?", |word| word.question);
        let texts: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
        let numbers: Vec<u32> = texts.iter().filter_map(|text| text.parse().ok()).collect();
        let answers = match (&texts[..], &numbers[..]) {
            ([only], _) => format!("Enter for {only}"),
            (_, [first, _, .., last]) if numbers.len() == texts.len() && (last - first) as usize == texts.len() - 1 => {
                format!("{first} to {last}")
            }
            _ if texts.len() > MOST_LISTED => "see the board".into(),
            _ => texts.join(" "),
        };
        let notes = words.iter().filter(|word| !word.note.is_empty());
        notes.map(|word| format!("  {}  {}\n", word.text, word.note)).collect::<String>()
            + &format!("{question} ({answers}) ")
    }

    fn answer(&mut self, view: &GameView, line: &str) -> Answer {
        if line.starts_with('{') {
            return Move::from_json(line, true)
                .map_or_else(|error| Answer::Wrong(format!("That is no move: {error}.")), Answer::Chosen);
        }
        let before = self.typed.clone();
        let answer = self.take_words(board::of(view), &line.to_lowercase());
        if matches!(answer, Answer::Wrong(_)) {
            self.typed = before;
        }
        answer
    }

    fn start_over(&mut self) {
        self.typed.clear();
    }

    fn help(&self) -> &'static str {
        "Answer one question at a time, or several on one line with spaces between them."
    }
}

impl Entry {
    fn take_words(&mut self, board: &dyn Board, line: &str) -> Answer {
        let mut words = line.split([' ', '\t', ',', '-']).filter(|word| !word.is_empty()).peekable();
        let blank = words.peek().is_none();
        if let (true, [only]) = (blank, &self.next_words()[..]) {
            let only = only.text.clone();
            self.typed.push(only);
        }
        while let Some(word) = words.next_if(|&word| word == "any" || !self.next_words().is_empty()) {
            if word == "any" {
                return self
                    .fitting()
                    .choose(&mut rand::rng())
                    .map_or(Answer::Partial, |&any| Answer::Chosen(any.clone()));
            }
            match self.meant(word) {
                Some(text) => self.typed.push(text),
                None => return Answer::Wrong(format!("`{word}` is not one of the choices.")),
            }
        }
        let rest: String = words.collect();
        let Some(chosen) = self.settled().filter(|_| !self.typed.is_empty()) else { return Answer::Partial };
        match (board.last_question(chosen), rest.is_empty()) {
            (None, true) => Answer::Chosen(chosen.clone()),
            (None, false) => Answer::Wrong(format!("`{rest}` is more than this move takes.")),
            (Some(_), true) if !blank => Answer::Partial,
            (Some(_), _) => board.complete(chosen, &rest).map_or_else(|why| Answer::Wrong(why.into()), Answer::Chosen),
        }
    }

    /// The choice that `word` is, or, if it is letters alone, the only one that it begins.
    fn meant(&self, word: &str) -> Option<String> {
        let choices = self.next_words();
        let begun: Vec<_> = choices.iter().filter(|choice| choice.text.starts_with(word)).collect();
        let only = begun.first().copied().filter(|_| begun.len() == 1 && word.chars().all(char::is_alphabetic));
        choices.iter().find(|choice| choice.text == word).or(only).map(|choice| choice.text.clone())
    }

    fn settled(&self) -> Option<&Move> {
        if let [only] = self.fitting()[..] { Some(only) } else { None }
    }

    fn candidates(&self) -> impl Iterator<Item = (&Move, &Vec<Word>)> {
        let fits = |words: &[Word]| words.iter().map(|word| &word.text).take(self.typed.len()).eq(&self.typed);
        self.legal.iter().zip(&self.spellings).filter(move |(_, words)| fits(words))
    }

    /// The answers to the next question, numbers in numeric order.
    fn next_words(&self) -> Vec<&Word> {
        let mut words: Vec<&Word> = self.candidates().filter_map(|(_, words)| words.get(self.typed.len())).collect();
        words.sort_by_key(|word| (word.text.len(), &word.text));
        words.dedup_by_key(|word| &word.text);
        words
    }
}

#[cfg(test)]
mod tests {
    use parlor_engine::{FairChance, Seat, Viewer};
    use parlor_games::{AnyGame, AnyState, GAMES};

    use super::*;

    fn start(game: &dyn AnyGame, chance: &mut FairChance) -> Box<dyn AnyState> {
        game.start(*game.seats().end(), &game.options(None).unwrap(), chance).unwrap()
    }

    #[test]
    fn the_words_of_a_move_choose_it_throughout_every_game() {
        for game in GAMES {
            let mut chance = FairChance::new(b"entry", [], 0);
            let mut state = start(*game, &mut chance);
            for step in 0..150 {
                let Some(seat) = state.to_move().iter().next() else { break };
                let (view, legal) = (state.view(Viewer::Seat(seat)), state.legal_moves(seat));
                let mut entry = Entry::new(board::of(&view), &legal);
                let index = step * 31 % legal.len();
                let line: Vec<_> = entry.spellings[index].iter().map(|word| word.text.clone()).collect();
                let answer = match entry.answer(&view, &line.join(" ").to_uppercase()) {
                    Answer::Partial => entry.answer(&view, ""),
                    answer => answer,
                };
                assert_eq!(answer, Answer::Chosen(legal[index].clone()), "{}: {line:?}", game.id());
                state.play(seat, &legal[index], &mut chance).unwrap();
            }
        }
    }

    #[test]
    fn a_game_without_a_drawing_is_played_by_number() {
        let state = start(parlor_games::find("battle_sheep").unwrap(), &mut FairChance::new(b"entry", [], 0));
        let (unknown, legal) = (GameView::default(), state.legal_moves(Seat(0)));
        let mut entry = Entry::new(board::of(&unknown), &legal);
        assert!(entry.prompt(&unknown).contains(&format!("  2  {}\n", legal[1].to_line())));
        assert_eq!(entry.answer(&unknown, "2"), Answer::Chosen(legal[1].clone()));
        assert_eq!(entry.answer(&unknown, &legal[2].to_line()), Answer::Chosen(legal[2].clone()));
    }

    #[test]
    fn a_wrong_line_changes_nothing_and_a_deployment_may_name_its_weapons() {
        let mut chance = FairChance::new(b"entry", [], 0);
        let mut state = start(parlor_games::find("droid_rps").unwrap(), &mut chance);
        let view = state.view(Viewer::Seat(Seat(0)));
        let mut entry = Entry::new(board::of(&view), &state.legal_moves(Seat(0)));
        for wrong in ["a6", "a1 a1", "a1 b1 rrrrrrrrrrrr", "a1 b1 x", "{"] {
            assert!(matches!(entry.answer(&view, wrong), Answer::Wrong(_)), "{wrong}");
            assert_eq!(entry.fitting().len(), 182);
        }
        assert_eq!(entry.answer(&view, "a1"), Answer::Partial);
        let Answer::Chosen(chosen) = entry.answer(&view, "b1 rrrr pppp ssss") else { panic!("not chosen") };
        state.play(Seat(0), &chosen, &mut chance).unwrap();
        assert_eq!(chance.drawn(), 0);
    }
}
