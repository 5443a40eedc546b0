//! The whole record of a match that is over.

use parlor_proto::games::droid_rps::v1::Weapon;

use crate::prelude::*;

also_archived!(
    an_export_holds_every_event_with_nothing_hidden,
    a_table_that_never_started_can_be_exported,
    a_closed_table_is_exported_only_to_those_it_admits,
);

#[tokio::test]
async fn an_export_holds_every_event_with_nothing_hidden() {
    let service = Service::redis(2).await;
    let (id, players) = service.running(table("droid_rps", 2)).await;
    reach_shootout(&id, &players, [army(0), army(1)]).await;
    players[1].submit(&id, &shoot(Weapon::Rock), 0, 0).await.unwrap();
    players[0].export(&id).await.refused(MatchNotOver);
    players[0].resign(&id).await.unwrap();
    service.put_away(&id).await;

    let nobody = service.anonymous();
    let export = nobody.export(&id).await.unwrap();
    assert_eq!(export.r#match, Some(nobody.get(&id).await.unwrap()));
    let stamps = |events: &[Event]| events.iter().map(|e| (e.sequence, e.tag, e.time)).collect::<Vec<_>>();
    assert_eq!(stamps(&export.events), stamps(&nobody.history(&id).await));

    let moves: Vec<_> = export.events.iter().filter_map(moved).map(|moved| moved.r#move.clone().unwrap()).collect();
    assert_eq!((moves.len(), &moves[..2], &moves[5]), (6, &[army(0), army(1)][..], &shoot(Weapon::Rock)));
    assert_eq!(secrets_shown(&export.events[4].position), [0, 1]);
    assert!(export.events.iter().flat_map(|event| &event.position).all(|position| position.legal_moves.is_empty()));
}

#[tokio::test]
async fn a_table_that_never_started_can_be_exported() {
    let service = Service::embedded().await;
    let ann = service.guest("Ann").await;
    let id = ann.create(table("pachisi", 2)).await.unwrap().id;
    ann.export(&id).await.refused(MatchNotOver);
    let over = ann.leave(&id).await.unwrap();
    service.put_away(&id).await;
    assert_eq!(ended(ann.export(&id).await.unwrap().events.last().unwrap()).unwrap().outcome, over.outcome);
}

#[tokio::test]
async fn a_closed_table_is_exported_only_to_those_it_admits() {
    let service = Service::embedded().await;
    let closed = TableSettings { access: Access::Invited.into(), ..Default::default() };
    let (id, players) = service.running(table_with("pachisi", 2, closed)).await;
    let invite_code = players[0].resign(&id).await.unwrap().invite_code;
    service.put_away(&id).await;

    let eve = service.guest("Eve").await;
    eve.export(&id).await.refused(NotAdmitted);
    players[1].export(&id).await.unwrap();
    eve.matches().export_match(v1::ExportMatchRequest { match_id: id, invite_code }).await.unwrap();
}

#[tokio::test]
async fn a_long_log_is_read_from_the_archive_at_any_event() {
    let service = Service::archiving(Store::redis().await, 1, Launch::new()).await;
    let (id, players) = service.running(table("droid_rps", 2)).await;
    reach_shootout(&id, &players, [army(0), army(1)]).await;
    let rock = shoot(Weapon::Rock);
    for _tie in 0..520 {
        join_all(players.iter().map(async |player| player.submit(&id, &rock, 0, 0).await.unwrap())).await;
    }
    let last = players[0].resign(&id).await.unwrap().sequence;
    service.put_away(&id).await;
    assert_eq!(service.postgres().sql("SELECT first FROM parlor.match_logs ORDER BY 1").await, ["0", "1024"]);

    let events = players[0].export(&id).await.unwrap().events;
    assert!(events.iter().map(|event| event.sequence).eq(1..=last));
    for seen in &events[1022..1026] {
        let rest = players[0].stream_after(&id, seen.sequence, seen.tag).await.unwrap().rest().await;
        assert!(rest.iter().map(|event| event.sequence).eq(seen.sequence + 1..=last));
    }
    for (sequence, tag) in [(1025, events[1024].tag ^ 1), (last + 1, 0), (u32::MAX, 0)] {
        stream_refusal(players[0].stream_after(&id, sequence, tag).await).await.refused(HistoryChanged);
    }
}
