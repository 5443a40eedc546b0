//! Chooses what goes wrong next: a fault from a shuffled deck or a step of the upgrade, and perhaps a second fault.

use std::collections::VecDeque;

use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;

use super::rig::{REPLICAS, Stage};
use super::{Fault, Plan};

/// The faults of one round.
pub(super) struct Hand {
    pub first: Fault,
    /// It begins during the first.
    pub second: Option<Fault>,
    /// The Parlor replica that the first strikes, if any.
    pub replica: usize,
    /// The stage at which that replica comes back, if this is a step of the upgrade.
    pub upgrade: Option<Stage>,
}

impl Hand {
    pub fn faults(&self) -> impl Iterator<Item = Fault> {
        [self.first].into_iter().chain(self.second)
    }
}

pub(super) struct Dealer<'a> {
    plan: &'a Plan,
    deck: Vec<Fault>,
    /// What is left of the upgrade.
    steps: VecDeque<(Stage, usize)>,
    /// How many faults have come since its last step.
    since_step: usize,
}

impl<'a> Dealer<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let stages = [Stage::Upgraded, Stage::Equipped, Stage::Complete].into_iter().filter(|_| plan.release.is_some());
        let steps = stages.flat_map(|stage| (0..REPLICAS).map(move |replica| (stage, replica))).collect();
        Self { plan, deck: Vec::new(), steps, since_step: 0 }
    }

    /// `stage` is the one that every replica has reached.
    pub fn deal(&mut self, stage: Stage, random: &mut StdRng) -> Hand {
        if self.deck.is_empty() {
            self.deck.clone_from(&self.plan.deck);
            self.deck.shuffle(random);
        }
        // Nothing would notice it yet.
        self.deck.retain(|&fault| fault != Fault::KillPostgres || stage >= Stage::Equipped);
        // The release is there for about a tenth of the run, and the later steps follow each other closely.
        let pause = if stage == Stage::Release { self.plan.faults / 30 } else { 1 };
        let step = self.steps.pop_front_if(|_| self.since_step >= pause || self.deck.is_empty());
        let (first, replica) = match step {
            // One of the three dies with its work half done, for the others to finish.
            Some((_, replica)) => (if replica == 1 { Fault::KillParlor } else { Fault::DrainParlor }, replica),
            None => (self.deck.pop().expect("the plan has faults"), random.random_range(0..REPLICAS)),
        };
        let partner = self.deck.iter().rposition(|&second| first.admits(second));
        let second = partner.filter(|_| random.random_bool(self.plan.overlap)).map(|at| self.deck.remove(at));
        let hand = Hand { first, second, replica, upgrade: step.map(|(stage, _)| stage) };
        self.since_step = if step.is_some() { 0 } else { self.since_step + hand.faults().count() };
        hand
    }
}
