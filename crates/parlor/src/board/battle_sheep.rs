//! Battle Sheep: a honeycomb, in which the hexes that a move can name are numbered.

use std::collections::{BTreeMap, BTreeSet};

use console::{Alignment, pad_str};
use parlor_proto::games::battle_sheep::v1::r#move::Action;
use parlor_proto::games::battle_sheep::v1::{Hex, Orientation, Phase, View};
use parlor_proto::v1::{Move, Moved, game_effect, r#move};

use super::{Board, Scene, Word, counted, faint, mark, paint};

/// No pasture reaches further from its first tile, so a wilder hex is not drawn.
const REACH: u32 = 100;

/// The sides of a hex, by lines down and columns right from its centre.
const OUTLINE: [(i32, i32, &str); 6] =
    [(-1, -2, ".'"), (-1, 1, "'."), (0, -3, "|"), (0, 3, "|"), (1, -2, "'."), (1, 1, ".'")];

const SHAPES: [&str; 4] = [
    "",
    "shape 1:  # o    shape 2:  # o    shape 3:  #",
    "           o o            o o              o o",
    "                                            o",
];

/// The centre of a hex on the screen, as line and column. Spots sort in reading order.
type Spot = (i32, i32);

fn spot(hex: &Hex) -> Option<Spot> {
    (hex.q.unsigned_abs() <= REACH && hex.r.unsigned_abs() <= REACH).then(|| (2 * hex.r, 6 * hex.q + 3 * hex.r))
}

fn action(made: &Move) -> Option<&Action> {
    match &made.game {
        Some(r#move::Game::BattleSheep(made)) => made.action.as_ref(),
        _ => None,
    }
}

/// The hexes that these moves name.
fn named<'a>(moves: impl IntoIterator<Item = &'a Move>) -> BTreeSet<Spot> {
    let hexes = moves.into_iter().filter_map(action).flat_map(|action| match action {
        Action::LayTile(tile) => [tile.anchor, None],
        Action::PlaceHerd(hex) => [Some(*hex), None],
        Action::Split(split) => [split.origin, split.target],
    });
    hexes.flatten().filter_map(|hex| spot(&hex)).collect()
}

/// The hexes that the last move changed.
fn changed(moved: &Moved) -> Vec<Hex> {
    match (moved.r#move.as_ref().and_then(action), moved.effect.as_ref().and_then(|effect| effect.game.as_ref())) {
        (Some(Action::Split(split)), _) => split.target.into_iter().collect(),
        (Some(Action::PlaceHerd(hex)), _) => vec![*hex],
        (_, Some(game_effect::Game::BattleSheep(effect))) => effect.laid.clone(),
        _ => Vec::new(),
    }
}

impl Board for View {
    fn draw(&self, scene: &Scene) -> Vec<String> {
        let shapes: BTreeSet<_> = scene.fitting.iter().copied().filter_map(shape).collect();
        // Anchors mean nothing until the tile's shape is chosen.
        let offered = if shapes.len() > 1 { BTreeSet::new() } else { named(scene.fitting.iter().copied()) };
        let numbers = numbered(scene.legal, shapes.first().copied()).into_iter().zip(1..);
        let mut contents: BTreeMap<Spot, String> =
            numbers.filter(|(at, _)| offered.contains(at)).map(|(at, number)| (at, number.to_string())).collect();
        for stack in &self.stacks {
            if let Some(at) = stack.hex.as_ref().and_then(spot) {
                *contents.entry(at).or_default() += &paint(stack.seat, format!("{}{}", mark(stack.seat), stack.count));
            }
        }
        for at in scene.last.map(changed).unwrap_or_default().iter().filter_map(spot) {
            contents.entry(at).or_default().push('*');
        }

        // Each piece of text, by where it starts.
        let mut pieces = BTreeMap::new();
        for (line, column) in self.pasture.iter().filter_map(spot) {
            contents.entry((line, column)).or_insert_with(|| faint('·'));
            if !scene.compact {
                pieces.extend(OUTLINE.map(|(down, right, text)| ((line + down, column + right), faint(text))));
            }
        }
        for ((line, column), text) in contents {
            pieces.insert((line, column - 2), pad_str(&text, 5, Alignment::Center, None).into_owned());
        }
        let mut lines = lay_out(&pieces);
        if scene.compact {
            lines.retain(|line| !line.is_empty());
        }
        if !shapes.is_empty() {
            lines.extend(SHAPES.map(String::from));
        }
        lines
    }

    fn standing(&self, seat: u32) -> Option<String> {
        let standing = self.standings.get(seat as usize)?;
        if self.phase() == Phase::Tiles {
            return Some(format!("{} left", counted(standing.tiles_left, "tile", "tiles")));
        }
        let blocked = if standing.blocked && self.phase() != Phase::Over { ", blocked" } else { "" };
        Some(format!(
            "{}, largest herd {}{blocked}",
            counted(standing.hexes_held, "hex", "hexes"),
            standing.largest_herd
        ))
    }

    fn describe(&self, moved: &Moved) -> Option<String> {
        Some(match action(moved.r#move.as_ref()?)? {
            Action::LayTile(_) => "lays a tile".into(),
            Action::PlaceHerd(_) => "places a herd".into(),
            Action::Split(split) => format!("slides {} sheep", split.count),
        })
    }

    fn spell(&self, chosen: &Move, legal: &[Move]) -> Vec<Word> {
        let named = numbered(legal, shape(chosen));
        let number = |hex: Option<Hex>| hex.as_ref().and_then(spot).map_or(0, |at| named.range(..=at).count());
        match action(chosen) {
            Some(Action::LayTile(tile)) => vec![
                Word::new("Lay a tile. Which shape?", tile.orientation),
                Word::new("On which number does its # go?", number(tile.anchor)),
            ],
            Some(Action::PlaceHerd(hex)) => vec![Word::new("On which hex do your 16 sheep start?", number(Some(*hex)))],
            Some(Action::Split(split)) => vec![
                Word::new("Split the stack on which hex?", number(split.origin)),
                Word::new("Slide to which hex?", number(split.target)),
                Word::new("How many sheep?", split.count),
            ],
            None => Vec::new(),
        }
    }
}

fn shape(made: &Move) -> Option<Orientation> {
    if let Action::LayTile(tile) = action(made)? { Some(tile.orientation()) } else { None }
}

/// The hexes that get a number, in order. Each shape of tile has numbers of its own.
fn numbered(legal: &[Move], of_shape: Option<Orientation>) -> BTreeSet<Spot> {
    named(legal.iter().filter(|made| shape(made) == of_shape))
}

fn lay_out(pieces: &BTreeMap<Spot, String>) -> Vec<String> {
    let top = pieces.keys().next().map_or(0, |at| at.0);
    let left = pieces.keys().map(|at| at.1).min().unwrap_or(0);
    let mut lines = Vec::new();
    for (&(line, column), text) in pieces {
        lines.resize((line - top) as usize + 1, String::new());
        let line = &mut lines[(line - top) as usize];
        *line = pad_str(line, (column - left) as usize, Alignment::Left, None).into_owned() + text;
    }
    lines
}
