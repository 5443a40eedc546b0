//! The game within a replay, from `Started` on.

use anyhow::{Context, Result, ensure};
use parlor_engine::{FairChance, Seat, SeatSet, Viewer};
use parlor_games::{Detail, GameError, Rules, Sight, Step, seats_in_play};
use parlor_proto::v1::{self, DrawChange, EndReason, Outcome};

use super::difference::same_value;

pub struct Play<'a> {
    rules: &'a dyn Rules,
    step: Step,
    pub chance: FairChance,
    pub seats: Vec<v1::Seat>,
    /// Those who want a draw now.
    draw_offers: SeatSet,
    /// What would be the reason if the game were over now.
    last_step: EndReason,
}

impl<'a> Play<'a> {
    pub fn start(
        rules: &'a dyn Rules,
        seats: &[v1::Seat],
        recorded: Option<&v1::GameOptions>,
        mut chance: FairChance,
    ) -> Result<Self> {
        let (game, count) = (rules.description()?, seats.len());
        let fitting = u8::try_from(count).ok().filter(|count| game.seats.contains(count));
        let count = fitting.with_context(|| format!("{} is not played with {count} seats", game.title))?;
        let options = rules.options(recorded, count)?;
        if !rules.version().is_empty() {
            same_value("match.options", recorded, &options)?;
        }
        let step = rules.start(count, &options, &mut chance)?;
        Ok(Self { rules, step, chance, seats: seats.to_vec(), draw_offers: SeatSet::NONE, last_step: EndReason::Rules })
    }

    pub fn seat(&self, number: u32) -> Result<Seat> {
        let seat = u8::try_from(number).ok().map(Seat).filter(|seat| seat.index() < self.seats.len());
        seat.with_context(|| format!("the table has no seat {number}"))
    }

    pub fn to_move(&self) -> SeatSet {
        self.step.to_move
    }

    pub fn view(&self, viewer: Viewer) -> Result<v1::GameView> {
        let position = self.rules.show(&self.step.game, Sight { viewer, detail: Detail::View, over: false })?;
        Ok(position.view.unwrap_or_default())
    }

    /// The result, once the game is over by its rules.
    pub fn outcome(&self) -> Option<Outcome> {
        let places = self.step.places.clone()?;
        Some(Outcome { places, reason: self.last_step.into(), scores: self.step.scores.clone() })
    }

    pub fn make(&mut self, moved: &v1::Moved) -> Result<()> {
        let (number, seat) = (moved.seat, self.seat(moved.seat)?);
        ensure!(self.to_move().contains(seat), "seat {number} moves out of turn");
        let chosen = moved.r#move.as_ref().context("its move is missing; only ExportMatch shows every move")?;
        let (step, made) = match self.rules.play(&self.step.game, seat, chosen, &mut self.chance) {
            Err(GameError::Fault(fault)) => Err(fault).context(format!("the game fails on seat {number}'s move"))?,
            played => played.with_context(|| format!("seat {number}'s move is against the rules"))?,
        };
        (self.step, self.last_step) = (step, EndReason::Rules);
        if !self.draw_offers.contains(seat) {
            self.draw_offers = SeatSet::NONE;
        }
        same_value("moved.effect", moved.effect.as_ref(), &made.effect)
    }

    /// Takes out one seat, or several whose time ran out together.
    pub fn forfeit(&mut self, together: &[&v1::Forfeited]) -> Result<()> {
        let mut seats = Vec::new();
        for forfeited in together {
            let (number, seat) = (forfeited.seat, self.seat(forfeited.seat)?);
            let on_the_clock = forfeited.timed_out && self.to_move().contains(seat);
            let able = !seats.contains(&seat) && (on_the_clock || self.can_forfeit(seat)?);
            ensure!(able, "seat {number} forfeits with nothing left to play");
            ensure!(on_the_clock || together.len() == 1, "seat {number} runs out of time, but is not to move");
            self.seats[seat.index()].forfeited = true;
            seats.push(seat);
        }
        self.step = self.rules.forfeit(&self.step.game, seats.into_iter().collect(), &mut self.chance)?;
        self.last_step = EndReason::Forfeit;
        Ok(())
    }

    /// Follows what the event's own seat did, so that no seat can be listed without having agreed.
    pub fn change_draw_offers(&mut self, changed: &v1::DrawOffersChanged) -> Result<()> {
        let seat = self.seat(changed.seat)?;
        self.draw_offers = match changed.change() {
            DrawChange::Offered => {
                ensure!(self.seats[seat.index()].bot() == v1::BotLevel::Unspecified, "a bot agrees to a draw");
                self.draw_offers.with(seat)
            }
            DrawChange::Withdrawn => self.draw_offers.without(seat),
            DrawChange::Declined | DrawChange::Lapsed | DrawChange::Unspecified => SeatSet::NONE,
        };
        let (listed, due): (_, Vec<u32>) =
            (&changed.draw_offers, self.draw_offers.iter().map(|seat| seat.0.into()).collect());
        ensure!(*listed == due, "drawOffers is {listed:?}, but the replay gives {due:?}");
        Ok(())
    }

    /// The result of a draw, if every seat in play has agreed to one.
    pub fn agreed_draw(&self) -> Result<Outcome> {
        let places = self.rules.places_if_drawn(&self.step.game)?.unwrap_or_default();
        let in_play = seats_in_play(&places, |seat| self.seats.get(seat.index()).is_none_or(|seat| seat.forfeited));
        ensure!(
            in_play.len() >= 2 && in_play == self.draw_offers,
            "the match ends by agreement, but not all seats in play agreed"
        );
        Ok(Outcome { places, reason: EndReason::Agreement.into(), scores: Vec::new() })
    }

    /// A server lets a player leave even if the game fails to answer this.
    fn can_forfeit(&self, seat: Seat) -> Result<bool> {
        match self.rules.can_forfeit(&self.step.game, seat) {
            Err(GameError::Fault(_)) => Ok(true),
            answer => Ok(answer?),
        }
    }
}
