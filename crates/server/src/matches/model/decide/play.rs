//! The game itself: the start, moves and forfeits, and whose decision begins when.

use parlor_engine::{FairChance, Seat, SeatSet};
use parlor_games::Step;
use parlor_proto::v1::{self as pb, ErrorReason};

use super::draft::Draft;
use crate::base::ids::PlayerId;
use crate::base::refusal::{Refusal, Result};
use crate::matches::model::announcement::Topic;
use crate::matches::model::command::Submission;
use crate::matches::model::event::EventKind;
use crate::matches::model::seat::{Occupant, SeatState, Turn};
use crate::matches::model::state::Phase;

impl Draft<'_> {
    pub fn start(&mut self) -> Result<()> {
        let (mut chance, table) = (self.chance(), &mut self.table);
        let step = table.ask(|rules| rules.start(table.seats.len() as u8, &table.options, &mut chance))?;
        (table.draws, table.game_base) = (chance.drawn(), step.game.base.clone());
        for (seat, state) in (0..).map(Seat).zip(&mut table.seats) {
            state.last_seen = None;
            if let Some(person) = table.participants.iter_mut().find(|one| Some(one.id) == state.occupant.person()) {
                person.seat = Some(seat);
            }
        }
        let occupants = table.seats.iter().map(|state| state.occupant).collect();
        self.open_banks();
        self.announce(Topic::Started);
        self.advance(step, None, [EventKind::Started(occupants)]);
        Ok(())
    }

    pub fn submit(&mut self, submission: &Submission) -> Result<()> {
        let seat = self.seat_of(submission.player)?;
        let (state, expected) = (self.table.seat(seat), submission.expected.sequence);
        let latest = state.last_move.max(state.turn.map_or(0, |turn| turn.since));
        if expected != 0 && latest > expected {
            let sentence = format!(
                "the move was chosen at event {expected}, but your seat's position changed with event {latest}; \
                 catch up and choose again"
            );
            return Err(Refusal::new(ErrorReason::StaleSequence, sentence));
        }
        self.require_running()?;
        let state = self.seat_mut(seat);
        let Some(turn) = &mut state.turn else {
            let sentence = format!("seat {} is not to move; wait until it is in seats_to_move", seat.0);
            return Err(Refusal::new(ErrorReason::NotYourTurn, sentence));
        };
        (state.timeouts, turn.timed_out) = (0, false);
        self.play(seat, &submission.chosen, false)
    }

    pub fn lease_bot_move(&mut self) {
        let (now, table) = (self.context.now, &mut self.table);
        if table.bot_turn().is_some() && table.bot_lease.is_none_or(|until| until <= now) {
            table.bot_lease = Some(now + self.context.policy.lease);
        }
    }

    /// Nobody else could move the match on, so it ends if a studio's game can make none of the choices.
    pub fn bot_move(&mut self, seat: Seat, since: u32, choices: &[pb::Move]) -> Result<()> {
        if self.table.seats.get(seat.index()).and_then(SeatState::bot_turn).is_none_or(|turn| turn.since != since) {
            return Ok(());
        }
        for chosen in choices {
            match self.play(seat, chosen, true).map_err(|refusal| (refusal.reason, refusal)) {
                Err((ErrorReason::GameFault | ErrorReason::IllegalMove, _)) if !self.table.rules.is_built_in() => {}
                made => return made.map_err(|(_, refusal)| refusal),
            }
        }
        self.abort(pb::EndReason::GameFault);
        Ok(())
    }

    fn play(&mut self, seat: Seat, chosen: &pb::Move, automatic: bool) -> Result<()> {
        let (game, mut chance) = (self.table.saved_game()?, self.chance());
        let (step, made) = self.table.ask(|rules| rules.play(&game, seat, chosen, &mut chance))?;
        self.table.draws = chance.drawn();
        let sequence = self.next_sequence();
        let state = self.seat_mut(seat);
        state.last_move = sequence;
        state.turn = state.turn.filter(|_| made.turn_goes_on);
        if !made.turn_goes_on && !automatic {
            self.add_increment(seat);
        }
        let moved =
            EventKind::Moved { seat, made: chosen.clone(), effect: made.effect, automatic, secret: made.secret };
        self.advance(step, Some(seat), [moved]);
        self.answer_draw_by_moving(seat);
        Ok(())
    }

    pub fn resign(&mut self, player: PlayerId) -> Result<()> {
        let seat = self.seat_of(player)?;
        if self.table.seat(seat).occupant.has_forfeited() {
            return Ok(());
        }
        self.require_running()?;
        if !self.can_forfeit(seat)? {
            let sentence = "your seat has nothing left to play, so its result stands; there is no need to resign";
            return Err(Refusal::new(ErrorReason::NothingToForfeit, sentence));
        }
        self.forfeit(SeatSet::only(seat), false)
    }

    pub fn can_forfeit(&self, seat: Seat) -> Result<bool> {
        let game = self.table.saved_game()?;
        self.table.ask(|rules| rules.can_forfeit(&game, seat))
    }

    /// Takes seats out together. Nobody can be made to play on, so the match ends if the game fails to.
    pub fn forfeit(&mut self, seats: SeatSet, timed_out: bool) -> Result<()> {
        let (game, mut chance) = (self.table.saved_game()?, self.chance());
        let Some(step) = unless_faulty(self.table.ask(|rules| rules.forfeit(&game, seats, &mut chance)))? else {
            self.abort(pb::EndReason::GameFault);
            return Ok(());
        };
        self.table.draws = chance.drawn();
        for seat in seats.iter() {
            let state = self.seat_mut(seat);
            state.turn = None;
            if let Occupant::Person { forfeited, .. } = &mut state.occupant {
                *forfeited = true;
            }
        }
        self.advance(step, None, seats.iter().map(|seat| EventKind::Forfeited { seat, timed_out }));
        Ok(())
    }

    /// Keeps the game's new state, and tells of it. A decision begins for each seat that has just moved or was not to
    /// move before; any other seat keeps its decision and its clock.
    fn advance(&mut self, step: Step, mover: Option<Seat>, events: impl IntoIterator<Item = EventKind>) {
        self.table.phase = Phase::Running { game: step.game.packed };
        (self.table.active, self.table.bot_lease) = (self.context.now, None);
        let (to_move, since) = (step.to_move, self.next_sequence());
        for seat in Seat::all(self.table.seats.len() as u8) {
            let turn = &mut self.seat_mut(seat).turn;
            if !to_move.contains(seat) {
                *turn = None;
            } else if turn.is_none() || mover == Some(seat) {
                *turn = Some(Turn { since, deadline: None, ..turn.unwrap_or_default() });
                self.restart_clock(seat);
            }
        }
        events.into_iter().for_each(|kind| self.emit(kind));
        if let Some(places) = step.places {
            let reason = match self.events.last().map(|event| &event.kind) {
                Some(EventKind::Forfeited { .. }) => pb::EndReason::Forfeit,
                _ => pb::EndReason::Rules,
            };
            self.end(pb::Outcome { places, reason: reason.into(), scores: step.scores }, None);
        }
    }

    fn chance(&self) -> FairChance {
        FairChance::new(&self.table.seed, self.table.seats.iter().map(|state| &state.entropy[..]), self.table.draws)
    }

    pub fn require_running(&self) -> Result<()> {
        let sentence = match self.table.phase {
            Phase::Running { .. } => return Ok(()),
            Phase::Waiting { .. } => "the match has not started; wait for its Started event",
            Phase::Ended { .. } | Phase::Closed { .. } => "the match is over; open a new one",
        };
        Err(Refusal::new(ErrorReason::MatchNotRunning, sentence))
    }
}

/// `None` in place of a fault of the game's code, which has been reported.
pub(super) fn unless_faulty<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(refusal) if refusal.reason == ErrorReason::GameFault => Ok(None),
        result => result.map(Some),
    }
}
