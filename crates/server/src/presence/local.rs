//! Who is present on this replica.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;

use super::mark::Mark;
use crate::base::clock::{self, Millis};

/// How long a mark outlasts its last stream, so that a client which reconnects never seems to have gone.
pub(super) const LINGER: Millis = 5_000;

#[derive(Default)]
pub(super) struct Local(Mutex<State>);

#[derive(Default)]
struct State {
    /// How many hold each mark. One that was dropped counts until it has lingered.
    holds: HashMap<Mark, u32>,
    dropped: VecDeque<(Millis, Mark)>,
    unpublished: HashSet<Mark>,
}

/// Keeps a mark present until it is dropped.
pub(crate) struct Hold(Arc<Local>, Mark);

impl Drop for Hold {
    fn drop(&mut self) {
        self.0.0.lock().dropped.push_back((clock::now(), self.1));
    }
}

impl Local {
    /// Also says whether the mark is new here.
    pub fn hold(self: &Arc<Self>, mark: Mark) -> (Hold, bool) {
        let mut state = self.0.lock();
        let is_new = *state.holds.entry(mark).and_modify(|count| *count += 1).or_insert(1) == 1;
        if is_new {
            state.unpublished.insert(mark);
        }
        (Hold(self.clone(), mark), is_new)
    }

    pub fn has(&self, mark: Mark) -> bool {
        self.0.lock().holds.contains_key(&mark)
    }

    pub fn count(&self) -> usize {
        self.0.lock().holds.len()
    }

    pub fn all(&self) -> Vec<Mark> {
        self.0.lock().holds.keys().copied().collect()
    }

    /// Ends the holds that have lingered long enough, and gives the marks that are gone with them.
    pub fn expire(&self, now: Millis) -> Vec<Mark> {
        let (mut state, mut gone) = (self.0.lock(), Vec::new());
        while let Some((_, mark)) = state.dropped.pop_front_if(|(time, _)| now.abs_diff(*time) >= LINGER) {
            if *state.holds.entry(mark).and_modify(|count| *count -= 1).or_default() == 0 {
                state.holds.remove(&mark);
                gone.push(mark);
            }
        }
        state.unpublished.extend(&gone);
        gone
    }

    /// The marks that have come, and those that have gone, since the last call.
    pub fn take_changes(&self) -> (Vec<Mark>, Vec<Mark>) {
        let mut state = self.0.lock();
        std::mem::take(&mut state.unpublished).into_iter().partition(|mark| state.holds.contains_key(mark))
    }
}
