//! Settings that hold secrets, one to a line, either in a flag or in a file.

use std::convert::Infallible;
use std::fmt;
use std::path::Path;

use super::text_file;

/// A setting that is never printed. Any text passes for one, as the parser's own errors would show it.
#[derive(Clone)]
pub(crate) struct Secret(pub String);

impl Secret {
    pub fn parse(text: &str) -> Result<Self, Infallible> {
        Ok(Self(text.to_owned()))
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<secret>")
    }
}

/// A pair of flags, `--NAME` and `--NAME-file`, of which one may be set.
pub(crate) struct SecretList<'a> {
    /// Such as `--signing-key`.
    pub flag: &'static str,
    pub inline: &'a Option<Secret>,
    pub file: Option<&'a Path>,
    /// What one line is, and how to make one.
    pub noun: &'static str,
    pub advice: &'static str,
}

impl SecretList<'_> {
    /// What `parse` makes of each line, which is at least one; `None` if neither flag is set.
    ///
    /// An error is one line for the operator. `parse` gives what follows "line N" in it, without showing the line.
    pub fn read<T>(&self, parse: impl FnMut(&str) -> Result<T, String>) -> Result<Option<Vec<T>>, String> {
        let Self { flag, noun, advice, .. } = self;
        let (origin, text) = match (self.inline.as_ref().filter(|secret| !secret.0.is_empty()), self.file) {
            (None, None) => return Ok(None),
            (Some(_), Some(_)) => return Err(format!("set {flag} or {flag}-file, not both")),
            (Some(secret), None) => (flag.to_string(), Ok(secret.0.clone())),
            (None, Some(path)) => (format!("{flag}-file {}", path.display()), text_file::read(path)),
        };
        let parsed = text.map_err(|error| error.to_string()).and_then(|text| parse_lines(&text, parse));
        parsed.map(Some).map_err(|cause| format!("no usable {noun} in {origin}: {cause}; {advice}"))
    }
}

/// The line up to a `#` that follows a space. Only for secrets that have no spaces.
pub(crate) fn without_comment(line: &str) -> &str {
    let comment = line.match_indices('#').find(|&(at, _)| line[..at].ends_with(char::is_whitespace));
    comment.map_or(line, |(at, _)| line[..at].trim_end())
}

/// Passes over blank lines and comments. A comment or a PEM header is long enough for a key, but anyone could guess it.
fn parse_lines<T>(text: &str, mut parse: impl FnMut(&str) -> Result<T, String>) -> Result<Vec<T>, String> {
    let mut parsed = Vec::new();
    for (number, line) in (1..).zip(text.replace("\r\n", "\n").split(['\n', '\r'])) {
        let line = line.trim_matches(|c: char| c.is_whitespace() || c.is_control() || c == '\u{feff}');
        if line.starts_with("-----BEGIN") {
            return Err("it is in PEM format, but a key is one line of random text".to_owned());
        }
        if !line.is_empty() && !line.starts_with('#') {
            parsed.push(parse(line).map_err(|cause| format!("line {number} {cause}"))?);
        }
    }
    if parsed.is_empty() { Err("every line is empty or a # comment".to_owned()) } else { Ok(parsed) }
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEY: &str = "0123456789abcdef0123456789abcdef";

    fn parse(text: &str) -> Result<Vec<String>, String> {
        parse_lines(text, |line| if line.len() < 32 { Err("is short".into()) } else { Ok(line.to_owned()) })
    }

    #[test]
    fn a_secret_is_the_same_however_its_file_was_saved() {
        let utf16: Vec<u8> = format!("\u{feff}{KEY}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let texts = [format!("\u{feff}{KEY}\r\n"), format!("\n {KEY} \r"), format!("# {KEY}, in use\n{KEY}\n\n")];
        for saved in texts.map(String::into_bytes).into_iter().chain([utf16]) {
            assert_eq!(parse(&text_file::decode(&saved[..]).unwrap()).unwrap(), [KEY]);
        }
    }

    #[test]
    fn a_bad_line_is_named_without_being_shown() {
        assert_eq!(parse(&format!("{KEY}\r\nhunter2")).unwrap_err(), "line 2 is short");
        assert!(parse("-----BEGIN OPENSSH PRIVATE KEY-----").unwrap_err().contains("PEM"));
        assert!(parse("\n").unwrap_err().contains("empty"));
    }
}
