//! The generator derives `Eq` and `Hash` only where there is no `double`. These two messages had both before they had
//! scores, which are always finite, so programs may rely on them.

use std::hash::{Hash, Hasher};

use crate::v1::{Ended, Outcome};

impl Eq for Outcome {}
impl Eq for Ended {}

impl Hash for Outcome {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.places, self.reason).hash(state);
    }
}

impl Hash for Ended {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.outcome, &self.fairness, &self.next_match_id).hash(state);
    }
}
