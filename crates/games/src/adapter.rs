//! The one adapter from a typed game to [`AnyGame`] and [`AnyState`].

use std::marker::PhantomData;
use std::ops::RangeInclusive;

use parlor_engine::{Chance, Level, Seat, SeatSet, Tactics, Viewer};
use parlor_proto::v1 as pb;

use crate::{AnyGame, AnyState, Played, Rejection, Thought};

/// A game's names, and how its values look in protobuf.
pub(crate) trait Wire: Tactics {
    /// The name of its proto package, and of its field in each `oneof`.
    const ID: &'static str;
    const TITLE: &'static str;

    fn options_from(options: &pb::game_options::Game) -> Result<Self::Options, Rejection>;
    fn options_to(options: Self::Options) -> pb::game_options::Game;
    /// Refuses what the game's own types cannot hold, and leaves the rest to its rules.
    fn move_from(chosen: &pb::r#move::Game) -> Result<Self::Move, Rejection>;
    fn move_to(chosen: Self::Move) -> pb::r#move::Game;
    fn view_to(view: &Self::View) -> pb::game_view::Game;
    fn effect_to(effect: Self::Effect) -> pb::game_effect::Game;

    /// The refusal of a `field` whose `oneof` names another game.
    fn wrong_game(field: &str) -> Rejection {
        Rejection::WrongGame(format!("`{field}` is for another game than {}; set `{field}.{}`", Self::TITLE, Self::ID))
    }
}

/// A field that a move cannot do without.
pub(crate) fn required<T>(field: Option<T>, name: &str) -> Result<T, Rejection> {
    field.ok_or_else(|| Rejection::Malformed(format!("`{name}` is missing; set it")))
}

/// A game's entry in the list.
pub(crate) const fn listed<G: Wire>() -> &'static dyn AnyGame {
    &Listed::<G>(PhantomData)
}

struct Listed<G>(PhantomData<G>);

struct Erased<G>(G);

fn typed_options<G: Wire>(given: Option<&pb::GameOptions>) -> Result<G::Options, Rejection> {
    given.and_then(|options| options.game.as_ref()).map_or(Ok(G::Options::default()), G::options_from)
}

fn typed_move<G: Wire>(chosen: &pb::Move) -> Result<G::Move, Rejection> {
    let empty = || Rejection::Malformed(format!("the move is empty; set `move.{}`", G::ID));
    G::move_from(chosen.game.as_ref().ok_or_else(empty)?)
}

fn erased_move<G: Wire>(chosen: G::Move) -> pb::Move {
    pb::Move { game: Some(G::move_to(chosen)) }
}

impl<G: Wire> AnyGame for Listed<G> {
    fn id(&self) -> &'static str {
        G::ID
    }

    fn title(&self) -> &'static str {
        G::TITLE
    }

    fn seats(&self) -> RangeInclusive<u8> {
        G::SEATS
    }

    fn options(&self, given: Option<&pb::GameOptions>) -> Result<pb::GameOptions, Rejection> {
        Ok(pb::GameOptions { game: Some(G::options_to(typed_options::<G>(given)?)) })
    }

    fn start(
        &self,
        seats: u8,
        options: &pb::GameOptions,
        mut chance: &mut dyn Chance,
    ) -> Result<Box<dyn AnyState>, Rejection> {
        if !G::SEATS.contains(&seats) {
            let (least, most) = G::SEATS.into_inner();
            let allowed = if least == most { least.to_string() } else { format!("{least} to {most}") };
            return Err(Rejection::Illegal(format!("{} is for {allowed} seats, not {seats}", G::TITLE)));
        }
        Ok(Box::new(Erased(G::start(seats, typed_options::<G>(Some(options))?, &mut chance))))
    }

    fn unpack(&self, packed: &[u8]) -> Option<Box<dyn AnyState>> {
        Some(Box::new(Erased(parlor_engine::unpack::<G>(packed)?)))
    }

    fn is_secret(&self, made: &pb::Move) -> bool {
        typed_move::<G>(made).map_or(true, G::is_secret)
    }
}

impl<G: Wire> AnyState for Erased<G> {
    fn pack(&self) -> Vec<u8> {
        parlor_engine::pack(&self.0)
    }

    fn to_move(&self) -> SeatSet {
        self.0.to_move()
    }

    fn legal_moves(&self, seat: Seat) -> Vec<pb::Move> {
        if !self.to_move().contains(seat) {
            return Vec::new();
        }
        let mut moves = Vec::with_capacity(64);
        self.0.legal_moves(seat, &mut moves);
        moves.iter().copied().map(erased_move::<G>).collect()
    }

    fn view(&self, viewer: Viewer) -> pb::GameView {
        pb::GameView { game: Some(G::view_to(&self.0.view(viewer))) }
    }

    fn play(&mut self, seat: Seat, chosen: &pb::Move, mut chance: &mut dyn Chance) -> Result<Played, Rejection> {
        if !self.to_move().contains(seat) {
            return Err(Rejection::Illegal(format!("seat {} is not to move", seat.0)));
        }
        let chosen = typed_move::<G>(chosen)?;
        self.0.check(seat, chosen).map_err(|foul| Rejection::Illegal(foul.to_string()))?;
        let effect = pb::GameEffect { game: Some(G::effect_to(self.0.apply(seat, chosen, &mut chance))) };
        Ok(Played { effect, turn_goes_on: self.0.turn_goes_on(seat) })
    }

    fn can_forfeit(&self, seat: Seat) -> bool {
        self.0.can_forfeit(seat)
    }

    fn forfeit(&mut self, seat: Seat) {
        if self.can_forfeit(seat) {
            self.0.forfeit(seat);
        }
    }

    fn places(&self) -> Option<Vec<u32>> {
        Some(self.0.places()?.iter().copied().map(u32::from).collect())
    }

    fn places_if_drawn(&self) -> Option<Vec<u32>> {
        Some(self.0.places_if_drawn()?.iter().copied().map(u32::from).collect())
    }

    fn bot(&self, seat: Seat, level: Level, seed: u64) -> Option<Thought> {
        if !self.to_move().contains(seat) {
            return None;
        }
        let view = self.0.view(Viewer::Seat(seat));
        Some(Box::new(move || erased_move::<G>(parlor_engine::choose::<G>(&view, seat, level, seed))))
    }
}
