//! Logs, traces and metrics.

mod logs;
mod process;
mod prometheus;
mod traces;

pub use logs::Telemetry;
pub(crate) use process::open_files_limit;
pub(crate) use prometheus::Exporter;
pub(crate) use traces::{call_span, record_outcome};
