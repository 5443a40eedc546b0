//! The messages of `stored/matches.proto`.

use crate::base::format::Stored;

include!(concat!(env!("OUT_DIR"), "/parlor.stored.matches.rs"));

impl Stored for Match {
    const NEWEST: u8 = 2;

    fn format(&self) -> u8 {
        if self.game_version.is_empty() && self.labels.is_empty() { 1 } else { 2 }
    }
}

/// An event is read only after its match, whose format speaks for both.
impl Stored for Event {}
impl Stored for OpenMatches {}
