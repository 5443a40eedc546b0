//! `parlor demo`.

use parlor_tests::{GAMES, Service, eventually};

use crate::command::{start, start_with};

#[tokio::test]
async fn the_demo_plays_every_game_on_a_server_of_its_own_and_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    let shown = start_with(&["demo"], &[("TMPDIR", folder.path().to_str().unwrap())]).end().await.succeeds();
    for title in ["Battle Sheep", "Pachisi", "Droid RPS"] {
        assert!(shown.contains(&format!("Verified: {title}")), "{shown}");
    }
    assert!(shown.matches("Game over").count() >= GAMES.len() && shown.contains("largest herd"), "{shown}");
    assert!(!shown.contains('\x1b'), "escapes went to a pipe");
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn the_demo_survives_a_rolling_restart() {
    let mut service = Service::redis(2).await;
    let servers = format!("{},{}", service.replicas[0].url(), service.replicas[1].address());
    let demo = start(&["demo", "--server", &servers, "--pause", "5ms"]);
    for replica in &mut service.replicas {
        eventually("a move here", async || (replica.metric("parlor_moves_total", &[]).await > 0.0).then_some(())).await;
        assert!(replica.stop().await.success());
        replica.restart().await;
    }
    assert!(demo.end().await.succeeds().matches("Verified: ").count() >= GAMES.len());
}

#[tokio::test]
async fn the_demo_stops_quietly_when_nobody_reads_it() {
    let mut demo = start(&["demo"]);
    demo.close_stdout();
    demo.end().await.succeeds();
}
