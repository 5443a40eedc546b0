//! Moves written out by hand, and scripted openings.

use parlor_proto::games::battle_sheep::v1 as sheep;
use parlor_proto::games::droid_rps::v1::{self as droid, Square, Weapon};
use parlor_proto::games::pachisi::v1 as pachisi;
use parlor_proto::v1::r#move::Game;
use parlor_proto::v1::{Event, Move};
use parlor_tests::{Player, legal_moves};

pub fn sheep_move(action: sheep::r#move::Action) -> Move {
    Move { game: Some(Game::BattleSheep(sheep::Move { action: Some(action) })) }
}

pub fn pachisi_move(action: pachisi::r#move::Action) -> Move {
    Move { game: Some(Game::Pachisi(pachisi::Move { action: Some(action) })) }
}

pub fn droid_move(action: droid::r#move::Action) -> Move {
    Move { game: Some(Game::DroidRps(droid::Move { action: Some(action) })) }
}

pub fn lay_tile(q: i32, r: i32, orientation: i32) -> Move {
    sheep_move(sheep::r#move::Action::LayTile(sheep::LayTile { anchor: Some(sheep::Hex { q, r }), orientation }))
}

/// A legal first move of Battle Sheep.
pub fn first_tile() -> Move {
    lay_tile(0, 0, sheep::Orientation::DownRight.into())
}

pub fn roll() -> Move {
    pachisi_move(pachisi::r#move::Action::Roll(pachisi::Roll {}))
}

fn square((column, row): (u32, u32)) -> Option<Square> {
    Some(Square { column, row })
}

pub fn deploy(flag: (u32, u32), trap: (u32, u32), weapons: &[Weapon]) -> Move {
    let weapons = weapons.iter().map(|&weapon| weapon.into()).collect();
    droid_move(droid::r#move::Action::Deploy(droid::Deploy { flag: square(flag), trap: square(trap), weapons }))
}

pub fn step(origin: (u32, u32), target: (u32, u32)) -> Move {
    droid_move(droid::r#move::Action::Step(droid::Step { origin: square(origin), target: square(target) }))
}

pub fn shoot(weapon: Weapon) -> Move {
    droid_move(droid::r#move::Action::Shoot(weapon.into()))
}

/// A deployment in which the seat's front droid in column 0 has scissors.
pub fn army(seat: u32) -> Move {
    use Weapon::{Paper, Rock, Scissors};
    match seat {
        0 => deploy((0, 0), (1, 0), &[Rock, Paper, Scissors].repeat(4)),
        _ => deploy((0, 5), (1, 5), &[Scissors, Rock, Paper].repeat(4)),
    }
}

/// Deploys two armies whose front droids in column 0 are alike, and walks those into a shootout.
pub async fn reach_shootout(id: &str, players: &[Player], armies: [Move; 2]) {
    let steps = [step((0, 1), (0, 2)), step((0, 4), (0, 3)), step((0, 2), (0, 3))];
    for (chosen, player) in armies.iter().chain(&steps).zip(players.iter().cycle()) {
        player.submit(id, chosen, 0, 0).await.expect("the opening is legal");
    }
}

/// Makes the first move that the player is offered.
pub async fn any_move(id: &str, player: &Player) -> Event {
    let snapshot = player.get(id).await.expect("the match can be read");
    player.play(&snapshot, &legal_moves(&snapshot)[0]).await.expect("a listed move is accepted")
}
