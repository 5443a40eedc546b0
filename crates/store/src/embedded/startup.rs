//! Opens the database file: makes it if it is new, checks every page, and gives unused space back.

use std::fmt::Display;
use std::fs::{self, DirBuilder, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::Path;

use redb::{CompactionMode, Database};

use super::tables;
use crate::OpenError;
use crate::layout::{self, Purpose};

pub(super) const FILE_NAME: &str = "parlor.redb";
const CACHE_BYTES: usize = 128 << 20;
/// A backup or a restore goes through the file once, so more would be wasted.
const PASSING_CACHE_BYTES: usize = 8 << 20;
const ELSEWHERE: &str = "choose another with --data-dir";

pub(super) fn open(dir: &Path, purpose: Purpose) -> Result<Database, OpenError> {
    let path = dir.join(FILE_NAME);
    if purpose == Purpose::Backup && path.try_exists().is_ok_and(|exists| !exists) {
        return Err(OpenError(format!(
            "there is no store in {dir:?}; name one with --data-dir, --redis-url or --admin"
        )));
    }
    let unwritable = |error: io::Error| {
        OpenError(format!("cannot write in the data directory {dir:?}: {error}; make it writable, or {ELSEWHERE}"))
    };
    let refuse = |error| match error {
        redb::Error::DatabaseAlreadyOpen if purpose == Purpose::Backup => OpenError(format!(
            "the data directory {dir:?} is in use; stop its server, or back that up as it runs with --admin"
        )),
        redb::Error::DatabaseAlreadyOpen if purpose == Purpose::Restore => {
            OpenError(format!("the data directory {dir:?} is in use; restore into a new one"))
        }
        redb::Error::DatabaseAlreadyOpen => OpenError(format!(
            "the data directory {dir:?} is in use by another Parlor; stop that one, {ELSEWHERE}, or share a Redis \
             with --redis-url"
        )),
        error if is_damage(&error) => damaged(&path, error),
        error if is_full(&error) => OpenError(format!("cannot open {path:?}: {error}; make room on its disk")),
        error => OpenError(format!(
            "cannot open {path:?}: {error}; check its disk, restore the directory from a backup, or {ELSEWHERE}"
        )),
    };
    let is_new = create_private(dir, &path).map_err(unwritable)?;
    if !is_new && fs::metadata(&path).map_err(unwritable)?.len() == 0 {
        return Err(damaged(&path, "it is empty"));
    }
    let opened = if is_new { builder(purpose).create(&path).map_err(Into::into) } else { open_checked(&path, purpose) };
    let marked = opened.and_then(|database| Ok((tables::marker(&database)?, database)));
    if is_new && marked.as_ref().is_err_and(is_full) {
        // Left there, it would pass for damaged.
        fs::remove_file(&path).map_err(unwritable)?;
    }
    let (marker, mut database) = marked.map_err(refuse)?;
    layout::check_marker(&marker, &format!("in {dir:?}"), purpose)?;
    if !is_new
        && purpose == Purpose::Serve
        && let Err(error) = compact(&mut database, &path)
    {
        tracing::warn!(%error, "cannot shrink the data file");
        drop(database);
        return open_checked(&path, purpose).map_err(refuse);
    }
    Ok(database)
}

/// Verifies the checksum of every page in use. Otherwise redb trusts a file that was closed cleanly.
pub(super) fn open_checked(path: &Path, purpose: Purpose) -> tables::Result<Database> {
    Ok(builder(purpose).set_check_integrity_on_open(true).open(path)?)
}

fn builder(purpose: Purpose) -> redb::Builder {
    let mut builder = Database::builder();
    builder.set_cache_size(if purpose == Purpose::Serve { CACHE_BYTES } else { PASSING_CACHE_BYTES });
    builder
}

/// A file in use is larger than its data, as it grows by doubling and its pages are partly filled. That is left alone.
fn compact(database: &mut Database, path: &Path) -> tables::Result<()> {
    let (before, stats) = (fs::metadata(path)?.len(), database.begin_write()?.stats()?);
    if before > 3 * (stats.stored_bytes() + stats.metadata_bytes()) + (1 << 20) {
        database.compact(CompactionMode::Balanced)?;
        tracing::info!(before, after = fs::metadata(path)?.len(), "compacted the data file");
    }
    Ok(())
}

pub(super) fn is_full(error: &redb::Error) -> bool {
    use ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
    matches!(error, redb::Error::Io(io) if matches!(io.kind(), StorageFull | QuotaExceeded | FileTooLarge))
}

pub(super) fn is_damage(error: &redb::Error) -> bool {
    match error {
        redb::Error::Io(io) => matches!(io.kind(), ErrorKind::InvalidData | ErrorKind::UnexpectedEof),
        // No Parlor has written an older format, so the header is wrong.
        error => matches!(error, redb::Error::Corrupted(_) | redb::Error::UpgradeRequired(_)),
    }
}

pub(super) fn damaged(path: &Path, how: impl Display) -> OpenError {
    let how = how.to_string().replace(char::is_control, " ");
    OpenError(format!(
        "the data file {path:?} is damaged ({how}); restore the directory from a backup, or move the file away to \
         start with no data"
    ))
}

/// Says whether the file is new. It holds the signing key and every hidden piece, so only its owner may read it.
fn create_private(dir: &Path, path: &Path) -> io::Result<bool> {
    let (mut builder, mut options) = (DirBuilder::new(), OpenOptions::new());
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
        builder.mode(0o700);
        options.mode(0o600);
    }
    builder.recursive(true).create(dir)?;
    let is_new = !path.try_exists()?;
    options.create(true).append(true).open(path)?;
    // A new file's name is durable only once its directory is. Not every file system can do that.
    let _ = fs::File::open(dir).and_then(|dir| dir.sync_all());
    Ok(is_new)
}
