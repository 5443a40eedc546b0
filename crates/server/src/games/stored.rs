//! The messages of `stored/games.proto`.

use crate::base::format::Stored;

include!(concat!(env!("OUT_DIR"), "/parlor.stored.games.rs"));

impl Stored for Version {}
