//! Data that any release wrote still opens, and plays on.

use std::fs;
use std::path::{Path, PathBuf};

use parlor_tests::fixture::{self, Manifest, first_difference, observe};
use tempfile::TempDir;

use crate::prelude::*;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures");

also_archived!(every_releases_redis_opens_and_plays_on);

/// `folder` has the manifest of what is in the store.
async fn open_and_play(folder: &Path, store: Store, scratch: &Path) {
    let (service, manifest) = (fixture::serve(store, scratch).await, Manifest::read(folder));
    let players = manifest.players(&service).await;
    for ended in players[0].list(Listing::History).await.expect("a listing") {
        service.put_away(&ended.id).await;
    }
    assert_eq!(first_difference(&manifest.observed, &observe(&players).await), None, "in {}", folder.display());

    if let Some(additions) = &manifest.additions {
        additions.check(&service).await;
    }

    let [ann, _, guest] = &players[..] else { panic!("a fixture has two accounts and a guest") };
    let matches = ann.list(Listing::Mine).await.expect("a listing");
    for state in [MatchState::Waiting, MatchState::Running, MatchState::Finished] {
        assert!(GAMES.iter().all(|game| matches.iter().any(|one| one.game_id == *game && one.state() == state)));
    }
    for listed in matches {
        let id = &listed.id;
        if listed.state() == MatchState::Waiting {
            guest.join_by_code(&listed.invite_code).await.expect("the invite code still works");
        }
        let now = ann.get(id).await.expect("the match can be read");
        let seated: Vec<_> = players.iter().filter(|player| holders(&now).contains(&&*player.id)).cloned().collect();
        let moves = RandomPlay::new(id, &seated, 1).steps(6).await;
        assert_eq!(moves.is_empty(), is_over(&listed));
        if !is_over(&ann.get(id).await.expect("the match can be read")) {
            ann.resign(id).await.expect("the match is resigned");
        }
        // The old moves and draws and the new ones must make one valid record.
        if listed.settings.is_some_and(|settings| settings.access() == Access::Everyone) {
            let verdict =
                parlor().args(["verify", id, "--server", service.replicas[0].url()]).output().expect("parlor runs");
            assert!(verdict.status.success(), "{verdict:?}");
        }
    }

    let timed_out = ann.get_when(&manifest.timed_match, "the stored clock to fire", is_over).await;
    assert_eq!(outcome(&timed_out).0, EndReason::Forfeit);
}

/// The folder of this kind in each release's fixtures.
fn every_releases(kind: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(FIXTURES).expect("the fixtures are there");
    let folders: Vec<_> = entries.flatten().map(|entry| entry.path().join(kind)).filter(|path| path.is_dir()).collect();
    assert!(!folders.is_empty());
    folders
}

async fn open_every_release(kind: &str) {
    for folder in every_releases(kind) {
        let scratch = scratch();
        open_and_play(&folder, fixture::load(&folder, scratch.path()).await, scratch.path()).await;
    }
}

fn scratch() -> TempDir {
    tempfile::tempdir().expect("a temporary folder")
}

fn run(command: &str, file: &Path, store: &Store, scratch: &TempDir) {
    let ran = parlor().arg(command).arg(file).arg(store.flag(scratch.path())).output().expect("parlor runs");
    assert!(ran.status.success(), "{ran:?}");
}

#[tokio::test]
async fn every_releases_embedded_store_opens_and_plays_on() {
    open_every_release("embedded").await;
}

#[tokio::test]
async fn every_releases_redis_opens_and_plays_on() {
    open_every_release("redis").await;
}

#[tokio::test]
async fn every_releases_data_moves_to_the_other_kind_of_store_and_plays_on() {
    for folder in [every_releases("embedded"), every_releases("redis")].concat() {
        let (from, to) = (scratch(), scratch());
        let (source, file) = (fixture::load(&folder, from.path()).await, from.path().join("backup"));
        let target = if source.url().is_some() { Store::Embedded } else { Store::redis().await };
        run("backup", &file, &source, &from);
        run("restore", &file, &target, &to);
        open_and_play(&folder, target, to.path()).await;
    }
}

#[tokio::test]
async fn a_backup_in_every_format_is_restored_and_plays_on() {
    let (scratch, file) = (scratch(), Path::new(FIXTURES).join("backup-format-1.backup"));
    run("restore", &file, &Store::Embedded, &scratch);
    open_and_play(&Path::new(FIXTURES).join("0.1.0/redis"), Store::Embedded, scratch.path()).await;
}
