//! The process's logs, and the subscriber that traces hang from.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::io::{IsTerminal, stderr};
use std::panic::PanicHookInfo;

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{Layer, fmt};

use super::call_ids::with_call_ids;
use super::settings::{LogFormat, LogLevel, Observability};
use super::traces::Traces;
use crate::base::error::{Cause, Error};

/// The logs and traces of a process that is a Parlor server and nothing else. A program with a `tracing` subscriber
/// of its own does without this.
#[derive(Debug)]
pub struct Telemetry {
    traces: Option<Traces>,
}

impl Telemetry {
    pub(crate) fn install(settings: &Observability) -> Result<Self, Error> {
        let level = match settings.log_level {
            LogLevel::Error => Level::ERROR,
            LogLevel::Warn => Level::WARN,
            LogLevel::Info => Level::INFO,
            LogLevel::Debug => Level::DEBUG,
            LogLevel::Trace => Level::TRACE,
        };
        // Libraries never get below warnings: their debug output shows headers and commands, and so secrets.
        let filter = Targets::new().with_target("parlor", level).with_default(level.min(Level::WARN));

        // A failed write has nowhere to be reported.
        let lines = fmt::layer().with_writer(stderr).with_target(false).log_internal_errors(false);
        let lines = match settings.log_format {
            LogFormat::Text => lines.with_ansi(wants_colour()).boxed(),
            LogFormat::Json => lines.json().flatten_event(true).with_span_list(false).boxed(),
        };
        let mut warning = None;
        let traces = Traces::start(settings.otlp_endpoint.clone(), &mut warning)?;
        let subscriber = tracing_subscriber::registry().with(lines).with(traces.as_ref().map(Traces::layer));
        subscriber.with(filter).try_init().map_err(|error| Cause::Telemetry(error.to_string()))?;
        parlor_custom::native::set_panic_hook(log_panic);
        if let Some(warning) = warning {
            tracing::warn!("no traces are sent: {warning}");
        }
        Ok(Self { traces })
    }

    /// Sends the traces that are still waiting, for a second at most.
    pub async fn flush(self) {
        if let Some(traces) = self.traces {
            traces.flush().await;
        }
    }
}

fn wants_colour() -> bool {
    stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// As a log line, it has the call's ids, and does not break a JSON log.
fn log_panic(panic: &PanicHookInfo<'_>) {
    let backtrace = Some(Backtrace::capture()).filter(|trace| trace.status() == BacktraceStatus::Captured);
    with_call_ids(|| {
        tracing::error!(
            cause = panic.payload_as_str(),
            at = panic.location().map(tracing::field::display),
            backtrace = backtrace.map(tracing::field::display),
            "panic"
        );
    });
}
