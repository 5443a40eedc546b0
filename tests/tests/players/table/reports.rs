//! Reports.

use admin_api::ReportState::{Open, Resolved};

use crate::prelude::*;

on_both_stores!(
    a_report_reaches_staff_and_the_backend_once_with_its_chat,
    a_report_that_says_nothing_or_too_much_is_refused_by_name
);

async fn a_report_reaches_staff_and_the_backend_once_with_its_chat(site: &mut Site) {
    let receiver = Receiver::start(Mood::WELL).await;
    let (service, admin) =
        site.with_admin(receiver.hearing(Launch::new().flag("--webhook-events", "player.reported"))).await;
    let (ann, eve) = (admin.user("ann").await, admin.user("eve").await);
    let id = seat(table(GAME, 2), &[&ann, &eve]).await;
    let chat = [ann.send_chat(&id, "good luck", "").await.unwrap(), eve.send_chat(&id, "insult", "").await.unwrap()];
    ann.block(&eve.id).await.unwrap();
    for _retry in 0..2 {
        ann.report(&eve.id, &id, "rude\r\nagain ").await.unwrap();
    }
    let report = admin.reports(Open).await.pop().unwrap();
    assert_eq!(
        [&report.reporter_id, &report.player_id, &report.match_id, &report.text],
        [&ann.id, &eve.id, &id, "rude\nagain"]
    );
    assert_eq!((&report.chat[..], report.players.len()), (&chat[..], 2));
    let hook = receiver.accepted("player.reported", &id).await;
    assert_eq!((hook.data().report_id, &*hook.data().players[0].subject), (report.id.clone(), "eve"));
    assert!(!["rude", "insult"].iter().any(|words| hook.json().to_string().contains(words)));

    for text in ["one", "two"] {
        tokio::time::sleep(Duration::from_millis(2)).await;
        eve.report(&ann.id, "", text).await.unwrap();
    }
    assert_eq!(service.replicas[0].metric("parlor_open_reports", &[]).await, 3.0);
    for key in [Admin::STAFF, Admin::FULL] {
        let request = admin_api::ResolveReportRequest { report_id: report.id.clone() };
        let resolved = answer(admin.with_key(key).api().resolve_report(request)).await.unwrap().report.unwrap();
        assert_eq!((resolved.state(), &*resolved.resolved_by), (Resolved, "support"));
        assert_eq!(admin.reports(Resolved).await, [resolved]);
    }
    assert_eq!(admin.reports(Open).await.iter().map(|report| &report.text).collect::<Vec<_>>(), ["two", "one"]);
    assert_eq!(
        (admin.overview().await.unwrap().open_reports, admin.audit_log().await.pop().unwrap().target),
        (2, report.id)
    );
}

async fn a_report_that_says_nothing_or_too_much_is_refused_by_name(site: &mut Site) {
    let (service, admin) = site.with_admin(Launch::new().flag("--log-level", "debug")).await;
    let [ann, eve] = service.guests().await;
    let (own, private) =
        (ann.create(table(GAME, 2)).await.unwrap().id, eve.create(closed(Access::Invited, 2)).await.unwrap().id);
    for (player, match_id, text, field) in [
        (&eve, "", " ", "text"),
        (&eve, "", "secret\u{202e}", "text"),
        (&eve, "", &*"secret".repeat(334), "text"),
        (&eve, &*own, "secret", "match_id"),
        (&ann, "", "secret", "player_id"),
    ] {
        assert!(ann.report(&player.id, match_id, text).await.refused(InvalidField).message().contains(field));
    }
    ann.report(&eve.id, &private, "secret").await.refused(NotAdmitted);
    assert!(admin.reports(Open).await.is_empty() && !service.logs().contains("secret"));
}

#[tokio::test]
async fn a_report_holds_the_end_of_a_long_chat_and_a_reporter_has_a_limit() {
    let service = Service::start(Store::redis().await, 1, Launch::new().admin()).await;
    let (id, players) = service.running(table(GAME, 2)).await;
    for _ in 0..20 {
        players[1].send_chat(&id, &"🐑".repeat(500), "").await.unwrap();
    }
    players[0].report(&players[1].id, &id, "").await.unwrap();
    assert!(service.admin().reports(Open).await[0].chat.iter().map(|message| message.number).eq(6..=20));
    for number in 1..200 {
        players[0].report(&players[1].id, "", &number.to_string()).await.unwrap();
    }
    players[0].report(&players[1].id, "", "200").await.refused(LimitReached);
    players[0].report(&players[1].id, "", "199").await.unwrap();
}
