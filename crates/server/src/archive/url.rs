//! Reads `--archive-url`. No error repeats any of it, as a mistyped URL can have its password anywhere.

use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};

use super::tls::Verify;

const FORM: &str = "write it as postgres://HOST:PORT/DATABASE, with USER:PASSWORD@ before the host";

pub(super) struct Url {
    pub config: Config,
    pub verify: Verify,
    /// The authorities to trust, in place of the system's.
    pub root_file: Option<PathBuf>,
}

impl Url {
    /// An error completes "--archive-url".
    pub fn parse(typed: &str) -> Result<Self, String> {
        let is_ours = |scheme: &str| ["postgres", "postgresql"].iter().any(|ours| scheme.eq_ignore_ascii_case(ours));
        let Some((_, rest)) = typed.trim().split_once("://").filter(|(scheme, _)| is_ours(scheme)) else {
            return Err(format!("is no PostgreSQL URL; {FORM}"));
        };
        let (login, rest) = split_login(rest);
        let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (mut mode, mut root_file, mut others) = (None, None, Vec::new());
        for option in query.split('&').filter(|option| !option.is_empty()) {
            match option.split_once('=') {
                Some(("sslmode", value)) => mode = Some(value),
                Some(("sslrootcert", value)) => root_file = Some(percent_decode_str(value).decode_utf8_lossy()),
                _ => others.push(option),
            }
        }
        let parse = |query: &str| format!("postgres://{place}?{query}").replace('@', "%40").parse::<Config>();
        parse("").map_err(|_| format!("has a malformed host or port; {FORM}"))?;
        let mut config = parse(&others.join("&"))
            .map_err(|_| "has an option that is unknown or has a wrong value; docs/archive.md lists them")?;
        if config.get_hosts().is_empty() && config.get_hostaddrs().is_empty() {
            return Err(format!("names no host; {FORM}"));
        }
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        if !user.is_empty() {
            config.user(percent_decode_str(user).decode_utf8_lossy());
        }
        if !password.is_empty() {
            config.password(percent_decode_str(password).collect::<Vec<_>>());
        }

        // As in PostgreSQL's own client, naming an authority has it checked.
        let is_system = root_file.as_deref() == Some("system");
        let unless_named = if root_file.is_some() { Verify::Authority } else { Verify::Nothing };
        let (mode, verify) = match mode {
            Some("disable") => (SslMode::Disable, Verify::Nothing),
            Some("verify-full") => (SslMode::Require, Verify::AuthorityAndHost),
            None | Some("allow" | "prefer" | "require" | "verify-ca") if is_system => {
                (SslMode::Require, Verify::AuthorityAndHost)
            }
            None | Some("allow" | "prefer") => (SslMode::Prefer, unless_named),
            Some("require") => (SslMode::Require, unless_named),
            Some("verify-ca") => (SslMode::Require, Verify::Authority),
            Some(_) => {
                return Err("has an unknown sslmode; use disable, prefer, require, verify-ca or verify-full".into());
            }
        };
        config.ssl_mode(mode);
        Ok(Self { config, verify, root_file: root_file.filter(|_| !is_system).map(|file| file.into_owned().into()) })
    }

    /// The first host and port, for messages.
    pub fn address(&self) -> String {
        let host = match self.config.get_hosts().first() {
            Some(Host::Tcp(name)) => name.clone(),
            #[cfg(unix)]
            Some(Host::Unix(folder)) => folder.display().to_string(),
            None => self.config.get_hostaddrs().first().map(ToString::to_string).unwrap_or_default(),
        };
        format!("{}:{}", host.escape_debug(), self.config.get_ports().first().unwrap_or(&5432))
    }
}

/// A password may hold `@`, `/` and `?` unescaped, and an option's value may hold `@`.
fn split_login(rest: &str) -> (&str, &str) {
    let begins_options = |&at: &usize| {
        let name = rest[at + 1..].split_once('=').map_or("", |(name, _)| name);
        let in_password = rest[..at].contains(':') && !rest[..at].contains(['@', '/']) && rest[at..].contains('@');
        !in_password && !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
    };
    let options = rest.match_indices('?').map(|(at, _)| at).find(begins_options).unwrap_or(rest.len());
    rest[..options].rfind('@').map_or(("", rest), |at| (&rest[..at], &rest[at + 1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_is_found_whether_it_is_escaped_or_not() {
        for (typed, meant) in [("a%40b%25", "a@b%"), ("a@b/c#d", "a@b/c#d"), ("a?b=c", "a?b=c"), ("a:b?", "a:b?")] {
            let url = Url::parse(&format!(" PostgreSQL://ann:{typed}@db:7/games?application_name=x@y\n")).unwrap();
            assert_eq!(url.config.get_password(), Some(meant.as_bytes()), "{typed}");
            assert_eq!((url.config.get_user(), url.config.get_dbname()), (Some("ann"), Some("games")));
            assert_eq!((&*url.address(), url.config.get_application_name()), ("db:7", Some("x@y")));
        }
    }

    #[test]
    fn tls_is_as_the_sslmode_says() {
        for (options, mode, verify, file) in [
            ("", SslMode::Prefer, Verify::Nothing, None),
            ("sslmode=disable", SslMode::Disable, Verify::Nothing, None),
            ("sslmode=require", SslMode::Require, Verify::Nothing, None),
            ("sslmode=require&sslrootcert=/a%20b.pem", SslMode::Require, Verify::Authority, Some("/a b.pem")),
            ("sslmode=verify-ca", SslMode::Require, Verify::Authority, None),
            ("sslmode=verify-full", SslMode::Require, Verify::AuthorityAndHost, None),
            ("sslrootcert=system", SslMode::Require, Verify::AuthorityAndHost, None),
        ] {
            let url = Url::parse(&format!("postgres://db/games?{options}")).unwrap();
            assert_eq!((url.config.get_ssl_mode(), url.verify, url.root_file), (mode, verify, file.map(Into::into)));
        }
    }

    #[test]
    fn no_error_shows_any_of_the_url() {
        for typed in [
            "mysql://ann:secret@db",
            "host=db password=secret",
            "postgres://ann:secret/games",
            "postgres://ann:secret@",
            "postgres://db/games?secret=1",
            "postgres://db/games?sslmode=secret",
        ] {
            assert!(!Url::parse(typed).err().unwrap().contains("secret"), "{typed}");
        }
    }
}
