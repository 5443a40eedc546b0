//! A server's address, as people type it.

use std::fmt;
use std::str::FromStr;

use tonic::transport::Uri;

use crate::Error;

const DEFAULT_PORT: u16 = 50051;

/// Where a server listens: `http://host:port`, `https://host:port`, or `host:port` for plain HTTP/2.
/// A bare `host` means port 50051, and a URL without a port means its scheme's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address(Uri);

impl Address {
    /// Reads one address, or several with commas between them.
    pub fn list(typed: &str) -> Result<Vec<Self>, Error> {
        let found: Vec<Self> =
            typed.split(',').filter(|part| !part.trim().is_empty()).map(str::parse).collect::<Result<_, _>>()?;
        if found.is_empty() { Err(invalid("no server is named")) } else { Ok(found) }
    }

    /// The address as a URL.
    pub fn uri(&self) -> &Uri {
        &self.0
    }

    /// Whether it is reached over TLS.
    pub fn is_tls(&self) -> bool {
        self.0.scheme_str() == Some("https")
    }
}

impl FromStr for Address {
    type Err = Error;

    // No message repeats what was typed, which may hold a password.
    fn from_str(typed: &str) -> Result<Self, Error> {
        let typed = typed.trim().to_ascii_lowercase();
        let (scheme, rest, default_port) = match typed.split_once("://") {
            None => ("http", typed.as_str(), DEFAULT_PORT),
            Some(("http", rest)) => ("http", rest, 80),
            Some(("https", rest)) => ("https", rest, 443),
            Some(_) => return Err(invalid("a server's URL starts with http:// or https://")),
        };
        let authority = rest.trim_end_matches('/');
        if authority.contains(['@', '/', '?', '#']) {
            return Err(invalid("a server's address takes no user, path or query"));
        }
        let (host, port) = match authority.rsplit_once(':').filter(|_| !authority.ends_with(']')) {
            None => (authority, default_port),
            Some((host, port)) => match port.parse() {
                Ok(port @ 1..) => (host, port),
                _ => return Err(invalid("a server's port is a number from 1 to 65535")),
            },
        };
        if host.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(invalid("a server's address needs a host"));
        }
        format!("{scheme}://{host}:{port}").parse().map(Self).map_err(|_| invalid("a server's host name is malformed"))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0.to_string().trim_end_matches('/'))
    }
}

fn invalid(problem: &str) -> Error {
    Error::Settings(format!("{problem}; write it like localhost:50051 or https://games.example.com"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_read_as_people_type_them() {
        for (typed, meant) in [
            ("localhost:7000", "http://localhost:7000"),
            (" LocalHost ", "http://localhost:50051"),
            ("HTTP://127.0.0.1:7000/", "http://127.0.0.1:7000"),
            ("https://games.example.com", "https://games.example.com:443"),
            ("[::1]", "http://[::1]:50051"),
            ("[::1]:7000", "http://[::1]:7000"),
        ] {
            assert_eq!(typed.parse::<Address>().unwrap().to_string(), meant);
        }
        assert_eq!(Address::list("a:1, b:2,").unwrap().len(), 2);
    }

    #[test]
    fn a_bad_address_is_refused_without_repeating_it() {
        for typed in ["", " , ", "50051", ":7000", "a:0", "a:70000", "a b", "redis://a", "a/b", "http://me:secret@a"] {
            let refusal = Address::list(typed).unwrap_err().to_string();
            assert!(refusal.contains("write it like") && !refusal.contains("secret"), "{typed}: {refusal}");
        }
    }
}
