//! The kinds of value that flags take.

use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::num::NonZeroU32;
use std::time::Duration;

use http::{HeaderValue, Uri};
use ipnet::IpNet;

/// Far enough off to mean "never", and near enough to be added to any clock.
const LONGEST: Duration = Duration::from_secs(100 * 366 * 24 * 60 * 60);

/// A feature that is on or off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Switch {
    #[value(aliases = ["true", "yes", "1"])]
    On,
    #[value(aliases = ["false", "no", "0"])]
    Off,
}

impl Switch {
    pub fn is_on(self) -> bool {
        self == Self::On
    }
}

/// Reads a duration such as `500ms`, `15s` or `30d`. Zero is one too.
pub(crate) fn duration(typed: &str) -> Result<Duration, String> {
    match humantime::parse_duration(typed.trim()) {
        Ok(duration) if duration <= LONGEST => Ok(duration),
        Ok(_) => Err("the most is 100 years".into()),
        Err(_) => Err("give a number and a unit, such as 500ms, 15s, 5m, 2h or 30d".into()),
    }
}

/// Reads a duration that is above zero.
pub(crate) fn period(typed: &str) -> Result<Duration, String> {
    Some(duration(typed)?).filter(|period| !period.is_zero()).ok_or_else(|| "it must be above zero".into())
}

/// Like [`period`], and also reads `never`.
pub(crate) fn period_or_never(typed: &str) -> Result<Duration, String> {
    if typed.trim().eq_ignore_ascii_case("never") {
        return Ok(LONGEST);
    }
    period(typed).map_err(|problem| format!("{problem}, or never"))
}

/// So many calls at once, an allowance that fills up again over the period.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rate {
    pub count: NonZeroU32,
    pub period: Duration,
}

/// Reads a rate such as `100/s` or `600/5m`. A bare number is per second.
pub(crate) fn rate(typed: &str) -> Result<Rate, String> {
    let (count, per) = typed.split_once('/').unwrap_or((typed, "s"));
    let per = per.trim();
    let period = if per.starts_with(char::is_alphabetic) { period(&format!("1{per}")) } else { period(per) };
    match (count.trim().parse(), period) {
        (Ok(count), Ok(period)) => Ok(Rate { count, period }),
        _ => Err("give a count above zero and a period, such as 100/s or 600/5m".into()),
    }
}

/// Reads a count above zero.
pub(crate) fn count(typed: &str) -> Result<usize, String> {
    const MOST: usize = 100_000_000;
    let count = typed.trim().parse().ok().filter(|count| (1..=MOST).contains(count));
    count.ok_or_else(|| format!("give a whole number from 1 to {MOST}"))
}

/// Reads `HOST:PORT`. `:PORT` means every IPv4 address.
pub(crate) fn address(typed: &str) -> Result<SocketAddr, String> {
    let typed = typed.trim();
    let whole = if typed.starts_with(':') { format!("0.0.0.0{typed}") } else { typed.into() };
    // `localhost` has two addresses, and more clients try the IPv4 one.
    let found = whole.to_socket_addrs().ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
    found.ok_or_else(|| "give HOST:PORT, such as 127.0.0.1:50051, 0.0.0.0:50051 or [::]:50051".into())
}

/// Reads a network in CIDR form, or one address.
pub(crate) fn network(typed: &str) -> Result<IpNet, String> {
    let typed = typed.trim();
    let network = typed.parse().or_else(|_| typed.parse::<IpAddr>().map(IpNet::from));
    network.map_err(|_| "give addresses or networks, such as 10.0.0.0/8,192.0.2.7".into())
}

/// Reads `*`, or an origin, which it spells as a browser does.
pub(crate) fn origin(typed: &str) -> Result<HeaderValue, String> {
    let origin = typed.trim().trim_end_matches('/').to_ascii_lowercase();
    let usual_port = match origin.split_once("://") {
        None if origin == "*" => "",
        Some((_, host)) if host.is_empty() || host.contains(['/', '*', '@', '?', '#', ' ']) => {
            return Err("an origin has no path and no wildcard: give one such as https://play.example.com".into());
        }
        Some(("http", _)) => ":80",
        Some(("https", _)) => ":443",
        Some(_) => "",
        None => return Err("give origins with their scheme, such as https://play.example.com, or *".into()),
    };
    let origin = origin.strip_suffix(usual_port).unwrap_or(&origin);
    let spelled = origin.parse().ok().filter(|_| origin.is_ascii());
    spelled.ok_or_else(|| "give the origin in ASCII, as the browser's Origin header has it".into())
}

/// Reads an `http://` or `https://` URL.
pub(crate) fn endpoint(typed: &str) -> Result<Uri, String> {
    let url = typed.trim().parse().ok().filter(|url: &Uri| matches!(url.scheme_str(), Some("http" | "https")));
    url.ok_or_else(|| "give a URL such as http://collector:4317".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_is_a_count_over_a_period() {
        for (typed, count, seconds) in [("100/s", 100, 1), (" 600 / 5m ", 600, 300), ("7", 7, 1), ("2/hour", 2, 3600)] {
            assert_eq!(
                rate(typed),
                Ok(Rate { count: count.try_into().unwrap(), period: Duration::from_secs(seconds) })
            );
        }
        for typed in ["0/s", "5/0s", "5/", "/s", "-1/s", "fast", "5/2"] {
            assert!(rate(typed).is_err(), "{typed}");
        }
    }

    #[test]
    fn an_origin_is_spelled_as_a_browser_sends_it() {
        assert_eq!(origin(" HTTPS://Play.Example.com:443/ ").unwrap(), "https://play.example.com");
        assert_eq!(origin("http://localhost:8080").unwrap(), "http://localhost:8080");
        assert_eq!(origin("capacitor://localhost").unwrap(), "capacitor://localhost");
        for typed in ["example.com", "https://example.com/play", "https://*.example.com", "https://"] {
            assert!(origin(typed).is_err(), "{typed}");
        }
    }

    #[test]
    fn a_duration_needs_a_unit_and_fits_any_clock() {
        assert_eq!(duration("0"), Ok(Duration::ZERO));
        assert!(duration("15").is_err());
        assert!(duration("1000y").is_err());
        assert!(period("0s").is_err());
    }
}
