//! The operator's settings for identities.

use std::path::PathBuf;
use std::time::Duration;

use crate::base::flags::{Switch, duration};
use crate::base::secrets::Secret;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// The operator's settings for identities.
#[derive(Clone, Debug, clap::Args)]
#[group(id = "players")]
#[command(next_help_heading = "Identity")]
pub struct Settings {
    /// Keys for access tokens, one per line, of 32 bytes or more. The first signs, and all are accepted. Without
    /// one, a key is generated and kept in the store
    #[arg(long, env = "PARLOR_SIGNING_KEY", value_name = "KEYS", hide_env_values = true, allow_hyphen_values = true)]
    #[arg(value_parser = Secret::parse)]
    pub(super) signing_key: Option<Secret>,

    /// A file that holds what --signing-key would
    #[arg(long, env = "PARLOR_SIGNING_KEY_FILE", value_name = "FILE")]
    pub(super) signing_key_file: Option<PathBuf>,

    /// How long an access token lasts, from 1s to 30d
    #[arg(long, env = "PARLOR_ACCESS_TOKEN_TTL", value_name = "DURATION", default_value = "1h")]
    #[arg(value_parser = duration)]
    pub(super) access_token_ttl: Duration,

    /// Whether people may play without an account
    #[arg(long, env = "PARLOR_GUESTS", value_enum, ignore_case = true, default_value = "on")]
    pub(super) guests: Switch,

    /// Whether people may have accounts with a username and a password
    #[arg(long, env = "PARLOR_ACCOUNTS", value_enum, ignore_case = true, default_value = "on")]
    pub(super) accounts: Switch,

    /// Whether players may delete themselves. Off leaves that to the admin API
    #[arg(long, env = "PARLOR_SELF_DELETE", value_enum, ignore_case = true, default_value = "on")]
    pub(super) self_delete: Switch,

    /// How long a guest is kept after its last access token has expired
    #[arg(long, env = "PARLOR_GUEST_RETENTION", value_name = "DURATION", default_value = "90d")]
    #[arg(value_parser = duration)]
    pub(super) guest_retention: Duration,

    /// Also accept JWTs whose `iss` is this. Needs --jwt-audience and --jwks
    #[arg(long, env = "PARLOR_JWT_ISSUER", value_name = "ISSUER")]
    pub(super) jwt_issuer: Option<String>,

    /// The audiences of which the issuer's JWTs must name one, with commas between them
    #[arg(long, env = "PARLOR_JWT_AUDIENCE", value_name = "AUDIENCES")]
    pub(super) jwt_audience: Option<String>,

    /// The claim that names the audience in a JWT without `aud`, such as client_id (Cognito) or azp (Clerk)
    #[arg(long, env = "PARLOR_JWT_AUDIENCE_CLAIM", value_name = "PATH")]
    pub(super) jwt_audience_claim: Option<String>,

    /// The claims to take a display name from, as dotted paths with commas between them. The first that is usable
    /// wins, and an email address or a phone number never is. Without this: nickname,name,preferred_username
    #[arg(long, env = "PARLOR_JWT_NAME_CLAIM", value_name = "PATHS", value_delimiter = ',')]
    pub(super) jwt_name_claim: Vec<String>,

    /// Keep players out of rated play while their JWT has one of these values, with commas between them, such as
    /// firebase.sign_in_provider=anonymous or is_anonymous=true
    #[arg(long, env = "PARLOR_JWT_GUEST_CLAIM", value_name = "PATH=VALUE", value_delimiter = ',')]
    pub(super) jwt_guest_claim: Vec<String>,

    /// The issuer's public keys, as a JSON Web Key Set
    #[arg(long, env = "PARLOR_JWKS", value_name = "FILE|URL", hide_env_values = true)]
    pub(super) jwks: Option<String>,
}

impl Settings {
    pub(super) fn check(&self) -> Result<(), OpenError> {
        if !(Duration::from_secs(1)..=30 * DAY).contains(&self.access_token_ttl) {
            return Err(OpenError::new("--access-token-ttl must be from 1s to 30d"));
        }
        Ok(())
    }

    /// Refuses settings that leave no way to sign in. `has_backend` says whether the admin API is one.
    pub(crate) fn require_a_way_in(&self, has_backend: bool) -> Result<(), OpenError> {
        if !has_backend && !self.guests.is_on() && !self.accounts.is_on() && self.issuer()?.is_none() {
            return Err(OpenError::new(
                "nobody could play with --guests and --accounts both off; turn one on, or set --jwt-issuer or --admin-listen",
            ));
        }
        Ok(())
    }

    /// The issuer, the audience and where the keys are, if a studio's identities are accepted.
    pub(super) fn issuer(&self) -> Result<Option<[&str; 3]>, OpenError> {
        let given = [&self.jwt_issuer, &self.jwt_audience, &self.jwks].map(|flag| flag.as_deref().unwrap_or("").trim());
        let mut details = self.jwt_audience_claim.iter().chain(&self.jwt_name_claim).chain(&self.jwt_guest_claim);
        let flags = ["--jwt-issuer", "--jwt-audience", "--jwks"];
        let missing: Vec<_> =
            (0..3).filter(|&i| given[i].trim_matches([',', ' ']).is_empty()).map(|i| flags[i]).collect();
        match missing.len() {
            0 => Ok(Some(given)),
            3 if details.all(|flag| flag.trim().is_empty()) => Ok(None),
            _ => Err(OpenError::new(format!("to accept a studio's tokens, also set {}", missing.join(" and ")))),
        }
    }
}

/// Why identities cannot be set up, in one line that says what to do.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct OpenError(String);

impl OpenError {
    pub(super) fn new(line: impl Into<String>) -> Self {
        Self(line.into())
    }
}
