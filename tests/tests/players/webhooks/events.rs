//! What is told, and when.

use admin_api::ArrangeMatchRequest;

use super::drained;
use crate::prelude::*;

on_both_stores!(
    a_start_and_an_end_are_told_once_with_ratings_and_labels_but_no_names,
    a_turn_is_told_once_and_only_while_it_waits,
    an_invitation_and_a_deletion_are_told_if_they_are_wanted,
);

fn concerned(hook: &Hook) -> Vec<(String, String, Option<u32>)> {
    hook.data().players.into_iter().map(|player| (player.player_id, player.subject, player.seat)).collect()
}

async fn a_start_and_an_end_are_told_once_with_ratings_and_labels_but_no_names(site: &mut Site) {
    let receiver = Receiver::start(Mood::WELL).await;
    let (service, admin) = site.with_admin(receiver.hearing(Launch::new())).await;
    let ann = admin.sign_in(&admin.ensure("", "user-1", "Annabel").await.unwrap().id).await.unwrap();
    let bob = service.account("Bobbington").await;
    let never_started = ann.create(table(GAME, 2)).await.unwrap().id;
    ann.leave(&never_started).await.unwrap();
    let (settings, labels) = (rated(2).settings, [("cup".to_owned(), "spring".to_owned())].into());
    let arranged =
        admin.arrange(ArrangeMatchRequest { settings, labels, ..pairing(GAME, &[&ann, &bob]) }).await.unwrap();
    let code = bob.resign(&arranged.id).await.unwrap().invite_code;

    let hooks =
        [receiver.accepted("match.started", &arranged.id).await, receiver.accepted("match.ended", &arranged.id).await];
    for hook in &hooks {
        let (table, body) = (hook.data().r#match.unwrap(), String::from_utf8_lossy(&hook.body));
        assert_eq!(concerned(hook), [(ann.id.clone(), "user-1".into(), Some(0)), (bob.id.clone(), "".into(), Some(1))]);
        assert_eq!(table.labels, arranged.labels);
        assert!(
            ["Annabel", "Bobbington", &code, "\"view\"", "\"seed\""].iter().all(|secret| !body.contains(secret)),
            "{body}"
        );
        assert!(hook.json()["timestamp"].as_str().unwrap().parse::<prost_types::Timestamp>().is_ok());
        assert_eq!(hook.headers["content-type"], "application/json");
    }
    let ended = hooks[1].data().r#match.unwrap();
    assert_eq!((ended.outcome.unwrap().places, ended.rating_changes), (vec![1, 2], vec![79, -79]));
    drained(&admin).await;
    assert!(hooks[0].id() != hooks[1].id() && receiver.hooks().len() == 2);
}

async fn a_turn_is_told_once_and_only_while_it_waits(site: &mut Site) {
    let receiver = Receiver::start(Mood::Answer(503)).await;
    let launch = Launch::new().flag("--turn-reminder", "1s").flag("--webhook-events", "turn.waiting");
    let (service, admin) = site.with_admin(receiver.hearing(launch)).await;
    let (id, players) = service.running(table("battle_sheep", 2)).await;
    let first = eventually("a reminder", async || receiver.tries("turn.waiting", &id).pop()).await;
    assert_eq!(concerned(&first), [(players[0].id.clone(), "".into(), Some(0))]);

    // The reminder that was refused is not sent again once its player has moved.
    RandomPlay::new(&id, &players, 1).step().await;
    let moved_on =
        async || admin.deliveries(Default::default()).await.iter().all(|it| it.id != first.id()).then_some(());
    eventually("the reminder to be dropped", moved_on).await;
    receiver.set(Mood::WELL);
    assert_eq!(concerned(&receiver.accepted("turn.waiting", &id).await)[0].2, Some(1));

    // By the time that a later match has waited as long, a second reminder of the same turn would have come.
    let (later, _) = service.running(table("battle_sheep", 2)).await;
    receiver.accepted("turn.waiting", &later).await;
    assert_eq!(receiver.hooks().iter().filter(|hook| hook.accepted).count(), 2);
}

async fn an_invitation_and_a_deletion_are_told_if_they_are_wanted(site: &mut Site) {
    let receiver = Receiver::start(Mood::WELL).await;
    let launch = Launch::new().flag("--webhook-events", "invitation.created, player.deleted");
    let (service, admin) = site.with_admin(receiver.hearing(launch)).await;
    let (ann, bob) = (service.guest("Ann").await, admin.user("user-2").await);
    let id = ann.create(closed(Access::Invited, 2)).await.unwrap().id;
    for _retry in 0..2 {
        ann.invite(&id, &bob.id).await.unwrap();
    }
    assert_eq!(
        concerned(&receiver.accepted("invitation.created", &id).await),
        [(bob.id.clone(), "user-2".into(), None)]
    );

    bob.join(&id).await.unwrap();
    admin.erase(&bob.id).await.unwrap();
    ann.delete("").await.unwrap();
    for (player, subject) in [(bob.id, "user-2"), (ann.id, "")] {
        assert_eq!(concerned(&receiver.accepted("player.deleted", &player).await), [(player, subject.into(), None)]);
    }
    drained(&admin).await;
    assert_eq!(receiver.hooks().len(), 3);
}
