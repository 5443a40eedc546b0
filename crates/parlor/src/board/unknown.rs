//! Any game that has no drawing of its own: its view and its moves, as JSON.

use parlor_proto::v1::{GameView, Move, Moved};

use super::{Board, Scene, Word};
use crate::json::Json;

impl Board for GameView {
    fn draw(&self, _: &Scene) -> Vec<String> {
        vec![self.to_line()]
    }

    fn standing(&self, _: u32) -> Option<String> {
        None
    }

    fn describe(&self, moved: &Moved) -> Option<String> {
        let made = moved.r#move.as_ref().map_or_else(|| "in secret".into(), Json::to_line);
        Some(format!("plays {made}, with the effect {}", moved.effect.as_ref()?.to_line()))
    }

    fn spell(&self, chosen: &Move, legal: &[Move]) -> Vec<Word> {
        let number = legal.iter().take_while(|&other| other != chosen).count() + 1;
        vec![Word::new("Which move?", number).meaning(chosen.to_line())]
    }
}
