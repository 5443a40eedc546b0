//! Runs a game's calls off the threads that serve, as nothing can say beforehand how long one takes.
//!
//! Most take microseconds, less than waking a thread does. So one thread works off a queue, and more join it only when
//! that stalls. Each game has its own queue and threads, and a game that loops holds up no other.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};
use tokio::sync::{Notify, oneshot};

use super::priority::ThreadId;
use crate::base::telemetry::background_error;

/// How long a call waits before more threads join.
const PATIENCE: Duration = Duration::from_millis(2);

/// A call that has run for this long gets only the CPU that nothing else wants.
const LONG_CALL: Duration = Duration::from_millis(20);

/// So many calls of one game may loop before its other calls have to wait.
const MAX_THREADS: usize = 32;

const IDLE_LIFE: Duration = Duration::from_secs(1);

static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZeroUsize::get));

type Job = Box<dyn FnOnce() + Send>;

#[derive(Default)]
pub(super) struct Workers {
    queue: Mutex<Queue>,
    /// Wakes an idle thread.
    wanted: Condvar,
    /// Wakes the supervisor: there are jobs, and no thread at work.
    unattended: Notify,
}

#[derive(Default)]
struct Queue {
    jobs: VecDeque<(Instant, Job)>,
    /// The threads that are at work, or on their way to it.
    active: usize,
    /// The threads that are in a job at their full priority, and since when.
    running: Vec<(ThreadId, Instant)>,
    last_taken: Option<Instant>,
    supervised: bool,
}

impl Workers {
    /// Gives `None` if the job panics. A job whose caller has gone is not begun.
    pub async fn run<T: Send + 'static>(self: &Arc<Self>, job: impl FnOnce() -> T + Send + 'static) -> Option<T> {
        let (done, result) = oneshot::channel();
        self.push(Box::new(move || {
            if !done.is_closed() {
                done.send(job()).ok();
            }
        }));
        result.await.ok()
    }

    /// The supervisor runs after the tasks that are ready now, so that one wake-up serves all their jobs.
    fn push(self: &Arc<Self>, job: Job) {
        let mut queue = self.queue.lock();
        queue.jobs.push_back((Instant::now(), job));
        if !std::mem::replace(&mut queue.supervised, true) {
            tokio::spawn(self.clone().supervise());
        } else if queue.active == 0 {
            self.unattended.notify_one();
        }
    }

    async fn supervise(self: Arc<Self>) {
        while self.attend() {
            tokio::time::timeout(PATIENCE, self.unattended.notified()).await.ok();
        }
    }

    /// Finds threads for the jobs that wait, and demotes long calls. Gives whether there is more to watch.
    fn attend(self: &Arc<Self>) -> bool {
        let mut queue = self.queue.lock();
        queue.running.extract_if(.., |(_, since)| since.elapsed() >= LONG_CALL).for_each(|(thread, _)| thread.demote());
        for _ in 0..queue.threads_wanted() {
            match if self.wanted.notify_one() { Ok(()) } else { self.start_thread() } {
                Ok(()) => queue.active += 1,
                Err(error) => background_error("game_threads", error),
            }
        }
        queue.supervised = !queue.jobs.is_empty() || !queue.running.is_empty();
        queue.supervised
    }

    fn start_thread(self: &Arc<Self>) -> std::io::Result<()> {
        let workers = self.clone();
        std::thread::Builder::new().name("game".into()).stack_size(2 << 20).spawn(move || workers.work()).map(drop)
    }

    /// A thread ends when it has been idle, or demoted, which cannot be undone.
    fn work(&self) {
        let (thread, mut queue) = (ThreadId::current(), self.queue.lock());
        loop {
            let Some((_, job)) = queue.jobs.pop_front() else {
                queue.active -= 1;
                if self.wanted.wait_for(&mut queue, IDLE_LIFE).timed_out() {
                    return;
                }
                continue;
            };
            let now = Instant::now();
            queue.last_taken = Some(now);
            queue.running.push((thread, now));
            MutexGuard::unlocked(&mut queue, || catch_unwind(AssertUnwindSafe(job)).ok());
            let Some(own) = queue.running.iter().position(|(running, _)| *running == thread) else {
                queue.active -= 1;
                return;
            };
            queue.running.swap_remove(own);
        }
    }
}

impl Queue {
    fn threads_wanted(&self) -> usize {
        let Some((queued, _)) = self.jobs.front() else { return 0 };
        let stalled = self.last_taken.is_none_or(|taken| taken.elapsed() >= PATIENCE);
        let wanted = match self.active {
            0 => 1,
            _ if queued.elapsed() < PATIENCE => 0,
            active if stalled => active.min(self.jobs.len()),
            active => usize::from(active < *CORES / 2),
        };
        wanted.min(MAX_THREADS - self.active)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use futures_util::future::join_all;

    use super::*;

    #[tokio::test]
    async fn jobs_that_do_not_end_hold_up_none_behind_them() {
        let (workers, barrier) = (Arc::<Workers>::default(), Arc::new(Barrier::new(MAX_THREADS)));
        let jobs = std::iter::repeat_n(barrier, MAX_THREADS).map(|barrier| workers.run(move || barrier.wait()));
        assert!(join_all(jobs).await.iter().all(Option::is_some));
    }

    #[cfg(target_os = "linux")]
    #[tokio::test]
    async fn a_long_job_is_demoted_and_the_next_is_not() {
        let (workers, priority) = (Arc::<Workers>::default(), || rustix::process::getpriority_process(None).unwrap());
        let until_demoted = move || {
            while priority() < 19 {
                std::thread::sleep(PATIENCE);
            }
            std::thread::current().id()
        };
        let demoted = workers.run(until_demoted).await;
        assert_ne!(workers.run(|| std::thread::current().id()).await, demoted);
    }

    #[tokio::test]
    async fn a_panic_fails_only_its_own_job() {
        let workers = Arc::<Workers>::default();
        assert_eq!(workers.run(|| panic!("on purpose")).await, None::<()>);
        assert_eq!(workers.run(|| 7).await, Some(7));
    }
}
