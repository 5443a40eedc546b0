//! A built-in game that has no drawing of its own: its view and its moves, as JSON.

use parlor_proto::v1::{GameView, Moved};

use super::{Board, Scene};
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
}
