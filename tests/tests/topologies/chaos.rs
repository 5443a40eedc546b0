//! A short run of what `make chaos` does at length. It checks the history, and leaves the timing to the long run.

use futures_util::future::join_all;
use parlor_tests::chaos::Fault::{
    CrashPrimary, CutConnections, DropReplies, FlushScripts, FreezeRedis, IsolateParlor, KillParlor, KillPostgres,
    MoveSlots, OrderFailover, RestartRedis, SplitPrimary,
};
use parlor_tests::chaos::{Plan, Setup, run};

#[tokio::test(flavor = "multi_thread")]
async fn no_move_is_lost_or_doubled_through_faults() {
    let plans = [
        (Setup::Single, vec![KillParlor, RestartRedis, DropReplies, CutConnections, FlushScripts, FreezeRedis]),
        (Setup::Sentinel, vec![OrderFailover, KillPostgres, DropReplies, SplitPrimary]),
        (Setup::Cluster, vec![CrashPrimary, MoveSlots, IsolateParlor]),
    ]
    .map(|(setup, deck)| Plan {
        setup,
        min_replicas: 1,
        seed: 1,
        tables: 6,
        faults: deck.len(),
        deck,
        overlap: 1.0,
        skew: 0,
        release: None,
        moves: 100,
    });
    for (plan, report) in plans.iter().zip(join_all(plans.iter().map(|plan| run(plan, |_| {}))).await) {
        assert!(report.violations.is_empty(), "{}\n{:?}\n{report}", report.logs, plan.setup);
        assert!(report.matches > 0 && report.deliveries > report.moves && report.webhooks > 0, "{report}");
    }
}
