//! What moves, when, what it leaves behind, and what SQL sees of it.

use admin_api::SearchMatchesRequest;

use super::{mentions, redis, traces};
use crate::prelude::*;

#[tokio::test]
async fn a_moved_match_leaves_nothing_in_the_store_and_the_manuals_queries_see_it() {
    let service = Service::archiving(Store::redis().await, 2, Launch::new().admin()).await;
    let (admin, postgres) = (service.admin(), service.postgres());
    let (ann, bob) = (admin.user("ann").await, admin.user("bob").await);
    let mut request = pairing(GAME, &[&ann, &bob]);
    request.labels = [("cup".into(), "it's \"spring\" 🌱".into())].into();
    request.settings = Some(TableSettings { rated: true, ..Default::default() });
    let id = admin.arrange(request).await.unwrap().id;
    RandomPlay::new(&id, &[ann.clone(), bob.clone()], 1).steps(5).await;
    ann.send_chat(&id, "well played", "").await.unwrap();
    let events = ann.resign(&id).await.unwrap().sequence;
    eventually("the match to leave", async || traces(&service, &id).await.is_empty().then_some(())).await;

    assert_eq!(
        postgres
            .sql("SELECT id, game_id, state, end_reason, rated, event_count, labels->>'cup' FROM parlor.matches")
            .await,
        [format!("{id}|{GAME}|FINISHED|FORFEIT|t|{events}|it's \"spring\" 🌱")]
    );
    assert_eq!(
        postgres.sql("SELECT * FROM parlor.match_players ORDER BY seat").await,
        [format!("{id}|0|{}|2||-79", ann.id), format!("{id}|1|{}|1||79", bob.id)]
    );
    let over = ann.get(&id).await.unwrap();
    let times = [over.create_time, over.end_time].map(|time| time.unwrap().to_string());
    let same = format!("SELECT FROM parlor.matches WHERE (create_time, end_time) = ('{}', '{}')", times[0], times[1]);
    assert_eq!((postgres.sql(&same).await.len(), bob.chat(&id).await.unwrap().len()), (1, 1));
    assert_eq!((ann.rating_after(1).await, bob.rating_after(1).await), (1421, 1579));

    let manual = include_str!("../../../../docs/archive.md");
    let queries: Vec<_> = manual.split("```sql\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(queries.len() > 3);
    for query in queries {
        assert!(!postgres.sql(query).await.is_empty(), "{query}");
    }
}

#[tokio::test]
async fn pages_hold_each_match_once_while_matches_move_between_them() {
    let service = Service::archiving(Store::redis().await, 2, Launch::new().admin()).await;
    let ([ann, bob], mut ids) = (service.guests().await, Vec::new());
    for number in 0..14 {
        // Matches of one millisecond have no order.
        tokio::time::sleep(Duration::from_millis(2)).await;
        ids.insert(0, seat(table(GAMES[number % 3], 2), &[&ann, &bob]).await);
    }
    let (mut request, mut listed) =
        (v1::ListMatchesRequest { listing: Listing::Mine.into(), page_size: 2, ..Default::default() }, Vec::new());
    for (early, late) in ids.iter().zip(ids.iter().rev()).take(7) {
        bob.resign(late).await.unwrap();
        let page = ann.page(request.clone()).await.unwrap();
        listed.extend(page.matches.into_iter().map(|table| table.id));
        request.page_token = page.next_page_token;
        let search = SearchMatchesRequest { page_size: 5, ..Default::default() };
        assert_eq!(service.admin().search(search).await.unwrap(), ids);
        if listed.len() % 4 == 0 {
            bob.resign(early).await.unwrap();
            service.put_away(early).await;
        }
    }
    assert_eq!((listed, &*request.page_token), (ids, ""));
}

#[tokio::test]
async fn a_match_waits_for_its_time_and_retention_covers_both_places() {
    let launch = Launch::new().flag("--archive-after", "1h").flag("--ended-retention", "never");
    let mut service = Service::archiving(Store::redis().await, 1, launch).await;
    let (id, players) = service.running(table(GAME, 2)).await;
    let ann = &players[0];
    ann.send_chat(&id, "farewell", "").await.unwrap();
    let code = ann.resign(&id).await.unwrap().invite_code;
    service.replicas[0].restart().await;
    assert_eq!((mentions(&service, "Host").await, service.metric("parlor_archive_backlog").await), (0, 0.0));

    service.replicas[0].restart_with(|launch| launch.without("--archive-after")).await;
    service.put_away_with_chat(&id, "farewell").await;
    service.replicas[0].restart_with(|launch| launch.flag("--ended-retention", "1s")).await;
    let ann = ann.on(&service.replicas[0]);
    ann.get(&id).await.refused(MatchNotFound);
    ann.join_by_code(&code).await.refused(MatchNotFound);
    assert_eq!(ann.list(Listing::History).await.unwrap(), []);
    let rows = ["records", "seats", "logs", "chats"].map(|table| format!("SELECT FROM parlor.match_{table}"));
    let rows = rows.join(" UNION ALL ");
    eventually("the rows to go", async || service.postgres().sql(&rows).await.is_empty().then_some(())).await;
}

#[tokio::test]
async fn once_its_key_has_gone_a_request_id_opens_a_match_with_another_id() {
    let service = Service::archiving(Store::redis().await, 1, Launch::new()).await;
    let (ann, redis) = (service.guest("Ann").await, redis(&service));
    let request = v1::CreateMatchRequest { request_id: "again".into(), ..table(GAME, 2) };
    let first = ann.create(request.clone()).await.unwrap().id;
    ann.leave(&first).await.unwrap();
    service.put_away(&first).await;

    let key = redis.command::<Vec<String>>(&["KEYS", "*:r:t:*"]).await.pop().unwrap();
    let (partition, name) = key.split_once(":r:").unwrap();
    let due = Duration::from_millis(redis.command::<f64>(&["ZSCORE", &format!("{partition}:due"), name]).await as u64);
    let life = due - std::time::UNIX_EPOCH.elapsed().unwrap();
    assert!((Duration::from_hours(23)..=Duration::from_hours(24)).contains(&life), "{life:?}");
    redis.command::<()>(&["DEL", &key]).await;
    assert_ne!(ann.create(request).await.unwrap().id, first);
    assert_eq!(ann.get(&first).await.unwrap().state(), MatchState::Aborted);
}

#[tokio::test]
async fn a_match_that_ended_before_there_was_an_archive_moves_with_its_chat_and_answers_its_request_id() {
    let (mut service, postgres) = tokio::join!(Service::embedded(), parlor_testbed::Postgres::start());
    let (ann, request) =
        (service.guest("Ann").await, v1::CreateMatchRequest { request_id: "old".into(), ..table(GAME, 2) });
    let id = ann.create(request.clone()).await.unwrap().id;
    service.guest("Bob").await.join(&id).await.unwrap();
    let said = ann.send_chat(&id, "anyone?", "").await.unwrap();
    ann.resign(&id).await.unwrap();

    service.replicas[0].restart_with(|launch| launch.archive(&postgres)).await;
    service.archive = Some(postgres);
    service.put_away_with_chat(&id, "anyone?").await;
    let ann = ann.on(&service.replicas[0]);
    assert_eq!(ann.create(request).await.unwrap().id, id);
    assert_eq!(ann.chat(&id).await.unwrap(), [said]);
}

#[tokio::test]
async fn a_player_who_is_deleted_while_its_matches_move_is_erased_from_all_of_them() {
    let service = Service::archiving(Store::redis().await, 2, Launch::new()).await;
    let (gone, bob, mut ids) = (service.guest("Xyzzy").await, service.guest("Bob").await, Vec::new());
    for _ in 0..40 {
        ids.push(seat(table(GAME, 2), &[&gone, &bob]).await);
        gone.send_chat(&ids[ids.len() - 1], "Xyzzy was here", "").await.unwrap();
    }
    join_all(ids[..35].iter().map(async |id| bob.resign(id).await.unwrap())).await;
    service.put_away(&ids[0]).await;
    tokio::join!(join_all(ids[35..].iter().map(|id| bob.resign(id))), gone.delete("")).1.unwrap();

    for id in &ids {
        assert!(!format!("{:?}", (bob.export(id).await.unwrap(), bob.chat(id).await.unwrap())).contains("Xyzzy"));
    }
    let is_quiet =
        async || redis(&service).command::<Vec<String>>(&["KEYS", "*:r:[mcx]:*"]).await.is_empty().then_some(());
    eventually("all to have moved", is_quiet).await;
    assert_eq!((mentions(&service, "Xyzzy").await, mentions(&service, "Bob").await), (0, 40));
}
