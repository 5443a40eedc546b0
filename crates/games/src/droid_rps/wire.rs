//! Droid RPS in protobuf.

use parlor_proto::games::droid_rps::v1::{self as proto, r#move::Action};
use parlor_proto::v1 as pb;

use super::board::{Arsenal, Board, Kind, Weapon};
use super::foul::Foul;
use super::rules::{DroidRps, Encounter, Move, Options, Phase, Verdict};
use super::square::Square;
use super::view::View;
use crate::Rejection;
use crate::adapter::{Wire, required};

impl Wire for DroidRps {
    const ID: &'static str = "droid_rps";
    const TITLE: &'static str = "Droid RPS";

    fn options_from(options: &pb::game_options::Game) -> Result<Options, Rejection> {
        let pb::game_options::Game::DroidRps(options) = options else { return Err(Self::wrong_game("options")) };
        Ok(Options { orthogonal_only: options.orthogonal_only })
    }

    fn options_to(options: Options) -> pb::game_options::Game {
        pb::game_options::Game::DroidRps(proto::Options { orthogonal_only: options.orthogonal_only })
    }

    fn move_from(chosen: &pb::r#move::Game) -> Result<Move, Rejection> {
        let pb::r#move::Game::DroidRps(chosen) = chosen else { return Err(Self::wrong_game("move")) };
        match &chosen.action {
            Some(Action::Deploy(deploy)) => Ok(Move::Deploy {
                flag: square_from(deploy.flag, "deploy.flag")?,
                trap: square_from(deploy.trap, "deploy.trap")?,
                weapons: arsenal_from(&deploy.weapons)?,
            }),
            Some(Action::Step(step)) => Ok(Move::Step {
                origin: square_from(step.origin, "step.origin")?,
                target: square_from(step.target, "step.target")?,
            }),
            Some(Action::Shoot(weapon)) => weapon_from(*weapon).map(Move::Shoot),
            None => Err(Rejection::Malformed("the move has no action; set `deploy`, `step` or `shoot`".into())),
        }
    }

    fn move_to(chosen: Move) -> pb::r#move::Game {
        let action = match chosen {
            Move::Deploy { flag, trap, weapons } => Action::Deploy(proto::Deploy {
                flag: square_to(flag),
                trap: square_to(trap),
                weapons: weapons.map(|weapons| weapons.map(weapon_to).into()).unwrap_or_default(),
            }),
            Move::Step { origin, target } => {
                Action::Step(proto::Step { origin: square_to(origin), target: square_to(target) })
            }
            Move::Shoot(weapon) => Action::Shoot(weapon_to(weapon)),
        };
        pb::r#move::Game::DroidRps(proto::Move { action: Some(action) })
    }

    fn view_to(view: &View) -> pb::game_view::Game {
        let (phase, shootout) = match view.phase {
            Phase::Deploy => (proto::Phase::Deploy, None),
            Phase::Play { .. } => (proto::Phase::Play, None),
            Phase::Shootout { attacker, defender } => {
                let your_pick = view.own_pick.map_or(NO_WEAPON, |(_, pick)| weapon_to(pick));
                let shootout =
                    proto::Shootout { attacker: square_to(attacker), defender: square_to(defender), your_pick };
                (proto::Phase::Shootout, Some(shootout))
            }
            Phase::Over { .. } => (proto::Phase::Over, None),
        };
        let mut pieces = Vec::with_capacity(view.board.occupied().count_ones() as usize);
        pieces.extend(Square::each(view.board.occupied()).map(|square| piece(&view.board, square)));
        pb::game_view::Game::DroidRps(proto::View {
            phase: phase.into(),
            pieces,
            shootout,
            quiet_steps: view.quiet_steps.into(),
        })
    }

    fn effect_to(encounter: Option<Encounter>) -> pb::game_effect::Game {
        pb::game_effect::Game::DroidRps(proto::Effect { encounter: encounter.map(encounter_to) })
    }
}

const NO_WEAPON: i32 = proto::Weapon::Unspecified as i32;

fn piece(board: &Board, square: Square) -> proto::Piece {
    let (kind, weapon) = match board.kind(square) {
        None => (proto::Kind::Hidden, NO_WEAPON),
        Some(Kind::Droid(weapon)) => (proto::Kind::Droid, weapon_to(weapon)),
        Some(Kind::Flag) => (proto::Kind::Flag, NO_WEAPON),
        Some(Kind::Trap) => (proto::Kind::Trap, NO_WEAPON),
    };
    proto::Piece {
        square: square_to(square),
        seat: board.owner(square).0.into(),
        kind: kind.into(),
        weapon,
        revealed: square.is_in(board.revealed),
        moved: square.is_in(board.moved),
    }
}

fn encounter_to(encounter: Encounter) -> proto::Encounter {
    let verdict = match encounter.verdict {
        Verdict::AttackerWins => proto::Verdict::AttackerWins,
        Verdict::DefenderWins => proto::Verdict::DefenderWins,
        Verdict::Tie => proto::Verdict::Tie,
        Verdict::Trapped => proto::Verdict::Trapped,
        Verdict::FlagTaken => proto::Verdict::FlagTaken,
    };
    proto::Encounter {
        attacker: square_to(encounter.attacker),
        defender: square_to(encounter.defender),
        attacker_seat: encounter.seat.0.into(),
        attacker_weapon: encounter.weapons.map_or(NO_WEAPON, |(weapon, _)| weapon_to(weapon)),
        defender_weapon: encounter.weapons.map_or(NO_WEAPON, |(_, weapon)| weapon_to(weapon)),
        verdict: verdict.into(),
    }
}

fn square_from(square: Option<proto::Square>, field: &str) -> Result<Square, Rejection> {
    let proto::Square { column, row } = required(square, field)?;
    Square::at(column, row).ok_or_else(|| {
        Rejection::Illegal(format!("`{field}` is off the board, so give a column from 0 to 6 and a row from 0 to 5"))
    })
}

fn square_to(square: Square) -> Option<proto::Square> {
    Some(proto::Square { column: square.column().into(), row: square.row().into() })
}

fn arsenal_from(numbers: &[i32]) -> Result<Option<Arsenal>, Rejection> {
    if numbers.is_empty() {
        return Ok(None);
    }
    let weapons = numbers.iter().copied().map(weapon_from).collect::<Result<Vec<_>, _>>()?;
    weapons.try_into().map(Some).map_err(|_| Rejection::Illegal(Foul::UnevenWeapons.to_string()))
}

fn weapon_from(number: i32) -> Result<Weapon, Rejection> {
    Weapon::ALL.into_iter().find(|&known| weapon_to(known) == number).ok_or_else(|| {
        Rejection::Malformed(format!("{number} is no weapon; use WEAPON_ROCK, WEAPON_PAPER or WEAPON_SCISSORS"))
    })
}

fn weapon_to(weapon: Weapon) -> i32 {
    i32::from(match weapon {
        Weapon::Rock => proto::Weapon::Rock,
        Weapon::Paper => proto::Weapon::Paper,
        Weapon::Scissors => proto::Weapon::Scissors,
    })
}
