//! While PostgreSQL is away.

use admin_api::SearchMatchesRequest;

use super::{mentions, redis};
use crate::prelude::*;

async fn gauge_comes_to(service: &Service, name: &str, value: f64) {
    eventually(name, async || (service.replicas[0].metric(name, &[]).await == value).then_some(())).await;
}

#[tokio::test]
async fn play_goes_on_and_calls_that_need_the_archive_say_so() {
    let mut service = Service::archiving(Store::redis().await, 1, Launch::new().admin()).await;
    let (gone, ann) = (service.guest("Xyzzy").await, service.guest("Ann").await);
    let old = seat(table(GAME, 2), &[&gone, &ann]).await;
    gone.send_chat(&old, "Xyzzy was here", "").await.unwrap();
    let code = ann.resign(&old).await.unwrap().invite_code;
    service.put_away_with_chat(&old, "Xyzzy").await;

    service.postgres().kill().await;
    service.replicas[0].restart().await;
    let (server, admin) = (&service.replicas[0], service.admin());
    let (gone, ann, bob) = (gone.on(server), ann.on(server), service.account("bob").await);
    eventually("readiness", async || server.side_page("/readyz").await.ok()).await;
    assert_eq!(server.metric("parlor_archive_up", &[]).await, 0.0);

    let quick = v1::QuickMatchRequest { game_id: GAME.into(), request_id: "q".into(), ..Default::default() };
    let (one, other) = (ann.quick(quick.clone()).await.unwrap(), bob.quick(quick).await.unwrap());
    assert_eq!((&one.id, other.state()), (&other.id, MatchState::Running));
    let new = seat(v1::CreateMatchRequest { request_id: "c".into(), ..table(GAME, 2) }, &[&ann, &bob]).await;
    RandomPlay::new(&new, &[ann.clone(), bob.clone()], 1).steps(3).await;
    bob.resign(&new).await.unwrap();
    bob.send_chat(&new, "again?", "").await.unwrap();
    tokio::try_join!(ann.rematch(&new), bob.rematch(&new), ann.export(&new), ann.chat(&new)).unwrap();
    admin
        .arrange(admin_api::ArrangeMatchRequest { request_id: "a".into(), ..pairing(GAME, &[&ann, &bob]) })
        .await
        .unwrap();
    let running = SearchMatchesRequest { state: MatchState::Running.into(), ..Default::default() };
    assert_eq!(admin.search(running).await.unwrap().len(), 3);
    assert!(ann.lists(Listing::Watchable, &one.id).await);
    gone.delete("").await.unwrap();

    for refusal in [
        ann.get(&old).await.err(),
        ann.export(&old).await.err(),
        ann.stream_after(&old, 1, 0).await.err(),
        ann.join_by_code(&code).await.err(),
        ann.rematch(&old).await.err(),
        ann.chat(&old).await.err(),
        ann.list(Listing::History).await.err(),
        ann.list(Listing::Mine).await.err(),
        admin.search(SearchMatchesRequest::default()).await.err(),
        admin.export(&ann.id).await.err(),
    ] {
        refusal.expect("a refusal").refused(ArchiveUnavailable);
    }
    gauge_comes_to(&service, "parlor_archive_backlog", 1.0).await;
    assert!(server.metric("parlor_archive_oldest_seconds", &[]).await > 0.0);

    service.postgres().restart().await;
    let first_sight = eventually("the archive", async || ann.get(&old).await.ok()).await;
    assert!(!format!("{:?}", (first_sight, ann.chat(&old).await.unwrap())).contains("Xyzzy"));
    service.put_away(&new).await;
    gauge_comes_to(&service, "parlor_archive_backlog", 0.0).await;
    eventually("the erasure", async || (mentions(&service, "Xyzzy").await == 0).then_some(())).await;
    assert!(!service.logs().contains("hunter2"));
}

#[tokio::test]
async fn a_silent_database_is_given_up_and_a_match_that_changes_on_its_way_is_archived_as_changed() {
    let service = Service::archiving(Store::redis().await, 1, Launch::new()).await;
    let (gone, bob) = (service.guest("Xyzzy").await, service.guest("Bob").await);
    let id = seat(table(GAME, 2), &[&gone, &bob]).await;
    // Each insert now waits until the test opens the gate.
    let postgres = service.postgres();
    postgres
        .sql(
            "CREATE TABLE gate (); GRANT SELECT ON gate TO parlor;
             CREATE FUNCTION wait() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
               WHILE NOT EXISTS (SELECT FROM public.gate) LOOP PERFORM pg_sleep(0.02); END LOOP; RETURN NEW; END $$;
             CREATE TRIGGER wait BEFORE INSERT ON parlor.match_records FOR EACH ROW EXECUTE FUNCTION wait()",
        )
        .await;
    bob.resign(&id).await.unwrap();
    let waiting = "SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
    eventually("the insert", async || postgres.sql(waiting).await.pop()).await;
    gone.delete("").await.unwrap();
    let erasures = async || redis(&service).command::<Vec<String>>(&["KEYS", "*:r:x:*"]).await.is_empty().then_some(());
    eventually("the erasure to find nothing", erasures).await;
    postgres.sql("INSERT INTO gate DEFAULT VALUES").await;
    service.put_away(&id).await;
    assert_eq!((mentions(&service, "Xyzzy").await, mentions(&service, "Bob").await), (0, 1));

    postgres.pause().await;
    let opening = bob.create(v1::CreateMatchRequest { request_id: "r".into(), ..table(GAME, 2) });
    let (read, opened) = tokio::join!(bob.get(&id), opening);
    read.refused(ArchiveUnavailable);
    assert_eq!((opened.unwrap().state(), service.metric("parlor_archive_up").await), (MatchState::Waiting, 0.0));
    postgres.resume();
    eventually("the archive", async || bob.get(&id).await.ok()).await;
}
