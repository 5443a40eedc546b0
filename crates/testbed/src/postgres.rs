//! One PostgreSQL server.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, Uid};
use tempfile::TempDir;
use tokio_postgres::{NoTls, SimpleQueryMessage};

use crate::options::certificates;
use crate::{Port, until};

/// PostgreSQL refuses to run as root, so root runs it as this user.
const NOBODY: u32 = 65534;

/// A crash here is that of a process, which loses nothing unflushed.
const CONFIG: &str = "listen_addresses = '127.0.0.1'
unix_socket_directories = ''
dynamic_shared_memory_type = mmap
shared_buffers = 16MB
fsync = off
password_encryption = md5
";

/// A server with a directory and a port of its own, which it keeps through restarts. Parlor's role owns its database,
/// and has no other rights.
pub struct Postgres {
    process: Mutex<Option<Child>>,
    paused: Mutex<Vec<Pid>>,
    dir: TempDir,
    port: Port,
}

impl Postgres {
    /// The password in [`Self::url`].
    pub const PASSWORD: &str = "hunter2@archive";

    /// Starts a server without TLS.
    pub async fn start() -> Self {
        Self::launch(false).await
    }

    /// Starts a server that also speaks TLS, with a certificate for 127.0.0.1 from [`Self::ca_file`].
    pub async fn start_secure() -> Self {
        Self::launch(true).await
    }

    async fn launch(secure: bool) -> Self {
        let dir = tempfile::tempdir().expect("a directory for PostgreSQL");
        hand_over(dir.path(), 0o755);
        let postgres = Self { process: Mutex::default(), paused: Mutex::default(), dir, port: Port::reserve() };
        let mut initdb = postgres.command("initdb");
        initdb.args(["--no-sync", "--username=admin", "--encoding=UTF8", "--locale=C"]);
        let made = tokio::task::spawn_blocking(move || initdb.status()).await.expect("initdb is awaited");
        assert!(
            made.as_ref().is_ok_and(|status| status.success()),
            "initdb: {made:?}; use `make test`\n{}",
            postgres.log()
        );

        let config = format!("{CONFIG}port = {}\nssl = {secure}\n", postgres.port.number());
        postgres.write("postgresql.conf", &config);
        postgres.write("pg_hba.conf", "host all admin 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 md5\n");
        if secure {
            let [(_, authority), (_, certificate), (_, key)] = certificates().expect("certificates");
            fs::write(postgres.ca_file(), authority).expect("a certificate file");
            postgres.write("server.crt", &certificate);
            postgres.write("server.key", &key);
        }
        postgres.restart().await;
        postgres.sql(&format!("CREATE ROLE parlor LOGIN PASSWORD '{}'", Self::PASSWORD)).await;
        postgres.sql("ALTER DATABASE postgres OWNER TO parlor").await;
        postgres
    }

    /// The URL for Parlor.
    pub fn url(&self) -> String {
        format!("postgres://parlor:{}@127.0.0.1:{}/postgres", Self::PASSWORD.replace('@', "%40"), self.port.number())
    }

    /// The authority to trust, if the server is [secure](Self::start_secure).
    pub fn ca_file(&self) -> PathBuf {
        self.dir.path().join("ca.pem")
    }

    /// Kills the server and its sessions with SIGKILL, if it runs.
    pub async fn kill(&self) {
        self.resume();
        let children = self.children().await;
        if let Some(mut process) = lock(&self.process).take() {
            let _ = process.kill();
            signal(&children, Signal::SIGKILL);
            let _ = process.wait();
        }
    }

    /// Kills the server if it runs, starts it on the same port and files, and waits until it has recovered.
    pub async fn restart(&self) {
        self.kill().await;
        until("PostgreSQL has started", || async {
            {
                let mut process = lock(&self.process);
                // It exits if one of its former children has yet to.
                if process.as_mut().is_none_or(|process| !matches!(process.try_wait(), Ok(None))) {
                    *process = Some(self.command("postgres").spawn().expect("postgres runs"));
                }
            }
            self.try_sql("SELECT").await.is_ok()
        })
        .await;
    }

    /// Freezes the server and its sessions: connections stay open, and nothing is answered.
    pub async fn pause(&self) {
        let server = lock(&self.process).as_ref().map(|process| Pid::from_raw(process.id().cast_signed()));
        let all: Vec<_> = server.into_iter().chain(self.children().await).collect();
        signal(&all, Signal::SIGSTOP);
        *lock(&self.paused) = all;
    }

    /// Ends a [pause](Self::pause).
    pub fn resume(&self) {
        signal(&std::mem::take(&mut *lock(&self.paused)), Signal::SIGCONT);
    }

    /// Runs SQL with all rights, and gives each row as `psql --no-align` would. Panics if it fails.
    pub async fn sql(&self, sql: &str) -> Vec<String> {
        self.try_sql(sql).await.unwrap_or_else(|error| panic!("{sql} failed: {error:?}\n{}", self.log()))
    }

    async fn try_sql(&self, sql: &str) -> Result<Vec<String>, tokio_postgres::Error> {
        let place = format!("host=127.0.0.1 port={} user=admin dbname=postgres", self.port.number());
        let (client, connection) = tokio_postgres::connect(&place, NoTls).await?;
        tokio::spawn(connection);
        let rows = client.simple_query(sql).await?.into_iter().filter_map(|message| match message {
            SimpleQueryMessage::Row(row) => {
                Some((0..row.len()).map(|at| row.get(at).unwrap_or_default()).collect::<Vec<_>>().join("|"))
            }
            _ => None,
        });
        Ok(rows.collect())
    }

    /// The end of the server's log.
    pub fn log(&self) -> String {
        let log = fs::read_to_string(self.dir.path().join("log")).unwrap_or_default();
        let lines: Vec<_> = log.lines().collect();
        lines[lines.len().saturating_sub(40)..].join("\n")
    }

    async fn children(&self) -> Vec<Pid> {
        let found = self.try_sql("SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()").await;
        found.unwrap_or_default().iter().filter_map(|pid| pid.parse().ok()).map(Pid::from_raw).collect()
    }

    fn command(&self, program: &str) -> Command {
        // Found here, as the other user may be unable to read the folders that lead to it.
        let path = std::env::var_os("PATH").unwrap_or_default();
        let found = std::env::split_paths(&path).find_map(|folder| folder.join(program).canonicalize().ok());
        let mut command = Command::new(found.unwrap_or_else(|| program.into()));
        let log = File::options().create(true).append(true).open(self.dir.path().join("log")).expect("a log file");
        command
            .args(["-D", "data"])
            .current_dir(self.dir.path())
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(log);
        if Uid::effective().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.dir.path().join("data").join(name);
        fs::write(&path, text).expect("a file of PostgreSQL's");
        hand_over(&path, 0o600);
    }
}

fn hand_over(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).expect("the file is ours");
    if Uid::effective().is_root() {
        chown(path, Some(NOBODY), Some(NOBODY)).expect("root gives a file away");
    }
}

/// A session may have ended by itself meanwhile.
fn signal(processes: &[Pid], signal: Signal) {
    processes.iter().for_each(|&process| _ = kill(process, signal));
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// SIGQUIT is as quick as SIGKILL, and takes the children and the shared memory along.
impl Drop for Postgres {
    fn drop(&mut self) {
        self.resume();
        if let Some(mut process) = lock(&self.process).take() {
            signal(&[Pid::from_raw(process.id().cast_signed())], Signal::SIGQUIT);
            let _ = process.wait();
        }
    }
}
