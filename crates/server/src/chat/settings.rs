//! The operator's settings for chat.

use crate::base::flags::Switch;

#[derive(Clone, clap::Args)]
#[group(id = "chat_settings")]
#[command(next_help_heading = "Matches")]
pub(crate) struct Settings {
    /// Let those who sit at a table chat
    #[arg(long, env = "PARLOR_CHAT", value_name = "on|off", default_value = "on", hide_possible_values = true)]
    pub(super) chat: Switch,
}
