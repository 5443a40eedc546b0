//! `make chaos`: the long run of faults, in a part for each durable set-up and seed.

use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use clap::Parser;
use parlor_tests::chaos::{self, Fault, Plan, Report, Round, Setup};
use tokio::runtime::Runtime;

/// Plays matches through three Parlor replicas while things break, and checks what every client sent and saw.
#[derive(Parser)]
struct Arguments {
    /// The set-ups to run.
    #[arg(long, value_delimiter = ',', default_value = "single,sentinel,cluster")]
    setups: Vec<Setup>,
    /// The fewest acknowledged moves in each part.
    #[arg(long, default_value_t = 34_000)]
    moves: u64,
    /// The fewest faults in each part.
    #[arg(long, default_value_t = 36)]
    faults: usize,
    /// Only these kinds of fault.
    #[arg(long, value_delimiter = ',')]
    only: Vec<Fault>,
    /// How many matches are played at once.
    #[arg(long, default_value_t = 21, value_parser = clap::value_parser!(u16).range(1..=1000))]
    tables: u16,
    /// Parlor's --redis-min-replicas. With 0, failovers lose moves, and the run should fail.
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(0..=1))]
    min_replicas: u32,
    /// The chance, in percent, that a second fault begins during one that admits it.
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u8).range(0..=100))]
    overlap: u8,
    /// One replica's clock is so many seconds ahead, and another's as many behind. It needs libfaketime, on Linux.
    #[arg(long, default_value_t = 3)]
    skew: u8,
    /// A build of the release. Each part starts on it, and is upgraded in mid-play.
    #[arg(long)]
    release: Option<PathBuf>,
    /// Starts on this build, even with --release.
    #[arg(long)]
    no_upgrade: bool,
    /// Fixes the tables, the players' choices and the order of faults. Each seed makes a part on each set-up.
    #[arg(long, value_delimiter = ',', default_value = "1")]
    seed: Vec<u64>,
    /// Runs all parts at once. As they wait through most faults, that is much quicker.
    #[arg(long)]
    side_by_side: bool,
    /// The seconds that play may take to resume. Raise it where parts compete for the cores.
    #[arg(long, default_value_t = 2)]
    resume_limit: u64,
}

#[derive(Default)]
struct Totals {
    moves: u64,
    faults: usize,
    overlaps: usize,
    violations: usize,
    slow: usize,
    unfinished: usize,
}

fn main() -> anyhow::Result<ExitCode> {
    let (arguments, began) = (Arguments::parse(), Instant::now());
    let (plans, runtime, mut totals) = (arguments.plans()?, Runtime::new()?, Totals::default());
    for batch in plans.chunks(if arguments.side_by_side { plans.len() } else { 1 }) {
        // Each has a thread of its own, so that a part which panics leaves the others to finish.
        let reports: Vec<_> = thread::scope(|scope| {
            let run = |plan| runtime.block_on(chaos::run(plan, |line| eprintln!("{}: {line}", name(plan))));
            let parts: Vec<_> = batch.iter().map(|plan| scope.spawn(move || run(plan))).collect();
            parts.into_iter().map(|part| part.join().ok()).collect()
        });
        reports.iter().flatten().for_each(|report| eprint!("{}", report.logs));
        for (plan, report) in batch.iter().zip(reports) {
            println!("\n{}", name(plan));
            totals.add(report, Duration::from_secs(arguments.resume_limit));
        }
    }
    let Totals { moves, faults, overlaps, violations, slow, unfinished } = totals;
    println!(
        "\nTotal: {moves} acknowledged moves, {faults} faults ({overlaps} began during another), {violations} \
         violations, {slow} slow resumptions, {unfinished} unfinished parts, in {} s",
        began.elapsed().as_secs()
    );
    Ok(if violations + slow + unfinished == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn name(plan: &Plan) -> String {
    format!("{:?}, seed {}", plan.setup, plan.seed)
}

impl Arguments {
    fn plans(&self) -> anyhow::Result<Vec<Plan>> {
        let Self { moves, faults, min_replicas, skew, .. } = *self;
        let release = self.release.as_ref().filter(|_| !self.no_upgrade);
        let release = release.map(|path| path.canonicalize().context("cannot find --release")).transpose()?;
        let (tables, overlap, mut plans) = (self.tables.into(), f64::from(self.overlap) / 100.0, Vec::new());
        for &setup in &self.setups {
            let mut deck = setup.faults();
            deck.retain(|fault| self.only.is_empty() || self.only.contains(fault));
            ensure!(!deck.is_empty(), "none of these faults can happen to {setup:?}; leave it out of --setups");
            for &seed in &self.seed {
                let (deck, release) = (deck.clone(), release.clone());
                plans.push(Plan { setup, min_replicas, seed, tables, deck, overlap, skew, release, faults, moves });
            }
        }
        Ok(plans)
    }
}

impl Totals {
    /// Prints a part's report, and counts it.
    fn add(&mut self, report: Option<Report>, resume_limit: Duration) {
        let Some(report) = report else {
            self.unfinished += 1;
            return println!("Unfinished: see its panic above");
        };
        println!("{report}");
        self.moves += report.moves;
        self.faults += report.faults();
        self.overlaps += report.overlaps();
        self.violations += report.violations.len();
        for Round { faults, resume, .. } in report.rounds {
            let limit = resume_limit + faults.iter().map(|fault| fault.time_to_notice()).max().unwrap_or_default();
            if resume > limit {
                println!("  Slow: play took {resume:.2?} to resume after {faults:?}, and may take {limit:?}");
                self.slow += 1;
            }
        }
    }
}
