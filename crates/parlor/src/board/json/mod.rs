//! A studio's own game, shown with no code of its own.

mod layout;
mod node;

use parlor_client::JsonMessage;
use parlor_proto::v1::Moved;

use self::node::Node;
use super::{Board, Scene};
use crate::terminal::plain;

/// The characters of a move or an effect that are shown.
const LONGEST_LABEL: usize = 200;

/// A view's JSON.
impl Board for String {
    fn draw(&self, _: &Scene) -> Vec<String> {
        layout::lines(&Node::read(self))
    }

    /// Such a view can only name a seat by its number.
    fn standing(&self, seat: u32) -> Option<String> {
        Some(format!("seat {seat}"))
    }

    fn describe(&self, moved: &Moved) -> Option<String> {
        let made = moved.r#move.as_ref().and_then(JsonMessage::json_text);
        let made = made.map_or_else(
            || "moves in secret".into(),
            |made| format!("plays {}", label(made).trim_start_matches("play ")),
        );
        Some(match moved.effect.as_ref().and_then(JsonMessage::json_text) {
            None | Some("null") => made,
            Some(effect) => format!("{made} → {}", label(effect).trim_end_matches('.')),
        })
    }
}

/// A move, an effect or options in words, on one line: `{"from":"a1","to":"b2"}` is `from a1, to b2`.
pub fn label(json: &str) -> String {
    cut(&Node::read(json).words())
}

/// A game's text, made safe and no longer than a label.
pub fn cut(text: &str) -> String {
    shorten(&plain(text), LONGEST_LABEL)
}

fn shorten(text: &str, chars: usize) -> String {
    text.char_indices().nth(chars).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_reads_as_words() {
        for (json, words) in [
            (r#"{"from":"a1","to":"b2"}"#, "from a1, to b2"),
            (r#"{"pass":true,"knock":false}"#, "pass, knock no"),
            (r#"{"play":["7H","7S"],"on":{"pile":2}}"#, "play 7H 7S, on (pile 2)"),
            (r#"[[0,1],[2,3.5]]"#, "(0 1) (2 3.5)"),
            (r#"["red queen","ace"]"#, "red queen, ace"),
            (r#""fold\u001b[2J\n""#, "fold\u{fffd}[2J\u{fffd}"),
            (r#""""#, r#""""#),
            ("{}", "none"),
        ] {
            assert_eq!(label(json), words);
        }
        assert_eq!(label(&format!("{:?}", "é".repeat(5000))).chars().count(), LONGEST_LABEL + 1);
    }
}
