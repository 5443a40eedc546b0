//! Choosing a move of a studio's own game: by its number in a list, by its words, or by typing one that is not listed.

use console::{Alignment, measure_text_width, pad_str};
use parlor_client::JsonMessage;
use parlor_proto::v1::{GameView, Move};
use rand::seq::IndexedRandom;
use serde_json::Value;

use super::entry::{Answer, Dialogue};
use super::typed;
use crate::board::json::label;

const PAGE: usize = 30;
const WIDTH: usize = 78;

const HELP: &str = "\
Type a move's number as the list shows it, or its words. Other words narrow the list.
  more     shows the next page of a long list";

const HELP_IF_PARTIAL: &str = "\
The list has only some moves. Type yours in the same words, or as JSON, or take one by its number, as in #1.
A word that is a command goes in quotes, or after its key.
  /WORDS   narrows the list
  more     shows the next page of a long list";

pub struct Menu {
    legal: Vec<Move>,
    labels: Vec<String>,
    partial: bool,
    /// What goes before a move's number: `#` wherever a bare number could mean another move, as 3 does `bid 3`.
    sign: &'static str,
    /// The indices of the moves that fit the words so far.
    fitting: Vec<usize>,
    page: usize,
    /// The page is still on the screen.
    listed: bool,
}

impl Menu {
    pub fn new(legal: &[Move], partial: bool) -> Self {
        let labels: Vec<_> = legal.iter().map(|listed| label(listed.json_text().unwrap_or_default())).collect();
        let misleads = |(label, place): (&String, u32)| lone_number(label).is_some_and(|own| own != f64::from(place));
        let sign = if partial || labels.iter().zip(1..).any(misleads) { "#" } else { "" };
        let fitting = (0..legal.len()).collect();
        Self { legal: legal.to_vec(), labels, partial, sign, fitting, page: 0, listed: false }
    }

    /// The move with just these words, or with this as its one number. Their case matters only if it tells two moves apart.
    fn named(&self, line: &str) -> Option<usize> {
        let only = |fits: &dyn Fn(&str) -> bool| {
            let mut found = (0..self.labels.len()).filter(|&index| fits(&self.labels[index]));
            found.next().filter(|_| found.next().is_none())
        };
        let typed = phrase(line);
        let number = line.parse().ok().filter(|_| !self.partial);
        only(&|label| label == line)
            .or_else(|| only(&|label| phrase(label) == typed))
            .or_else(|| only(&|label| number.is_some() && lone_number(label) == number))
    }

    fn numbered(&self, digits: &str) -> Answer {
        match digits.trim().parse::<usize>().ok().and_then(|number| self.legal.get(number.checked_sub(1)?)) {
            Some(chosen) => Answer::Chosen(chosen.clone()),
            None => Answer::Wrong(format!("The moves are {0}1 to {0}{1}.", self.sign, self.legal.len())),
        }
    }

    /// Keeps the moves that hold the words side by side, or else those that hold each somewhere. But 1 is no part of 10.
    fn narrow(&mut self, words: &str) -> Answer {
        let keep = |fits: &dyn Fn(&str) -> bool| {
            let kept = self.fitting.iter().copied().filter(|&index| fits(&phrase(&self.labels[index])));
            Some(kept.collect::<Vec<_>>()).filter(|kept| !kept.is_empty())
        };
        let wanted = phrase(words);
        let kept = keep(&|label| label.contains(&wanted)).or_else(|| {
            keep(&|label| wanted.split_whitespace().all(|word| label.contains(word)))
                .filter(|_| words.parse::<u64>().is_err())
        });
        let Some(kept) = kept else {
            return Answer::Wrong(format!(
                "No move in the list has `{words}`. To take the first, type {}1.",
                self.sign
            ));
        };
        self.show(kept, 0);
        Answer::Partial
    }

    fn show(&mut self, fitting: Vec<usize>, page: usize) {
        self.listed &= fitting == self.fitting && page == self.page;
        (self.fitting, self.page) = (fitting, page);
    }

    /// The page's moves, in as many columns as fit.
    fn list(&self) -> String {
        let shown = self.fitting.chunks(PAGE).nth(self.page).unwrap_or_default();
        let number = |index: &usize| format!("{}{}", self.sign, index + 1);
        let margin = shown.last().map_or(0, |last| number(last).len());
        let cells: Vec<_> =
            shown.iter().map(|index| format!("  {:>margin$}  {}", number(index), self.labels[*index])).collect();
        let width = cells.iter().map(|cell| measure_text_width(cell)).max().unwrap_or(0) + 2;
        let rows = cells.len().div_ceil((WIDTH / width).max(1)).max(cells.len().min(5));
        let row = |row| cells.iter().skip(row).step_by(rows).map(|cell| pad_str(cell, width, Alignment::Left, None));
        let mut list: String = (0..rows).map(|at| format!("{}\n", row(at).collect::<String>().trim_end())).collect();
        if self.fitting.len() > PAGE {
            let (first, count) = (self.page * PAGE, self.fitting.len());
            let how = if self.partial { "/WORDS" } else { "some words" };
            let last = first + shown.len();
            list += &format!("  That is {} to {last} of {count}. Type `more`, or {how} to narrow them.\n", first + 1);
        }
        list
    }
}

impl Dialogue for Menu {
    fn legal(&self) -> &[Move] {
        &self.legal
    }

    fn fitting(&self) -> Vec<&Move> {
        self.fitting.iter().map(|&index| &self.legal[index]).collect()
    }

    fn prompt(&mut self, _: &GameView) -> String {
        let list = if std::mem::replace(&mut self.listed, true) { String::new() } else { self.list() };
        let mut answers = match self.fitting[..] {
            [only] => format!("Enter for {}", self.labels[only]),
            _ => format!("{0}1 to {0}{1}", self.sign, self.legal.len()),
        };
        if self.fitting.len() < self.legal.len() {
            answers += ", `back` for all";
        }
        answers += match (self.partial, self.sign) {
            (true, _) => ", or type your own",
            (false, "#") if self.fitting.len() > 1 => ", or the move itself",
            _ => "",
        };
        format!("{list}Your move? ({answers}) ")
    }

    fn answer(&mut self, _: &GameView, line: &str) -> Answer {
        if self.sign.is_empty() && !line.is_empty() && line.bytes().all(|byte| byte.is_ascii_digit()) {
            return self.numbered(line);
        }
        if let Some(digits) = line.strip_prefix('#').filter(|rest| rest.trim().parse::<u64>().is_ok()) {
            return self.numbered(digits);
        }
        if let Some(index) = self.named(line) {
            return Answer::Chosen(self.legal[index].clone());
        }
        match (line.to_lowercase().as_str(), &self.fitting()[..]) {
            ("", &[only]) => Answer::Chosen(only.clone()),
            ("", _) => Answer::Partial,
            ("any", fitting) => {
                fitting.choose(&mut rand::rng()).map_or(Answer::Partial, |&any| Answer::Chosen(any.clone()))
            }
            ("more", _) => {
                self.show(self.fitting.clone(), (self.page + 1) % self.fitting.len().div_ceil(PAGE).max(1));
                Answer::Partial
            }
            _ if line.starts_with(['{', '[', '"']) => match serde_json::from_str::<Value>(line) {
                Ok(_) => Answer::Chosen(Move::from_json_text(line)),
                Err(error) => Answer::Wrong(format!("That is not JSON: {error}.")),
            },
            _ if self.partial && !line.starts_with('/') => {
                let listed: Vec<Value> = self.legal.iter().filter_map(|listed| listed.to_value().ok()).collect();
                Answer::Chosen(Move::from_json_text(typed::read(line, &listed).to_string()))
            }
            _ => self.narrow(line.trim_start_matches('/')),
        }
    }

    fn start_over(&mut self) {
        self.show((0..self.legal.len()).collect(), 0);
    }

    fn scrolled_away(&mut self) {
        self.listed = false;
    }

    /// A guess at the letter q must not leave the match.
    fn claims(&self, line: &str) -> bool {
        let typed = phrase(line);
        (self.partial && [" q ", " exit "].contains(&&*typed)) || self.labels.iter().any(|label| phrase(label) == typed)
    }

    fn help(&self) -> &'static str {
        if self.partial { HELP_IF_PARTIAL } else { HELP }
    }
}

/// The words of a text in lower case, each between spaces.
fn phrase(text: &str) -> String {
    let words = text.split([' ', '\t', ',', '(', ')']).filter(|word| !word.is_empty());
    format!(" {} ", words.collect::<Vec<_>>().join(" ").to_lowercase())
}

/// The number in a label that has just one.
fn lone_number(label: &str) -> Option<f64> {
    let words = phrase(label);
    let mut numbers = words.split(' ').filter_map(|word| word.parse().ok()).filter(|number: &f64| number.is_finite());
    numbers.next().filter(|_| numbers.next().is_none())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn menu(moves: impl IntoIterator<Item = Value>, partial: bool) -> Menu {
        Menu::new(&moves.into_iter().map(|it| Move::from_json_text(it.to_string())).collect::<Vec<_>>(), partial)
    }

    /// The move that a line chooses.
    fn chosen(menu: &mut Menu, line: &str) -> Option<Value> {
        if let Answer::Chosen(chosen) = menu.answer(&GameView::default(), line) { chosen.to_value().ok() } else { None }
    }

    #[test]
    fn a_bare_number_is_a_place_in_the_list_only_where_it_cannot_be_a_move() {
        let bids = || [5, 10].map(|bid| json!({ "bid": bid }));
        assert_eq!(chosen(&mut menu([json!("7H"), json!("2S")], false), "1"), Some(json!("7H")));
        assert_eq!(chosen(&mut menu(bids(), false), "5"), Some(json!({ "bid": 5 })));
        assert_eq!(chosen(&mut menu(bids(), false), "2"), None);
        assert_eq!(chosen(&mut menu(bids(), true), "2"), Some(json!({ "bid": 2 })));
        assert_eq!(chosen(&mut menu(bids(), true), "#2"), Some(json!({ "bid": 10 })));

        let mut cells = menu([0, 2, 7].map(Value::from), false);
        assert!(cells.prompt(&GameView::default()).contains("  #2  2\n"));
        assert_eq!(
            ["7", "#1", "1", "#4"].map(|line| chosen(&mut cells, line)),
            [Some(json!(7)), Some(json!(0)), None, None]
        );
    }

    #[test]
    fn thousands_of_moves_are_paged_and_narrowed_and_keep_their_numbers() {
        let view = GameView::default();
        let mut menu = menu((0..5000).map(|at| json!({ "from": at / 100, "to": at % 100 })), false);
        let first = menu.prompt(&view);
        assert!(first.lines().count() <= PAGE + 2 && first.contains("1 to 30 of 5000"), "{first}");
        assert_eq!(menu.prompt(&view).lines().count(), 1, "a list that is on the screen is not repeated");
        assert_eq!(menu.answer(&view, "more"), Answer::Partial);
        assert!(menu.prompt(&view).contains("31  from 0, to 30"));
        assert!(matches!(menu.answer(&view, "nowhere"), Answer::Wrong(_)));
        assert_eq!((menu.answer(&view, "FROM 4"), menu.fitting().len()), (Answer::Partial, 100));
        assert_eq!(menu.answer(&view, "to 7"), Answer::Partial);
        assert!(menu.prompt(&view).starts_with("  408  from 4, to 7\n"));
        assert_eq!(chosen(&mut menu, ""), Some(json!({ "from": 4, "to": 7 })));
        assert_eq!(chosen(&mut menu, "from 9 to 1"), Some(json!({ "from": 9, "to": 1 })));
    }

    #[test]
    fn a_listed_move_wins_over_a_command_of_the_same_name() {
        let mut listed = menu([json!("quit"), json!("any"), json!("a"), json!("A")], false);
        assert!(listed.claims("Quit") && !listed.claims("resign") && !listed.claims("q"));
        assert_eq!(["any", "A"].map(|line| chosen(&mut listed, line)), [Some(json!("any")), Some(json!("A"))]);
        let letters = menu([json!("a")], true);
        assert!(letters.claims("q") && !letters.claims("quit"));
    }
}
