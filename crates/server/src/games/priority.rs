//! Lowers the priority of another thread.
//!
//! A script is asked to stop or to take turns only between its steps, and a loop around a dear built-in function makes
//! few of those. This works on it all the same.

/// Names a thread to the operating system.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct ThreadId(#[cfg(target_os = "linux")] rustix::process::Pid, std::thread::ThreadId);

impl ThreadId {
    pub fn current() -> Self {
        Self(
            #[cfg(target_os = "linux")]
            rustix::thread::gettid(),
            std::thread::current().id(),
        )
    }

    /// Only Linux gives a thread a priority of its own. The thread must not have ended.
    pub fn demote(self) {
        #[cfg(target_os = "linux")]
        rustix::process::setpriority_process(Some(self.0), 19).ok();
    }
}
