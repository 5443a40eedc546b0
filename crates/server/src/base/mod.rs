//! What every other module builds on. Nothing here knows a feature.

pub(crate) mod cache;
pub(crate) mod clock;
pub(crate) mod descriptors;
pub(crate) mod error;
pub(crate) mod flags;
pub(crate) mod format;
pub(crate) mod ids;
pub(crate) mod limiter;
pub(crate) mod locks;
pub(crate) mod outages;
pub(crate) mod paging;
pub(crate) mod records;
pub(crate) mod refusal;
pub(crate) mod secrets;
pub(crate) mod telemetry;
pub(crate) mod text;
pub(crate) mod text_file;
