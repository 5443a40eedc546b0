//! Plays matches through three replicas while things break, records what every client sent and saw, and checks that.
//!
//! [`workload`] opens tables and [`viewer`] sits at them, [`dealer`] chooses each [`fault`] and [`rig`] does it,
//! [`pace`] times the recovery, and [`check`] judges each match's [`history`], and what [`webhooks`] told of it.

mod background;
mod check;
mod dealer;
mod fault;
mod history;
mod line;
mod pace;
mod report;
mod retry;
mod rig;
mod sociable;
mod viewer;
mod webhooks;
mod workload;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parlor_testbed::until;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use tokio::task::JoinSet;

pub use self::background::BackgroundPlay;
use self::dealer::Dealer;
pub use self::fault::{Fault, Setup};
pub use self::report::{Report, Round};
use self::rig::{Rig, Stage};
use self::workload::Workload;
use crate::{Mood, Receiver};

const LONGEST_CALM: Duration = Duration::from_secs(3);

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
    /// The chance, from 0 to 1, that a second fault begins during one that admits it.
    pub overlap: f64,
    /// One replica's clock is so many seconds ahead, and another's as many behind.
    pub skew: u8,
    /// A build of the release, on which the replicas start. The run goes on until they are upgraded.
    pub release: Option<PathBuf>,
    /// The run goes on until there have been this many faults.
    pub faults: usize,
    /// It also goes on until this many moves have been acknowledged.
    pub moves: u64,
}

/// Carries a plan out. `progress` gets a line for each round of faults. The run ends early at the first violation.
pub async fn run(plan: &Plan, progress: impl Fn(&str)) -> Report {
    let mut random = StdRng::seed_from_u64(plan.seed);
    let receiver = Receiver::start(Mood::WELL).await;
    let mut rig = Rig::start(plan, &receiver).await;
    let workload = Arc::new(Workload::new(rig.anonymous()));
    if rig.stage() == Stage::Complete {
        workload.use_all_features();
    }
    let tables: JoinSet<_> = (0..plan.tables).map(|n| workload.clone().keep_table(n, random.random())).collect();

    let (rounds, moves_with_release) = tokio::select! {
        dealt = deal_faults(plan, &mut rig, &workload, &mut random, progress) => dealt,
        never = webhooks::upset(&receiver, plan.seed) => never,
    };

    workload.wind_down();
    tables.join_all().await;
    let untold = webhooks::audit(&receiver, &workload.announced()).await;
    let unarchived = if workload.is_sound() { rig.await_archive(workload.ended()).await } else { None };
    let mut report = Report { rounds, moves_with_release, ..workload.audit().await };
    report.violations.extend(untold.into_iter().chain(unarchived).chain(rig.casualties()));
    report.webhooks = receiver.hooks().iter().filter(|hook| hook.accepted).count();
    report.refused_webhooks = receiver.hooks().len() - report.webhooks;
    if !report.violations.is_empty() {
        report.logs = rig.logs();
    }
    report
}

/// Gives the rounds, and how many moves were made until the release had gone.
async fn deal_faults(
    plan: &Plan,
    rig: &mut Rig,
    workload: &Workload,
    random: &mut StdRng,
    progress: impl Fn(&str),
) -> (Vec<Round>, u64) {
    let (mut dealer, pace) = (Dealer::new(plan), &workload.pace);
    let (mut rounds, mut dealt, mut moves_with_release) = (Vec::new(), 0, 0);
    while (dealt < plan.faults || pace.moves() < plan.moves || rig.stage() < Stage::Complete) && workload.is_sound() {
        let hand = dealer.deal(rig.stage(), random);
        tokio::time::sleep(Duration::from_millis(random.random_range(500..1500))).await;
        // Play is quickest between faults. So if the moves are behind the plan, they get a while to catch up.
        let due = plan.moves.min(plan.moves * dealt as u64 / plan.faults.max(1) as u64);
        let caught_up = until("the moves have caught up", || async { pace.moves() >= due });
        if rig.stage() > Stage::Release {
            let _ = tokio::time::timeout(LONGEST_CALM, caught_up).await;
        }
        until("play is under way", || async { pace.is_lively() || !workload.is_sound() }).await;
        let mut broken = rig.inflict(&hand, random).await;
        broken.outages.drain(..).for_each(|outage| workload.note_outage(outage));
        broken.violations.drain(..).for_each(|violation| workload.note_violation(violation));
        let (faults, resume): (Vec<_>, _) = (hand.faults().collect(), pace.resumption().await);
        dealt += faults.len();
        let step = hand.upgrade.map(|stage| format!(", replica {} to {stage:?}", hand.replica)).unwrap_or_default();
        progress(&format!("{faults:?}{step}, resumed in {resume:.2?}; {dealt} faults, {} moves", pace.moves()));
        rounds.push(Round { faults, overlapped: broken.overlapped, resume });
        if rig.stage() == Stage::Release {
            moves_with_release = pace.moves();
        }
        rig.mend(&hand, broken).await;
        if rig.stage() == Stage::Complete {
            workload.use_all_features();
        }
    }
    (rounds, moves_with_release)
}
