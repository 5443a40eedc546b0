//! What happens when the receiver, or the sender, is not well.

use admin_api::DeliveryState::{Failed, Waiting};
use parlor_proto::v1::OnTimeout;

use super::drained;
use crate::prelude::*;

on_both_stores!(
    an_error_or_a_redirect_is_tried_again_under_the_same_id,
    a_410_fails_a_delivery_until_staff_send_it_again,
    a_receiver_that_hangs_holds_up_no_call_clock_or_rating,
    a_delivery_outlives_the_replicas_that_were_trying_it,
    over_the_limit_reminders_go_first_and_then_the_oldest,
);

const STARTED: &str = "match.started";

async fn an_error_or_a_redirect_is_tried_again_under_the_same_id(site: &mut Site) {
    let receiver = Receiver::start(Mood::Answer(307)).await;
    let (service, admin) = site.with_admin(receiver.hearing(Launch::new())).await;
    let (id, _) = service.running(table(GAME, 2)).await;
    for (cause, next) in [("HTTP 307", Mood::Answer(500)), ("HTTP 500", Mood::WELL)] {
        let failed = async || admin.deliveries(Waiting).await.pop().filter(|it| it.last_error.starts_with(cause));
        let waiting = eventually(cause, failed).await;
        assert_eq!((waiting.r#type.as_str(), waiting.next_attempt_time.is_some()), (STARTED, true));
        receiver.set(next);
    }
    let accepted = receiver.accepted(STARTED, &id).await;
    for hook in receiver.hooks() {
        assert_eq!((hook.id(), &hook.body, &*hook.target), (accepted.id(), &accepted.body, "/hooks?token=hunter2"));
    }
    drained(&admin).await;
    let logs = service.logs();
    assert!(logs.contains("a webhook was not delivered") && !logs.contains("hunter2") && !logs.contains("whsec_"));
}

async fn a_410_fails_a_delivery_until_staff_send_it_again(site: &mut Site) {
    let receiver = Receiver::start(Mood::Answer(410)).await;
    let (service, admin) = site.with_admin(receiver.hearing(Launch::new())).await;
    let (id, _) = service.running(table(GAME, 2)).await;
    let failed = eventually("the delivery to fail", async || admin.deliveries(Failed).await.pop()).await;
    assert_eq!((failed.attempts, failed.next_attempt_time), (1, None));
    assert_eq!((failed.id.as_str(), failed.data.clone()), (receiver.hooks()[0].id(), Some(receiver.hooks()[0].data())));
    assert_eq!(service.replicas[0].metric("parlor_webhook_failed", &[]).await, 1.0);

    receiver.set(Mood::WELL);
    assert_eq!(admin.with_key(Admin::STAFF).redeliver(&failed.id).await.unwrap().state(), Waiting);
    assert_eq!(receiver.accepted(STARTED, &id).await.id(), failed.id);
    drained(&admin).await;
    admin.redeliver(&failed.id).await.refused(DeliveryNotFound);
    let entry = admin.audit_log().await.pop().unwrap();
    assert_eq!([entry.key_name, entry.method, entry.target], ["support", "Redeliver", &failed.id]);
}

async fn a_receiver_that_hangs_holds_up_no_call_clock_or_rating(site: &mut Site) {
    let receiver = Receiver::start(Mood::Hang).await;
    let (service, admin) = site.with_admin(receiver.hearing(Launch::new().flag("--webhook-timeout", "1m"))).await;
    let (ann, bob) = (admin.user("ann").await, admin.user("bob").await);
    // More than the replicas have under way at once.
    let mut ids =
        join_all((0..70).map(|_| async { admin.arrange(pairing(GAME, &[&ann, &bob])).await.unwrap().id })).await;
    let timed = TableSettings { rated: true, ..clock(Duration::from_secs(1), OnTimeout::Forfeit) };
    ids.push(seat(table_with("battle_sheep", 2, timed), &[&ann, &bob]).await);
    assert_eq!(bob.rating_after(1).await, 1579);
    let backlog = async || (service.replicas[0].metric("parlor_webhook_backlog", &[]).await == 72.0).then_some(());
    eventually("the gauge to show the backlog", backlog).await;

    receiver.set(Mood::WELL);
    drained(&admin).await;
    assert_eq!(receiver.hooks().iter().filter(|hook| hook.accepted).count(), 72);
}

async fn a_delivery_outlives_the_replicas_that_were_trying_it(site: &mut Site) {
    let receiver = Receiver::start(Mood::Hang).await;
    let service = site.start_with(receiver.hearing(Launch::new().flag("--webhook-timeout", "1s"))).await;
    let (id, _) = service.running(table(GAME, 2)).await;
    let first = eventually("a try", async || receiver.hooks().pop()).await;
    service.replicas.iter_mut().for_each(Server::kill);
    receiver.set(Mood::WELL);
    service.replicas[0].restart().await;
    assert_eq!(receiver.accepted(STARTED, &id).await.id(), first.id());
}

async fn over_the_limit_reminders_go_first_and_then_the_oldest(site: &mut Site) {
    let receiver = Receiver::start(Mood::Answer(503)).await;
    let launch = Launch::new().flag("--webhook-backlog", 3).flag("--turn-reminder", "1s");
    let (service, admin) = site.with_admin(receiver.hearing(launch)).await;
    let mut ids = Vec::new();
    for count in [2, 3] {
        for _ in 0..count {
            tokio::time::sleep(Duration::from_millis(2)).await;
            ids.push(service.running(table("battle_sheep", 2)).await.0);
        }
        let dropped = async || {
            let counts = service.replicas.iter().map(|replica| replica.metric("parlor_webhook_dropped_total", &[]));
            (join_all(counts).await.iter().sum::<f64>() == (2 * ids.len() - 3) as f64).then_some(())
        };
        eventually("the excess to be dropped", dropped).await;
        let left = admin.deliveries(Waiting).await.into_iter().filter(|delivery| delivery.r#type == STARTED);
        let left: Vec<_> = left.map(|delivery| delivery.data.unwrap().r#match.unwrap().id).collect();
        assert_eq!(left, ids[ids.len() - count..]);
    }
    assert!(service.logs().contains("webhooks were dropped"));
}

#[tokio::test]
async fn each_secret_in_the_file_signs_so_that_one_can_replace_another() {
    const NEXT: &str = "whsec_YW5vdGhlciBzZWNyZXQsIGZvciB0aGUgZGF5cyB0byBjb21l";
    let (receiver, file) = (Receiver::start(Mood::WELL).await, tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, format!("# new\r\n{NEXT}\r\n\r\n{} # old\r\n", Receiver::SECRET)).unwrap();
    let launch = receiver.hearing(Launch::new()).without("PARLOR_WEBHOOK_SECRET");
    let service = Service::start(Store::Embedded, 1, launch.flag("--webhook-secret-file", file.path().display())).await;
    let hook = receiver.accepted(STARTED, &service.running(table(GAME, 2)).await.0).await;
    assert!(hook.is_signed_with(NEXT) && !hook.is_signed_with(&NEXT.replace('Y', "Z")));
}
