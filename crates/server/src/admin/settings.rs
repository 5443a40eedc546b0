//! The operator's settings for the admin API.

use std::net::SocketAddr;
use std::path::PathBuf;

use super::keys::Keys;
use crate::base::flags;
use crate::base::secrets::{Secret, SecretList};

#[derive(Clone, clap::Args)]
#[group(id = "admin")]
#[command(next_help_heading = "Admin API")]
pub(crate) struct Settings {
    /// Where to serve the admin API and the console, with the same TLS. Needs a key. Keep it off the internet
    #[arg(long, env = "PARLOR_ADMIN_LISTEN", value_name = "HOST:PORT", value_parser = flags::address)]
    admin_listen: Option<SocketAddr>,

    /// Admin keys, one per line, as NAME:SECRET or NAME:SECRET:staff, with secrets of 32 bytes or more
    #[arg(long, env = "PARLOR_ADMIN_KEY", value_name = "KEYS", hide_env_values = true, allow_hyphen_values = true)]
    #[arg(value_parser = Secret::parse)]
    admin_key: Option<Secret>,

    /// A file that holds what --admin-key would
    #[arg(long, env = "PARLOR_ADMIN_KEY_FILE", value_name = "FILE")]
    admin_key_file: Option<PathBuf>,
}

impl Settings {
    /// Where to listen, and for which keys; `None` if the admin API is off. An error is one line that shows no secret.
    pub fn check(&self) -> Result<Option<(SocketAddr, Keys)>, String> {
        let Some(address) = self.admin_listen else { return Ok(None) };
        let (flag, inline, file) = ("--admin-key", &self.admin_key, self.admin_key_file.as_deref());
        let advice = "make one with `echo backend:$(openssl rand -hex 32)`";
        let keys = Keys::read(&SecretList { flag, inline, file, noun: "key", advice })?;
        let keys = keys.ok_or_else(|| format!("--admin-listen needs {flag}-file or PARLOR_ADMIN_KEY; {advice}"))?;
        Ok(Some((address, keys)))
    }
}
