//! Data that any release wrote still opens, and plays on.

use std::fs;
use std::path::Path;

use parlor_tests::fixture::{self, first_difference, observe};

use crate::prelude::*;

async fn open_and_play(folder: &Path) {
    let scratch = tempfile::tempdir().expect("a temporary folder");
    let (service, manifest) = fixture::open(folder, scratch.path()).await;
    let players = manifest.players(&service).await;
    assert_eq!(first_difference(&manifest.observed, &observe(&players).await), None, "in {}", folder.display());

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

async fn open_every_release(store: &str) {
    let entries = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures")).expect("the fixtures are there");
    let releases: Vec<_> = entries.flatten().map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    assert!(!releases.is_empty());
    for release in releases {
        open_and_play(&release.join(store)).await;
    }
}

#[tokio::test]
async fn every_releases_embedded_store_opens_and_plays_on() {
    open_every_release("embedded").await;
}

#[tokio::test]
async fn every_releases_redis_opens_and_plays_on() {
    open_every_release("redis").await;
}
