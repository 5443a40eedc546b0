//! Backups: all that a store holds as one stream, which can be restored into a store of any kind.

mod error;
mod file;
pub(crate) mod item;
pub(crate) mod restore;
pub(crate) mod sink;
#[cfg(test)]
mod tests;

use std::io::{Read, Write};

pub use self::error::Error;
use self::file::Reader;
pub use self::file::begins_a_backup;
use crate::Config;
use crate::layout::Purpose;
use crate::open::open_for;

/// Writes a backup of a store that this process does not have open. It makes no store where there is none.
pub async fn save(config: Config, out: Box<dyn Write + Send>) -> Result<(), Error> {
    open_for(config, Purpose::Backup).await?.backup(out).await
}

/// Reads a backup to its end, and fails if it is damaged or cut short.
pub fn verify(input: impl Read) -> Result<(), Error> {
    let mut reader = Reader::new(input)?;
    while reader.next_block()?.is_some() {}
    Ok(())
}

/// Fills an empty store from a backup. If that fails halfway, the store opens for nothing but another restore.
pub async fn restore(config: Config, input: impl Read + Send + 'static) -> Result<(), Error> {
    let reader = blocking(|| Reader::new(input)).await?;
    restore::fill(&*open_for(config, Purpose::Restore).await?, reader).await
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T, Error> + Send + 'static) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.map_err(Error::new)?
}
