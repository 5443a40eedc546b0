//! After a trial, mixes some of its steps with those of another game, as a server mixes its matches.

use parlor_engine::FairChance;

use super::{Trial, draws};
use crate::game::json_options;
use crate::hooks::{Purpose, Result};
use crate::kit::position::Position;
use crate::kit::twin::Twin;
use crate::kit::{imagined, repeat};

impl Trial<'_> {
    /// On a new twin, repeats some changes and the start between the moves of another game. Then a bot thinks.
    pub(super) fn interleave(&mut self, first: &Position) -> Result<()> {
        self.load_anew(Purpose::Search)?;
        let (seed, seats, has_check) = (self.seed, self.seats, self.has_check);
        let (options, mut chance) = (json_options(self.options).unwrap_or("{}"), draws(seed, "another match"));
        // A fault of the other game is left to a game that can tell the moves.
        let mut other = self.watch(|twin| twin.start(seats, options, &mut chance).and_then(|()| twin.save())).ok();
        self.watch(|twin| repeat::start(twin, first, options, draws(seed, "match")))
            .inspect_err(|_| self.moves.clear())?;
        let kept = std::mem::take(&mut self.kept);
        for (moves, change) in kept.iter().rev() {
            other = other.and_then(|state| self.watch(|twin| move_on(twin, &state, seats, &mut chance)).ok());
            self.watch(|twin| repeat::position(twin, &change.before))
                .inspect_err(|_| self.moves.truncate(moves - 1))?;
            self.watch(|twin| repeat::change(twin, change, has_check)).inspect_err(|_| self.moves.truncate(*moves))?;
        }
        let Some((moves, change)) = kept.first().filter(|_| self.has_imagine) else { return Ok(()) };
        let search = |twin: &mut Twin<'_>| imagined::search(twin, &change.before, seed);
        Twin::run(self.game, &mut self.probing, search).inspect_err(|_| self.moves.truncate(moves - 1))
    }
}

/// Shows a state and makes a move in it, unless the game is over.
fn move_on(twin: &mut Twin<'_>, state: &str, seats: u8, chance: &mut FairChance) -> Result<String> {
    if let Some(seat) = twin.load(state)?.seats_to_move(seats)?.first() {
        twin.view(Some(seat))?;
        twin.apply_any(seat, chance)?;
    }
    twin.save()
}
