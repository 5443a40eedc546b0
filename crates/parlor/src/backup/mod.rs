//! `parlor backup` and `parlor restore`.

mod download;
mod output;
mod progress;

use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use parlor_server::Storage;
use parlor_store::backup;
use tokio::signal::unix::{SignalKind, signal};

use self::download::Admin;
use self::output::Output;
use self::progress::Progress;
use crate::{serve, terminal};

#[derive(clap::Args)]
pub struct SaveArgs {
    /// Where to write the backup, or - for standard output. An earlier backup there is replaced once this one is whole
    file: PathBuf,
    #[command(flatten, next_help_heading = "From a store")]
    storage: Storage,
    #[command(flatten, next_help_heading = "From a running server")]
    admin: Admin,
}

#[derive(clap::Args)]
pub struct RestoreArgs {
    /// The backup, or - for standard input
    file: PathBuf,
    #[command(flatten, next_help_heading = "Into")]
    storage: Storage,
}

pub fn save(SaveArgs { file, storage, admin }: SaveArgs) -> anyhow::Result<()> {
    serve::avoid_huge_pages();
    terminal::run(async {
        let output = Output::create(&file)?;
        let progress = Progress::start("Backing up", None);
        let out = Box::new(progress.bar.wrap_write(output.writer()?));
        let saving = async {
            if admin.is_named() {
                return admin.download(out).await;
            }
            Ok(backup::save(storage.into_config()?, out).await?)
        };
        tokio::select! {
            saved = saving => saved?,
            stopped = interruption(), if output.needs_cleaning_up() => stopped?,
        }
        output.finish()?;
        progress.finish("Backed up");
        Ok(())
    })
}

async fn interruption() -> anyhow::Result<()> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    tokio::select! {
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
    }
    bail!("interrupted; no backup was written")
}

pub fn restore(RestoreArgs { file, storage }: RestoreArgs) -> anyhow::Result<()> {
    serve::avoid_huge_pages();
    terminal::run(async {
        let (input, length) = open(&file)?;
        let progress = Progress::start("Restoring", length);
        backup::restore(storage.into_config()?, progress.bar.wrap_read(input)).await?;
        progress.finish("Restored");
        Ok(())
    })
}

/// A file is checked first, so that a damaged one leaves the store as it is. A pipe can be read only once.
fn open(path: &Path) -> anyhow::Result<(Box<dyn Read + Send>, Option<u64>)> {
    if path == Path::new("-") {
        ensure!(!io::stdin().is_terminal(), "standard input is a terminal; pipe the backup in, or name its file");
        return Ok((Box::new(io::stdin()), None));
    }
    let mut file = File::open(path).with_context(|| format!("cannot read {path:?}"))?;
    let length = file.metadata().ok().filter(|about| about.is_file()).map(|about| about.len());
    if length.is_some() {
        let progress = Progress::start("Checking", length);
        backup::verify(progress.bar.wrap_read(&file)).with_context(|| format!("nothing was restored from {path:?}"))?;
        file.rewind()?;
    }
    Ok((Box::new(file), length))
}
