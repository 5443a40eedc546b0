//! The messages of `stored/chat.proto`.

use crate::base::format::Stored;

include!(concat!(env!("OUT_DIR"), "/parlor.stored.chat.rs"));

impl Stored for Transcript {}
impl Stored for Message {}
impl Stored for Inbox {}
impl Stored for ArchivedChat {}
