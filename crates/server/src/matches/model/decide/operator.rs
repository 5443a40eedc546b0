//! What the studio's backend and staff may do to a match: start one with its seats filled, and end one.

use parlor_engine::Seat;
use parlor_proto::v1::{self as pb, ErrorReason};

use super::draft::{Draft, aborted};
use crate::base::refusal::{Refusal, Result};
use crate::matches::model::command::Joiner;

impl Draft<'_> {
    /// The table's bots sit already. A table that is open has been arranged by an earlier try.
    pub fn arrange(&mut self, joiners: &[(Seat, Joiner)]) -> Result<()> {
        if self.table.is_opened() {
            return Ok(());
        }
        for (seat, joiner) in joiners {
            self.sit_down(joiner, *seat);
        }
        self.start()
    }

    pub fn end_by_operator(&mut self, places: &[u32]) -> Result<()> {
        let outcome = pb::Outcome { places: places.to_vec(), ..aborted(pb::EndReason::Operator) };
        if self.table.outcome() == Some(&outcome) {
            return Ok(());
        }
        if self.table.is_over() {
            return Err(Refusal::new(ErrorReason::MatchOver, "the match has ended already, and its result stands"));
        }
        if !places.is_empty() {
            if self.table.is_waiting() {
                let sentence = "the match has not started, so it can have no result; leave places empty to close it";
                return Err(Refusal::new(ErrorReason::MatchNotRunning, sentence));
            }
            check_places(places, self.table.seats.len())?;
        }
        self.end(outcome, None);
        Ok(())
    }
}

fn check_places(places: &[u32], seats: usize) -> Result<()> {
    if places.len() != seats {
        let sentence =
            format!("places has {} entries, but the match has {seats} seats; give one for each", places.len());
        return Err(Refusal::invalid(sentence).about("places"));
    }
    let due = |place: u32| 1 + places.iter().filter(|&&other| other < place).count();
    match places.iter().enumerate().find(|&(_, &place)| place as usize != due(place)) {
        Some((seat, &place)) => Err(Refusal::invalid(format!(
            "places[{seat}] is {place} where {} is due: the winner has 1, and equals share a place, as in 1, 1, 3",
            due(place)
        ))
        .about("places")),
        None => Ok(()),
    }
}
