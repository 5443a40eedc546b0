//! `parlor verify`: replays a match's record, and checks its commitment, every draw and every move.

mod difference;
mod file;
mod play;
mod replay;
mod rulebook;

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use base64::Engine;
use parlor_games::Catalog;
use parlor_proto::v1::{ExportMatchRequest, ExportMatchResponse};
pub use replay::{check, revealed_commitment};
pub use rulebook::Rulebook;

use crate::remote::Remote;
use crate::terminal::{self, plain, say};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// A file with the answer of ExportMatch as protobuf JSON, `-` for standard input, or the id of a match that is over
    #[arg(value_name = "FILE|MATCH_ID")]
    record: PathBuf,
    #[command(flatten)]
    remote: Remote,
    /// A folder of game files, among which the match's own is found by its hash
    #[arg(long, env = "PARLOR_GAMES_DIR", value_name = "DIR")]
    games_dir: Option<PathBuf>,
    /// Opens a closed table
    #[arg(long, env = "PARLOR_INVITE_CODE", value_name = "CODE")]
    invite_code: Option<String>,
    /// The commitment that you saw before the match, in hex or base64, which the record must show too
    #[arg(long, env = "PARLOR_COMMITMENT", value_parser = commitment)]
    commitment: Option<[u8; 32]>,
}

pub fn run(args: Args, catalog: Catalog) -> anyhow::Result<()> {
    terminal::run(async {
        let record = args.fetch().await?;
        let rulebook = Rulebook { catalog, folder: args.games_dir.clone() };
        let rules = rulebook.rules_of(record.r#match.as_ref().context("not verified: the record holds no match")?);
        let checked = rules.and_then(|rules| check(&record, &*rules)).context("not verified")?;
        ensure!(
            args.commitment.is_none_or(|seen| seen == checked.commitment),
            "not verified: the record's commitment is {}, not the one that you saw",
            hex::encode(checked.commitment)
        );
        say(format_args!("Match {} verified: {checked}.", plain(&record.r#match.unwrap_or_default().id)))?;
        say(format_args!("Commitment: {}", hex::encode(checked.commitment)))
    })
}

impl Args {
    async fn fetch(&self) -> anyhow::Result<ExportMatchResponse> {
        let typed = self.record.to_string_lossy();
        if self.record == Path::new("-") || self.record.exists() || typed.contains(['.', '/', '\\']) {
            return file::read(&self.record);
        }
        let request = ExportMatchRequest {
            match_id: typed.to_string(),
            invite_code: self.invite_code.clone().unwrap_or_default(),
        };
        let record = self.remote.client().build()?.export_match(request).await;
        record.with_context(|| format!("`{typed}` is no file, and no match with that id can be exported"))
    }
}

fn commitment(typed: &str) -> Result<[u8; 32], &'static str> {
    let typed = typed.trim();
    let bytes = hex::decode(typed).ok().or_else(|| base64::prelude::BASE64_STANDARD.decode(typed).ok());
    bytes.and_then(|bytes| bytes.try_into().ok()).ok_or("a commitment is 32 bytes, in hex or base64")
}
