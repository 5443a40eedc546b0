//! Battle Sheep in protobuf.

use parlor_engine::Seat;
use parlor_proto::games::battle_sheep::v1::{self as proto, r#move::Action};
use parlor_proto::v1 as pb;

use super::hex::{Hex, Orientation, Tile};
use super::pasture::Cell;
use super::rules::{BattleSheep, Move, Options, Phase};
use crate::Rejection;
use crate::adapter::{Wire, required};

impl Wire for BattleSheep {
    const ID: &'static str = "battle_sheep";
    const TITLE: &'static str = "Battle Sheep";

    fn options_from(options: &pb::game_options::Game) -> Result<Options, Rejection> {
        let pb::game_options::Game::BattleSheep(options) = options else { return Err(Self::wrong_game("options")) };
        Ok(Options { play_out: options.play_out })
    }

    fn options_to(options: Options) -> pb::game_options::Game {
        pb::game_options::Game::BattleSheep(proto::Options { play_out: options.play_out })
    }

    fn move_from(chosen: &pb::r#move::Game) -> Result<Move, Rejection> {
        let pb::r#move::Game::BattleSheep(chosen) = chosen else { return Err(Self::wrong_game("move")) };
        match chosen.action {
            Some(Action::LayTile(tile)) => Ok(Move::LayTile(Tile {
                orientation: orientation_from(tile.orientation)?,
                anchor: hex_from(required(tile.anchor, "lay_tile.anchor")?)?,
            })),
            Some(Action::PlaceHerd(hex)) => Ok(Move::PlaceHerd(hex_from(hex)?)),
            Some(Action::Split(split)) => Ok(Move::Split {
                origin: hex_from(required(split.origin, "split.origin")?)?,
                target: hex_from(required(split.target, "split.target")?)?,
                count: split.count,
            }),
            None => Err(Rejection::Malformed("the move has no action; set `lay_tile`, `place_herd` or `split`".into())),
        }
    }

    fn move_to(chosen: Move) -> pb::r#move::Game {
        let action = match chosen {
            Move::LayTile(Tile { anchor, orientation }) => Action::LayTile(proto::LayTile {
                anchor: Some(hex_to(anchor)),
                orientation: orientation_to(orientation),
            }),
            Move::PlaceHerd(hex) => Action::PlaceHerd(hex_to(hex)),
            Move::Split { origin, target, count } => {
                Action::Split(proto::Split { origin: Some(hex_to(origin)), target: Some(hex_to(target)), count })
            }
        };
        pb::r#move::Game::BattleSheep(proto::Move { action: Some(action) })
    }

    fn view_to(game: &Self) -> pb::game_view::Game {
        let phase = match game.phase {
            Phase::Tiles => proto::Phase::Tiles,
            Phase::Herds => proto::Phase::Herds,
            Phase::Splits => proto::Phase::Splits,
            Phase::Over => proto::Phase::Over,
        };
        let mut stacks = Vec::with_capacity(game.occupied().count_ones() as usize);
        for seat in Seat::all(game.seats) {
            stacks.extend(Cell::each(game.held[seat.index()]).map(|cell| proto::Stack {
                hex: Some(hex_to(game.pasture.hex(cell))),
                seat: seat.0.into(),
                count: game.sheep[cell.index()].into(),
            }));
        }
        pb::game_view::Game::BattleSheep(proto::View {
            phase: phase.into(),
            pasture: game.pasture.hexes().iter().copied().map(hex_to).collect(),
            stacks,
            standings: Seat::all(game.seats).map(|seat| standing(game, seat)).collect(),
            tile_shapes: if game.phase == Phase::Tiles { Orientation::ALL.map(shape).into() } else { Vec::new() },
        })
    }

    fn effect_to(laid: Option<Tile>) -> pb::game_effect::Game {
        let laid = laid.map(|tile| tile.hexes().map(hex_to).into()).unwrap_or_default();
        pb::game_effect::Game::BattleSheep(proto::Effect { laid })
    }
}

fn standing(game: &BattleSheep, seat: Seat) -> proto::Standing {
    let (hexes_held, largest_herd) = game.merit(seat);
    let tiles_left = game.tiles_left[seat.index()].into();
    proto::Standing { tiles_left, hexes_held, largest_herd, blocked: game.is_blocked(seat) }
}

fn shape(orientation: Orientation) -> proto::TileShape {
    proto::TileShape { orientation: orientation_to(orientation), offsets: orientation.offsets().map(hex_to).into() }
}

fn hex_from(proto::Hex { q, r }: proto::Hex) -> Result<Hex, Rejection> {
    let far =
        || Rejection::Illegal(format!("({q}, {r}) is further out than a pasture can reach, so choose a nearer hex"));
    Hex::new(q, r).ok_or_else(far)
}

fn hex_to(hex: Hex) -> proto::Hex {
    proto::Hex { q: hex.q.into(), r: hex.r.into() }
}

fn orientation_from(number: i32) -> Result<Orientation, Rejection> {
    Orientation::ALL.into_iter().find(|&known| orientation_to(known) == number).ok_or_else(|| {
        Rejection::Malformed(format!(
            "{number} is no orientation; use ORIENTATION_DOWN_RIGHT, ORIENTATION_DOWN_LEFT or ORIENTATION_UPRIGHT"
        ))
    })
}

fn orientation_to(orientation: Orientation) -> i32 {
    i32::from(match orientation {
        Orientation::DownRight => proto::Orientation::DownRight,
        Orientation::DownLeft => proto::Orientation::DownLeft,
        Orientation::Upright => proto::Orientation::Upright,
    })
}
