//! Assembles the settings that each module owns. The comments on their fields are the text of `--help` and of
//! docs/settings.md.

use std::fmt;
use std::net::SocketAddr;
use std::path::PathBuf;

use clap::{Args, FromArgMatches};
use parlor_custom::Console;

use crate::base::error::Error;
use crate::base::telemetry::{Observability, Telemetry};
use crate::edge::{self, Limits, Network};
use crate::storage::Storage;
use crate::{admin, archive, chat, games, lobby, matches, players, webhooks};

/// A server's settings: the flags of `parlor serve`. Parse them with clap, or start from [`Settings::embedded`].
#[derive(Clone, Args)]
#[command(about = None, long_about = None)]
pub struct Settings {
    #[command(flatten, next_help_heading = "Network")]
    pub(crate) network: Network,
    #[command(flatten, next_help_heading = "Store")]
    pub(crate) storage: Storage,
    #[command(flatten)]
    pub(crate) archive: archive::Settings,
    #[command(flatten)]
    pub(crate) games: games::Settings,
    #[command(flatten)]
    pub(crate) players: players::Settings,
    #[command(flatten)]
    pub(crate) matches: matches::Settings,
    #[command(flatten)]
    pub(crate) lobby: lobby::Settings,
    #[command(flatten)]
    pub(crate) chat: chat::Settings,
    #[command(flatten)]
    pub(crate) admin: admin::Settings,
    #[command(flatten)]
    pub(crate) webhooks: webhooks::Settings,
    #[command(flatten, next_help_heading = "Limits")]
    pub(crate) limits: Limits,
    #[command(flatten, next_help_heading = "Observability")]
    pub(crate) observability: Observability,
}

impl Settings {
    /// The defaults, with the embedded store in `data_dir`, listening on `listen`. No environment variable is read.
    pub fn embedded(data_dir: impl Into<PathBuf>, listen: SocketAddr) -> Self {
        let flags = Self::augment_args(clap::Command::new("serve")).mut_args(|flag| flag.env(None));
        let defaults = flags.try_get_matches_from(["serve"]).and_then(|none| Self::from_arg_matches(&none));
        let mut settings = defaults.expect("every setting has a valid default");
        settings.storage.data_dir = data_dir.into();
        settings.network.listen = listen;
        settings
    }

    /// Also offers the games in this folder, as `--games-dir` does.
    pub fn with_games_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.games.games_dir = Some(folder.into());
        self
    }

    /// Gives `console` what games log, and their faults in full. Both may hold a match's secrets.
    pub fn with_game_console(mut self, console: Console) -> Self {
        self.games.console = Some(console);
        self
    }

    /// How many threads the runtime that runs the server should have.
    pub fn threads(&self) -> usize {
        self.network.threads.into()
    }
}

impl Telemetry {
    /// Sends logs and panics to standard error, and traces to the collector if one is set. Call it once, inside a Tokio
    /// runtime.
    pub fn start(settings: &Settings) -> Result<Self, Error> {
        edge::net::choose_cryptography();
        Self::install(&settings.observability)
    }
}

/// Shows no setting, as some are secret.
impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Settings").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_flag_has_its_environment_twin() {
        for flag in Settings::augment_args(clap::Command::new("serve")).get_arguments() {
            let twin = format!("PARLOR_{}", flag.get_long().unwrap().to_uppercase().replace('-', "_"));
            assert_eq!(flag.get_env().unwrap(), twin.as_str());
            // Kubernetes sets variables of these forms for a Service named parlor or parlor-something.
            assert!(!twin.contains("_PORT") && !twin.contains("_SERVICE_"), "{twin}");
        }
    }
}
