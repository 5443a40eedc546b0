//! The messages of `stored/presence.proto`.

use crate::base::format::Stored;

include!(concat!(env!("OUT_DIR"), "/parlor.stored.presence.rs"));

impl Stored for Roster {}
impl Stored for Change {}
