//! Plays a record again by the rules and the revealed seed, and stops at the first thing that differs.

use std::fmt;

use anyhow::{Context, Result, bail, ensure};
use parlor_engine::{FairChance, Seat, Viewer, commitment};
use parlor_games::{AnyGame, AnyState};
use parlor_proto::v1::event::Kind;
use parlor_proto::v1::{self, EndReason, Event, ExportMatchResponse, Fairness, Match, MatchState, Outcome};

use super::difference::same;

const LONGEST_ENTROPY: usize = 32;

/// What a sound record held.
pub struct Checked {
    pub commitment: [u8; 32],
    title: &'static str,
    moves: u32,
    draws: u64,
    outcome: Outcome,
}

impl fmt::Display for Checked {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { title, moves, draws, outcome, .. } = self;
        write!(formatter, "{title}, {moves} moves and {draws} draws, ")?;
        match outcome.reason() {
            EndReason::Abandoned => write!(formatter, "abandoned"),
            EndReason::MoveLimit => write!(formatter, "stopped at the move limit"),
            _ => write!(formatter, "places {:?}", outcome.places),
        }
    }
}

/// Checks a whole record.
pub fn check(record: &ExportMatchResponse) -> Result<Checked> {
    let table = record.r#match.as_ref().context("the record holds no match")?;
    let game = parlor_games::find(&table.game_id)
        .with_context(|| format!("the game `{}` needs a newer parlor, or is misspelt", table.game_id))?;
    let fairness = table.fairness.as_ref().filter(|fairness| !fairness.seed.is_empty());
    let fairness = fairness.context("the match shows no seed; export it once it is over")?;
    let commitment = commitment(&fairness.seed);
    ensure!(fairness.commitment == commitment, "the seed does not match the commitment");
    ensure!(fairness.seed.len() == 32, "the seed has {} bytes, not 32", fairness.seed.len());

    let mut replay = Replay { game, table, fairness, play: None, moves: 0, outcome: None };
    for (number, event) in (1..).zip(&record.events) {
        ensure!(event.sequence == number, "event {number} is missing: event {} stands in its place", event.sequence);
        replay.step(event).with_context(|| format!("event {number}"))?;
    }
    let count = record.events.len();
    let outcome =
        replay.outcome.take().with_context(|| format!("the record stops at event {count}, before its end"))?;
    ensure!(table.sequence as usize == count, "match.sequence is {}, but there are {count} events", table.sequence);
    replay.check_snapshot(&outcome)?;
    let draws = replay.play.map_or(0, |play| play.chance.drawn());
    Ok(Checked { commitment, title: game.title(), moves: replay.moves, draws, outcome })
}

struct Replay<'a> {
    game: &'static dyn AnyGame,
    table: &'a Match,
    fairness: &'a Fairness,
    play: Option<Play>,
    moves: u32,
    outcome: Option<Outcome>,
}

/// The game, from `Started` on.
struct Play {
    state: Box<dyn AnyState>,
    chance: FairChance,
    seats: Vec<v1::Seat>,
    /// What would be the reason if the game were over now.
    last_step: EndReason,
}

impl Replay<'_> {
    fn step(&mut self, event: &Event) -> Result<()> {
        ensure!(self.outcome.is_none(), "it follows the end of the match");
        match (&event.kind, &mut self.play) {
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
            (Some(Kind::Forfeited(forfeited)), Some(play)) => play.forfeit(forfeited.seat)?,
            (Some(Kind::Moved(_) | Kind::Forfeited(_)), None) => bail!("a seat acts before the start"),
            (Some(Kind::Ended(ended)), _) => self.outcome = Some(self.end(ended)?),
            (None, _) => bail!("it is of no kind that this version knows; check its spelling, or use a newer parlor"),
        }
        self.check_position(event.position.as_ref())
    }

    fn start(&self, started: &v1::Started) -> Result<Play> {
        let frozen = Fairness { seed: Vec::new(), ..self.fairness.clone() };
        let shown = started.fairness.clone().map(|shown| Fairness { seed: Vec::new(), ..shown });
        same("started.fairness", shown.as_ref(), "the match", &frozen)?;
        let (entropies, count) = (&self.fairness.entropies, started.seats.len());
        ensure!(entropies.len() == count, "there are {} entropies for {count} seats", entropies.len());
        ensure!(entropies.iter().all(|given| given.len() <= LONGEST_ENTROPY), "an entropy is longer than 32 bytes");
        let seats = u8::try_from(count).ok().filter(|seats| self.game.seats().contains(seats));
        let seats = seats.with_context(|| format!("{} is not played with {count} seats", self.game.title()))?;

        let mut chance = FairChance::new(&self.fairness.seed, entropies.iter().map(Vec::as_slice), 0);
        let state = self.game.start(seats, &self.game.options(self.table.options.as_ref())?, &mut chance)?;
        Ok(Play { state, chance, seats: started.seats.clone(), last_step: EndReason::Rules })
    }

    fn end(&self, ended: &v1::Ended) -> Result<Outcome> {
        same("ended.fairness", ended.fairness.as_ref(), "the match", self.fairness)?;
        let claimed = ended.outcome.as_ref().map(Outcome::reason).unwrap_or_default();
        let (places, reason) = match self.play.as_ref().and_then(|play| Some((play.state.places()?, play.last_step))) {
            Some(result) => result,
            None if matches!(claimed, EndReason::Abandoned | EndReason::MoveLimit) => (Vec::new(), claimed),
            None => bail!("the match ends with a result, but by the rules the game is not over"),
        };
        let outcome = Outcome { places, reason: reason.into(), ..Outcome::default() };
        same("ended.outcome", ended.outcome.as_ref(), "the replay", &outcome)?;
        Ok(outcome)
    }

    fn check_position(&self, position: Option<&v1::Position>) -> Result<()> {
        let (recorded, view) = position.map_or((&[][..], None), |at| (&at.seats_to_move, at.view.as_ref()));
        let running = self.play.as_ref().filter(|_| self.outcome.is_none());
        let due: Vec<u32> =
            running.iter().flat_map(|play| play.state.to_move().iter()).map(|seat| seat.0.into()).collect();
        ensure!(recorded == due, "position.seatsToMove is {recorded:?}, but the replay gives {due:?}");
        match (view, &self.play) {
            (Some(_), Some(play)) => same("position.view", view, "the replay", &play.state.view(Viewer::Referee)),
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
        if *view == play.state.view(own) {
            return Ok(());
        }
        same("match.position.view", Some(view), "the replay", &play.state.view(Viewer::Referee))
    }
}

impl Play {
    fn seat(&self, number: u32) -> Result<Seat> {
        let seat = u8::try_from(number).ok().map(Seat).filter(|seat| seat.index() < self.seats.len());
        seat.with_context(|| format!("the table has no seat {number}"))
    }

    fn make(&mut self, moved: &v1::Moved) -> Result<()> {
        let seat = self.seat(moved.seat)?;
        ensure!(self.state.to_move().contains(seat), "seat {} moves out of turn", moved.seat);
        let made = moved.r#move.as_ref().context("its move is missing; only ExportMatch shows every move")?;
        let played = self.state.play(seat, made, &mut self.chance);
        let played = played.with_context(|| format!("seat {}'s move is against the rules", moved.seat))?;
        self.last_step = EndReason::Rules;
        same("moved.effect", moved.effect.as_ref(), "the replay", &played.effect)
    }

    fn forfeit(&mut self, number: u32) -> Result<()> {
        let seat = self.seat(number)?;
        ensure!(self.state.can_forfeit(seat), "seat {number} forfeits with nothing left to play");
        self.state.forfeit(seat);
        self.seats[seat.index()].forfeited = true;
        self.last_step = EndReason::Forfeit;
        Ok(())
    }
}
