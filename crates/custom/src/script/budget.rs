//! Stops a script that runs for too long, and has long calls take turns.

use std::num::NonZeroUsize;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use cpu_time::ThreadTime;
use parking_lot::{Condvar, Mutex};

use crate::limits::Budget;

/// QuickJS asks whether to go on after this many steps. Its count runs on from call to call.
const STEPS_PER_TICK: u64 = 10_000;

/// Work that has taken longer than this waits for the gate.
const LONG: Duration = Duration::from_millis(1);

static HALF_THE_CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZeroUsize::get).div_ceil(2));

/// Lets one game's long calls have half of the cores. However many of them loop, the rest is left for other work.
#[derive(Default)]
pub(super) struct Gate {
    inside: Mutex<usize>,
    left: Condvar,
}

pub(super) struct Place(Arc<Gate>);

impl Gate {
    pub fn enter(self: &Arc<Self>) -> Place {
        let mut inside = self.inside.lock();
        self.left.wait_while(&mut inside, |inside| *inside >= *HALF_THE_CORES);
        *inside += 1;
        Place(self.clone())
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        *self.0.inside.lock() -= 1;
        self.0.left.notify_one();
    }
}

/// What one instance has spent. Most calls end before their first tick, so the thread's clock is first read there.
#[derive(Default)]
pub(super) struct Meter {
    budget: Option<Budget>,
    gate: Option<Arc<Gate>>,
    place: Option<Place>,
    work_began: Option<Duration>,
    call_began: Option<Duration>,
    call_steps: u64,
    /// Of all calls since [`Self::begin_work`].
    pub steps: u64,
    /// The limit that a call ran into, as a sentence names it.
    pub overrun: Option<String>,
}

impl Meter {
    /// Begins a run of calls on one thread, each with this budget.
    pub fn begin_work(&mut self, budget: Budget, gate: Option<Arc<Gate>>) {
        *self = Self { budget: Some(budget), gate, ..Self::default() };
    }

    pub fn end_work(&mut self) {
        (self.place, self.gate) = (None, None);
    }

    pub fn begin_call(&mut self) {
        (self.call_began, self.call_steps, self.overrun) = (None, 0, None);
    }

    /// Whether the script must stop.
    pub fn tick(&mut self) -> bool {
        let (Some(budget), now) = (self.budget, ThreadTime::now().as_duration()) else { return false };
        self.steps += STEPS_PER_TICK;
        self.call_steps += STEPS_PER_TICK;
        if self.call_steps > budget.steps {
            self.overrun = Some(format!("{} million steps", budget.steps / 1_000_000));
        } else if now.saturating_sub(*self.call_began.get_or_insert(now)) > budget.cpu {
            self.overrun = Some(format!("{} seconds", budget.cpu.as_secs()));
        } else if now.saturating_sub(*self.work_began.get_or_insert(now)) > LONG && self.place.is_none() {
            self.place = self.gate.as_ref().map(Gate::enter);
        }
        self.overrun.is_some()
    }
}
