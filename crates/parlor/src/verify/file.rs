//! Reads an export as grpcurl, an editor or Windows saves it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{anyhow, ensure};
use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use parlor_proto::v1::ExportMatchResponse;

use crate::json::Json;

/// Above the largest export, indented and in UTF-16.
const LARGEST_MIB: u64 = 256;

const ADVICE: &str = "save the whole answer of ExportMatch as JSON";

pub fn read(path: &Path) -> anyhow::Result<ExportMatchResponse> {
    let (name, source): (_, io::Result<Box<dyn Read>>) = match path.to_str() {
        Some("-") => ("standard input".into(), Ok(Box::new(io::stdin()))),
        _ => (path.to_string_lossy(), File::open(path).map(|file| Box::new(file) as _)),
    };
    let mut bytes = Vec::new();
    source
        .and_then(|source| source.take(LARGEST_MIB << 20).read_to_end(&mut bytes))
        .map_err(|error| anyhow!("cannot read {name} ({error}); name a file or a match id"))?;
    ensure!((bytes.len() as u64) < LARGEST_MIB << 20, "{name} reaches {LARGEST_MIB} MiB, which no export does");

    let text = decode(&bytes);
    let text = text.trim_start_matches('\u{feff}').trim_end_matches(|c: char| c.is_whitespace() || c.is_control());
    ensure!(!text.is_empty(), "{name} is empty; {ADVICE}");
    // A newer server may add fields. One that is only misspelt leaves a hole, which the replay finds.
    let record = ExportMatchResponse::from_json(text, false)
        .map_err(|error| anyhow!("{name} is no export ({error}); {ADVICE}"))?;
    ensure!(record.r#match.is_some() && !record.events.is_empty(), "{name} lacks `match` or `events`; {ADVICE}");
    Ok(record)
}

/// A byte order mark decides. Without one, JSON starts with an ASCII character, whose zero byte gives UTF-16 away.
/// A wrong guess at a legacy code page garbles names, or fails a game's own text. It never makes a record pass.
fn decode(bytes: &[u8]) -> String {
    let likely = match bytes {
        [0, _, ..] => UTF_16BE,
        [_, 0, ..] => UTF_16LE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    };
    likely.decode(bytes).0.into_owned()
}
