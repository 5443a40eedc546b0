//! `make chaos`: the long run of faults, on each durable set-up in turn.

use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use parlor_tests::chaos::{self, Fault, Plan, Setup};

const RESUME_LIMIT: Duration = Duration::from_secs(2);

/// Plays matches through three Parlor replicas while things break, and checks what every client sent and saw.
#[derive(Parser)]
struct Arguments {
    /// The set-ups to run.
    #[arg(long, value_delimiter = ',', default_value = "single,sentinel,cluster")]
    setups: Vec<Setup>,
    /// The fewest acknowledged moves on each set-up.
    #[arg(long, default_value_t = 34_000)]
    moves: u64,
    /// The fewest faults on each set-up.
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
    /// Fixes the tables, the players' choices and the order of faults.
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

#[tokio::main]
async fn main() -> ExitCode {
    let Arguments { setups, moves, faults, only, tables, min_replicas, seed } = Arguments::parse();
    let mut passed = true;
    for setup in setups {
        let deck: Vec<_> = setup.faults().into_iter().filter(|fault| only.is_empty() || only.contains(fault)).collect();
        if deck.is_empty() {
            println!("\n{setup:?}: none of these faults can happen to it; leave it out of --setups");
            return ExitCode::FAILURE;
        }
        let plan = Plan { setup, min_replicas, seed, tables: tables.into(), deck, faults, moves };
        let report = chaos::run(&plan, |line| eprintln!("{line}")).await;
        eprint!("{}", report.logs);
        println!("\n{setup:?}, seed {seed}\n{report}");
        passed &= report.violations.is_empty();
        for (fault, resume) in report.resumes {
            // Nothing comes back after that fault: Parlor has to notice the silence first, which takes up to 2.5 s.
            let limit =
                if fault == Fault::MuteSubscribers { RESUME_LIMIT + Duration::from_millis(2500) } else { RESUME_LIMIT };
            if resume > limit {
                println!("  Slow: play took {resume:.2?} to resume after {fault:?}, and may take {limit:?}");
                passed = false;
            }
        }
    }
    if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
