//! Gives a Parlor process a wrong wall clock, with libfaketime. Its monotonic clock stays true.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, fs};

use crate::{Launch, Server};

/// These settings, on a clock that is so many seconds ahead.
pub(super) fn skewed(launch: Launch, seconds: i32) -> Launch {
    let launch = launch.env("LD_PRELOAD", library().display()).env("FAKETIME", format!("{seconds:+}"));
    launch.env("FAKETIME_DONT_FAKE_MONOTONIC", 1)
}

/// Asserts that a server which was started after `since` has such a clock.
pub(super) async fn confirm(server: &Server, seconds: i32, since: SystemTime) {
    // The library leaves these behind when it is killed, and then fails in a later process with the same id.
    for name in ["faketime_shm", "sem.faketime_sem"] {
        let _ = fs::remove_file(format!("/dev/shm/{name}_{}", server.pid()));
    }
    let started = server.metric("process_start_time_seconds", &[]).await - f64::from(seconds);
    let started = SystemTime::UNIX_EPOCH + Duration::from_secs_f64(started.max(0.0));
    assert!((since..SystemTime::now()).contains(&started), "libfaketime has not moved the clock by {seconds} s");
}

/// The `faketime` program would stand between us and the server's process, so it only shows where its library is.
fn library() -> PathBuf {
    let path = env::var_os("PATH").unwrap_or_default();
    let program = env::split_paths(&path).find_map(|folder| folder.join("faketime").canonicalize().ok());
    let prefix = program.as_deref().and_then(Path::parent).and_then(Path::parent);
    let multiarch = format!("lib/{}-linux-gnu", env::consts::ARCH);
    let folders = ["lib", "lib64", &multiarch, &format!("usr/{multiarch}")];
    let within = |folder| Some(prefix?.join(folder).join("faketime/libfaketimeMT.so.1")).filter(|file| file.is_file());
    folders.into_iter().find_map(within).expect("no libfaketime for Linux: use `make chaos`, or pass --skew 0")
}
