//! Pachisi in protobuf.

use parlor_engine::Seat;
use parlor_proto::games::pachisi::v1::{self as proto, r#move::Action};
use parlor_proto::v1 as pb;

use super::rules::{Effect, Hit, Move, Options, Pachisi};
use super::team::Progress;
use crate::Rejection;
use crate::adapter::Wire;

impl Wire for Pachisi {
    const ID: &'static str = "pachisi";
    const TITLE: &'static str = "Pachisi";

    fn options_from(options: &pb::game_options::Game) -> Result<Options, Rejection> {
        let pb::game_options::Game::Pachisi(options) = options else { return Err(Self::wrong_game("options")) };
        Ok(Options { must_hit: options.must_hit, must_clear_start: options.must_clear_start })
    }

    fn options_to(Options { must_hit, must_clear_start }: Options) -> pb::game_options::Game {
        pb::game_options::Game::Pachisi(proto::Options { must_hit, must_clear_start })
    }

    fn move_from(chosen: &pb::r#move::Game) -> Result<Move, Rejection> {
        let pb::r#move::Game::Pachisi(chosen) = chosen else { return Err(Self::wrong_game("move")) };
        match chosen.action {
            Some(Action::Roll(_)) => Ok(Move::Roll),
            Some(Action::Advance(advance)) => progress_from(advance.origin).map(Move::Advance),
            Some(Action::DeclineHit(_)) => Ok(Move::DeclineHit),
            None => Err(Rejection::Malformed("the move has no action; set `roll`, `advance` or `decline_hit`".into())),
        }
    }

    fn move_to(chosen: Move) -> pb::r#move::Game {
        let action = match chosen {
            Move::Roll => Action::Roll(proto::Roll {}),
            Move::Advance(origin) => Action::Advance(proto::Advance { origin: origin.0.into() }),
            Move::DeclineHit => Action::DeclineHit(proto::DeclineHit {}),
        };
        pb::r#move::Game::Pachisi(proto::Move { action: Some(action) })
    }

    fn view_to(game: &Self) -> pb::game_view::Game {
        let mut opening_rolls = Vec::with_capacity(game.opening.0.len());
        game.opening.replay(game.seats, |seat, die| {
            opening_rolls.push(proto::OpeningRoll { seat: seat.0.into(), die: die.into() });
        });
        let movable = if game.die == 0 { 0 } else { game.choice().pieces };
        pb::game_view::Game::Pachisi(proto::View {
            teams: Seat::all(game.seats).map(|seat| team(game, seat)).collect(),
            die: game.die.into(),
            tries_left: game.tries_left.into(),
            opening_rolls,
            landings: Progress::each(movable).map(|origin| landing(game, origin)).collect(),
        })
    }

    fn effect_to(effect: Effect) -> pb::game_effect::Game {
        pb::game_effect::Game::Pachisi(match effect {
            Effect::Rolled(die) => proto::Effect { die: die.into(), ..Default::default() },
            Effect::Advanced { target, hit } => proto::Effect { die: 0, target: target.0.into(), hit: hit.map(hit_to) },
            Effect::Declined => proto::Effect::default(),
        })
    }
}

fn progress_from(origin: u32) -> Result<Progress, Rejection> {
    u8::try_from(origin).ok().filter(|&origin| origin <= Progress::LAST.0).map(Progress).ok_or_else(|| {
        Rejection::Illegal(format!("progress runs from 0 to 44, not to {origin}, so name one of your team's `pieces`"))
    })
}

fn team(game: &Pachisi, seat: Seat) -> proto::Team {
    proto::Team {
        start_field: game.start_field(seat).into(),
        pieces: game.teams[seat.index()].pieces().map(|piece| piece.0.into()).collect(),
        place: game.place(seat).unwrap_or(0).into(),
    }
}

fn landing(game: &Pachisi, origin: Progress) -> proto::Landing {
    let target = origin.after(game.die);
    proto::Landing { origin: origin.0.into(), target: target.0.into(), hit: game.victim(game.turn, target).map(hit_to) }
}

fn hit_to(hit: Hit) -> proto::Hit {
    proto::Hit { seat: hit.seat.0.into(), progress: hit.piece.0.into() }
}
