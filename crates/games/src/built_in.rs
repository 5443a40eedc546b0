//! The [`Rules`] of a game that has protobuf messages and a packed form of its own.

use bytes::Bytes;
use parlor_engine::{FairChance, Level, Seat, SeatSet, Viewer};
use parlor_proto::v1 as pb;

use crate::{AnyGame, AnyState, Description, Detail, GameError, Made, Played, Rules, Saved, Sight, Step};

type Result<T> = std::result::Result<T, GameError>;

pub(crate) struct BuiltIn {
    game: &'static dyn AnyGame,
    description: Description,
}

impl BuiltIn {
    pub(crate) fn new(game: &'static dyn AnyGame) -> Self {
        let defaults = game.options(None).unwrap_or_default();
        Self { game, description: Description::new(game.title(), game.seats(), defaults) }
    }

    fn unpack(&self, game: &Saved) -> Result<Box<dyn AnyState>> {
        self.game.unpack(&game.packed).ok_or(GameError::Damaged)
    }
}

fn step(state: &dyn AnyState) -> Step {
    Step::new(Saved { base: Bytes::new(), packed: state.pack().into() }, state.to_move(), state.places())
}

impl Rules for BuiltIn {
    fn id(&self) -> &str {
        self.game.id()
    }

    fn version(&self) -> &str {
        ""
    }

    fn description(&self) -> Result<&Description> {
        Ok(&self.description)
    }

    fn options(&self, given: Option<&pb::GameOptions>, _seats: u8) -> Result<pb::GameOptions> {
        Ok(self.game.options(given)?)
    }

    fn start(&self, seats: u8, options: &pb::GameOptions, chance: &mut FairChance) -> Result<Step> {
        Ok(step(&*self.game.start(seats, options, chance)?))
    }

    fn play(&self, game: &Saved, seat: Seat, chosen: &pb::Move, chance: &mut FairChance) -> Result<(Step, Made)> {
        let mut state = self.unpack(game)?;
        let Played { effect, turn_goes_on } = state.play(seat, chosen, chance)?;
        Ok((step(&*state), Made { effect, turn_goes_on, secret: false }))
    }

    fn can_forfeit(&self, game: &Saved, seat: Seat) -> Result<bool> {
        Ok(self.unpack(game)?.can_forfeit(seat))
    }

    /// These games move at once only where two seats are all there are, so none has a place to share.
    fn forfeit(&self, game: &Saved, seats: SeatSet, _: &mut FairChance) -> Result<Step> {
        let mut state = self.unpack(game)?;
        seats.iter().for_each(|seat| state.forfeit(seat));
        Ok(step(&*state))
    }

    fn places_if_drawn(&self, game: &Saved) -> Result<Option<Vec<u32>>> {
        Ok(self.unpack(game)?.places_if_drawn())
    }

    fn show(&self, game: &Saved, sight: Sight) -> Result<pb::Position> {
        let state = self.unpack(game)?;
        // The secrets of a match that was cut short are as open as after any end.
        let viewer = if sight.over && state.places().is_none() { Viewer::Referee } else { sight.viewer };
        let to_move = state.to_move();
        Ok(pb::Position {
            view: (sight.detail != Detail::Summary).then(|| state.view(viewer)),
            legal_moves: sight.mover(to_move).map(|seat| state.legal_moves(seat)).unwrap_or_default(),
            ..sight.summary(to_move)
        })
    }

    fn is_always_secret(&self, made: &pb::Move) -> bool {
        self.game.is_secret(made)
    }

    fn bot(&self, game: &Saved, seat: Seat, level: Level, seed: u64) -> Result<Vec<pb::Move>> {
        let thought = self.unpack(game)?.bot(seat, level, seed).ok_or(GameError::Damaged)?;
        Ok(vec![thought()])
    }
}
