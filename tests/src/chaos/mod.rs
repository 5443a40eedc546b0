//! Plays matches through three replicas while things break, records what every client sent and saw, and checks that.
//!
//! [`workload`] opens tables and [`viewer`] sits at them, [`rig`] breaks things, [`pace`] times the recovery, and
//! [`check`] judges each match's [`history`], and what [`webhooks`] told of it.

mod background;
mod check;
mod history;
mod pace;
mod report;
mod retry;
mod rig;
mod sociable;
mod viewer;
mod webhooks;
mod workload;

use std::sync::Arc;
use std::time::Duration;

use parlor_testbed::until;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use tokio::task::JoinSet;

pub use self::background::BackgroundPlay;
pub use self::report::Report;
use self::rig::Rig;
pub use self::rig::{Fault, Setup};
use self::workload::Workload;
use crate::{Launch, Mood, Receiver};

/// What to run.
#[derive(Clone, Debug)]
pub struct Plan {
    /// Where the data is kept.
    pub setup: Setup,
    /// `--redis-min-replicas`, on the set-ups that have replicas.
    pub min_replicas: u32,
    /// Fixes the tables, the choices and the order of faults, though not their timing or the server's dice.
    pub seed: u64,
    /// How many matches are played at once.
    pub tables: usize,
    /// The faults to deal from: each comes once before any comes again.
    pub deck: Vec<Fault>,
    /// The run goes on until there have been this many faults.
    pub faults: usize,
    /// It also goes on until this many moves have been acknowledged.
    pub moves: u64,
}

/// Carries a plan out. `progress` gets a line for each fault. The run ends early at the first violation.
pub async fn run(plan: &Plan, progress: impl Fn(&str)) -> Report {
    let mut random = StdRng::seed_from_u64(plan.seed);
    let receiver = Receiver::start(Mood::WELL).await;
    let launch = receiver.hearing(Launch::new().flag("--webhook-timeout", "1s"));
    let mut rig = Rig::start(plan.setup, plan.min_replicas, launch).await;
    let workload = Arc::new(Workload::new(rig.anonymous()));
    let tables: JoinSet<_> = (0..plan.tables).map(|n| workload.clone().keep_table(n, random.random())).collect();

    let resumes = tokio::select! {
        resumes = deal_faults(plan, &mut rig, &workload, &mut random, progress) => resumes,
        never = webhooks::upset(&receiver, plan.seed) => never,
    };

    workload.wind_down();
    tables.join_all().await;
    let untold = webhooks::audit(&receiver, &workload.ended()).await;
    let unarchived = if workload.is_sound() { rig.await_archive(workload.ended().len()).await } else { None };
    let mut report = Report { resumes, ..workload.audit().await };
    report.violations.extend(untold.into_iter().chain(unarchived).chain(rig.casualties()));
    report.webhooks = receiver.hooks().iter().filter(|hook| hook.accepted).count();
    report.refused_webhooks = receiver.hooks().len() - report.webhooks;
    if !report.violations.is_empty() {
        report.logs = rig.logs();
    }
    report
}

/// Gives each fault, and how long play took to resume after it.
async fn deal_faults(
    plan: &Plan,
    rig: &mut Rig,
    workload: &Workload,
    random: &mut StdRng,
    progress: impl Fn(&str),
) -> Vec<(Fault, Duration)> {
    let (mut resumes, mut deck) = (Vec::new(), Vec::new());
    while (resumes.len() < plan.faults || workload.pace.moves() < plan.moves) && workload.is_sound() {
        if deck.is_empty() {
            deck.clone_from(&plan.deck);
            deck.shuffle(random);
        }
        let Some(fault) = deck.pop() else { break };
        tokio::time::sleep(Duration::from_millis(random.random_range(500..1500))).await;
        until("play is under way", || async { workload.pace.is_lively() || !workload.is_sound() }).await;
        let broken = rig.inflict(fault, random).await;
        broken.outage.iter().for_each(|outage| workload.note_outage(outage.clone()));
        let resume = workload.pace.resumption().await;
        progress(&format!("{:?}: {fault:?}, resumed in {resume:.2?}, {} moves", plan.setup, workload.pace.moves()));
        resumes.push((fault, resume));
        rig.mend(broken).await;
    }
    resumes
}
