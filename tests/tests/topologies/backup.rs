//! The manual's ways to back up and restore: with `parlor backup`, and with the stores' own files.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use parlor_proto::v1::{MatchState, OnTimeout};
use parlor_testbed::{Options, Redis, until};
use parlor_tests::chaos::BackgroundPlay;
use parlor_tests::{
    Admin, Launch, Player, RandomPlay, Server, Service, Store, clock, parlor, play_out, table, table_with,
};

fn command(folder: &Path, words: &[&str]) -> Command {
    let mut command = parlor();
    command.args(words).current_dir(folder).env("PARLOR_ADMIN_KEY", Admin::FULL);
    command
}

async fn run(mut command: Command) -> Output {
    tokio::task::spawn_blocking(move || command.output().unwrap()).await.unwrap()
}

async fn succeeds(command: Command) {
    let output = run(command).await;
    assert!(output.status.success() && output.stdout.is_empty(), "{output:?}");
}

async fn fails(command: Command, cause: &str) {
    let output = run(command).await;
    let line = String::from_utf8(output.stderr).unwrap();
    assert!(!output.status.success() && line.lines().count() == 1 && line.contains(cause), "{line}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_backup_under_play_holds_what_was_acknowledged_and_all_of_it_goes_on_in_the_other_store() {
    for (source, target) in [(Store::Embedded, Store::redis().await), (Store::redis().await, Store::Embedded)] {
        let (service, folder) = (Service::start(source, 1, Launch::new().admin()).await, tempfile::tempdir().unwrap());
        let (server, folder) = (&service.replicas[0], folder.path());
        let background = BackgroundPlay::start(service.anonymous(), 3);
        let ((id, players), account) = tokio::join!(begin_match(server), service.account("ann"));
        background.advance(30).await;
        let seen = players[0].get(&id).await.unwrap();
        let (timed, _) =
            service.running(table_with("pachisi", 2, clock(Duration::from_secs(60), OnTimeout::Forfeit))).await;
        let deadline = players[0].get(&timed).await.unwrap().position.unwrap().deadline.unwrap();

        let mut play = RandomPlay::new(&id, &players, 2);
        tokio::join!(succeeds(command(folder, &["backup", "saved", "--admin", server.admin_url()])), play.steps(4));
        assert_eq!(fs::metadata(folder.join("saved")).unwrap().permissions().mode() & 0o777, 0o600);
        let history = players[0].history(&id).await;
        let (report, ()) = tokio::join!(background.finish(), tokio::time::sleep(Duration::from_secs(3)));
        assert_eq!(report.violations, [""; 0]);

        let mut restore = command(folder, &["restore", "-", &target.flag(folder)]);
        restore.stdin(fs::File::open(folder.join("saved")).unwrap());
        succeeds(restore).await;
        let moved = parlor_tests::fixture::serve(target, folder).await;
        let players = players.map(|player| player.on(&moved.replicas[0]));
        let extended = players[0].get(&timed).await.unwrap().position.unwrap().deadline.unwrap();
        assert!(extended.seconds > deadline.seconds, "the gap counts as an outage");
        let kept = players[0].history(&id).await;
        assert!(kept.len() >= seen.sequence as usize && history.starts_with(&kept));
        let mut resumed = players[0].stream_after(&id, seen.sequence, seen.tag).await.unwrap();
        let (over, rest) = tokio::join!(play_out(&id, &players, 1), resumed.rest());
        assert_eq!((over.state(), rest.len() as u32), (MatchState::Finished, over.sequence - seen.sequence));
        account.on(&moved.replicas[0]).create(table("pachisi", 2)).await.unwrap();
    }
}

#[tokio::test]
async fn a_mistake_is_named_and_costs_no_file_and_no_store() {
    let (mut server, redis) = tokio::join!(async { Launch::new().admin().start().await }, Redis::start());
    let (folder, url) = (server.folder().to_owned(), redis.url());
    let parlor = |words: &[&str]| command(&folder, words);
    let (id, players) = begin_match(&server).await;
    succeeds(parlor(&["backup", "good", "--admin", server.admin_url()])).await;
    let good = fs::read(folder.join("good")).unwrap();

    fails(parlor(&["backup", "good"]), "--admin").await;
    fails(parlor(&["backup", "good", "--data-dir", "none"]), "there is no store").await;
    fails(parlor(&["backup", "good", "--redis-url", &url]), "there is no data").await;
    fails(parlor(&["backup", "good", "--admin", server.url()]), "--admin-listen").await;
    fails(parlor(&["backup", "good", "--admin", server.admin_url(), "--data-dir", "none"]), "cannot be used with")
        .await;
    fails(parlor(&["backup", "none/file", "--admin", server.admin_url()]), "cannot write").await;
    fails(parlor(&["backup", "parlor-data/parlor.redb", "--admin", server.admin_url()]), "is no backup").await;
    for (key, cause) in [("", "PARLOR_ADMIN_KEY"), ("wrong", "does not know"), (Admin::STAFF, "staff key")] {
        let mut backup = parlor(&["backup", "good", "--admin", server.admin_url()]);
        backup.env("PARLOR_ADMIN_KEY", key);
        fails(backup, cause).await;
    }
    let names: Vec<_> = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!((fs::read(folder.join("good")).unwrap() == good, names.len()), (true, 4), "{names:?}");

    assert!(server.stop().await.success());
    fs::write(folder.join("cut"), &good[..good.len() - 1]).unwrap();
    fails(parlor(&["restore", "good"]), "not empty").await;
    for (file, cause) in
        [("cut", "cut short"), ("stderr", "not a backup"), ("none", "cannot read"), (".", "cannot read")]
    {
        fails(parlor(&["restore", file, "--redis-url", &url]), cause).await;
    }
    assert_eq!(redis.command::<u32>(&["DBSIZE"]).await, 0);

    let mut piped = parlor(&["restore", "-", "--redis-url", &url]);
    piped.stdin(fs::File::open(folder.join("cut")).unwrap());
    fails(piped, "No server starts").await;
    let mut refused = Launch::new().flag("--redis-url", &url).spawn();
    assert!(!refused.exit().await.success() && refused.logs().contains("half restored"));

    let mut saving = parlor(&["backup", "-"]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut piped = parlor(&["restore", "-", "--redis-url", &url]);
    piped.stdin(saving.stdout.take().unwrap());
    succeeds(piped).await;
    assert!(saving.wait().unwrap().success());
    let moved = Launch::new().flag("--redis-url", &url).start().await;
    assert!(RandomPlay::new(&id, &players.map(|player| player.on(&moved)), 1).step().await.is_some());
}

async fn begin_match(server: &Server) -> (String, [Player; 2]) {
    let players = [server.guest("Ann").await, server.guest("Bob").await];
    let id = players[0].create(table("battle_sheep", 2)).await.unwrap().id;
    players[1].join(&id).await.unwrap();
    RandomPlay::new(&id, &players, 1).steps(3).await;
    (id, players)
}

#[tokio::test]
async fn a_snapshot_restored_into_a_new_redis_plays_on_with_the_same_tokens() {
    let (old, new) = (Redis::start_with(Options::default().durable()).await, Redis::start().await);
    let server = Launch::new().flag("--redis-url", old.url()).start().await;
    let (id, players) = begin_match(&server).await;
    old.command::<()>(&["SAVE"]).await;

    fs::copy(old.dir().join("dump.rdb"), new.dir().join("dump.rdb")).unwrap();
    new.restart().await;
    new.command::<()>(&["CONFIG", "SET", "appendonly", "yes"]).await;
    until("the append-only file is written", || async { new.info("aof_rewrite_in_progress").await == "0" }).await;
    new.command::<()>(&["CONFIG", "REWRITE"]).await;
    fs::remove_file(new.dir().join("dump.rdb")).unwrap();
    new.restart().await;

    let server = Launch::new().flag("--redis-url", new.url()).start().await;
    assert_eq!(play_out(&id, &players.map(|player| player.on(&server)), 1).await.state(), MatchState::Finished);
}

#[tokio::test]
async fn a_copy_of_a_stopped_data_directory_plays_on_with_the_same_tokens() {
    let (mut server, copy) = (Launch::new().start().await, tempfile::tempdir().unwrap());
    let (id, players) = begin_match(&server).await;
    server.stop().await;
    fs::copy(server.folder().join("parlor-data/parlor.redb"), copy.path().join("parlor.redb")).unwrap();

    let server = Launch::new().flag("--data-dir", copy.path().display()).start().await;
    assert_eq!(play_out(&id, &players.map(|player| player.on(&server)), 1).await.state(), MatchState::Finished);
}
