//! The operator's settings for the archive.

use std::time::Duration;

use crate::base::flags::duration;
use crate::base::secrets::Secret;

#[derive(Clone, clap::Args)]
#[group(id = "archive")]
#[command(next_help_heading = "Archive")]
pub(crate) struct Settings {
    /// Move ended matches to this PostgreSQL database: postgres://USER:PASSWORD@HOST:PORT/DATABASE. For TLS, add
    /// ?sslmode=verify-full, and &sslrootcert=FILE for an authority of your own
    #[arg(long, env = "PARLOR_ARCHIVE_URL", value_name = "URL", value_parser = Secret::parse, hide_env_values = true)]
    pub(super) archive_url: Option<Secret>,

    /// PostgreSQL's password, in place of the URL's. It needs no escaping
    #[arg(long, env = "PARLOR_ARCHIVE_PASSWORD", value_name = "PASSWORD", value_parser = Secret::parse)]
    #[arg(hide_env_values = true, allow_hyphen_values = true)]
    pub(super) archive_password: Option<Secret>,

    /// How long a match stays in the store after its end
    #[arg(long, env = "PARLOR_ARCHIVE_AFTER", value_name = "DURATION", default_value = "10m", value_parser = duration)]
    pub(super) archive_after: Duration,

    /// The most connections that one replica opens to PostgreSQL
    #[arg(long, env = "PARLOR_ARCHIVE_CONNECTIONS", value_name = "N", default_value_t = 8)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1_000))]
    pub(super) archive_connections: u16,
}
