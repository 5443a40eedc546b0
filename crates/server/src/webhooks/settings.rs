//! The operator's settings for webhooks.

use std::path::PathBuf;
use std::time::Duration;

use clap::ValueEnum;
use http::Uri;

use super::event_type::EventType;
use super::signature::Signer;
use crate::base::clock::millis;
use crate::base::flags::{count, period};
use crate::base::secrets::{Secret, SecretList};
use crate::matches::model::Interests;

const MAX_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone, clap::Args)]
#[group(id = "webhooks")]
#[command(next_help_heading = "Webhooks")]
pub(crate) struct Settings {
    /// Where to POST webhooks. Needs a secret
    #[arg(long, env = "PARLOR_WEBHOOK_URL", value_name = "URL", hide_env_values = true, value_parser = Secret::parse)]
    webhook_url: Option<Secret>,

    /// Secrets to sign them with, one per line, each whsec_ and 24 or more random bytes in base64. All of them sign
    #[arg(long, env = "PARLOR_WEBHOOK_SECRET", value_name = "SECRETS", hide_env_values = true)]
    #[arg(allow_hyphen_values = true, value_parser = Secret::parse)]
    webhook_secret: Option<Secret>,

    /// A file that holds what --webhook-secret would
    #[arg(long, env = "PARLOR_WEBHOOK_SECRET_FILE", value_name = "FILE")]
    webhook_secret_file: Option<PathBuf>,

    /// Which to send, with commas between them: match.started, match.ended, turn.waiting, invitation.created,
    /// player.deleted or player.reported. Without this, all
    #[arg(long, env = "PARLOR_WEBHOOK_EVENTS", value_name = "TYPES", value_delimiter = ',', value_parser = event_type)]
    webhook_events: Vec<EventType>,

    /// How long a person is to move before turn.waiting is sent
    #[arg(long, env = "PARLOR_TURN_REMINDER", value_name = "DURATION", default_value = "1m", value_parser = period)]
    turn_reminder: Duration,

    /// How long the receiver has to answer, up to 1m
    #[arg(long, env = "PARLOR_WEBHOOK_TIMEOUT", value_name = "DURATION", default_value = "15s", value_parser = period)]
    webhook_timeout: Duration,

    /// The most deliveries that wait or have failed, in the whole service. Past it reminders are dropped, then the oldest
    #[arg(long, env = "PARLOR_WEBHOOK_BACKLOG", value_name = "COUNT", default_value = "250000", value_parser = count)]
    webhook_backlog: usize,
}

/// The settings of a replica that sends webhooks, checked.
pub(crate) struct Config {
    pub(super) url: Uri,
    pub(super) signer: Signer,
    pub(super) timeout: Duration,
    pub(super) max_backlog: u64,
    pub interests: Interests,
    pub deletions: bool,
    pub reports: bool,
}

impl Settings {
    /// `None` if webhooks are off. An error is one line, which shows neither the URL nor a secret.
    pub fn check(&self) -> Result<Option<Config>, String> {
        let (flag, inline, file) = ("--webhook-secret", &self.webhook_secret, self.webhook_secret_file.as_deref());
        let advice = "make one with `echo whsec_$(openssl rand -base64 32)`";
        let signer = Signer::read(&SecretList { flag, inline, file, noun: "secret", advice })?;
        let Some(url) = self.webhook_url.as_ref().map(|url| url.0.trim()).filter(|url| !url.is_empty()) else {
            return Ok(None);
        };
        let url = parse_url(url).ok_or("--webhook-url is no usable URL; give one such as https://example.com/hooks")?;
        let signer = signer.ok_or_else(|| format!("--webhook-url needs {flag} or {flag}-file; {advice}"))?;
        if self.webhook_timeout > MAX_TIMEOUT {
            return Err("--webhook-timeout must be at most 1m".into());
        }
        let wants = |event| self.webhook_events.is_empty() || self.webhook_events.contains(&event);
        let interests = Interests {
            starts: wants(EventType::MatchStarted),
            ends: wants(EventType::MatchEnded),
            invitations: wants(EventType::InvitationCreated),
            turn_reminder: wants(EventType::TurnWaiting).then(|| millis(self.turn_reminder)),
        };
        let (timeout, max_backlog) = (self.webhook_timeout, self.webhook_backlog as u64);
        let (deletions, reports) = (wants(EventType::PlayerDeleted), wants(EventType::PlayerReported));
        Ok(Some(Config { url, signer, timeout, max_backlog, interests, deletions, reports }))
    }
}

fn parse_url(typed: &str) -> Option<Uri> {
    let url: Uri = typed.parse().ok()?;
    let (host, authority) = (url.host().filter(|host| !host.is_empty())?, url.authority()?.as_str());
    // The parser takes a port that is no number for none.
    let port_is_sound = authority.ends_with(host) || url.port_u16().is_some_and(|port| port != 0);
    (matches!(url.scheme_str(), Some("http" | "https")) && port_is_sound).then_some(url)
}

fn event_type(typed: &str) -> Result<EventType, String> {
    EventType::from_str(typed.trim(), true).map_err(|_| {
        let names: Vec<_> = EventType::value_variants().iter().map(|event| event.name()).collect();
        format!("give some of {}", names.join(","))
    })
}
