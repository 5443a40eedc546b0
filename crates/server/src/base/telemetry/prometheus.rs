//! Keeps the process's metrics, and renders them for Prometheus.

use std::sync::LazyLock;
use std::time::SystemTime;

use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};

use super::process;
use crate::base::error::{Cause, Error};

/// Every histogram is of seconds, from a call on one machine to a timer that is badly late.
const BUCKETS: [f64; 16] =
    [0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0];

/// The labels of `parlor_background_errors_total`. docs/observability.md says what each is.
const BACKGROUND_TASKS: &str = "match open_matches queue idempotency_key player username throttle scheduler claim_due \
    uptime retention bot follow_up feed unreadable_record jwks redis_connection redis_subscription redis_due_queue \
    embedded_writer accept tls_reload games_dir game_threads trace_export webhook audit revocations gauges \
    presence chat inbox report archive archive_erasure clock";

/// A process has one recorder, however many servers it starts.
static RECORDER: LazyLock<Result<PrometheusHandle, String>> = LazyLock::new(|| {
    let recorder = PrometheusBuilder::new().set_buckets(&BUCKETS).and_then(PrometheusBuilder::install_recorder);
    recorder.inspect(|_| describe()).map_err(|error| error.to_string())
});

#[derive(Clone)]
pub(crate) struct Prometheus {
    recorder: PrometheusHandle,
    started: SystemTime,
}

impl Prometheus {
    /// Call it before anything takes a metric's handle: one taken earlier records nothing.
    pub fn install() -> Result<Self, Error> {
        Ok(Self { recorder: RECORDER.clone().map_err(Cause::Telemetry)?, started: SystemTime::now() })
    }

    /// Sorts the histograms' samples into buckets.
    pub fn upkeep(&self) {
        self.recorder.run_upkeep();
    }

    pub fn scrape(&self) -> String {
        let mut scrape = self.recorder.render();
        process::render(&mut scrape, self.started);
        scrape
    }
}

fn describe() {
    use metrics::{describe_counter, describe_gauge, describe_histogram};
    describe_counter!("parlor_calls_total", "Calls answered and streams opened, by method and gRPC code.");
    describe_histogram!("parlor_call_seconds", "Time to answer a call or open a stream.");
    describe_gauge!("parlor_open_streams", "Open streams.");
    describe_gauge!("parlor_connections", "Open connections.");
    describe_gauge!("parlor_ready", "1 while the replica is ready.");
    describe_histogram!("parlor_store_seconds", "Time of a store operation.");
    describe_counter!("parlor_store_conflicts_total", "Commits that lost a race.");
    describe_counter!("parlor_store_errors_total", "Store operations that failed.");
    describe_gauge!("parlor_store_subscriptions", "Records that this replica is subscribed to.");
    describe_counter!("parlor_matches_started_total", "Matches started.");
    describe_counter!("parlor_matches_ended_total", "Matches ended.");
    describe_gauge!("parlor_running_matches", "Matches that are being played, in the whole service.");
    describe_gauge!("parlor_waiting_tables", "Tables that have not started, in the whole service.");
    describe_counter!("parlor_moves_total", "Moves committed.");
    describe_histogram!("parlor_timer_lag_seconds", "How late timed work was taken up.");
    describe_counter!("parlor_bot_decisions_total", "Moves that bots have thought about.");
    describe_gauge!("parlor_bot_queue", "Bot decisions that wait for a thread.");
    describe_counter!("parlor_game_faults_total", "Calls into a studio's game that failed.");
    describe_counter!("parlor_game_loads_total", "Versions of game files that were put in force.");
    describe_gauge!("parlor_game_files_refused", "Game files that cannot be used as they stand.");
    describe_counter!("parlor_redactions_total", "Events rendered for a viewer.");
    describe_counter!("parlor_feed_events_total", "Events that reached this replica for its streams.");
    describe_gauge!("parlor_webhook_backlog", "Webhooks that wait to be delivered, in the whole service.");
    describe_gauge!("parlor_webhook_failed", "Webhooks that are no longer tried, in the whole service.");
    describe_gauge!("parlor_webhook_oldest_seconds", "Age of the oldest webhook that waits.");
    describe_counter!("parlor_webhook_attempts_total", "Tries to deliver a webhook, by result.");
    describe_counter!("parlor_webhook_dropped_total", "Webhooks dropped from a backlog over its limit, by type.");
    describe_histogram!("parlor_webhook_seconds", "Time of a try to deliver a webhook.");
    describe_gauge!("parlor_archive_up", "1 while this replica reaches the archive.");
    describe_gauge!("parlor_archive_backlog", "Ended matches that are due for the archive, in the whole service.");
    describe_gauge!("parlor_archive_oldest_seconds", "How long the first of them has been due.");
    describe_counter!("parlor_archived_matches_total", "Matches moved to the archive.");
    describe_histogram!("parlor_archive_seconds", "Time of a statement in the archive.");
    describe_counter!(
        "parlor_archive_errors_total",
        "Statements that failed, or were not sent as the archive is away."
    );
    describe_counter!("parlor_admin_wrong_keys_total", "Admin calls with a wrong key.");
    describe_counter!("parlor_background_errors_total", "Errors of work that no caller waits for, by task.");

    // An alert on a series that does not exist yet misses its first change.
    for task in BACKGROUND_TASKS.split_whitespace() {
        metrics::counter!("parlor_background_errors_total", "task" => task).increment(0);
    }
    metrics::counter!("parlor_store_conflicts_total").increment(0);
    metrics::counter!("parlor_store_errors_total").increment(0);
    metrics::counter!("parlor_redactions_total").increment(0);
    metrics::counter!("parlor_feed_events_total").increment(0);
    metrics::gauge!("parlor_store_subscriptions").set(0);
    metrics::counter!("parlor_bot_decisions_total").increment(0);
    metrics::gauge!("parlor_bot_queue").set(0);
    metrics::counter!("parlor_game_loads_total").increment(0);
    metrics::gauge!("parlor_game_files_refused").set(0);
    drop(metrics::histogram!("parlor_timer_lag_seconds"));
}
