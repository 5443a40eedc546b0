//! Taking a seat: who may, and which one.

use parlor_engine::Seat;
use parlor_proto::v1::ErrorReason;

use super::draft::Draft;
use crate::base::refusal::{Refusal, Result};
use crate::matches::model::command::Joiner;
use crate::matches::model::seat::{Occupant, Participant, ParticipantId, SeatState, Turn};
use crate::matches::model::state::Origin;

/// The most people who may come to one table uninvited, and the most who may be invited to it.
pub(super) const MAX_PEOPLE: usize = 200;

/// How often one player may come back to a table.
const MAX_RETURNS: u32 = 20;

impl Draft<'_> {
    pub fn join(&mut self, joiner: &Joiner) -> Result<()> {
        if let Some(seat) = self.table.seat_of(joiner.player) {
            if self.table.is_waiting() && !joiner.entropy.is_empty() {
                self.seat_mut(seat).entropy = joiner.entropy.clone();
            }
            self.keep_seat(joiner.player);
            return Ok(());
        }
        self.require_not_over()?;
        if self.table.shuts_out(joiner.player) {
            let sentence = "the host has removed you from this table; only an invitation lets you back";
            return Err(Refusal::new(ErrorReason::NotAdmitted, sentence));
        }
        joiner.require_account(&self.table.settings)?;
        self.check_rating(joiner)?;
        let seat = self.seat_for(joiner)?;
        self.check_limits(joiner)?;
        self.table.removed.retain(|&removed| removed != joiner.player);
        self.sit_down(joiner, seat);
        self.start_if_full()
    }

    pub fn sit_down(&mut self, joiner: &Joiner, seat: Seat) {
        let (opening, waiting) = (!self.table.is_opened(), self.table.is_waiting());
        let id = self.enrol(joiner, (!waiting).then_some(seat));
        let occupant = Occupant::Person { id, host: self.table.host().is_none(), forfeited: false };
        let state = self.seat_mut(seat);
        if waiting {
            *state = SeatState { entropy: joiner.entropy.clone(), ..SeatState::new(occupant) };
            self.keep_seat(joiner.player);
        } else {
            (state.occupant, state.timeouts) = (occupant, 0);
            state.turn = state.turn.map(|turn| Turn { timed_out: false, ..turn });
            self.restart_clock(seat);
        }
        self.emit_seat(seat);
        if opening {
            // A table may open with bots and reserved seats, which its history must show.
            let taken = self.seats_where(|state| state.occupant != occupant && !state.occupant.is_open());
            taken.into_iter().for_each(|other| self.emit_seat(other));
        }
    }

    /// Ratings gate only newcomers: not the creator, nor anyone who has sat here or has a seat kept.
    fn check_rating(&self, joiner: &Joiner) -> Result<()> {
        let (table, rating) = (&self.table, joiner.skill.rating());
        let known = table.participant(joiner.player).is_some() || table.seat_reserved_for(joiner.player).is_some();
        let bound = match (table.settings.min_rating, table.settings.max_rating) {
            _ if known || !table.is_opened() => return Ok(()),
            (Some(min), _) if rating < min => format!("at least {min}"),
            (_, Some(max)) if rating > max => format!("at most {max}"),
            _ => return Ok(()),
        };
        let sentence = format!("your rating is {rating}, but this table asks for {bound}; choose another table");
        Err(Refusal::new(ErrorReason::RatingOutOfRange, sentence))
    }

    /// Coming and going takes events, of which a match has only so many. One player gets a tenth of them at most, and
    /// after a quarter the table takes only those whom it expects, or who have left just once.
    fn check_limits(&self, joiner: &Joiner) -> Result<()> {
        let (table, max_events) = (&self.table, self.context.policy.max_events);
        let own = table.participant(joiner.player).map(|participant| participant.departures);
        let all = table.participants.iter().fold(0, |sum, one| one.departures.saturating_add(sum));
        let crowded = all >= (max_events / 8).max(2) || (own.is_none() && table.participants.len() >= MAX_PEOPLE);
        let cause = match own {
            Some(own) if own > MAX_RETURNS.min(max_events / 20).max(1) => format!("you have left it {own} times"),
            _ if table.is_running() && self.next_sequence() + 2 >= max_events => "it has few events left".into(),
            Some(0 | 1) => return Ok(()),
            _ if crowded && !table.expects(joiner.player) => "too many people have come and gone".into(),
            _ => return Ok(()),
        };
        Err(Refusal::new(
            ErrorReason::LimitReached,
            format!("you cannot sit at this table, as {cause}; choose another"),
        ))
    }

    fn seat_for(&self, joiner: &Joiner) -> Result<Seat> {
        if let Some(reserved) = self.table.seat_reserved_for(joiner.player) {
            return Ok(reserved);
        }
        let played = self.table.participant(joiner.player).and_then(|participant| participant.seat);
        let is_open = |seat: &Seat| self.table.seats.get(seat.index()).is_some_and(|state| state.occupant.is_open());
        let asked = joiner.seat.or(played.filter(is_open).map(|seat| seat.0.into()));
        let wanted = self.table.is_waiting() || !joiner.only_waiting;
        let seat = self.pick_seat(asked, |occupant| wanted && occupant.is_open())?;
        match played {
            Some(own) if own != seat => Err(Refusal::new(
                ErrorReason::HeldAnotherSeat,
                format!("you have played seat {} of this match, so that is the only one you may take", own.0),
            )),
            _ => Ok(seat),
        }
    }

    /// The seat asked for, or else the lowest free one.
    pub fn pick_seat(&self, asked: Option<u32>, is_free: impl Fn(Occupant) -> bool) -> Result<Seat> {
        let count = self.table.seats.len();
        if let Some(asked) = asked.filter(|&asked| asked as usize >= count) {
            return Err(Refusal::invalid(format!("there is no seat {asked}; this table has seats 0 to {}", count - 1))
                .about("seat"));
        }
        let being_merged = self.table.successor().is_some();
        let lowest = (self.table.find_seat(&is_free).filter(|_| !being_merged))
            .ok_or_else(|| Refusal::new(ErrorReason::MatchFull, "no seat is open; watch, or choose another table"))?;
        match asked.map(|asked| Seat(asked as u8)) {
            Some(seat) if !is_free(self.table.seat(seat).occupant) => Err(Refusal::new(
                ErrorReason::SeatTaken,
                format!("seat {} is taken; ask for seat {}, or leave seat unset", seat.0, lowest.0),
            )),
            asked => Ok(asked.unwrap_or(lowest)),
        }
    }

    /// Enters a player among the participants.
    fn enrol(&mut self, joiner: &Joiner, seat: Option<Seat>) -> ParticipantId {
        let skill = (self.table.settings.rated || self.table.origin == Origin::Quick).then_some(joiner.skill);
        if let Some(known) = self.participant_mut(joiner.player) {
            (known.skill, known.seat, known.invited_back) = (skill, seat, false);
            // A studio's player can be deleted and come back under the same id.
            known.name.get_or_insert_with(|| joiner.name.clone());
            return known.id;
        }
        let mut id = ParticipantId(self.context.tag);
        while id.0 == 0 || self.table.participants.iter().any(|other| other.id == id) {
            id.0 = id.0.wrapping_add(1);
        }
        let (player, name) = (joiner.player, Some(joiner.name.clone()));
        self.table.participants.push(Participant { id, player, name, skill, seat, departures: 0, invited_back: false });
        id
    }
}
