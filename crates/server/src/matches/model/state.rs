//! A match as it stands, and the questions that can be asked of it.

use std::collections::BTreeMap;

use bytes::Bytes;
use parlor_engine::{Seat, SeatSet};
use parlor_games::{GameError, Rules, Saved};
use parlor_proto::v1 as pb;

use super::announcement::Announcement;
use super::draw_offers::DrawOffers;
use super::event::{Event, EventId};
use super::invite_code::InviteCode;
use super::seat::{Bank, Occupant, Participant, SeatState, Turn};
use crate::base::clock::Millis;
use crate::base::ids::{MatchId, PlayerId};
use crate::base::outages::Outages;
use crate::base::refusal::{Refusal, Result};
use crate::games::GameVersion;

/// A match, with its secrets. As `match` is a keyword, a value of this type is called `table`.
#[derive(Clone, PartialEq)]
pub(crate) struct Match {
    pub id: MatchId,
    /// The version of the game that it was opened with.
    pub rules: GameVersion,
    /// What all its packed games share, once it has started.
    pub game_base: Bytes,
    pub options: pb::GameOptions,
    /// With every default filled in.
    pub settings: pb::TableSettings,
    pub origin: Origin,
    pub phase: Phase,
    /// Its last event.
    pub head: EventId,
    pub created: Millis,
    /// When it was created, started, last played in, or ended. Retention counts from here.
    pub active: Millis,
    /// It is past its retention, and is deleted once nothing else refers to it.
    pub expired: bool,
    pub seed: [u8; 32],
    /// How many random numbers have been drawn from the seed.
    pub draws: u64,
    pub invite_code: InviteCode,
    pub seats: Vec<SeatState>,
    pub participants: Vec<Participant>,
    pub invited: Vec<PlayerId>,
    /// Those whom the host has removed, and who have not sat down since.
    pub removed: Vec<PlayerId>,
    /// `None` until the first offer.
    pub draw_offers: Option<DrawOffers>,
    pub outbox: Outbox,
    /// Until when one replica has the next bot move to itself.
    pub bot_lease: Option<Millis>,
    pub labels: Labels,
    /// By seat, once a rated match has been counted.
    pub rating_changes: Vec<i32>,
}

/// The backend's notes on a match that it arranged.
pub(crate) type Labels = BTreeMap<String, String>;

/// How a table came to be opened.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Created,
    Quick,
    RematchOf(MatchId),
}

/// Where a match is in its life. A `game` is the game's packed state.
#[derive(Clone, PartialEq)]
pub(crate) enum Phase {
    Waiting {
        merging_into: Option<MatchId>,
    },
    Running {
        game: Bytes,
    },
    /// Over, after it had started.
    Ended {
        game: Bytes,
        outcome: pb::Outcome,
        rematch: Option<MatchId>,
    },
    /// Over, without ever starting.
    Closed {
        outcome: pb::Outcome,
        merged_into: Option<MatchId>,
    },
}

/// The follow-ups that a match's commits have left to do in other records.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Outbox {
    /// Those whose open matches or rating have yet to be brought up to date.
    pub players: Vec<PlayerId>,
    /// The match that this is the rematch of has yet to point here, or to stop doing so if this never started.
    pub link_rematch: bool,
    /// Rises with each addition, so that work on an older state does not count as done.
    pub round: u32,
    /// Each is cleared by itself, whatever the round.
    pub announcements: Vec<Announcement>,
}

impl Outbox {
    pub fn is_empty(&self) -> bool {
        self.players.is_empty() && !self.link_rematch && self.announcements.is_empty()
    }
}

impl Match {
    /// False for a table that is being opened, and so is not stored yet.
    pub fn is_opened(&self) -> bool {
        self.head.sequence != 0
    }

    pub fn is_waiting(&self) -> bool {
        matches!(self.phase, Phase::Waiting { .. })
    }

    pub fn is_running(&self) -> bool {
        matches!(self.phase, Phase::Running { .. })
    }

    pub fn is_over(&self) -> bool {
        self.outcome().is_some()
    }

    /// Whether it waits in a quick-match queue.
    pub fn is_queued(&self) -> bool {
        self.origin == Origin::Quick && self.is_waiting()
    }

    /// Whether it waits, and takes the seat of a player who has gone: that player would not notice the start in time.
    pub fn seats_need_keeping(&self) -> bool {
        const SLOW: Millis = 60 * 60_000;
        match self.origin {
            _ if !self.is_waiting() => false,
            Origin::Created => false,
            Origin::Quick => self.turn_time().is_none_or(|time| time < SLOW),
            Origin::RematchOf(_) => self.turn_time().into_iter().chain(self.bank_time()).any(|time| time < SLOW),
        }
    }

    /// Whether it has a result that may not be in all its players' ratings yet.
    pub fn awaits_ratings(&self) -> bool {
        self.settings.rated && self.is_over() && self.rating_changes.is_empty() && !self.outbox.players.is_empty()
    }

    pub fn watch_code(&self) -> InviteCode {
        InviteCode::for_watching(self.id, &self.seed)
    }

    /// The seats that want a draw now.
    pub fn agreed_to_draw(&self) -> SeatSet {
        self.draw_offers.unwrap_or_default().agreed
    }

    /// The people who hold a seat, unless they are deleted.
    pub fn seated(&self) -> impl Iterator<Item = (Seat, PlayerId)> {
        self.numbered_seats().filter_map(|(seat, state)| {
            Some((seat, self.person(state.occupant).filter(|person| person.name.is_some())?.player))
        })
    }

    pub fn state(&self) -> pb::MatchState {
        match self.outcome() {
            None if self.is_waiting() => pb::MatchState::Waiting,
            None => pb::MatchState::Running,
            Some(outcome) if outcome.places.is_empty() => pb::MatchState::Aborted,
            Some(_) => pb::MatchState::Finished,
        }
    }

    pub fn outcome(&self) -> Option<&pb::Outcome> {
        match &self.phase {
            Phase::Ended { outcome, .. } | Phase::Closed { outcome, .. } => Some(outcome),
            Phase::Waiting { .. } | Phase::Running { .. } => None,
        }
    }

    /// The packed game, once it has started.
    pub fn game(&self) -> Option<&Bytes> {
        match &self.phase {
            Phase::Running { game } | Phase::Ended { game, .. } => Some(game),
            Phase::Waiting { .. } | Phase::Closed { .. } => None,
        }
    }

    /// Where its players go on to: the rematch, or the quick table that it merges into.
    pub fn successor(&self) -> Option<MatchId> {
        match self.phase {
            Phase::Waiting { merging_into: next }
            | Phase::Ended { rematch: next, .. }
            | Phase::Closed { merged_into: next, .. } => next,
            Phase::Running { .. } => None,
        }
    }

    /// A packed game of this match, as its rules take it.
    pub fn saved(&self, packed: &Bytes) -> Saved {
        Saved { base: self.game_base.clone(), packed: packed.clone() }
    }

    /// The present game of a match that has started.
    pub fn saved_game(&self) -> Result<Saved> {
        self.game().map(|packed| self.saved(packed)).ok_or_else(|| Refusal::corrupt(self.id.key()))
    }

    pub fn ask<T>(&self, question: impl FnOnce(&dyn Rules) -> std::result::Result<T, GameError>) -> Result<T> {
        self.rules.ask(Some(self.id), question)
    }

    pub fn numbered_seats(&self) -> impl Iterator<Item = (Seat, &SeatState)> {
        (0..).map(Seat).zip(&self.seats)
    }

    pub fn find_seat(&self, mut test: impl FnMut(Occupant) -> bool) -> Option<Seat> {
        self.numbered_seats().find(|(_, state)| test(state.occupant)).map(|(seat, _)| seat)
    }

    /// A seat that this table gave out.
    pub fn seat(&self, seat: Seat) -> &SeatState {
        &self.seats[seat.index()]
    }

    pub fn participant(&self, player: PlayerId) -> Option<&Participant> {
        self.participants.iter().find(|participant| participant.player == player)
    }

    /// The participant that an occupant is, unless that is a bot or nobody.
    pub fn person(&self, occupant: Occupant) -> Option<&Participant> {
        let id = occupant.person()?;
        self.participants.iter().find(|participant| participant.id == id)
    }

    /// The seat that a player holds now.
    pub fn seat_of(&self, player: PlayerId) -> Option<Seat> {
        let id = self.participant(player)?.id;
        self.find_seat(|occupant| occupant.person() == Some(id))
    }

    /// The seat that a player held just after `event`.
    pub fn seat_at(&self, player: PlayerId, event: &Event) -> Option<Seat> {
        let id = self.participant(player)?.id;
        let index = event.people.iter().position(|&person| person == Some(id))?;
        Some(Seat(index as u8))
    }

    pub fn seat_reserved_for(&self, player: PlayerId) -> Option<Seat> {
        self.find_seat(|occupant| occupant == Occupant::Reserved(Some(player)))
    }

    pub fn host(&self) -> Option<&Participant> {
        self.person(self.seat(self.find_seat(Occupant::is_host)?).occupant)
    }

    /// The earliest time at which a seat can time out.
    pub fn deadline(&self) -> Option<Millis> {
        self.seats.iter().filter_map(SeatState::deadline).min()
    }

    /// The player who has yet to make the decision that began for `seat` with event `since`.
    pub fn awaited(&self, seat: Seat, since: u32) -> Option<PlayerId> {
        let state =
            self.seats.get(seat.index()).filter(|state| state.person_turn().is_some_and(|turn| turn.since == since))?;
        Some(self.person(state.occupant)?.player)
    }

    /// A decision that a bot has to make now.
    pub fn bot_turn(&self) -> Option<(Seat, Turn)> {
        self.numbered_seats().find_map(|(seat, state)| Some((seat, state.bot_turn()?)))
    }

    /// The time for each decision, if there is a clock.
    pub fn turn_time(&self) -> Option<Millis> {
        millis(self.settings.turn_timeout)
    }

    /// What each bank begins with, if there are banks.
    pub fn bank_time(&self) -> Option<Millis> {
        millis(self.settings.time_bank)
    }

    pub fn increment(&self) -> Millis {
        millis(self.settings.increment).unwrap_or(0)
    }

    /// What each seat's bank holds; empty without banks.
    pub fn banks(&self) -> Vec<Millis> {
        self.seats.iter().filter_map(|state| Some(state.bank?.left)).collect()
    }

    pub fn banks_time(&self) -> Option<Millis> {
        Some(self.seats.first()?.bank?.as_of)
    }

    /// Gives the running clocks their grace for outages. Every read and every decision does this first, so the
    /// deadline that is shown is the one that counts.
    pub fn extend_clocks(&mut self, outages: &Outages) {
        let (time, is_running) = (self.turn_time().unwrap_or(0), self.is_running());
        for state in self.seats.iter_mut().filter(|_| is_running) {
            if let Some(deadline) = state.turn.as_mut().and_then(|turn| turn.deadline.as_mut()) {
                *deadline = outages.extend(*deadline, time);
            }
            if let Some(bank) = state.bank {
                let (left, as_of) = outages.skip(bank.left, bank.as_of, state.person_turn().is_some());
                state.bank = Some(Bank { left, as_of });
            }
        }
    }
}

/// `None` for zero too.
fn millis(time: Option<prost_types::Duration>) -> Option<Millis> {
    let millis = Millis::from(time?.seconds as u32) * 1000 + Millis::from(time?.nanos as u32) / 1_000_000;
    (millis != 0).then_some(millis)
}
