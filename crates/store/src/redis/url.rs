//! Reads a Redis URL. No refusal repeats any of it, since a mistyped URL can put the password anywhere.

use std::fmt;

use percent_encoding::percent_decode_str;

/// Where a Redis process listens.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Address {
    pub host: String,
    pub port: u16,
}

impl Address {
    fn parse(text: &str, default_port: u16) -> Result<Self, &'static str> {
        let (host, port) = match text.rsplit_once(':') {
            Some((host, port)) if !text.ends_with(']') => {
                (host, port.parse().ok().filter(|port| *port != 0).ok_or("has a port that is not from 1 to 65535")?)
            }
            _ => (text, default_port),
        };
        let bracketed = host.strip_prefix('[').and_then(|host| host.strip_suffix(']'));
        let valid = match bracketed {
            Some(host) => host.parse::<std::net::Ipv6Addr>().is_ok(),
            None => !host.is_empty() && host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte)),
        };
        valid
            .then(|| Self { host: bracketed.unwrap_or(host).to_owned(), port })
            .ok_or("has a missing or malformed host")
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { host, port } = self;
        if host.contains(':') { write!(f, "[{host}]:{port}") } else { write!(f, "{host}:{port}") }
    }
}

#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Login {
    pub user: Vec<u8>,
    pub password: Vec<u8>,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Topology {
    Standalone,
    Cluster,
    /// `login` is for the sentinels, where it differs from the primary's.
    Sentinel {
        name: String,
        login: Option<Login>,
    },
}

#[derive(Clone)]
pub(super) struct Url {
    pub topology: Topology,
    pub tls: bool,
    pub login: Option<Login>,
    /// Never empty.
    pub hosts: Vec<Address>,
    pub database: u32,
}

impl Url {
    /// A refusal completes the sentence "the Redis URL …".
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        const SCHEMES: &str = "must begin with redis://, redis+cluster:// or redis+sentinel:// (rediss… for TLS)";
        let (scheme, rest) = text.trim().split_once("://").ok_or(SCHEMES)?;
        let scheme = scheme.to_ascii_lowercase();
        let (base, kind) = scheme.split_at(scheme.find('+').unwrap_or(scheme.len()));
        let tls = match base {
            "redis" => false,
            "rediss" => true,
            _ => return Err(SCHEMES),
        };
        // The last @ ends the login, so that a password may hold /, ? and @ as they are.
        let (login, rest) = rest.rsplit_once('@').map_or((None, rest), |(login, rest)| (Some(login), rest));
        if login.is_some_and(|login| login.contains("sentinel_password=") || login.contains("sentinel_username=")) {
            return Err("has an @ after its hosts; write it as %40");
        }
        let login = login.filter(|login| !matches!(*login, "" | ":")).map(|login| {
            let (user, password) = login.split_once(':').unwrap_or(("", login));
            Login { user: decode(user), password: decode(password) }
        });
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (hosts, path) = rest.split_once('/').unwrap_or((rest, ""));
        let mut path = path.split('/').filter(|segment| !segment.is_empty());

        let (topology, port) = match kind {
            "+sentinel" => {
                let name = path.next().ok_or("lacks the primary's name, as in redis+sentinel://host:26379/mymaster")?;
                let name = String::from_utf8_lossy(&decode(name)).into_owned();
                (Topology::Sentinel { name, login: sentinel_login(query)? }, 26379)
            }
            "" | "+cluster" if !query.is_empty() => return Err("takes no options; remove all from the ? on"),
            "" => (Topology::Standalone, 6379),
            "+cluster" => (Topology::Cluster, 6379),
            _ => return Err(SCHEMES),
        };
        let hosts = hosts.split(',').map(|host| Address::parse(host.trim(), port)).collect::<Result<Vec<_>, _>>()?;
        if topology == Topology::Standalone && hosts.len() > 1 {
            return Err("names several hosts; begin it with redis+cluster:// or redis+sentinel://");
        }
        let database = match (path.next().map_or(Ok(0), str::parse), path.next()) {
            (Ok(database), None) => database,
            _ => return Err("may end only in a database number, as in redis://host:6379/0"),
        };
        if topology == Topology::Cluster && database != 0 {
            return Err("names a database, and a cluster has only one; use --redis-key-prefix to share it");
        }
        Ok(Self { topology, tls, login, hosts, database })
    }
}

fn sentinel_login(query: &str) -> Result<Option<Login>, &'static str> {
    let mut login = None::<Login>;
    for option in query.split('&').filter(|option| !option.is_empty()) {
        match option.split_once('=') {
            Some(("sentinel_username", user)) => login.get_or_insert_default().user = decode(user),
            Some(("sentinel_password", password)) => login.get_or_insert_default().password = decode(password),
            _ => return Err("has an option other than sentinel_username and sentinel_password"),
        }
    }
    Ok(login)
}

fn decode(text: &str) -> Vec<u8> {
    percent_decode_str(text).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hosts(url: &Url) -> Vec<String> {
        url.hosts.iter().map(Address::to_string).collect()
    }

    #[test]
    fn each_scheme_has_its_topology_and_default_port() {
        let url = Url::parse(" REDIS://cache/3\n").unwrap();
        assert!(url.topology == Topology::Standalone && !url.tls && url.login.is_none());
        assert_eq!((hosts(&url), url.database), (vec!["cache:6379".to_owned()], 3));

        let url = Url::parse("rediss+cluster://a:1, [::1]:2,[::2]/").unwrap();
        assert!(url.topology == Topology::Cluster && url.tls);
        assert_eq!(hosts(&url), ["a:1", "[::1]:2", "[::2]:6379"]);

        let url = Url::parse("redis+sentinel://a,b:5/main/2?sentinel_password=p%40").unwrap();
        let login = Some(Login { user: Vec::new(), password: b"p@".to_vec() });
        assert!(url.topology == Topology::Sentinel { name: "main".to_owned(), login });
        assert_eq!((hosts(&url), url.database), (vec!["a:26379".to_owned(), "b:5".to_owned()], 2));
    }

    #[test]
    fn a_password_is_read_escaped_or_not() {
        for (url, user, password) in [
            ("redis://me:p%2Fw@h", "me", "p/w"),
            ("redis://:a/b?c@d:e,f#@h:1/0", "", "a/b?c@d:e,f#"),
            ("redis://secret@h", "", "secret"),
        ] {
            let login = Url::parse(url).unwrap().login.unwrap();
            assert_eq!((&login.user[..], &login.password[..]), (user.as_bytes(), password.as_bytes()), "{url}");
        }
    }

    #[test]
    fn a_malformed_url_is_refused_with_its_cause() {
        for (url, cause) in [
            ("localhost:6379", "must begin"),
            ("http://h", "must begin"),
            ("redis+ring://h", "must begin"),
            ("redis://", "host"),
            ("redis://user:password", "port"),
            ("redis://a,b", "several hosts"),
            ("redis://h/x", "database number"),
            ("redis://h?timeout=1", "no options"),
            ("redis+cluster://h/1", "only one"),
            ("redis+sentinel://h", "primary's name"),
            ("redis+sentinel://h/m?x=1", "option other"),
            ("redis+sentinel://h/m?sentinel_password=a@b", "%40"),
        ] {
            assert!(Url::parse(url).err().is_some_and(|refusal| refusal.contains(cause)), "{url}");
        }
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..Default::default()
        })]

        #[test]
        fn any_text_is_refused_or_names_a_host(text in r"rediss?(\+cluster|\+sentinel)?://[a1:@/,\[\]?%=&é]{0,16}") {
            proptest::prop_assert!(Url::parse(&text).ok().is_none_or(|url| !url.hosts.is_empty()));
        }
    }
}
