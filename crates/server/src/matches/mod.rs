//! Matches.

/// The operator's settings for matches.
#[derive(Clone, Debug, clap::Args)]
#[group(id = "matches")]
pub struct Settings {}
