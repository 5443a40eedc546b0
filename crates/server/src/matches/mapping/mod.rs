//! Maps the model to its stored form, and back. Reading checks all that the model relies on, so that a damaged record
//! fails here, and alone.

mod event;
mod record;
mod row;
mod values;

pub(super) use event::{read_event, store_event};
pub(super) use record::{read_match, store_match};
pub(super) use row::archive_row;
