//! The embedded store's file.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use parlor_store::{Commit, Config, Due};

use crate::opening::refusal;
use crate::script::{entry, key, log, step, stored};

fn config(dir: &Path) -> Config {
    Config::Embedded { dir: dir.to_owned() }
}

#[tokio::test]
async fn a_copy_taken_without_closing_has_every_acknowledged_commit() {
    let (dir, copy, key) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap(), key(1, "match"));
    let store = parlor_store::open(config(dir.path())).await.unwrap();
    stored(&*store, Commit { due: Due::At(5), index: vec![entry("lobby", b"m")], ..step(&key, None, "a") }).await;
    std::fs::copy(dir.path().join("parlor.redb"), copy.path().join("parlor.redb")).unwrap();

    let store = parlor_store::open(config(copy.path())).await.unwrap();
    assert_eq!(log(&*store, &key).await, ["a"]);
    assert_eq!(store.range(key.partition, "lobby", b"", 9).await.unwrap(), ["m"]);
    assert_eq!(store.claim_due(5, 9, 9).await.unwrap()[0].key, key);
}

#[tokio::test]
async fn only_the_owner_can_read_the_data() {
    let parent = tempfile::tempdir().unwrap();
    let dir = parent.path().join("new/data");
    parlor_store::open(config(&dir)).await.unwrap();
    let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(&dir), mode(&dir.join("parlor.redb"))), (0o700, 0o600));
}

#[tokio::test]
async fn a_directory_serves_one_store_at_a_time() {
    let dir = tempfile::tempdir().unwrap();
    let store = parlor_store::open(config(dir.path())).await.unwrap();
    assert!(refusal(config(dir.path())).await.contains("in use by another Parlor"));
    drop(store);
    parlor_store::open(config(dir.path())).await.unwrap();
}

#[tokio::test]
async fn a_file_in_the_way_is_refused_and_left_alone() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("parlor.redb");
    std::fs::write(&path, "someone's notes").unwrap();
    assert!(refusal(config(&path)).await.contains("cannot write in the data directory"));
    assert!(refusal(config(dir.path())).await.contains("restore the directory"));
    assert_eq!(std::fs::read_to_string(path).unwrap(), "someone's notes");
}
