//! Probes a position of a trial: the moves that were not played, and the secrets that could have been.

use parlor_engine::{Chance, FairChance, Seat};
use parlor_games::{GameError, Rules};

use super::{Trial, draws, plays};
use crate::game::json_move;
use crate::hooks::Result;
use crate::kit::difference::shortened;
use crate::kit::imagined;
use crate::kit::position::Position;
use crate::kit::twin::Twin;
use crate::kit::unplayed::{self, Tried};

/// For all the probes of one game.
const PROBING_STEPS: u64 = 20_000_000;

impl Trial<'_> {
    /// Tries what else the seat could have done, and what else the state could have been.
    pub(super) fn probe(&mut self, position: &Position, seat: Seat, chance: &FairChance) -> Result<()> {
        let (game, has_check) = (self.game, self.has_check);
        if self.probing > PROBING_STEPS {
            return Ok(());
        }
        let guesses = draws(self.picks.below(u32::MAX).into(), "imagine");
        let imagined = Twin::run(game, &mut self.probing, |twin| imagined::state(twin, position, seat, &guesses))?;
        self.has_imagine = imagined.is_some();

        let mut listed = position.legal_moves[seat.index()].clone();
        self.picks.shuffle(&mut listed);
        let odd = if has_check { unplayed::odd_moves(position, seat, &mut self.picks) } else { Vec::new() };
        for (chosen, is_listed) in odd.iter().map(|it| (it, false)).chain(listed.iter().map(|it| (it, true))) {
            if self.probing > PROBING_STEPS {
                break;
            }
            let attempt =
                |twin: &mut Twin<'_>| Ok(unplayed::try_move(twin, position, (seat, chosen), chance.clone(), has_check));
            let tried = Twin::run(game, &mut self.probing, attempt)?;
            if tried == Tried::SeemsToFail || (tried == Tried::Refused && is_listed) {
                self.confirm(position, (seat, chosen), chance, is_listed)?;
            }
            if let Some(imagined) = imagined.as_ref().filter(|_| has_check) {
                let compare = |twin: &mut Twin<'_>| imagined::refusal(twin, &position.state, imagined, seat, chosen);
                Twin::run(game, &mut self.probing, compare)?;
            }
        }
        Ok(())
    }

    /// Fails if the move does so when it is played as a server plays it.
    fn confirm(
        &mut self,
        at: &Position,
        (seat, chosen): (Seat, &str),
        chance: &FairChance,
        listed: bool,
    ) -> Result<()> {
        self.moves.push(plays(seat, chosen));
        match self.game.play(&at.saved, seat, &json_move(chosen.into()), &mut chance.clone()) {
            Err(GameError::Rejected(refusal)) if listed => return Err(self.listed_but_refused(&refusal.to_string())),
            Err(GameError::Fault(mut fault)) => {
                if !listed {
                    let chosen = shortened(chosen);
                    fault.problem += &format!(". A player may send any JSON value, so have `check` refuse {chosen}");
                }
                return Err(fault);
            }
            _ => self.moves.pop(),
        };
        Ok(())
    }
}
