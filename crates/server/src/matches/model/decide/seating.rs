//! Running a table: bots, an early start, leaving, and moving on to another table.

use parlor_engine::{Seat, SeatSet};
use parlor_proto::v1::{self as pb, ErrorReason};

use super::draft::{Draft, aborted, not_seated};
use super::play::unless_faulty;
use crate::base::ids::{MatchId, PlayerId};
use crate::base::refusal::{Refusal, Result};
use crate::matches::model::seat::{Occupant, SeatState};
use crate::matches::model::state::Phase;

impl Draft<'_> {
    pub fn add_bot(&mut self, by: PlayerId, level: pb::BotLevel, seat: Option<u32>) -> Result<()> {
        self.require_host(by)?;
        let bot = Occupant::Bot(level);
        if seat.and_then(|seat| self.table.seats.get(seat as usize)).is_some_and(|state| state.occupant == bot) {
            return Ok(());
        }
        self.require_not_over()?;
        if self.table.settings.rated {
            return Err(Refusal::new(ErrorReason::RatedTable, "a rated table takes no bots; open an unrated one"));
        }
        let lowest_open = self.table.find_seat(Occupant::is_open).map(|seat| seat.0.into());
        let seat = self.pick_seat(seat.or(lowest_open), Occupant::is_vacant)?;
        *self.seat_mut(seat) = SeatState::new(bot);
        self.emit_seat(seat);
        self.start_if_full()
    }

    pub fn start_early(&mut self, by: PlayerId) -> Result<()> {
        self.require_host(by)?;
        if self.table.game().is_some() {
            return Ok(());
        }
        self.require_not_over()?;
        self.table.seats.retain(|state| !state.occupant.is_vacant());
        let least = self.table.ask(|rules| Ok(*rules.description()?.seats.start()))?;
        let (seated, least) =
            (self.table.seats.len(), usize::from(if self.table.settings.rated { least.max(2) } else { least }));
        if seated < least {
            let sentence = format!("the game needs {least} players, and has {seated}; wait for more, or call AddBot");
            return Err(Refusal::new(ErrorReason::NotEnoughPlayers, sentence));
        }
        self.start()
    }

    pub fn start_if_full(&mut self) -> Result<()> {
        let full = self.table.find_seat(Occupant::is_vacant).is_none();
        if full && self.table.is_waiting() { self.start() } else { Ok(()) }
    }

    pub fn leave(&mut self, player: PlayerId) -> Result<()> {
        self.table.participant(player).ok_or_else(not_seated)?;
        let Some(seat) = self.table.seat_of(player) else { return Ok(()) };
        if self.table.is_waiting() {
            self.vacate(seat);
        } else if self.table.is_running() && unless_faulty(self.can_forfeit(seat))?.unwrap_or(true) {
            match self.table.settings.on_timeout() {
                pb::OnTimeout::StandIn => self.vacate(seat),
                _ => self.forfeit(SeatSet::only(seat), false)?,
            }
        }
        Ok(())
    }

    /// Opens a seat, for a bot to play if the match is running.
    pub fn vacate(&mut self, seat: Seat) {
        let leaver = self.table.person(self.table.seat(seat).occupant).map(|participant| participant.player);
        if let Some(participant) = leaver.and_then(|player| self.participant_mut(player)) {
            participant.departures = participant.departures.saturating_add(1);
        }
        if self.table.is_waiting() {
            *self.seat_mut(seat) = SeatState::default();
        } else {
            self.seat_mut(seat).occupant = Occupant::StandIn;
            self.restart_clock(seat);
        }
        self.emit_seat(seat);
    }

    pub fn forget(&mut self, player: PlayerId) -> Result<()> {
        if let Some(participant) = self.participant_mut(player) {
            participant.name = None;
            // Without the game's code, the seat is left to its clock.
            if !self.table.is_running() || self.table.rules.code().is_ok() {
                self.leave(player)?;
            }
        }
        self.drop_invitation(player);
        Ok(())
    }

    /// Gives the role of a host who has left or been deleted to the first person who still plays. One who leaves by
    /// forfeiting keeps its seat, and so is known only as this command's `leaver`.
    pub fn pass_host_on(&mut self, leaver: Option<PlayerId>) {
        let table = &self.table;
        let is_fit = |one: Occupant| one.is_playing() && table.person(one).is_some_and(|person| person.name.is_some());
        let host = table.find_seat(Occupant::is_host);
        let forfeited = host.is_some_and(|host| table.seat(host).occupant.has_forfeited());
        let gone = table.host().is_none_or(|host| host.name.is_none() || (forfeited && Some(host.player) == leaver));
        let Some(heir) = table.find_seat(is_fit).filter(|_| gone && !table.is_over()) else { return };
        for seat in host.into_iter().chain([heir]) {
            if let Occupant::Person { host, .. } = &mut self.seat_mut(seat).occupant {
                *host = seat == heir;
            }
            self.emit_seat(seat);
        }
    }

    pub fn merge_into(&mut self, other: Option<MatchId>) {
        if self.table.is_queued() {
            self.table.phase = Phase::Waiting { merging_into: other };
        }
    }

    pub fn finish_merge(&mut self) {
        if let Phase::Waiting { merging_into: Some(other) } = self.table.phase {
            self.end(aborted(pb::EndReason::Abandoned), Some(other));
        }
    }

    pub fn link_rematch(&mut self, next: MatchId, lapsed: bool) {
        if let Phase::Ended { rematch, .. } = &mut self.table.phase {
            *rematch = if lapsed { rematch.filter(|&linked| linked != next) } else { Some(next) };
        }
    }

    pub fn require_host(&self, player: PlayerId) -> Result<()> {
        if self.table.seat(self.seat_of(player)?).occupant.is_host() {
            return Ok(());
        }
        Err(Refusal::new(ErrorReason::NotHost, "only the host may do that; ask the player whose seat has `host` set"))
    }
}
