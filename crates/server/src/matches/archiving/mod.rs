//! Moving ended matches to the archive, and keeping it in step with the store.
//!
//! Every replica does this by itself, and not through the scheduler: matches move in batches, and an archive that is
//! away or slow must hold up no clock.

mod archiver;
mod erasures;
mod mover;
mod progress;

pub(crate) use archiver::Archiver;
pub(super) use erasures::Erasures;
pub(super) use mover::Mover;
pub(crate) use progress::has_had_an_archive;
