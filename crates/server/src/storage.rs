//! Which store to use.

use std::fs;
use std::path::PathBuf;

use clap::Args;
use parlor_store::{Config, RedisConfig};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use crate::base::error::{Cause, Error};

/// The flags that choose a store.
#[derive(Clone, Args)]
#[command(about = None, long_about = None)]
pub struct Storage {
    /// The embedded store's directory, for one process. It is used when there is no --redis-url
    #[arg(long, env = "PARLOR_DATA_DIR", value_name = "DIR", default_value = "./parlor-data")]
    pub(crate) data_dir: PathBuf,

    /// Keep everything in Redis: redis://HOST:PORT, redis+cluster://HOST:PORT,HOST:PORT or
    /// redis+sentinel://HOST:PORT,HOST:PORT/MASTER. Write rediss for TLS, and USER:PASSWORD@ before the first host
    #[arg(long, env = "PARLOR_REDIS_URL", value_name = "URL", hide_env_values = true, conflicts_with = "data_dir")]
    redis_url: Option<String>,

    /// Redis's password, in place of the URL's. It needs no escaping
    #[arg(
        long,
        env = "PARLOR_REDIS_PASSWORD",
        value_name = "PASSWORD",
        hide_env_values = true,
        requires = "redis_url"
    )]
    #[arg(allow_hyphen_values = true)]
    redis_password: Option<String>,

    /// A file that holds Redis's password
    #[arg(long, env = "PARLOR_REDIS_PASSWORD_FILE", value_name = "FILE", requires = "redis_url")]
    #[arg(conflicts_with = "redis_password")]
    redis_password_file: Option<PathBuf>,

    /// What every key begins with, so that several deployments can share one Redis
    #[arg(long, env = "PARLOR_REDIS_KEY_PREFIX", value_name = "PREFIX", default_value = RedisConfig::DEFAULT_KEY_PREFIX)]
    #[arg(requires = "redis_url")]
    redis_key_prefix: String,

    /// Acknowledge a call only once this many Redis replicas have its commit
    #[arg(long, env = "PARLOR_REDIS_MIN_REPLICAS", value_name = "COUNT", default_value = "0", requires = "redis_url")]
    redis_min_replicas: u32,

    /// The PEM certificate authority that signed Redis's certificate, if the system does not know it
    #[arg(long, env = "PARLOR_REDIS_CA_FILE", value_name = "FILE", requires = "redis_url")]
    redis_ca_file: Option<PathBuf>,
}

impl Storage {
    /// What the flags say. It fails if the password's file cannot be read.
    pub fn into_config(self) -> Result<Config, Error> {
        let Some(mut url) = self.redis_url else { return Ok(Config::Embedded { dir: self.data_dir }) };
        if let Some(file) = self.redis_password_file {
            let text = fs::read_to_string(&file).map_err(|error| Cause::PasswordFile { file, error })?;
            url = with_password(&url, text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']));
        } else if let Some(password) = self.redis_password {
            url = with_password(&url, password.trim_end_matches(['\r', '\n']));
        }
        Ok(Config::Redis(RedisConfig {
            url,
            key_prefix: self.redis_key_prefix,
            min_replicas: self.redis_min_replicas,
            ca_file: self.redis_ca_file,
        }))
    }
}

/// Keeps the URL's user. What is no URL is left for the store to refuse.
fn with_password(url: &str, password: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.into() };
    let (login, hosts) = rest.rsplit_once('@').unwrap_or(("", rest));
    let user = login.split_once(':').map_or(login, |(user, _)| user);
    format!("{scheme}://{user}:{}@{hosts}", utf8_percent_encode(password, NON_ALPHANUMERIC))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_separate_password_replaces_the_urls_and_keeps_its_user() {
        assert_eq!(with_password("redis://host:1", "a@b/c"), "redis://:a%40b%2Fc@host:1");
        assert_eq!(with_password("rediss://ann@host", "new"), "rediss://ann:new@host");
        assert_eq!(with_password("redis+cluster://ann:old@a:1,b:2", "new"), "redis+cluster://ann:new@a:1,b:2");
    }
}
