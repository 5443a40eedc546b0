//! A game's file, as it was read.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use parlor_games::Fault;
use sha2::{Digest, Sha256};

use super::advice::advice_for_name;
use crate::limits::FILE_BYTES;

/// A game's file. It is cheap to clone.
#[derive(Clone)]
pub struct Source {
    name: Arc<str>,
    bytes: Bytes,
    version: Arc<str>,
}

impl Source {
    /// A file with these bytes. Errors call it `name`.
    pub fn new(name: &str, bytes: impl Into<Bytes>) -> Self {
        let bytes = bytes.into();
        Self { name: name.into(), version: hex::encode(Sha256::digest(&bytes)).into(), bytes }
    }

    /// Reads a file, up to just beyond the limit on its size.
    pub fn read(path: &Path) -> Result<Self, Box<Fault>> {
        let name = path.display().to_string();
        if let Some(advice) = advice_for_name(path) {
            return Err(Fault::new(name, None, advice));
        }
        // Opening a named pipe would wait for a writer.
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return Err(Fault::new(name, None, "is not a file; name a game's .js file"));
        }
        let mut bytes = Vec::new();
        match File::open(path).and_then(|file| file.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes)) {
            Ok(_) => Ok(Self::new(&name, bytes)),
            Err(error) => Err(Fault::new(name, None, format!("cannot be read: {error}"))),
        }
    }

    /// What errors call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Exactly what the file held.
    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    /// The SHA-256 of those bytes, in lower-case hex.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// The program, without a byte-order mark.
    pub(super) fn text(&self) -> Result<&str, Box<Fault>> {
        let line_at = |end: usize| 1 + self.bytes[..end].iter().filter(|&&byte| byte == b'\n').count() as u32;
        if self.bytes.len() > FILE_BYTES {
            return Err(self.fault(None, format!("is larger than the limit of {} MiB", FILE_BYTES >> 20)));
        }
        if let Some(at) = self.bytes.iter().position(|&byte| byte == 0) {
            return Err(self.fault(Some(line_at(at)), "holds a zero byte, as UTF-16 does; save it as UTF-8"));
        }
        match str::from_utf8(&self.bytes) {
            Ok(text) => Ok(text.strip_prefix('\u{feff}').unwrap_or(text)),
            Err(error) => Err(self.fault(Some(line_at(error.valid_up_to())), "is not UTF-8; save it as UTF-8")),
        }
    }

    pub(super) fn fault(&self, line: Option<u32>, problem: impl Into<String>) -> Box<Fault> {
        Fault::new(self.name(), line, problem)
    }

    /// A fault at the line that seems to declare a member of the game, or else at the game's export.
    pub(crate) fn fault_at(&self, member: &str, problem: impl Into<String>) -> Box<Fault> {
        let lines = || (1..).zip(self.text().unwrap_or_default().lines());
        let export = lines().find(|(_, line)| line.contains("export default")).map_or(1, |(number, _)| number);
        let declares = |(_, line): &(u32, &str)| {
            line.match_indices(member).any(|(at, _)| {
                let (before, after) = (&line[..at], line[at + member.len()..].trim_start_matches(['"', '\'', ' ']));
                !before.ends_with(|c: char| c.is_alphanumeric() || c == '.') && after.starts_with([':', '('])
            })
        };
        let found = lines().skip(export as usize - 1).find(declares).or_else(|| lines().find(declares));
        self.fault(Some(found.filter(|_| !member.is_empty()).map_or(export, |(number, _)| number)), problem)
    }
}
