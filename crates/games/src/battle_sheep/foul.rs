//! The rules that a move can break, each with its mend.

use super::hex::Hex;

/// A broken rule of Battle Sheep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Foul {
    #[error("the pasture is still being built, so send `lay_tile`")]
    TileDue,
    #[error("the herds are being placed, so send `place_herd`")]
    HerdDue,
    #[error("all tiles and herds are down, so send `split`")]
    SplitDue,
    #[error("the first tile starts the pasture, so anchor it at (0, 0)")]
    FirstTileOffOrigin,
    #[error("the tile would overlap the pasture at {0}, so lay it on four free hexes")]
    TileOverlaps(Hex),
    #[error("a tile at {0} would not touch the pasture, so lay it where they share a hex side")]
    TileApart(Hex),
    #[error("{0} is not part of the pasture, so choose a hex that is")]
    OffPasture(Hex),
    #[error("{0} already has sheep on it, so choose an empty hex of the outer border")]
    HexTaken(Hex),
    #[error("{0} is not on the outer border, so choose a hex that touches the world outside, not just a hole")]
    Inland(Hex),
    #[error("you have no stack at {0}, so split one of your own")]
    NotYourStack(Hex),
    #[error("the sheep at {0} is alone and one must stay behind, so split a larger stack")]
    LoneSheep(Hex),
    #[error("the stack at {origin} has {sheep} sheep, so move {}", counts(*.sheep))]
    BadCount { origin: Hex, sheep: u8 },
    #[error(
        "sheep slide in a straight line and {target} is on none from {origin}, so choose one of the six directions"
    )]
    NotStraight { origin: Hex, target: Hex },
    #[error("the sheep at {origin} cannot move even one hex towards {target}, so choose another direction")]
    NoRoom { origin: Hex, target: Hex },
    #[error("sheep slide until a stack, a hole or the edge stops them, so from {origin} that way the target is {stop}")]
    WrongStop { origin: Hex, stop: Hex },
}

/// How many may leave a stack of `sheep`.
fn counts(sheep: u8) -> String {
    match sheep {
        ..=2 => "1".to_owned(),
        3 => "1 or 2".to_owned(),
        _ => format!("1 to {}", sheep - 1),
    }
}
