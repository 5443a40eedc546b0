//! One `redis-server` process.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use redis::{AsyncConnectionConfig, FromRedisValue, RedisResult, ToRedisArgs};
use tempfile::TempDir;

use crate::options::ADMIN_PASSWORD;
use crate::{ACL_RULES, Link, Options, Port, Split, Traffic, until};

/// A Redis server with a directory and a port of its own, which it keeps through restarts.
pub struct Redis {
    process: Mutex<Option<Child>>,
    dir: TempDir,
    options: Options,
    is_sentinel: bool,
    plain: Port,
    tls: Port,
    bus: Port,
    link: Option<Link>,
    bus_link: Option<Link>,
}

pub(crate) enum Role {
    Single,
    ClusterNode,
    Sentinel,
}

impl Redis {
    /// Starts a server that keeps nothing on the disk unless it is told to `SAVE`.
    pub async fn start() -> Self {
        Self::start_with(Options::default()).await
    }

    /// Starts a server with these options.
    pub async fn start_with(options: Options) -> Self {
        Self::launch(options, Role::Single).await
    }

    /// Starts what looks like one server and, like a sharded service, refuses a command that spans slots: a cluster of
    /// one node behind a [`Link`].
    pub async fn start_sharded() -> Self {
        let redis = Self::launch(Options::default().linked(), Role::ClusterNode).await;
        redis.link().hide_cluster_mode();
        redis.command::<()>(&["CLUSTER", "ADDSLOTSRANGE", "0", "16383"]).await;
        until("the node serves its slots", || async { redis.try_command::<()>(&["GET", "key"]).await.is_ok() }).await;
        redis
    }

    pub(crate) async fn launch(options: Options, role: Role) -> Self {
        let dir = tempfile::tempdir().expect("a directory for Redis");
        let (plain, tls, bus) = (Port::reserve(), Port::reserve(), Port::reserve());
        let is_sentinel = matches!(role, Role::Sentinel);
        let (process, link, bus_link) = Default::default();
        let mut redis = Self { process, dir, options, is_sentinel, plain, tls, bus, link, bus_link };
        if redis.options.linked {
            redis.link = Some(Link::start(redis.direct_port()).await);
            if let Role::ClusterNode = role {
                redis.bus_link = Some(Link::start(redis.bus.number()).await);
            }
        }
        std::fs::write(redis.dir().join("redis.conf"), redis.config(&role).join("\n")).expect("a redis.conf");
        redis.restart().await;
        redis
    }

    fn config(&self, role: &Role) -> Vec<String> {
        let secure = self.options.certificates.is_some();
        let mut lines = vec![format!("bind 127.0.0.1\nport {}\nlogfile redis.log", self.plain.number())];
        if self.is_sentinel {
            let rules = "+ping +sentinel|master +sentinel|get-master-addr-by-name";
            lines.extend(self.options.security(self.tls.number(), rules));
        } else {
            lines.push("save \"\"\nrepl-diskless-sync-delay 0\nenable-debug-command local".to_owned());
            lines.push(format!("replica-announce-port {}", self.port()));
            lines.extend(self.options.security(self.tls.number(), ACL_RULES));
            lines.extend(secure.then(|| format!("masterauth {ADMIN_PASSWORD}")));
        }
        if let Role::ClusterNode = role {
            lines.push(format!("cluster-enabled yes\ncluster-port {}", self.bus.number()));
            lines.extend(self.bus_link.as_ref().map(|link| format!("cluster-announce-bus-port {}", link.port())));
            lines.push(if secure {
                "tls-cluster yes".to_owned()
            } else {
                format!("cluster-announce-port {}", self.port())
            });
        }
        lines.extend(self.options.config.iter().cloned());
        lines
    }

    /// The URL for Parlor.
    pub fn url(&self) -> String {
        self.options.url("", [self.port()])
    }

    /// The port in [`Self::url`].
    pub fn port(&self) -> u16 {
        self.link.as_ref().map_or(self.direct_port(), Link::port)
    }

    /// Like [`Self::port`], but past the link.
    pub(crate) fn direct_port(&self) -> u16 {
        if self.options.certificates.is_some() { self.tls.number() } else { self.plain.number() }
    }

    pub(crate) fn bus_port(&self) -> u16 {
        self.bus_link.as_ref().map_or(self.bus.number(), Link::port)
    }

    /// The authority to trust, if the server is [secure](Options::secure).
    pub fn ca_file(&self) -> Option<PathBuf> {
        self.options.ca_file()
    }

    /// Where the server keeps its files.
    pub fn dir(&self) -> &Path {
        self.dir.path()
    }

    /// The link before a [linked](Options::linked) server.
    pub fn link(&self) -> &Link {
        self.link.as_ref().expect("this Redis was started without a link")
    }

    /// Cuts a [linked](Options::linked) primary off from its replicas, its sentinels and the `others` of its cluster,
    /// until the splits are dropped. Parlor still reaches it.
    pub fn split_from(&self, others: &[Self]) -> Vec<Split> {
        let inward = self.link.iter().chain(&self.bus_link).map(|link| link.split(Traffic::Redis));
        let buses = others.iter().filter_map(|other| other.bus_link.as_ref());
        inward.chain(buses.map(|bus| bus.split(Traffic::BusFrom(self.port())))).collect()
    }

    /// The id of the running process.
    pub fn pid(&self) -> u32 {
        self.process().as_ref().expect("this Redis is not running").id()
    }

    /// Kills the server with SIGKILL, if it runs.
    pub fn kill(&self) {
        if let Some(mut process) = self.process().take() {
            let _ = process.kill();
            let _ = process.wait();
        }
    }

    /// Kills the server if it runs, starts it on the same port and files, and waits until it has loaded them.
    pub async fn restart(&self) {
        self.kill();
        let program = std::env::var_os("PARLOR_TEST_REDIS_SERVER").unwrap_or_else(|| "redis-server".into());
        let mut command = Command::new(&program);
        command.arg(self.dir().join("redis.conf")).args(self.is_sentinel.then_some("--sentinel"));
        let process = command.current_dir(self.dir()).stdin(Stdio::null()).spawn().unwrap_or_else(|error| {
            panic!("cannot run {program:?}: {error}; run the tests with `make test`, or set PARLOR_TEST_REDIS_SERVER")
        });
        *self.process() = Some(process);
        until("Redis has started", || async {
            let exit = self.process().as_mut().and_then(|process| process.try_wait().ok().flatten());
            assert!(exit.is_none(), "Redis ended with {exit:?}:\n{}", self.log());
            self.try_command::<String>(&["INFO"]).await.is_ok_and(|info| !info.contains("\nloading:1"))
        })
        .await;
    }

    /// Freezes the process: its connections stay open, and nothing is answered.
    pub fn pause(&self) {
        self.signal(Signal::SIGSTOP);
    }

    /// Ends a [pause](Self::pause).
    pub fn resume(&self) {
        self.signal(Signal::SIGCONT);
    }

    /// Has a snapshot fail, after which the server refuses writes and PING until it is told `CONFIG SET save ""`.
    pub async fn fail_snapshot(&self) {
        std::fs::create_dir_all(self.dir().join("dump.rdb/in-the-way")).expect("a directory in the snapshot's place");
        self.command::<()>(&["CONFIG", "SET", "save", "3600 1"]).await;
        self.command::<()>(&["BGSAVE"]).await;
        until("the snapshot has failed", || async { self.info("rdb_last_bgsave_status").await == "err" }).await;
    }

    /// The ids of the connections that Parlor has open. They change if it connects again.
    pub async fn parlor_connections(&self) -> BTreeSet<String> {
        let clients: String = self.command(&["CLIENT", "LIST"]).await;
        let own = clients.lines().filter(|line| line.contains(" name=parlor "));
        own.filter_map(|line| line.split(' ').next()).map(str::to_owned).collect()
    }

    /// Runs a command with all rights, and panics if it fails.
    pub async fn command<T: FromRedisValue>(&self, words: &[impl ToRedisArgs + Sync]) -> T {
        self.try_command(words).await.unwrap_or_else(|error| panic!("Redis failed: {error}\n{}", self.log()))
    }

    /// Runs a command with all rights, on a new connection that passes no link.
    pub async fn try_command<T: FromRedisValue>(&self, words: &[impl ToRedisArgs + Sync]) -> RedisResult<T> {
        let login = if self.options.certificates.is_some() { format!(":{ADMIN_PASSWORD}@") } else { String::new() };
        let client = redis::Client::open(format!("redis://{login}127.0.0.1:{}", self.plain.number()))?;
        let limit = Some(Duration::from_secs(30));
        let config = AsyncConnectionConfig::new().set_connection_timeout(limit).set_response_timeout(limit);
        let mut connection = client.get_multiplexed_async_connection_with_config(&config).await?;
        let mut command = redis::Cmd::new();
        for word in words {
            command.arg(word);
        }
        command.query_async(&mut connection).await
    }

    /// A field of INFO. It is empty if the server is down or has no such field.
    pub async fn info(&self, field: &str) -> String {
        let info: String = self.try_command(&["INFO", "everything"]).await.unwrap_or_default();
        info.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':')).unwrap_or_default().to_owned()
    }

    /// Makes this server a replica of `primary`, and waits until it is in step.
    pub async fn follow(&self, primary: &Self) {
        self.command::<()>(&["REPLICAOF", "127.0.0.1", &primary.port().to_string()]).await;
        until("the replica is in step", || self.follows(primary)).await;
    }

    /// Whether this server is a replica of `primary` that has its data.
    pub async fn follows(&self, primary: &Self) -> bool {
        let online = format!("port={},state=online", self.port());
        let listed =
            primary.try_command::<String>(&["INFO", "replication"]).await.is_ok_and(|info| info.contains(&online));
        listed && self.info("master_link_status").await == "up"
    }

    /// The end of the server's log.
    pub fn log(&self) -> String {
        let log = std::fs::read_to_string(self.dir().join("redis.log")).unwrap_or_default();
        let lines: Vec<_> = log.lines().collect();
        lines[lines.len().saturating_sub(40)..].join("\n")
    }

    fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.pid().cast_signed()), signal).expect("a signal to Redis");
    }

    fn process(&self) -> MutexGuard<'_, Option<Child>> {
        self.process.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Redis {
    fn drop(&mut self) {
        self.kill();
    }
}
