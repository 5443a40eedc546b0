//! Reads a small text file as editors and shells save it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

const MAX_BYTES: u64 = 1 << 20;

pub(crate) fn read(path: &Path) -> io::Result<String> {
    decode(File::open(path)?)
}

/// Takes UTF-8, or UTF-16 with a byte order mark, which is what Windows PowerShell's `>` writes.
pub(crate) fn decode(source: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    if source.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
        return Err(io::Error::other("it is larger than 1 MiB"));
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed || text.contains('\0') {
        return Err(io::Error::other("it is not UTF-8 text"));
    }
    Ok(text.into_owned())
}
