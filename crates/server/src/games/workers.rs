//! Runs a game's calls off the threads that serve, as nothing can say beforehand how long one takes.
//!
//! Most take microseconds, less than waking a thread does. So one thread works off a queue, and more join it only when
//! that stalls. Each game has its own queue and threads, and a game that loops holds up no other.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::{Notify, oneshot};

/// How long a call waits before more threads are started.
const PATIENCE: Duration = Duration::from_millis(2);

/// So many calls of one game may loop before its other calls have to wait.
const MAX_THREADS: usize = 32;

static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZeroUsize::get));

type Job = Box<dyn FnOnce() + Send>;

#[derive(Default)]
pub(super) struct Workers {
    queue: Mutex<Queue>,
    /// There are jobs, and no thread.
    unattended: Notify,
}

#[derive(Default)]
struct Queue {
    jobs: VecDeque<(Instant, Job)>,
    threads: usize,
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
        } else if queue.threads == 0 {
            self.unattended.notify_one();
        }
    }

    /// Starts threads for as long as jobs wait.
    async fn supervise(self: Arc<Self>) {
        loop {
            let Some(more) = self.queue.lock().add_threads() else { return };
            for workers in std::iter::repeat_n(&self, more).cloned() {
                tokio::task::spawn_blocking(move || workers.work_off());
            }
            tokio::time::timeout(PATIENCE, self.unattended.notified()).await.ok();
        }
    }

    fn work_off(&self) {
        loop {
            let Some(job) = self.queue.lock().take() else { return };
            catch_unwind(AssertUnwindSafe(job)).ok();
        }
    }
}

impl Queue {
    /// Counts in the threads that are to be started. With no job waiting, the supervisor is done.
    fn add_threads(&mut self) -> Option<usize> {
        self.supervised = !self.jobs.is_empty();
        let waited = self.jobs.front()?.0.elapsed();
        let stalled = self.last_taken.is_none_or(|taken| taken.elapsed() >= PATIENCE);
        let wanted = match self.threads {
            0 => 1,
            _ if waited < PATIENCE => 0,
            threads if stalled => threads.min(self.jobs.len()),
            threads => usize::from(threads < *CORES / 2),
        };
        let more = wanted.min(MAX_THREADS - self.threads);
        self.threads += more;
        Some(more)
    }

    /// A thread that gets no job is counted out.
    fn take(&mut self) -> Option<Job> {
        let job = self.jobs.pop_front().map(|(_, job)| job);
        self.threads -= usize::from(job.is_none());
        self.last_taken = Some(Instant::now());
        job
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

    #[tokio::test]
    async fn a_panic_fails_only_its_own_job() {
        let workers = Arc::<Workers>::default();
        assert_eq!(workers.run(|| panic!("on purpose")).await, None::<()>);
        assert_eq!(workers.run(|| 7).await, Some(7));
    }
}
