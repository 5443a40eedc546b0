//! One `parlor serve` process.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, ExitStatus};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use parlor_testbed::Postgres;
use tempfile::TempDir;
use tonic::transport::{Channel, Endpoint};

use crate::program::command_for;
use crate::{Admin, PATIENCE, Player, eventually, parlor};

/// How to start a server.
///
/// It listens on free ports, has no rate limits and no drain pause, and gives calls time enough for a busy machine.
/// These defaults are in the environment, so flags override them. It runs in a folder of its own, which holds the
/// embedded store unless a flag names another.
#[derive(Clone, Debug)]
pub struct Launch {
    binary: Option<PathBuf>,
    flags: BTreeMap<String, String>,
    environment: BTreeMap<String, String>,
}

impl Default for Launch {
    fn default() -> Self {
        Self { binary: None, flags: BTreeMap::new(), environment: BTreeMap::new() }
            .env("PARLOR_LISTEN", "127.0.0.1:0")
            .env("PARLOR_METRICS_LISTEN", "127.0.0.1:0")
            .env("PARLOR_RATE_LIMITS", "off")
            .env("PARLOR_DRAIN_PAUSE", "0s")
            .env("PARLOR_CALL_TIMEOUT", "50s")
    }
}

impl Launch {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs this build, such as an earlier release, in place of the one under test.
    pub fn binary(mut self, path: impl Into<PathBuf>) -> Self {
        self.binary = Some(path.into());
        self
    }

    /// Sets a flag, as in `flag("--heartbeat", "200ms")`, in place of any earlier value.
    pub fn flag(mut self, name: &str, value: impl ToString) -> Self {
        self.flags.insert(name.to_owned(), value.to_string());
        self
    }

    /// Sets an environment variable.
    pub fn env(mut self, name: &str, value: impl ToString) -> Self {
        self.environment.insert(name.to_owned(), value.to_string());
        self
    }

    /// Turns the admin API on, with the keys that [`Admin`] names.
    pub fn admin(self) -> Self {
        let keys = format!("backend:{}\nsupport:{}:staff", Admin::FULL, Admin::STAFF);
        self.env("PARLOR_ADMIN_LISTEN", "127.0.0.1:0").env("PARLOR_ADMIN_KEY", keys)
    }

    /// Has each match move to this archive as soon as it is over.
    pub fn archive(self, archive: &Postgres) -> Self {
        self.env("PARLOR_ARCHIVE_URL", archive.url()).env("PARLOR_ARCHIVE_AFTER", "0s")
    }

    /// Takes back a flag or an environment variable, a default too.
    pub fn without(mut self, name: &str) -> Self {
        self.flags.remove(name);
        self.environment.remove(name);
        self
    }

    /// Starts the server, and waits until it listens.
    pub async fn start(&self) -> Server {
        let mut server = self.spawn();
        assert!(server.listens().await, "the server exited instead of listening");
        server
    }

    /// Starts the server without waiting, for one that should fail: see [`Server::exit`].
    pub fn spawn(&self) -> Server {
        let folder = TempDir::with_prefix("parlor-").expect("a temporary folder");
        let process = self.run_in(folder.path());
        Server { launch: self.clone(), process, folder, url: String::new(), metrics_url: None, admin_url: None }
    }

    fn run_in(&self, folder: &Path) -> Child {
        let stdout = File::create(folder.join("stdout")).expect("a file for the output");
        let stderr = File::options().create(true).append(true).open(folder.join("stderr")).expect("a file for the log");
        let flags = self.flags.iter().map(|(name, value)| format!("{name}={value}"));
        let mut command = self.binary.as_deref().map_or_else(parlor, command_for);
        command.arg("serve").args(flags).envs(&self.environment).current_dir(folder).stdout(stdout).stderr(stderr);
        command.spawn().expect("parlor starts")
    }

    /// Whether `--PORT-listen` is set, in either way.
    fn opens(&self, port: &str) -> bool {
        let variable = self.environment.get(&format!("PARLOR_{}_LISTEN", port.to_uppercase()));
        self.flags.get(&format!("--{port}-listen")).or(variable).is_some_and(|address| !address.is_empty())
    }
}

/// A running server. Dropping it kills it, and shows its log if the test is failing.
#[derive(Debug)]
pub struct Server {
    launch: Launch,
    process: Child,
    folder: TempDir,
    url: String,
    metrics_url: Option<String>,
    admin_url: Option<String>,
}

impl Server {
    /// Where it listens, as `http://127.0.0.1:PORT`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Where it listens, as `127.0.0.1:PORT`.
    pub fn address(&self) -> &str {
        self.url.rsplit('/').next().unwrap_or_default()
    }

    /// Where it serves the admin API.
    pub fn admin_url(&self) -> &str {
        self.admin_url.as_deref().expect("the server serves the admin API")
    }

    /// Where it serves metrics and probes, without a path.
    pub fn side_url(&self) -> &str {
        self.metrics_url.as_deref().expect("the server serves metrics").trim_end_matches("/metrics")
    }

    /// Its working folder. The embedded store is `parlor-data` in it.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Its process id.
    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    /// A connection of its own, made at the first call and again after a break.
    pub fn channel(&self) -> Channel {
        connect(&self.url)
    }

    /// The same to the admin port.
    pub fn admin_channel(&self) -> Channel {
        connect(self.admin_url())
    }

    /// The same to the metrics port.
    pub fn side_channel(&self) -> Channel {
        connect(self.side_url())
    }

    /// A caller without a token.
    pub fn anonymous(&self) -> Player {
        Player::anonymous([self.channel()])
    }

    /// A new guest.
    pub async fn guest(&self, name: &str) -> Player {
        self.anonymous().new_guest(name).await
    }

    /// What it has printed since its last start.
    pub fn stdout(&self) -> String {
        self.read("stdout")
    }

    /// All that it has logged, before restarts too.
    pub fn logs(&self) -> String {
        self.read("stderr")
    }

    /// Waits until the log holds `text`.
    pub async fn logged(&self, text: &str) {
        eventually(&format!("{text:?} in the log"), async || self.logs().contains(text).then_some(())).await;
    }

    /// The whole metrics page.
    pub async fn metrics(&self) -> String {
        self.side_page("/metrics").await.expect("the metrics page")
    }

    /// What the metrics port answers to a GET, or the status with which it refuses.
    pub async fn side_page(&self, path: &str) -> Result<String, u16> {
        let url = format!("{}{path}", self.side_url());
        let agent = ureq::Agent::config_builder().proxy(None).timeout_global(Some(PATIENCE)).build().new_agent();
        let getting = tokio::task::spawn_blocking(move || agent.get(url).call()?.body_mut().read_to_string());
        getting.await.expect("the request does not panic").map_err(|error| match error {
            ureq::Error::StatusCode(status) => status,
            error => panic!("the metrics port does not answer: {error}"),
        })
    }

    /// The sum of the series of this name that have these labels; 0 if there is none.
    pub async fn metric(&self, name: &str, labels: &[(&str, &str)]) -> f64 {
        let page = self.metrics().await;
        page.lines()
            .filter_map(|line| line.strip_prefix(name).filter(|rest| rest.starts_with(['{', ' '])))
            .filter(|rest| labels.iter().all(|(label, value)| rest.contains(&format!("{label}=\"{value}\""))))
            .filter_map(|rest| rest.rsplit(' ').next()?.parse::<f64>().ok())
            .sum()
    }

    /// Sends it a signal.
    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.pid().cast_signed()), signal).expect("the server takes a signal");
    }

    /// Whether the process has not exited.
    pub fn is_running(&mut self) -> bool {
        self.status().is_none()
    }

    /// Waits for the process to exit by itself.
    pub async fn exit(&mut self) -> ExitStatus {
        eventually("the server to exit", async || self.status()).await
    }

    /// Sends SIGTERM, and waits for the exit.
    pub async fn stop(&mut self) -> ExitStatus {
        self.signal(Signal::SIGTERM);
        self.exit().await
    }

    /// Sends SIGKILL, and waits for the exit.
    pub fn kill(&mut self) {
        // Both fail only for a process that is gone already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }

    /// Kills it if it still runs, and starts it again on the same port and data.
    pub async fn restart(&mut self) {
        self.restart_with(|launch| launch).await;
    }

    /// Like [`restart`](Self::restart), with other settings.
    pub async fn restart_with(&mut self, change: impl FnOnce(Launch) -> Launch) {
        self.kill();
        self.launch = change(self.launch.clone().flag("--listen", self.address()));
        let began = Instant::now();
        loop {
            self.process = self.launch.run_in(self.folder.path());
            if self.listens().await {
                return;
            }
            // Another test's connection may have borrowed the port meanwhile.
            assert!(began.elapsed() < PATIENCE, "the server exited instead of listening again");
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
    }

    /// Waits until it has announced its ports, or exited.
    async fn listens(&mut self) -> bool {
        eventually("the server to listen", async || {
            if !self.is_running() {
                return Some(false);
            }
            self.url = self.announced("listening on ")?;
            self.metrics_url = if self.launch.opens("metrics") { Some(self.announced("metrics on ")?) } else { None };
            self.admin_url = if self.launch.opens("admin") { Some(self.announced("console on ")?) } else { None };
            Some(true)
        })
        .await
    }

    fn announced(&self, lead: &str) -> Option<String> {
        let output = self.stdout();
        let (line, _) = output.split_once(lead)?.1.split_once('\n')?;
        line.split_whitespace().next().map(str::to_owned)
    }

    fn status(&mut self) -> Option<ExitStatus> {
        self.process.try_wait().expect("the server is our child")
    }

    fn read(&self, file: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.folder().join(file)).unwrap_or_default()).into_owned()
    }
}

fn connect(url: &str) -> Channel {
    Endpoint::from_shared(url.to_owned()).expect("the server printed a URL").connect_lazy()
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            let logs = self.logs();
            let lines: Vec<_> = logs.lines().collect();
            let last = &lines[lines.len().saturating_sub(30)..];
            eprintln!("--- the end of the log of the server at {} ---\n{}", self.url, last.join("\n"));
        }
    }
}
