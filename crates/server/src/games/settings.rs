//! The operator's settings for a studio's own games.

use std::path::PathBuf;
use std::sync::Arc;

use parlor_custom::Console;

use crate::base::flags::Switch;

#[derive(Clone, clap::Args)]
#[group(id = "games")]
#[command(next_help_heading = "Games")]
pub(crate) struct Settings {
    /// A folder of your own games, each a *.js file. A changed, new or removed file is noticed within 5 s
    #[arg(long, env = "PARLOR_GAMES_DIR", value_name = "DIR")]
    pub games_dir: Option<PathBuf>,

    /// Log what games print with console.log, and the messages of their errors. Both may hold a match's secrets
    #[arg(long, env = "PARLOR_GAME_LOGS", value_name = "on|off", default_value = "off", hide_possible_values = true)]
    game_logs: Switch,

    /// Gets those lines in place of the log.
    #[arg(skip)]
    pub console: Option<Console>,
}

impl Settings {
    /// Where lines that may hold secrets go, if anywhere.
    pub(super) fn console(&self) -> Option<Console> {
        // As a field, a line is escaped.
        let log = || Arc::new(|line: &str| tracing::info!(line, "a game logs")) as Console;
        self.console.clone().or(self.game_logs.is_on().then(log))
    }
}
