//! Plays a record again by the rules and the revealed seed, and stops at the first thing that differs.

use std::fmt;

use anyhow::{Context, Result, bail, ensure};
use parlor_engine::{FairChance, Viewer, commitment};
use parlor_games::Rules;
use parlor_proto::v1::event::Kind;
use parlor_proto::v1::{self, EndReason, Event, ExportMatchResponse, Fairness, Match, MatchState, Outcome};

use super::difference::{same, same_value};
use super::play::Play;
use crate::terminal::{counted, plain};

const LONGEST_ENTROPY: usize = 32;

/// What a sound record held.
pub struct Checked {
    pub commitment: [u8; 32],
    title: String,
    moves: u32,
    draws: u64,
    outcome: Outcome,
}

impl fmt::Display for Checked {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { title, moves, draws, outcome, .. } = self;
        write!(formatter, "{title}, {} and {}, ", counted(*moves, "move", "moves"), counted(*draws, "draw", "draws"))?;
        match outcome.reason() {
            EndReason::Abandoned => write!(formatter, "abandoned"),
            EndReason::MoveLimit => write!(formatter, "stopped at the move limit"),
            EndReason::GameFault => write!(formatter, "stopped by a fault of the game"),
            EndReason::Operator if outcome.places.is_empty() => write!(formatter, "ended by the operator"),
            EndReason::Operator => write!(formatter, "ended by the operator, who gave places {:?}", outcome.places),
            EndReason::Agreement => write!(formatter, "ended by agreement, places {:?}", outcome.places),
            _ if outcome.scores.is_empty() => write!(formatter, "places {:?}", outcome.places),
            _ => {
                let scores: Vec<_> = outcome.scores.iter().map(f64::to_string).collect();
                write!(formatter, "places {:?}, scores [{}]", outcome.places, scores.join(", "))
            }
        }
    }
}

/// The commitment of a match that is over, if its seed keeps it. This needs no rules.
pub fn revealed_commitment(table: &Match) -> Result<[u8; 32]> {
    let fairness = table.fairness.as_ref().filter(|fairness| !fairness.seed.is_empty());
    let fairness = fairness.context("the match shows no seed; export it once it is over")?;
    let commitment = commitment(&fairness.seed);
    ensure!(fairness.commitment == commitment, "the seed does not match the commitment");
    ensure!(fairness.seed.len() == 32, "the seed has {} bytes, not 32", fairness.seed.len());
    Ok(commitment)
}

/// Checks a whole record, by the rules that its match names.
pub fn check(record: &ExportMatchResponse, rules: &dyn Rules) -> Result<Checked> {
    let table = record.r#match.as_ref().context("the record holds no match")?;
    let commitment = revealed_commitment(table)?;
    let fairness = &table.fairness.clone().unwrap_or_default();

    let mut replay = Replay { rules, table, fairness, play: None, moves: 0, outcome: None };
    let mut numbers = 1..;
    for events in record.events.chunk_by(timed_out_together) {
        for (index, (event, number)) in events.iter().zip(&mut numbers).enumerate() {
            let sequence = event.sequence;
            ensure!(sequence == number, "event {number} is missing: event {sequence} stands in its place");
            let stepped = if index == 0 { replay.step(events) } else { Ok(()) };
            let checked = stepped.and_then(|()| replay.check_position(event.position.as_ref()));
            checked.with_context(|| format!("event {number}"))?;
        }
    }
    let count = record.events.len();
    let outcome =
        replay.outcome.take().with_context(|| format!("the record stops at event {count}, before its end"))?;
    ensure!(table.sequence as usize == count, "match.sequence is {}, but there are {count} events", table.sequence);
    replay.check_snapshot(&outcome)?;
    let draws = replay.play.map_or(0, |play| play.chance.drawn());
    Ok(Checked { commitment, title: plain(&rules.description()?.title), moves: replay.moves, draws, outcome })
}

/// Such events are one step of the game, and each has the position after them all.
fn timed_out_together(one: &Event, next: &Event) -> bool {
    let timed_out = |event| forfeit_in(event).is_some_and(|forfeited| forfeited.timed_out);
    timed_out(one) && timed_out(next) && one.tag == next.tag && one.tag != 0
}

fn forfeit_in(event: &Event) -> Option<&v1::Forfeited> {
    if let Some(Kind::Forfeited(forfeited)) = &event.kind { Some(forfeited) } else { None }
}

struct Replay<'a> {
    rules: &'a dyn Rules,
    table: &'a Match,
    fairness: &'a Fairness,
    play: Option<Play<'a>>,
    moves: u32,
    outcome: Option<Outcome>,
}

impl<'a> Replay<'a> {
    /// `events` are one event, or the forfeits of seats that timed out together.
    fn step(&mut self, events: &[Event]) -> Result<()> {
        ensure!(self.outcome.is_none(), "it follows the end of the match");
        match (&events[0].kind, &mut self.play) {
            (Some(Kind::SeatChanged(_)), None) => {}
            (Some(Kind::SeatChanged(changed)), Some(play)) => {
                let seat = play.seat(changed.seat)?;
                let forfeited = play.seats[seat.index()].forfeited;
                play.seats[seat.index()] = v1::Seat { forfeited, ..changed.holder.clone().unwrap_or_default() };
            }
            (Some(Kind::Started(started)), None) => self.play = Some(self.start(started)?),
            (Some(Kind::Started(_)), Some(_)) => bail!("the match starts a second time"),
            (Some(Kind::Moved(moved)), Some(play)) => {
                play.make(moved)?;
                self.moves += 1;
            }
            (Some(Kind::Forfeited(_)), Some(play)) => {
                play.forfeit(&events.iter().filter_map(forfeit_in).collect::<Vec<_>>())?
            }
            (Some(Kind::DrawOffersChanged(changed)), Some(play)) => play.change_draw_offers(changed)?,
            (Some(Kind::Moved(_) | Kind::Forfeited(_) | Kind::DrawOffersChanged(_)), None) => {
                bail!("a seat acts before the start")
            }
            (Some(Kind::Ended(ended)), _) => self.outcome = Some(self.end(ended)?),
            (None, _) => bail!("it is of no kind that this version knows; check its spelling, or use a newer parlor"),
        }
        Ok(())
    }

    fn start(&self, started: &v1::Started) -> Result<Play<'a>> {
        let frozen = Fairness { seed: Vec::new(), ..self.fairness.clone() };
        let shown = started.fairness.clone().map(|shown| Fairness { seed: Vec::new(), ..shown });
        same("started.fairness", shown.as_ref(), "the match", &frozen)?;
        let (entropies, count) = (&self.fairness.entropies, started.seats.len());
        ensure!(entropies.len() == count, "there are {} entropies for {count} seats", entropies.len());
        ensure!(entropies.iter().all(|given| given.len() <= LONGEST_ENTROPY), "an entropy is longer than 32 bytes");
        let chance = FairChance::new(&self.fairness.seed, entropies.iter().map(Vec::as_slice), 0);
        Play::start(self.rules, &started.seats, self.table.options.as_ref(), chance)
    }

    fn end(&self, ended: &v1::Ended) -> Result<Outcome> {
        same("ended.fairness", ended.fairness.as_ref(), "the match", self.fairness)?;
        let claimed = ended.outcome.as_ref().map(Outcome::reason).unwrap_or_default();
        let is_abort = matches!(claimed, EndReason::Abandoned | EndReason::MoveLimit)
            || (claimed == EndReason::GameFault && !self.is_built_in());
        let outcome = match self.play.as_ref().and_then(Play::outcome) {
            Some(outcome) => outcome,
            None if is_abort => Outcome { reason: claimed.into(), ..Outcome::default() },
            None if claimed == EndReason::Agreement => {
                self.play.as_ref().context("a draw is agreed before the start")?.agreed_draw()?
            }
            // The record shows that the rules did not give these places.
            None if claimed == EndReason::Operator => {
                let places = ended.outcome.iter().flat_map(|outcome| outcome.places.clone()).collect::<Vec<_>>();
                let seats = self.play.as_ref().map_or(0, |play| play.seats.len());
                ensure!(
                    places.is_empty() || places.len() == seats,
                    "there are {} places for {seats} seats",
                    places.len()
                );
                Outcome { places, reason: claimed.into(), ..Outcome::default() }
            }
            None => bail!("the match ends with a result, but by the rules the game is not over"),
        };
        same("ended.outcome", ended.outcome.as_ref(), "the replay", &outcome)?;
        Ok(outcome)
    }

    fn check_position(&self, position: Option<&v1::Position>) -> Result<()> {
        let (recorded, view) = position.map_or((&[][..], None), |at| (&at.seats_to_move, at.view.as_ref()));
        let running = self.play.as_ref().filter(|_| self.outcome.is_none());
        let due: Vec<u32> = running.iter().flat_map(|play| play.to_move().iter()).map(|seat| seat.0.into()).collect();
        ensure!(recorded == due, "position.seatsToMove is {recorded:?}, but the replay gives {due:?}");
        match (view, &self.play) {
            (Some(_), Some(play)) => same_value("position.view", view, &play.view(Viewer::Referee)?),
            (Some(_), None) => bail!("it shows a board before the start"),
            (None, _) => Ok(()),
        }
    }

    /// The snapshot must tell the same story as the events.
    fn check_snapshot(&self, outcome: &Outcome) -> Result<()> {
        let table = self.table;
        same("match.outcome", table.outcome.as_ref(), "the replay", outcome)?;
        let state = if outcome.places.is_empty() { MatchState::Aborted } else { MatchState::Finished };
        ensure!(table.state() == state, "match.state is not {}, as the replay gives", state.as_str_name());
        let Some(play) = &self.play else { return Ok(()) };

        let holders = |seats: &[v1::Seat]| -> Vec<_> {
            seats.iter().map(|seat| (seat.player_id.clone(), seat.bot, seat.forfeited)).collect()
        };
        ensure!(holders(&table.seats) == holders(&play.seats), "match.seats differs from what the events tell");
        let Some(view) = table.position.as_ref().and_then(|position| position.view.as_ref()) else { return Ok(()) };
        let own = table.your_seat.map_or(Ok(Viewer::Spectator), |seat| play.seat(seat).map(Viewer::Seat))?;
        if self.is_built_in() && *view == play.view(own)? {
            return Ok(());
        }
        same_value("match.position.view", Some(view), &play.view(Viewer::Referee)?)
    }

    fn is_built_in(&self) -> bool {
        self.rules.version().is_empty()
    }
}
