//! `parlor serve`: runs a server until a signal stops it.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::{Context, bail};
use parlor_games::Catalog;
use parlor_server::{Server, Settings, Stop, Telemetry};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::oneshot;

pub fn run(settings: Settings, catalog: Catalog) -> anyhow::Result<()> {
    raise_open_files_limit();
    avoid_huge_pages();
    let runtime = runtime(settings.threads()).context("cannot start threads")?;
    // On a worker, so that accepting a connection wakes no other thread.
    let served = runtime.block_on(runtime.spawn(serve(settings, catalog)));
    // A bot that is still thinking is not waited for.
    runtime.shutdown_timeout(Duration::from_millis(500));
    served?
}

/// How many tasks a busy thread runs between two looks at its sockets and timers: a millisecond or two of work. With
/// tokio's own 61, batches are smaller and a move costs 3 % more.
const TASKS_PER_LOOK: u32 = 256;

/// The single-threaded scheduler runs tasks strictly in turn. So many calls' commands reach Redis in one write, and a
/// move's answer and its event leave in one too.
fn runtime(threads: usize) -> io::Result<Runtime> {
    match threads {
        1 => Builder::new_current_thread().event_interval(TASKS_PER_LOOK).enable_all().build(),
        _ => Builder::new_multi_thread().worker_threads(threads).enable_all().build(),
    }
}

async fn serve(settings: Settings, catalog: Catalog) -> anyhow::Result<()> {
    let mut signals = Signals::listen().context("cannot listen for signals")?;
    let telemetry = Telemetry::start(&settings)?;
    let server = tokio::select! {
        server = Server::bind_with(settings, catalog) => server?,
        _ = signals.next() => return Ok(()),
    };
    // The server is of use even if nobody reads this.
    announce(&server).ok();

    let (stop, stopping) = oneshot::channel();
    let impatience = async {
        stop.send(signals.next().await).ok();
        // A supervisor may repeat SIGTERM, but a second Ctrl-C is a person who will not wait.
        while signals.next().await != Stop::AtOnce {}
    };
    tokio::select! {
        served = server.run(async { stopping.await.unwrap_or(Stop::AtOnce) }) => served?,
        () = impatience => bail!("interrupted before the drain was done; nothing that was acknowledged is lost"),
    }
    telemetry.flush().await;
    Ok(())
}

fn announce(server: &Server) -> io::Result<()> {
    let mut out = io::stdout().lock();
    let page = if server.serves_page() { " (gRPC, and the page to play in a browser)" } else { "" };
    writeln!(out, "Parlor is listening on {}{page}", server.url())?;
    if let Some(url) = server.admin_url() {
        writeln!(out, "admin API and console on {url}")?;
    }
    if let Some(address) = server.metrics_addr() {
        writeln!(out, "metrics on http://{address}/metrics")?;
    }
    Ok(())
}

/// Most of a buffer, such as an idle connection's, is never touched, and huge pages would make all of it resident.
pub fn avoid_huge_pages() {
    #[cfg(target_os = "linux")]
    nix::sys::prctl::set_thp_disable(true).ok();
}

/// Every player holds a connection, and the usual soft limit is 1,024. The server logs the limit if it stays low.
pub fn raise_open_files_limit() {
    use nix::sys::resource::{Resource, getrlimit, setrlimit};
    if let Ok((soft, hard)) = getrlimit(Resource::RLIMIT_NOFILE) {
        // macOS reports no hard limit, yet refuses more than its own.
        let mut wishes = [hard, 10_240].into_iter().filter(|&wish| wish > soft);
        wishes.any(|wish| setrlimit(Resource::RLIMIT_NOFILE, wish, hard).is_ok());
    }
}

struct Signals {
    terminate: tokio::signal::unix::Signal,
    interrupt: tokio::signal::unix::Signal,
}

impl Signals {
    fn listen() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self { terminate: signal(SignalKind::terminate())?, interrupt: signal(SignalKind::interrupt())? })
    }

    /// Ctrl-C comes from a terminal, where there is no balancer to wait for.
    async fn next(&mut self) -> Stop {
        tokio::select! {
            _ = self.terminate.recv() => Stop::AfterPause,
            _ = self.interrupt.recv() => Stop::AtOnce,
        }
    }
}
