//! Draws by agreement.

use parlor_engine::{Seat, SeatSet};
use parlor_games::seats_in_play;
use parlor_proto::v1::{self as pb, DrawChange, ErrorReason};

use super::draft::Draft;
use crate::base::ids::PlayerId;
use crate::base::refusal::{Refusal, Result};
use crate::matches::model::draw_offers::DrawOffers;
use crate::matches::model::event::EventKind;

impl Draft<'_> {
    pub fn offer_draw(&mut self, by: PlayerId, seen: u32) -> Result<()> {
        let seat = self.seat_of(by)?;
        if self.table.outcome().is_some_and(|outcome| outcome.reason() == pb::EndReason::Agreement) {
            return Ok(());
        }
        let in_play = self.check_draw_call(seat, seen)?;
        let mut offers = self.table.draw_offers.unwrap_or_default();
        if offers.agreed.contains(seat) {
            return Ok(());
        }
        if in_play.len() < 2 {
            return Err(Refusal::new(ErrorReason::NotEnoughPlayers, "no other seat is in play, so there is no draw"));
        }
        let (is_new, settles) = (offers.agreed.is_empty(), offers.agreed.with(seat) == in_play);
        if !settles && (offers.withdrawn.contains(seat) || (is_new && offers.offered.contains(seat))) {
            let sentence = "you have offered a draw since your last move; offer again after your next one";
            return Err(Refusal::new(ErrorReason::LimitReached, sentence));
        }
        // Offers must not be a way to reach the limit on events, which would abort the match.
        if !settles && self.next_sequence() + 2 * SeatSet::CAPACITY as u32 >= self.context.policy.max_events {
            return Err(Refusal::new(ErrorReason::LimitReached, "the match has too few events left for an offer"));
        }
        offers.agreed = offers.agreed.with(seat);
        if is_new {
            offers.offered = offers.offered.with(seat);
        }
        self.change_offers(offers, seat, DrawChange::Offered);
        Ok(())
    }

    pub fn decline_draw(&mut self, by: PlayerId, seen: u32) -> Result<()> {
        let seat = self.seat_of(by)?;
        self.check_draw_call(seat, seen)?;
        let offers = self.table.draw_offers.unwrap_or_default();
        if offers.agreed.contains(seat) {
            let (agreed, withdrawn) = (offers.agreed.without(seat), offers.withdrawn.with(seat));
            self.change_offers(DrawOffers { agreed, withdrawn, ..offers }, seat, DrawChange::Withdrawn);
        } else if !offers.agreed.is_empty() {
            self.change_offers(DrawOffers { agreed: SeatSet::NONE, ..offers }, seat, DrawChange::Declined);
        }
        Ok(())
    }

    /// Gives the seats in play, of which `seat` must be one.
    fn check_draw_call(&self, seat: Seat, seen: u32) -> Result<SeatSet> {
        let last_move = self.table.seats.iter().map(|state| state.last_move).max().unwrap_or(0);
        if seen > self.table.head.sequence {
            let sentence = format!("the match's history has no event {seen}; start again from a snapshot");
            return Err(Refusal::new(ErrorReason::HistoryChanged, sentence));
        }
        if seen != 0 && last_move > seen {
            let sentence =
                format!("you were at event {seen}, but event {last_move} is a move; catch up and decide again");
            return Err(Refusal::new(ErrorReason::StaleSequence, sentence));
        }
        self.require_running()?;
        let (_, in_play) = self.if_drawn()?;
        if !in_play.is_empty() && !in_play.contains(seat) {
            return Err(Refusal::new(ErrorReason::NothingToForfeit, "your seat is out of play, so its result stands"));
        }
        Ok(in_play)
    }

    /// The places that a draw would give, and the seats that have to agree to it. Both are empty in a game without draws.
    fn if_drawn(&self) -> Result<(Vec<u32>, SeatSet)> {
        let (table, game) = (&self.table, self.table.saved_game()?);
        let places = table.ask(|rules| rules.places_if_drawn(&game))?.unwrap_or_default();
        let in_play =
            seats_in_play(&places, |seat| table.seats.get(seat.index()).is_none_or(|it| it.occupant.has_forfeited()));
        Ok((places, in_play))
    }

    /// After a move, its seat may offer again, and the offers that it has not agreed to lapse.
    pub fn answer_draw_by_moving(&mut self, seat: Seat) {
        let Some(DrawOffers { agreed, offered, withdrawn }) = self.table.draw_offers else { return };
        let offers = DrawOffers { agreed, offered: offered.without(seat), withdrawn: withdrawn.without(seat) };
        self.table.draw_offers = Some(offers);
        if !agreed.is_empty() && !agreed.contains(seat) {
            self.change_offers(DrawOffers { agreed: SeatSet::NONE, ..offers }, seat, DrawChange::Lapsed);
        }
    }

    /// Drops the offers of people who are out of play, and ends the match if all who are left agree.
    pub fn settle_draw(&mut self) -> Result<()> {
        if self.table.agreed_to_draw().is_empty() || self.events.is_empty() {
            return Ok(());
        }
        let (places, in_play) = self.if_drawn()?;
        for seat in self.table.agreed_to_draw().iter() {
            let stands = in_play.contains(seat) && self.table.seat(seat).occupant.is_playing();
            if let Some(offers) = self.table.draw_offers.filter(|_| !stands) {
                self.change_offers(
                    DrawOffers { agreed: offers.agreed.without(seat), ..offers },
                    seat,
                    DrawChange::Withdrawn,
                );
            }
        }
        if in_play.len() >= 2 && self.table.agreed_to_draw() == in_play {
            self.end(pb::Outcome { places, reason: pb::EndReason::Agreement.into(), scores: Vec::new() }, None);
        }
        Ok(())
    }

    fn change_offers(&mut self, offers: DrawOffers, seat: Seat, change: DrawChange) {
        self.table.draw_offers = Some(offers);
        self.emit(EventKind::DrawOffersChanged { seat, change, agreed: offers.agreed });
    }
}
