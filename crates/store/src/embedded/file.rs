//! The open database file: its transactions, opening it again after a disk error, and giving it up when it is damaged.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use parking_lot::{Mutex, RwLock};
use redb::{Database, ReadTransaction, ReadableDatabase, WriteTransaction};
use tokio::sync::SetOnce;

use super::startup::{self, damaged, is_damage, is_full};
use super::tables::{self, Tables};
use crate::layout::Purpose;
use crate::{Error, OpenError, Result};

pub(super) struct File {
    pub path: PathBuf,
    /// Why the file is given up. From then on every call fails.
    pub failure: SetOnce<OpenError>,
    purpose: Purpose,
    database: RwLock<Option<Database>>,
    /// Held through a write and, if that fails, until the file is open again.
    writing: Mutex<()>,
}

impl File {
    pub fn open(dir: &Path, purpose: Purpose) -> std::result::Result<Self, OpenError> {
        let path = dir.join(startup::FILE_NAME);
        let database =
            catch_unwind(|| startup::open(dir, purpose)).map_err(|_| damaged(&path, "reading it panicked"))??;
        Ok(Self {
            path,
            purpose,
            failure: SetOnce::new(),
            database: RwLock::new(Some(database)),
            writing: Mutex::new(()),
        })
    }

    pub fn read<T>(&self, look: impl Fn(&ReadTransaction) -> tables::Result<T>) -> Result<T> {
        let read = || self.with(|database| look(&database.begin_read()?));
        self.guard(|| match read() {
            // It has met a write that failed.
            Err(redb::Error::PreviousIo) => {
                let _reopened = self.writing.lock();
                read()
            }
            read => read,
        })
    }

    /// Like [`Self::read`], or `None` if that would have to wait for the file to be opened again.
    pub fn try_read<T>(&self, look: impl Fn(&ReadTransaction) -> tables::Result<T>) -> Option<Result<T>> {
        let database = self.database.try_read()?;
        let read = || look(&database.as_ref().ok_or(redb::Error::DatabaseClosed)?.begin_read()?);
        let read = self.guard(|| match read() {
            Err(redb::Error::PreviousIo) => Ok(None),
            read => read.map(Some),
        });
        read.transpose()
    }

    /// Returns once what `change` did is on the disk. A failure is dear: redb then refuses all work until it is opened
    /// again, which reads the whole file.
    pub fn write<T>(&self, change: impl FnOnce(&mut Tables<'_>) -> tables::Result<T>) -> Result<T> {
        let _writing = self.writing.lock();
        self.guard(|| {
            if self.database.read().is_none() {
                self.reopen()?;
            }
            let written = self.with(|database| {
                let transaction = database.begin_write()?;
                let mut tables = Tables::open(&transaction)?;
                let answer = change(&mut tables)?;
                if tables.close() {
                    transaction.commit()?;
                } else {
                    transaction.abort()?;
                }
                Ok(answer)
            });
            // Opening a damaged file again could drop its last commit unnoticed.
            if written.as_ref().is_err_and(|error| !is_damage(error)) {
                self.reopen()?;
            }
            written
        })
    }

    /// Like [`Self::read`], for work that takes long. It does not keep a failed write from opening the file again.
    pub fn read_at_leisure<T>(&self, look: impl FnOnce(&ReadTransaction) -> tables::Result<T>) -> Result<T> {
        self.guard(|| look(&self.with(|database| Ok(database.begin_read()?))?))
    }

    /// A transaction on whole tables, for a restore.
    pub fn rewrite(&self, change: impl FnOnce(&WriteTransaction) -> tables::Result<()>) -> Result<()> {
        self.guard(|| {
            let transaction = self.with(|database| Ok(database.begin_write()?))?;
            change(&transaction)?;
            Ok(transaction.commit()?)
        })
    }

    /// Gives up the file's lock now, whoever still refers to it.
    pub fn close(&self) {
        let database = self.database.write().take();
        if let Some(Err(error)) = database.map(Database::close) {
            tracing::warn!(%error, "cannot close the data file cleanly; the next start repairs it");
        }
    }

    fn reopen(&self) -> tables::Result<()> {
        let mut slot = self.database.write();
        *slot = None;
        *slot = Some(startup::open_checked(&self.path, self.purpose)?);
        Ok(())
    }

    fn with<T>(&self, work: impl FnOnce(&Database) -> tables::Result<T>) -> tables::Result<T> {
        work(self.database.read().as_ref().ok_or(redb::Error::DatabaseClosed)?)
    }

    /// redb checks no page while it runs, and may panic on one that has been damaged since it was opened.
    fn guard<T>(&self, work: impl FnOnce() -> tables::Result<T>) -> Result<T> {
        if let Some(failure) = self.failure.get() {
            return Err(Error::unavailable(failure));
        }
        let failure = match catch_unwind(AssertUnwindSafe(work)) {
            Ok(Ok(answer)) => return Ok(answer),
            Ok(Err(error)) if is_full(&error) => return Err(Error::Full),
            Ok(Err(error)) if !is_damage(&error) => return Err(Error::unavailable(error)),
            Ok(Err(error)) => damaged(&self.path, error),
            Err(_) => damaged(&self.path, "reading it panicked"),
        };
        let _ = self.failure.set(failure.clone());
        Err(Error::unavailable(failure))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_in_a_transaction_gives_the_file_up() {
        let dir = tempfile::tempdir().unwrap();
        let file = File::open(dir.path(), Purpose::Serve).unwrap();
        assert!(file.write::<()>(|_| panic!("a page of zeros")).is_err());
        assert!(file.failure.get().unwrap().to_string().contains("is damaged"));
        assert!(file.read(|_| Ok(())).is_err());
    }
}
