//! Lays any view out for people: keys as labels, short values on a line, and rows of equal length as a grid.

use console::{Alignment, measure_text_width, pad_str};

use super::node::Node;
use super::shorten;
use crate::board::faint;
use crate::terminal::plain;

/// A longer value is wrapped, or gets a line for each of its parts.
const WIDTH: usize = 72;
/// The lines of one wrapped value.
const MOST_WRAPPED: usize = 6;
/// The lines of one part of a view, so that a huge part leaves room for the rest.
const MOST_IN_PART: usize = 40;
const MOST_LINES: usize = 150;
const WIDEST_GRID: usize = 160;
const WIDEST_CELL: usize = 16;
/// A grid with a shorter side is read at a glance, and numbers from 0 might clash with those of the game's moves.
const NUMBERED_FROM: usize = 6;
const LONGEST_KEY: usize = 40;
/// A flat list with one of these names, and a square number of items, is a grid.
const SQUARES: [&str; 4] = ["board", "cells", "grid", "squares"];

/// The lines of a view, safe for a terminal.
pub fn lines(view: &Node) -> Vec<String> {
    let lines = match view {
        Node::Object(members) => members.iter().flat_map(|(key, value)| labelled(key, value)).collect(),
        _ => body(SQUARES[0], view).lines,
    };
    at_most(MOST_LINES, lines)
}

struct Body {
    lines: Vec<String>,
    /// The first line may follow its label.
    runs_in: bool,
}

fn labelled(key: &str, value: &Node) -> Vec<String> {
    let Body { lines, runs_in } = body(key, value);
    let mut lines = at_most(MOST_IN_PART, lines).into_iter();
    let label = faint(format_args!("{}:", spaced(key)));
    let first = if runs_in { format!("{label} {}", lines.next().unwrap_or_default()) } else { label };
    [first].into_iter().chain(lines.map(|line| format!("  {line}"))).collect()
}

fn body(key: &str, value: &Node) -> Body {
    let block = |lines| Body { lines, runs_in: false };
    if let Some(grid) = rows(key, value).and_then(|rows| grid(&rows)) {
        return block(grid);
    }
    let words = value.words();
    let is_short = words.chars().count() <= WIDTH;
    match value {
        Node::Text(text) if text.contains('\n') => {
            block(text.lines().map(|line| shorten(&plain(line), WIDEST_GRID)).collect())
        }
        Node::List(items) if items.iter().any(|item| matches!(item, Node::List(_) | Node::Object(_))) => {
            block(items.iter().enumerate().flat_map(|(index, item)| labelled(&index.to_string(), item)).collect())
        }
        Node::Object(members) if value.depth() > 2 || !is_short => {
            block(members.iter().flat_map(|(key, value)| labelled(key, value)).collect())
        }
        _ => Body { lines: at_most(MOST_WRAPPED, wrap(&words)), runs_in: true },
    }
}

fn rows<'a>(key: &str, value: &'a Node) -> Option<Vec<&'a [Node]>> {
    let Node::List(items) = value else { return None };
    let side = items.len().isqrt();
    if SQUARES.contains(&key) && side >= 3 && side * side == items.len() && items.iter().all(Node::is_leaf) {
        return Some(items.chunks(side).collect());
    }
    let row = |item: &'a Node| if let Node::List(cells) = item { Some(&cells[..]) } else { None };
    let rows: Vec<_> = items.iter().map(row).collect::<Option<_>>()?;
    let length = rows.first()?.len();
    (rows.len() > 1 && length > 1 && rows.iter().all(|row| row.len() == length)).then_some(rows)
}

/// A large grid's rows and columns are numbered as the game's own lists are. `None` if a cell is too wide.
fn grid(rows: &[&[Node]]) -> Option<Vec<String>> {
    let cell = |node: &Node| Some(node.item()).filter(|text| text.chars().count() <= WIDEST_CELL);
    let cells: Vec<Vec<String>> = rows.iter().map(|row| row.iter().map(cell).collect()).collect::<Option<_>>()?;
    let count = cells.first()?.len();
    let is_numbered = count.min(cells.len()) >= NUMBERED_FROM;
    let numbers: Vec<String> = (0..count).map(|number| number.to_string()).collect();
    let widest = cells.iter().flatten().map(|cell| measure_text_width(cell)).max()?;
    let width = if is_numbered { widest.max(numbers.get(WIDEST_GRID / 2).or(numbers.last())?.len()) } else { widest };
    let shown = count.min(WIDEST_GRID / (width + 1));
    let line = |cells: &[String]| {
        let padded = cells[..shown].iter().map(|cell| format!(" {}", pad_str(cell, width, Alignment::Right, None)));
        padded.chain((shown < count).then(|| " …".into())).collect::<String>()
    };
    if !is_numbered {
        return Some(cells.iter().map(|row| line(row)).collect());
    }
    let margin = (cells.len() - 1).to_string().len();
    let rows =
        cells.iter().enumerate().map(|(number, row)| format!("{} {}", faint(format!("{number:margin$}")), line(row)));
    Some([faint(format!("{:margin$} {}", "", line(&numbers)))].into_iter().chain(rows).collect())
}

fn wrap(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < WIDTH => line.extend([" ", word]),
            _ => lines.push(shorten(word, WIDTH)),
        }
    }
    lines
}

fn at_most(most: usize, mut lines: Vec<String>) -> Vec<String> {
    if lines.len() > most {
        lines.truncate(most - 1);
        lines.push(faint("… (`json` in `parlor play` shows the rest)"));
    }
    lines
}

/// `lastMove` and `last_move` read `last move`. A key that may be data, such as `QH` or `a1`, stays as it is.
fn spaced(key: &str) -> String {
    let is_name = key.len() > 2
        && key.starts_with(|c: char| c.is_ascii_lowercase())
        && key.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
    let spell = |c: char| match c {
        '_' => " ".into(),
        _ if c.is_ascii_uppercase() => format!(" {}", c.to_ascii_lowercase()),
        _ => c.to_string(),
    };
    shorten(&if is_name { key.chars().map(spell).collect() } else { plain(key) }, LONGEST_KEY)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn drawn(json: &str) -> String {
        console::strip_ansi_codes(&lines(&Node::read(json)).join("\n")).into()
    }

    #[test]
    fn a_view_keeps_its_order_with_labels_lines_and_grids() {
        let view = r#"{"turn": 1, "yourHand": ["QH", "7S"], "trump": null, "board": ["X", null, "", 1, 2, 3, 4, 5, 6],
            "piles": [[1, 20], [3, 4]], "players": [{"cards": 3, "out": false}, {"cards": [], "out": true}],
            "map": "/\\\n\\/"}"#;
        let expected = r"turn: 1
your hand: QH 7S
trump: none
board:
   X · ·
   1 2 3
   4 5 6
piles:
    1 20
    3  4
players:
  0: cards 3, out no
  1: cards none, out
map:
  /\
  \/";
        assert_eq!(drawn(view), expected);
        assert!(drawn(&json!(vec![[7; 6]; 6]).to_string()).starts_with("   0 1 2 3 4 5\n0  7 7 7 7 7 7\n1  7"));
    }

    #[test]
    fn a_huge_view_is_bounded_and_hides_no_other_part() {
        let deep = (0..90).fold(json!(1), |inner, _| json!({ "in": inner, "x": [1] }));
        let view = json!({
            "a": vec![vec![7; 300]; 300], "b": vec![1; 50_000], "c": "x".repeat(99_000), "d": deep,
            "e": vec![json!({ "id": 1 }); 5000], "k".repeat(9000): 1, "z": "last",
        });
        let drawn = drawn(&view.to_string());
        assert!(drawn.lines().count() <= MOST_LINES && drawn.ends_with("z: last"), "{drawn}");
        assert!(drawn.lines().all(|line| line.chars().count() <= WIDEST_GRID + 10), "{drawn}");
    }

    #[test]
    fn no_part_of_a_view_steers_the_terminal() {
        let bad = "\x07\r\u{9b}\u{202e}";
        let view = json!({ bad: bad, "list": [bad], "grid": [[bad, bad], [bad, bad]], "in": { bad: true },
            "lines": format!("{bad}\n{bad}") });
        for json in [view.to_string(), json!(bad).to_string(), bad.into()] {
            assert!(drawn(&json).lines().all(|line| plain(line) == line), "{json}");
        }
    }
}
