//! The messages of `stored/matches.proto`.

use super::model::has_default_clock;
use crate::base::format::Stored;

include!(concat!(env!("OUT_DIR"), "/parlor.stored.matches.rs"));

impl Stored for Match {
    const NEWEST: u8 = 2;

    fn format(&self) -> u8 {
        let settings = self.settings.unwrap_or_default();
        let has_new_clock = settings.time_bank.is_some() || (self.quick && !has_default_clock(&settings));
        let is_new = !self.game_version.is_empty() || !self.labels.is_empty() || !self.removed.is_empty();
        if is_new || has_new_clock || self.draw_offers.is_some() { 2 } else { 1 }
    }
}

/// An event is read only after its match, whose format speaks for both.
impl Stored for Event {}
impl Stored for OpenMatches {}
impl Stored for Archiving {}
impl Stored for Erasure {}
