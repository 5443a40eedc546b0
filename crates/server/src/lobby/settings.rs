//! The operator's settings for the lobby.

use parlor_proto::v1::{self as pb, ErrorReason};

use crate::base::refusal::{Refusal, Result};

#[derive(Clone, clap::Args)]
#[group(id = "lobby")]
#[command(next_help_heading = "Matches")]
pub(crate) struct Settings {
    /// Which tables players may open themselves. The admin API can arrange any
    #[arg(long, env = "PARLOR_CLIENT_TABLES", value_enum, ignore_case = true, default_value = "all")]
    pub(super) client_tables: ClientTables,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum ClientTables {
    All,
    Unrated,
    None,
}

impl ClientTables {
    pub(super) fn allow(self, rated: bool) -> Result<()> {
        let sentence = match self {
            Self::None => "players open no tables on this server; its studio arranges the matches",
            Self::Unrated if rated => "players open no rated tables on this server; open an unrated one",
            Self::All | Self::Unrated => return Ok(()),
        };
        Err(Refusal::new(ErrorReason::TablesDisabled, sentence))
    }
}

impl From<ClientTables> for pb::ClientTables {
    fn from(allowed: ClientTables) -> Self {
        match allowed {
            ClientTables::All => Self::Unspecified,
            ClientTables::Unrated => Self::Unrated,
            ClientTables::None => Self::None,
        }
    }
}
