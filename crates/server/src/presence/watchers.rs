//! The streams that want to hear when certain marks come or go.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;

use super::mark::Mark;

type Waker = Arc<dyn Fn() + Send + Sync>;

#[derive(Default)]
pub(super) struct Watchers {
    by_mark: Mutex<BTreeMap<(Mark, u64), Waker>>,
    made: AtomicU64,
}

impl Watchers {
    pub fn watch(self: &Arc<Self>, waker: Waker) -> Watch {
        Watch { watchers: self.clone(), number: self.made.fetch_add(1, Ordering::Relaxed), marks: Vec::new(), waker }
    }

    pub fn wake(&self, marks: impl IntoIterator<Item = Mark>) {
        let by_mark = self.by_mark.lock();
        for mark in marks {
            by_mark.range((mark, 0)..=(mark, u64::MAX)).for_each(|(_, wake)| wake());
        }
    }
}

/// Has its waker called whenever one of its marks may have come or gone, until it is dropped.
pub(crate) struct Watch {
    watchers: Arc<Watchers>,
    number: u64,
    marks: Vec<Mark>,
    waker: Waker,
}

impl Watch {
    /// Look at the marks after this, so that no change falls between the two.
    pub fn set(&mut self, marks: Vec<Mark>) {
        let mut by_mark = self.watchers.by_mark.lock();
        self.marks.iter().for_each(|&mark| _ = by_mark.remove(&(mark, self.number)));
        by_mark.extend(marks.iter().map(|&mark| ((mark, self.number), self.waker.clone())));
        self.marks = marks;
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.set(Vec::new());
    }
}
