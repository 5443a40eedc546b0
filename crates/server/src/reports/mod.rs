//! What players tell staff of each other.
//!
//! A report holds a copy of its match's chat, so that it outlasts the match. Each player whose words it holds has it in an
//! index of its own, by which a deletion finds them.

mod repository;
mod service;
mod stored;

pub(crate) use repository::Repository;
pub(crate) use service::{ReportListener, Reports};
