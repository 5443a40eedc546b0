//! Takes the items that a store gives, and writes them out on a thread that may block.

use std::io::{self, Write};

use tokio::sync::mpsc;

use super::blocking;
use super::error::Error;
use super::file::Writer;
use super::item::Item;

/// How far a store may run ahead of the output, in items.
const AHEAD: usize = 64;

/// It fails once the output has, whose own error is then reported.
pub(crate) struct Sink(mpsc::Sender<Item>);

impl Sink {
    pub async fn send(&self, item: Item) -> Result<(), Error> {
        self.0.send(item).await.map_err(Error::new)
    }

    /// For a thread outside the runtime.
    pub fn blocking_send(&self, item: Item) -> Result<(), Error> {
        self.0.blocking_send(item).map_err(Error::new)
    }
}

/// Writes a backup of what `dump` sends. It gets its end only if `dump` succeeds.
pub(crate) async fn write<F: Future<Output = Result<(), Error>>>(
    out: Box<dyn Write + Send>,
    dump: impl FnOnce(Sink) -> F,
) -> Result<(), Error> {
    let (sink, mut items) = mpsc::channel(AHEAD);
    let writing = blocking(move || {
        let (mut writer, mut batch) = (Writer::new(out).map_err(unwritable)?, Vec::new());
        while items.blocking_recv_many(&mut batch, AHEAD) > 0 {
            batch.drain(..).try_for_each(|item| writer.push(item)).map_err(unwritable)?;
        }
        Ok(writer)
    });
    let (writer, dumped) = tokio::join!(writing, dump(Sink(sink)));
    let writer = writer?;
    dumped?;
    blocking(|| writer.finish().map_err(unwritable)).await
}

fn unwritable(error: io::Error) -> Error {
    Error::new(format!("cannot write the backup: {error}"))
}
