//! What the operator's settings mean for a match.

use super::announcement::Interests;
use crate::base::clock::Millis;

/// How often a waiting quick table renews its offer and looks for a table to merge into.
pub(crate) const QUEUE_PERIOD: Millis = 2_000;

/// The flags of the same names say what these are.
#[derive(Clone, Copy)]
pub(crate) struct Policy {
    pub max_events: u32,
    pub waiting_retention: Millis,
    pub idle_retention: Millis,
    pub ended_retention: Millis,
    pub quick_patience: Millis,
    /// How long a replica has for work that it has begun, before another may take it up.
    pub lease: Millis,
    pub interests: Interests,
}

impl Policy {
    /// How often a player who follows a waiting quick table or rematch is noted as present.
    pub fn presence_period(&self) -> Millis {
        self.quick_patience / 6
    }
}
