//! Chat at a table. It is kept beside the match and never in it, so a move costs the same with chat or without.
//!
//! A message is stored in the table's transcript, whose record stays due until the message is also in the inbox of each
//! player who was seated. Their streams of notices watch those inboxes.

mod archived;
mod inboxes;
mod line;
mod service;
mod settings;
mod stored;
mod transcripts;

pub(crate) use inboxes::Inboxes;
pub(crate) use service::Chat;
pub(crate) use settings::Settings;
pub(crate) use transcripts::Transcripts;
