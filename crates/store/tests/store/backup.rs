//! Backups between every pair of stores, taken while commits go on, and restores that fail.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};

use bytes::Bytes;
use futures_util::future::join_all;
use parking_lot::Mutex;
use parlor_store::{Change, Commit, Config, Due, Key, Partition, Record, RedisConfig, Store, backup};
use parlor_testbed::{Cluster, Options, Redis, Sentinel, until};
use tempfile::TempDir;

use crate::script::{entry, key, put, step, stored};

const RECORDS: u32 = 700;

/// Collects a backup. A test can hold it, which holds the backup after its first block.
#[derive(Clone, Default)]
struct File(Arc<Mutex<Vec<u8>>>, Arc<AtomicBool>);

impl Write for File {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().extend(bytes);
        while bytes.len() > 1000 && self.1.load(SeqCst) {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl File {
    fn bytes(&self) -> Cursor<Vec<u8>> {
        Cursor::new(self.0.lock().clone())
    }
}

fn record(number: u32) -> Key {
    key(number as u8, &format!("r:{number}"))
}

fn noise(length: usize) -> Bytes {
    (0..length).map(|_| rand::random::<u8>()).collect()
}

/// Several blocks' worth: records with and without logs and due times, a long log, and a long index.
async fn fill(store: &dyn Store) {
    let filler = noise(5_000);
    let commits = (0..RECORDS).map(|number| Commit {
        append: match number {
            0 => (0..3_000).map(|at| filler.slice(at..at + 100)).collect(),
            _ => vec![filler.clone(); number as usize % 3],
        },
        index: (0..if number == 1 { 2_500u32 } else { 1 })
            .map(|at| entry("all", &(number + at).to_be_bytes()))
            .collect(),
        due: if number % 2 == 0 { Due::At(1_000_000 + u64::from(number)) } else { Due::Never },
        ..put(&record(number), None, &number.to_string())
    });
    join_all(commits.map(|commit| stored(store, commit))).await;
}

type Contents = (Vec<(Option<Record>, Vec<Bytes>)>, Vec<Vec<Bytes>>, BTreeMap<String, u64>);

/// Reading the due times takes their leases, so call it once, and last.
async fn contents(store: &dyn Store) -> Contents {
    let read = async |key| (store.read(&key).await.unwrap(), store.read_log(&key, 0, u32::MAX).await.unwrap());
    let members = async |partition| store.range(partition, "all", &[], 10_000).await.unwrap();
    let claims = store.claim_due(9_000_000, 10_000_000, 10_000).await.unwrap();
    (
        join_all((0..RECORDS).map(record).map(read)).await,
        join_all(Partition::all().map(members)).await,
        claims.into_iter().map(|claim| (claim.key.name, claim.due)).collect(),
    )
}

/// One store of each kind, each with room for many installations.
struct Stores {
    dir: TempDir,
    redis: Redis,
    sentinel: Sentinel,
    cluster: Cluster,
}

impl Stores {
    async fn start() -> Self {
        let (redis, sentinel, cluster) =
            tokio::join!(Redis::start_with(Options::default().secure()), Sentinel::start(), Cluster::start());
        Self { dir: tempfile::tempdir().unwrap(), redis, sentinel, cluster }
    }

    /// The single Redis has TLS, and gives Parlor only the documented rights.
    fn each(&self, place: usize) -> [Config; 4] {
        let prefixed = |url| Config::Redis(RedisConfig { key_prefix: format!("p{place}"), ..RedisConfig::new(url) });
        let secure =
            RedisConfig { ca_file: self.redis.ca_file(), ..RedisConfig::new(format!("{}/{place}", self.redis.url())) };
        let embedded = Config::Embedded { dir: self.dir.path().join(place.to_string()) };
        [embedded, Config::Redis(secure), prefixed(self.sentinel.url()), prefixed(self.cluster.url())]
    }
}

#[tokio::test]
async fn a_backup_of_any_store_restores_into_any_other_with_nothing_changed() {
    let stores = Stores::start().await;
    for (number, source) in (1..).zip(stores.each(0)) {
        let (store, file) = (parlor_store::open(source.clone()).await.unwrap(), File::default());
        fill(&*store).await;
        store.backup(Box::new(file.clone())).await.unwrap();
        let expected = contents(&*store).await;
        drop(store);
        let inventory = parlor_store::inventory(source.clone()).await.unwrap();
        for target in stores.each(number) {
            backup::restore(target.clone(), file.bytes()).await.unwrap();
            assert!(parlor_store::inventory(target.clone()).await.unwrap() == inventory, "{source:?} to {target:?}");
            assert!(contents(&*parlor_store::open(target.clone()).await.unwrap()).await == expected, "{target:?}");
        }
    }
}

/// Changes, deletes or makes anew every record, with its index entry and its due time.
async fn churn(store: &dyn Store, round: u32) {
    let change = async |number: u32| {
        let (key, member) =
            (record(number), |round: u32| entry("all", &[number, round].map(u32::to_be_bytes).concat()));
        let version = store.read(&key).await.unwrap().map(|record| record.version);
        let commit = match (number + round) % 4 {
            0 => Commit::new(key, version, Change::Delete),
            1 => Commit { due: Due::At(u64::from(round)), ..step(&key, version, "set") },
            2 => step(&key, version, "kept"),
            _ => Commit { due: Due::Never, ..put(&key, version, "never") },
        };
        stored(store, Commit { index: vec![member(round)], unindex: vec![member(round - 1)], ..commit }).await;
    };
    join_all((0..RECORDS).map(change)).await;
}

#[tokio::test]
async fn a_backup_is_of_one_moment_though_every_record_changes_while_it_is_taken() {
    let (dir, redis, cluster) = (tempfile::tempdir().unwrap(), Redis::start().await, Cluster::start().await);
    let embedded = |name: &str| Config::Embedded { dir: dir.path().join(name) };
    let on_redis = [redis.url(), cluster.url()].map(|url| Config::Redis(RedisConfig::new(url)));
    for (number, source) in [embedded("source")].into_iter().chain(on_redis).enumerate() {
        let (store, file, before) = (parlor_store::open(source).await.unwrap(), File::default(), File::default());
        fill(&*store).await;
        store.backup(Box::new(before.clone())).await.unwrap();
        file.1.store(true, SeqCst);
        let changing = async {
            until("the backup is under way", || async { file.0.lock().len() > 1000 }).await;
            for round in 1..=3 {
                churn(&*store, round).await;
            }
            file.1.store(false, SeqCst);
        };
        tokio::join!(store.backup(Box::new(file.clone())), changing).0.unwrap();

        let restored = async |name: &str, file: &File| {
            backup::restore(embedded(&format!("{name}{number}")), file.bytes()).await.unwrap();
            contents(&*parlor_store::open(embedded(&format!("{name}{number}"))).await.unwrap()).await
        };
        // The embedded store's moment is the backup's start, and Redis's is its end.
        let expected = if number == 0 { restored("before", &before).await } else { contents(&*store).await };
        assert!(restored("during", &file).await == expected, "store {number}");
    }
}

#[tokio::test]
async fn a_log_that_grows_during_a_backup_ends_where_its_record_says() {
    let (dir, redis) = (tempfile::tempdir().unwrap(), Redis::start().await);
    let store = parlor_store::open(Config::Redis(RedisConfig::new(redis.url()))).await.unwrap();
    let (key, file, length, done) = (record(0), File::default(), AtomicU32::new(0), AtomicBool::new(false));
    let growing = async {
        let mut version = None;
        while !done.load(SeqCst) {
            let (from, more) = (length.load(SeqCst), if version.is_none() { 20_000 } else { 7 });
            let append = (from..from + more).map(|at| at.to_string().into()).collect();
            version = stored(&*store, Commit { append, ..put(&key, version, &(from + more).to_string()) }).await;
            length.store(from + more, SeqCst);
        }
    };
    let saving = async {
        until("the log has begun", || async { length.load(SeqCst) > 0 }).await;
        let acknowledged = length.load(SeqCst);
        store.backup(Box::new(file.clone())).await.unwrap();
        done.store(true, SeqCst);
        acknowledged
    };
    let (acknowledged, ()) = tokio::join!(saving, growing);
    let target = Config::Embedded { dir: dir.path().into() };
    backup::restore(target.clone(), file.bytes()).await.unwrap();
    let restored = parlor_store::open(target).await.unwrap();
    let said: u32 = str::from_utf8(&restored.read(&key).await.unwrap().unwrap().value).unwrap().parse().unwrap();
    assert!(said >= acknowledged);
    assert!(restored.read_log(&key, 0, u32::MAX).await.unwrap().into_iter().eq((0..said).map(|at| at.to_string())));
}

#[tokio::test]
async fn a_half_restored_store_opens_for_nothing_but_another_restore() {
    let (dir, redis, file) = (tempfile::tempdir().unwrap(), Redis::start().await, File::default());
    let [source, embedded] = ["source", "target"].map(|name| Config::Embedded { dir: dir.path().join(name) });
    let (store, empty) = (parlor_store::open(source).await.unwrap(), File::default());
    store.backup(Box::new(empty.clone())).await.unwrap();
    fill(&*store).await;
    store.backup(Box::new(file.clone())).await.unwrap();

    let refusal = |failed: Result<(), backup::Error>| failed.unwrap_err().to_string();
    for target in [embedded, Config::Redis(RedisConfig::new(redis.url()))] {
        assert!(refusal(backup::save(target.clone(), Box::new(File::default())).await).contains("there is no"));
        let mut cut = file.bytes();
        cut.get_mut().pop();
        assert!(refusal(backup::restore(target.clone(), cut).await).contains("cut short"));
        assert!(parlor_store::open(target.clone()).await.err().unwrap().to_string().contains("half restored"));
        assert!(refusal(backup::save(target.clone(), Box::new(File::default())).await).contains("half restored"));

        backup::restore(target.clone(), empty.bytes()).await.unwrap();
        assert_eq!(parlor_store::inventory(target.clone()).await.unwrap(), [""; 0]);
        backup::restore(target.clone(), file.bytes()).await.unwrap();
        assert!(refusal(backup::restore(target.clone(), empty.bytes()).await).contains("not empty"));
        assert!(parlor_store::open(target).await.unwrap().read(&record(1)).await.unwrap().is_some());
    }
}

#[tokio::test]
async fn a_backup_that_may_have_missed_something_fails_and_has_no_end() {
    let (redis, cluster) = tokio::join!(Redis::start(), Cluster::start());
    let store = parlor_store::open(Config::Redis(RedisConfig::new(redis.url()))).await.unwrap();
    let file = File::default();
    fill(&*store).await;
    file.1.store(true, SeqCst);
    let cutting = async {
        until("the backup is under way", || async { file.0.lock().len() > 1000 }).await;
        redis.command::<u32>(&["CLIENT", "KILL", "TYPE", "pubsub"]).await;
        file.1.store(false, SeqCst);
    };
    let failure = tokio::join!(store.backup(Box::new(file.clone())), cutting).0.unwrap_err();
    assert!(failure.to_string().contains("lost track") && backup::verify(file.bytes()).is_err(), "{failure}");

    let store = parlor_store::open(Config::Redis(RedisConfig::new(cluster.url()))).await.unwrap();
    cluster.begin_move(cluster.slot_of("parlor:{0.321}:layout").await).await;
    assert!(store.backup(Box::new(File::default())).await.unwrap_err().to_string().contains("moved a slot"));
}
