//! All that life at the table stores is exported with its player, and goes with its player or its match.

use admin_api::ReportState::Open;
use parlor_testbed::Redis;

use crate::prelude::*;

on_both_stores!(a_players_words_are_exported_and_then_erased_wherever_they_are);
and_in_the_archive!(a_players_words_are_exported_and_then_erased_wherever_they_are,);

/// All that the player to be deleted has written begins with this.
const OWN: &str = "Xyzzy";

/// Gives the player, another, and the two matches in which they talked.
async fn lively_past(service: &Service) -> (Player, Player, [String; 2]) {
    let (gone, bob) = (service.account(&format!("{OWN}User")).await, service.guest("Bob").await);
    gone.update(Some(&format!("{OWN} Name")), &[(OWN, OWN)]).await.unwrap();
    let ids = [seat(table(GAME, 2), &[&gone, &bob]).await, seat(table(GAME, 3), &[&bob, &gone]).await];
    for id in &ids {
        gone.send_chat(id, &format!("{OWN} chat"), OWN).await.unwrap();
        bob.send_chat(id, "Bob's chat", "").await.unwrap();
    }
    gone.resign(&ids[0]).await.unwrap();
    gone.leave(&ids[1]).await.unwrap();
    gone.report(&bob.id, &ids[0], &format!("{OWN} report")).await.unwrap();
    bob.report(&gone.id, &ids[1], "Bob's report").await.unwrap();
    gone.block(&bob.id).await.unwrap();
    (gone, bob, ids)
}

async fn a_players_words_are_exported_and_then_erased_wherever_they_are(site: &mut Site) {
    let (service, admin) = site.with_admin(Launch::new()).await;
    let (gone, bob, ids) = lively_past(service).await;
    service.put_away_with_chat(&ids[0], "chat").await;
    let export = admin.export(&gone.id).await.unwrap();
    assert_eq!(export.chat.iter().map(|message| &message.match_id).collect::<Vec<_>>(), [&ids[1], &ids[0]]);
    assert_eq!(
        (export.reports.len(), &export.blocked_player_ids[..], export.sign_in_times.len()),
        (1, &[bob.id.clone()][..], 1)
    );
    assert!(export.reports[0].text.contains(OWN) && !format!("{export:?}").contains("Bob's"));

    gone.delete(Player::PASSWORD).await.unwrap();
    let left = format!("{:?}", (admin.reports(Open).await, join_all(ids.iter().map(|id| bob.chat(id))).await));
    assert_eq!(
        (left.matches(OWN).count(), left.matches("Bob's chat").count(), left.matches("Bob's report").count()),
        (0, 4, 1)
    );
}

/// Every key, record, log and index, as text.
async fn whole_store(redis: &Redis) -> String {
    let mut all = Vec::new();
    for key in redis.command::<Vec<String>>(&["KEYS", "*"]).await {
        let read = if key.contains(":r:") { "LRANGE" } else { "ZRANGE" };
        if !key.ends_with(":layout") {
            all.extend(redis.command::<Vec<Vec<u8>>>(&[read, &key, "0", "-1"]).await.concat());
        }
        all.extend(key.into_bytes());
    }
    String::from_utf8_lossy(&all).to_lowercase()
}

#[tokio::test]
async fn the_whole_store_holds_no_name_or_word_of_a_deleted_player_even_one_who_was_still_talking() {
    let receiver = Receiver::start(Mood::Answer(503)).await;
    let service = Service::start(Store::redis().await, 2, receiver.hearing(Launch::new().admin())).await;
    let (Store::Redis(redis), (gone, bob, ids)) = (&service.store, lively_past(&service).await) else { unreachable!() };
    assert!(whole_store(redis).await.contains(&OWN.to_lowercase()));

    let talking = join_all((0..4).map(async |_| while gone.send_chat(&ids[0], OWN, "").await.is_ok() {}));
    let reporting = join_all((0..8).map(async |number| bob.report(&gone.id, &ids[0], &number.to_string()).await.ok()));
    let admin = service.admin();
    tokio::join!(talking, reporting, admin.erase(&gone.id)).2.unwrap();
    let all = whole_store(redis).await;
    assert!(all.contains("bob's chat") && !all.contains(&OWN.to_lowercase()));
}

#[tokio::test]
async fn chat_goes_with_its_match_and_a_reports_copy_is_still_exported_and_erased() {
    let mut service = Service::start(Store::redis().await, 1, Launch::new().admin()).await;
    let (gone, bob, ids) = lively_past(&service).await;
    bob.leave(&ids[1]).await.unwrap();
    service.replicas[0].restart_with(|launch| launch.flag("--ended-retention", "1s")).await;
    let (Store::Redis(redis), admin) = (&service.store, service.admin()) else { unreachable!() };
    let is_clear = async || redis.command::<Vec<String>>(&["KEYS", "*:r:m:*"]).await.is_empty().then_some(());
    eventually("the matches to expire", is_clear).await;
    for pattern in ["*:r:c:*", "*:i:chat:*"] {
        assert_eq!(redis.command::<Vec<String>>(&["KEYS", pattern]).await, [""; 0]);
    }
    assert_eq!(admin.export(&gone.id).await.unwrap().chat.len(), 2);
    admin.erase(&gone.id).await.unwrap();
    assert!(!whole_store(redis).await.contains(&OWN.to_lowercase()));
}
