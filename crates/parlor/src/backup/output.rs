//! Where a backup goes. A file is its owner's alone, and gets its name only once it is whole and on the disk.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Read};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use parlor_store::backup::begins_a_backup;
use tempfile::NamedTempFile;

pub enum Output {
    File {
        partial: NamedTempFile,
        path: PathBuf,
    },
    /// Standard output, a pipe or a device.
    Stream(File),
}

impl Output {
    pub fn create(path: &Path) -> anyhow::Result<Self> {
        if path == Path::new("-") {
            ensure!(!io::stdout().is_terminal(), "standard output is a terminal; redirect it, or name a file");
            return Ok(Self::Stream(io::stdout().as_fd().try_clone_to_owned()?.into()));
        }
        let cannot = || format!("cannot write {path:?}");
        let path = match fs::metadata(path) {
            Ok(about) if about.is_file() => {
                let mut opening = Vec::new();
                File::open(path).and_then(|file| file.take(16).read_to_end(&mut opening)).with_context(cannot)?;
                ensure!(
                    opening.is_empty() || begins_a_backup(&opening),
                    "{path:?} exists and is no backup; choose another name"
                );
                fs::canonicalize(path).with_context(cannot)?
            }
            Ok(_) => return Ok(Self::Stream(File::options().write(true).open(path).with_context(cannot)?)),
            Err(_) => std::path::absolute(path).with_context(cannot)?,
        };
        // Its own error would name the partial file.
        let partial = tempfile::Builder::new().prefix(".parlor-backup-").tempfile_in(folder(&path));
        Ok(Self::File { partial: partial.map_err(|error| io::Error::from(error.kind())).with_context(cannot)?, path })
    }

    pub fn writer(&self) -> io::Result<File> {
        match self {
            Self::File { partial, .. } => partial.as_file().try_clone(),
            Self::Stream(file) => file.try_clone(),
        }
    }

    /// Whether it must be dropped before the process ends.
    pub fn needs_cleaning_up(&self) -> bool {
        matches!(self, Self::File { .. })
    }

    pub fn finish(self) -> anyhow::Result<()> {
        if let Self::File { partial, path } = self {
            let naming = partial.as_file().sync_all().and_then(|()| Ok(partial.persist(&path)?));
            naming.with_context(|| format!("cannot write {path:?}"))?;
            // A new name is durable only once its folder is. Not every file system can do that.
            File::open(folder(&path)).and_then(|folder| folder.sync_all()).ok();
        }
        Ok(())
    }
}

fn folder(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
