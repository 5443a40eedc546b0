//! A test for each rule and ruling.

use parlor_engine::{Chance, Game, Level, QuickChance, Seat, choose, pack, unpack};
use parlor_proto::v1 as pb;

use super::foul::Foul;
use super::hex::Orientation::{self, DownLeft, DownRight, Upright};
use super::hex::{DIRECTIONS, Hex, Tile, hex};
use super::rules::{BattleSheep, Move, Options, Phase};
use crate::adapter::Wire;
use crate::scripted::Scripted;

const PLAY_OUT: Options = Options { play_out: true };

fn tile(q: i8, r: i8, orientation: Orientation) -> Move {
    Move::LayTile(Tile { anchor: hex(q, r), orientation })
}

fn split(origin: (i8, i8), target: (i8, i8), count: u32) -> Move {
    Move::Split { origin: hex(origin.0, origin.1), target: hex(target.0, target.1), count }
}

/// A game with tiles of 2 by 2 hexes laid at these anchors.
fn laid(seats: u8, options: Options, anchors: impl IntoIterator<Item = (i8, i8)>) -> BattleSheep {
    let mut game = BattleSheep::new(seats, options);
    for (q, r) in anchors {
        game.make(tile(q, r, DownRight));
    }
    game
}

/// Rows 0 and 1, from q = 0 to 8 times the seats, less 1.
fn strip(seats: u8, options: Options) -> BattleSheep {
    laid(seats, options, (0..4 * seats as i8).map(|tile| (2 * tile, 0)))
}

/// 6 by 6 hexes, with a hole of 2 by 2 in the middle.
fn ring() -> BattleSheep {
    laid(2, Options::default(), [(0, 0), (2, 0), (4, 0), (4, 2), (4, 4), (2, 4), (0, 4), (0, 2)])
}

/// Puts down `(seat, q, r, sheep)`, and gives the turn to the first seat that can split.
fn with_stacks(mut game: BattleSheep, stacks: &[(u8, i8, i8, u8)]) -> BattleSheep {
    for &(seat, q, r, sheep) in stacks {
        game.set_stack(Seat(seat), game.pasture.find(hex(q, r)).unwrap(), sheep);
    }
    game.pass_turn(Seat(0));
    game
}

/// Makes the first listed move `count` times, and gives who made each.
fn movers(game: &mut BattleSheep, count: usize) -> Vec<u8> {
    let mut next = || {
        let seat = game.mover();
        game.make(game.moves()[0]);
        seat.0
    };
    (0..count).map(|_| next()).collect()
}

#[test]
fn the_first_tile_is_anchored_at_the_origin() {
    let game = BattleSheep::new(2, Options::default());
    assert_eq!(game.moves(), [tile(0, 0, DownRight), tile(0, 0, DownLeft), tile(0, 0, Upright)]);
    assert_eq!(game.foul(tile(1, 0, Upright)), Foul::FirstTileOffOrigin);
}

#[test]
fn the_second_tile_has_42_placements() {
    for orientation in Orientation::ALL {
        let mut game = BattleSheep::new(2, Options::default());
        game.make(tile(0, 0, orientation));
        assert_eq!(game.moves().len(), 42);
    }
}

#[test]
fn a_tile_overlaps_nothing_and_shares_a_side_with_the_pasture() {
    let game = laid(2, Options::default(), [(0, 0)]);
    assert_eq!(game.foul(tile(1, 1, DownRight)), Foul::TileOverlaps(hex(1, 1)));
    assert_eq!(game.foul(tile(2, 2, DownRight)), Foul::TileApart(hex(2, 2)));
}

#[test]
fn the_pasture_may_stretch_as_far_as_sixteen_tiles_reach() {
    for (way, distance) in DIRECTIONS.into_iter().flat_map(|way| [(way, 0), (way, 1)]) {
        let mut game = BattleSheep::new(4, Options::default());
        while game.phase == Phase::Tiles {
            let reach = |hex: Hex| i32::from([hex.q * way.q + hex.r * way.r, hex.q * way.r - hex.r * way.q][distance]);
            let furthest = |open: &Move| {
                if let Move::LayTile(tile) = open { tile.hexes().map(reach).into_iter().max() } else { None }
            };
            game.make(game.moves().into_iter().max_by_key(furthest).unwrap());
        }
        assert_eq!(game.moves().len(), 64, "every hex of a chain is on its border");
        assert_eq!(unpack(&pack(&game)), Some(game));
    }
}

#[test]
fn every_tile_that_fits_is_listed() {
    let (mut game, mut chance) = (BattleSheep::new(4, Options::default()), QuickChance::new(1));
    while game.phase == Phase::Tiles {
        let all = (-30..=30).flat_map(|q| (-30..=30).flat_map(move |r| Orientation::ALL.map(|way| tile(q, r, way))));
        assert_eq!(all.filter(|&tile| game.check(game.mover(), tile).is_ok()).count(), game.moves().len());
        game.make(chance.pick(&game.moves()));
    }
}

#[test]
fn seat_0_begins_each_phase_after_four_tiles_and_one_herd_a_seat() {
    let mut game = BattleSheep::new(3, Options::default());
    assert_eq!(game.foul(Move::PlaceHerd(Hex::ORIGIN)), Foul::TileDue);
    assert_eq!(movers(&mut game, 12), [0, 1, 2].repeat(4));
    assert_eq!(game.foul(tile(0, 0, Upright)), Foul::HerdDue);
    assert_eq!(movers(&mut game, 3), [0, 1, 2]);
    assert_eq!((game.mover(), game.foul(Move::PlaceHerd(Hex::ORIGIN))), (Seat(0), Foul::SplitDue));
}

#[test]
fn a_herd_of_16_goes_on_an_empty_hex_of_the_outer_border() {
    let mut game = ring();
    assert_eq!(game.moves().len(), 20);
    game.make(Move::PlaceHerd(hex(0, 0)));
    assert_eq!(game.sheep[0], 16);
    assert_eq!(game.foul(Move::PlaceHerd(hex(0, 0))), Foul::HexTaken(hex(0, 0)));
    assert_eq!(game.foul(Move::PlaceHerd(hex(2, 2))), Foul::OffPasture(hex(2, 2)));
}

#[test]
fn a_hex_that_touches_only_a_hole_is_not_on_the_border() {
    assert_eq!(ring().foul(Move::PlaceHerd(hex(2, 1))), Foul::Inland(hex(2, 1)));
}

#[test]
fn sheep_slide_up_to_a_stack_a_hole_or_the_edge() {
    let game = with_stacks(ring(), &[(0, 0, 2, 2), (1, 0, 5, 16)]);
    let targets = [(1, 2), (0, 4), (0, 0), (2, 0)];
    assert_eq!(game.moves(), targets.map(|target| split((0, 2), target, 1)));
    let origin = hex(0, 2);
    assert_eq!(game.foul(split((0, 2), (0, 3), 1)), Foul::WrongStop { origin, stop: hex(0, 4) });
    assert_eq!(game.foul(split((0, 2), (5, 2), 1)), Foul::WrongStop { origin, stop: hex(1, 2) });
    assert_eq!(game.foul(split((0, 2), (-1, 2), 1)), Foul::NoRoom { origin, target: hex(-1, 2) });
    assert_eq!(game.foul(split((0, 2), (1, 3), 1)), Foul::NotStraight { origin, target: hex(1, 3) });
    assert_eq!(game.foul(split((0, 2), (0, 2), 1)), Foul::NotStraight { origin, target: origin });
}

#[test]
fn a_split_takes_from_an_own_stack_and_leaves_at_least_one_sheep() {
    let mut game = with_stacks(ring(), &[(0, 2, 1, 3), (0, 0, 0, 1), (1, 0, 5, 16)]);
    for count in [0, 3, 257, u32::MAX] {
        assert_eq!(
            game.foul(split((2, 1), (5, 1), count)).to_string(),
            "the stack at (2, 1) has 3 sheep, so move 1 or 2"
        );
    }
    assert_eq!(game.foul(split((0, 0), (5, 0), 1)), Foul::LoneSheep(hex(0, 0)));
    assert_eq!(game.foul(split((0, 5), (5, 5), 1)), Foul::NotYourStack(hex(0, 5)));
    game.make(split((2, 1), (5, 1), 2));
    assert_eq!([hex(2, 1), hex(5, 1)].map(|hex| game.sheep[game.pasture.find(hex).unwrap().index()]), [1, 2]);
}

#[test]
fn a_blocked_seat_is_skipped_and_cannot_forfeit() {
    let stacks = [(1, 0, 0, 16), (0, 1, 0, 15), (0, 0, 1, 1), (2, 20, 0, 16)];
    let mut game = with_stacks(strip(3, Options::default()), &stacks);
    assert!(game.is_blocked(Seat(1)) && !game.can_forfeit(Seat(1)));
    assert_eq!(movers(&mut game, 3), [0, 2, 0]);
}

#[test]
fn the_game_ends_once_at_most_one_seat_can_split() {
    let mut game = with_stacks(strip(2, Options::default()), &[(0, 0, 0, 2), (1, 9, 1, 16)]);
    game.make(split((0, 0), (15, 0), 1));
    assert_eq!(game.result(), [1, 2]);
}

#[test]
fn with_play_out_the_last_seat_splits_on_and_may_overtake() {
    let mut game = with_stacks(strip(2, PLAY_OUT), &[(0, 0, 0, 2), (1, 9, 1, 3)]);
    assert_eq!(movers(&mut game, 3), [0, 1, 1]);
    assert_eq!(game.result(), [2, 1]);
}

#[test]
fn the_largest_connected_group_breaks_a_tie_and_need_not_be_a_path() {
    // Seat 0 has a star of four, whose longest path is three; seat 1 has a row of three and a stray.
    let star = [(0, 1, 1, 1), (0, 2, 1, 1), (0, 0, 2, 1), (0, 1, 0, 1)];
    let row = [(1, 0, 5, 1), (1, 1, 5, 1), (1, 2, 5, 1), (1, 5, 5, 1)];
    let game = with_stacks(ring(), &[star, row].concat());
    assert_eq!((game.merit(Seat(0)), game.merit(Seat(1)), game.result()), ((4, 4), (4, 3), vec![1, 2]));
}

#[test]
fn seats_equal_in_hexes_and_herd_share_a_place() {
    let stacks = [(0, 0, 0, 1), (0, 2, 0, 1), (1, 4, 0, 1), (2, 6, 0, 1), (2, 8, 0, 1)];
    assert_eq!(with_stacks(strip(3, PLAY_OUT), &stacks).result(), [1, 3, 1]);
}

#[test]
fn a_seat_that_forfeits_lays_and_places_nothing_more() {
    let mut game = BattleSheep::new(3, Options::default());
    movers(&mut game, 3);
    game.forfeit(Seat(0));
    assert_eq!(movers(&mut game, 8), [1, 2].repeat(4));
    assert_eq!((game.phase, game.pasture.tiles().len(), game.held[0]), (Phase::Splits, 9, 0));
}

#[test]
fn the_stacks_of_a_seat_that_forfeits_stay_in_the_way() {
    let mut game = with_stacks(strip(3, Options::default()), &[(0, 5, 0, 16), (1, 0, 0, 16), (2, 20, 1, 16)]);
    game.forfeit(Seat(0));
    assert!(game.is_blocked(Seat(0)) && game.moves().contains(&split((0, 0), (4, 0), 1)));
}

#[test]
fn a_forfeit_that_leaves_one_seat_able_to_split_ends_the_game() {
    let stacks = [(0, 0, 0, 1), (0, 1, 0, 1), (1, 5, 0, 9), (1, 6, 0, 1), (1, 7, 0, 1), (2, 20, 1, 16)];
    let mut game = with_stacks(strip(3, Options::default()), &stacks);
    game.forfeit(Seat(1));
    assert_eq!(game.result(), [1, 3, 2]);
}

#[test]
fn the_view_gives_each_seats_standing() {
    let game = with_stacks(strip(2, PLAY_OUT), &[(0, 0, 0, 1), (0, 1, 0, 1), (0, 5, 0, 1), (1, 9, 1, 16)]);
    let pb::game_view::Game::BattleSheep(view) = BattleSheep::view_to(&game) else { panic!("another game") };
    let standings =
        view.standings.iter().map(|seat| (seat.tiles_left, seat.hexes_held, seat.largest_herd, seat.blocked));
    assert_eq!(standings.collect::<Vec<_>>(), [(0, 3, 2, true), (0, 1, 1, false)]);
    assert_eq!((view.pasture.len(), view.stacks.len(), view.stacks[3].seat, view.stacks[3].count), (32, 4, 1, 16));
}

#[test]
fn bots_of_every_level_lay_a_pasture_that_is_nowhere_wider_than_twelve_hexes() {
    for (seed, level) in (0..60).zip([Level::Easy, Level::Medium, Level::Hard].into_iter().cycle()) {
        let mut game = BattleSheep::new(4, Options::default());
        for turn in 0..16 {
            game.make(choose::<BattleSheep>(&game, game.turn, level, seed * 16 + turn));
        }
        let hexes = game.pasture.hexes();
        let widest = hexes.iter().flat_map(|one| hexes.iter().map(|&other| one.squared_distance(other))).max();
        assert!(widest <= Some(11 * 11), "{widest:?} at {level:?}, with seed {seed}");
    }
}
