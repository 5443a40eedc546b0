//! Bans.

use jsonwebtoken::Algorithm;
use serde_json::json;
use tempfile::NamedTempFile;

use crate::issuer::{Key, key_set, trusting};
use crate::prelude::*;

on_both_stores!(
    a_ban_ends_streams_calls_and_seats_on_every_replica_until_it_is_lifted,
    a_ban_with_a_duration_ends_by_itself,
    a_subjects_ban_outlasts_its_erasure,
);

async fn leaders(player: &Player) -> Vec<String> {
    player.leaders(GAME, 0, "").await.unwrap().players.into_iter().map(|leader| leader.id).collect()
}

async fn a_ban_ends_streams_calls_and_seats_on_every_replica_until_it_is_lifted(site: &mut Site) {
    let (service, admin) = site.with_admin(Launch::new().flag("--heartbeat", "10m")).await;
    let [ann, bob] = accounts(service).await;
    let over = beat(&ann, &bob).await;
    let (running, watched) = (seat(table(GAME, 2), &[&ann, &bob]).await, bob.create(table(GAME, 2)).await.unwrap().id);
    let open =
        async |replica| (Notices::open(&ann.on(replica)).await.0, ann.on(replica).stream(&watched).await.unwrap());
    let streams = join_all(service.replicas.iter().map(open)).await;

    let ban = admin.with_key(Admin::STAFF).ban(&ann.id, None).await.unwrap();
    assert_eq!((ban.reason.as_str(), ban.expire_time), ("cheating", None));
    assert_eq!(admin.inspect_player(&ann.id).await.unwrap().ban, Some(ban));
    for ((mut notices, mut feed), replica) in streams.into_iter().zip(&service.replicas) {
        notices.failure().await.refused(PlayerBanned);
        feed.snapshot().await;
        feed.failure().await.refused(PlayerBanned);
        assert!(!ann.on(replica).get(&over).await.refused(PlayerBanned).message().contains("cheating"));
    }
    ann.refresh().await.refused(PlayerBanned);
    service.anonymous().sign_in("player0", Player::PASSWORD).await.refused(PlayerBanned);
    admin.sign_in(&ann.id).await.refused(PlayerBanned);
    admin.arrange(pairing(GAME, &[&bob, &ann])).await.refused(PlayerBanned);
    assert_eq!(holders(&bob.get(&running).await.unwrap()), ["", &bob.id]);
    assert_eq!(leaders(&bob).await, [&*bob.id]);

    admin.unban(&ann.id).await.unwrap();
    let ann = ann.refresh().await.unwrap();
    for replica in &service.replicas {
        eventually("the ban to be lifted", async || ann.on(replica).me().await.ok()).await;
    }
    eventually("both to lead", async || (leaders(&bob).await == [&*ann.id, &bob.id]).then_some(())).await;
}

async fn a_ban_with_a_duration_ends_by_itself(site: &mut Site) {
    let (service, admin) = site.with_admin(Launch::new()).await;
    let [ann, bob] = accounts(service).await;
    beat(&ann, &bob).await;
    assert!(admin.ban(&ann.id, Some(Duration::from_secs(1))).await.unwrap().expire_time.is_some());
    eventually("both to lead", async || (leaders(&bob).await.len() == 2).then_some(())).await;
    ann.refresh().await.unwrap().me().await.unwrap();
    assert_eq!(admin.inspect_player(&ann.id).await.unwrap().ban, None);
}

async fn a_subjects_ban_outlasts_its_erasure(site: &mut Site) {
    let (key, file) = (Key::new(Algorithm::ES256, "a"), NamedTempFile::new().unwrap());
    std::fs::write(&file, key_set(&[&key])).unwrap();
    let (service, admin) = site.with_admin(trusting(file.path().display())).await;
    let later = |seconds| json!({"name": "Ada", "iat": jsonwebtoken::get_current_timestamp() + seconds});
    let holder = |seconds| service.anonymous().with_token(&key.token(later(seconds)));
    let (id, own) = (holder(0).me().await.unwrap().id, admin.user("bob").await.id);
    for id in [&id, &own] {
        admin.ban(id, None).await.unwrap();
        admin.erase(id).await.unwrap();
        let left = admin.inspect_player(id).await.unwrap();
        assert!(left.ban.is_some() && left.subject.is_empty() && left.player.unwrap().display_name.is_empty());
    }
    holder(5).me().await.refused(PlayerBanned);
    assert_eq!(admin.ensure("", "bob", "Bob").await.unwrap().id, own);
    admin.sign_in(&own).await.refused(PlayerBanned);

    admin.unban(&id).await.unwrap();
    assert_eq!(eventually("the ban to be lifted", async || holder(6).me().await.ok()).await.id, id);
}

#[tokio::test]
async fn a_replica_that_starts_later_knows_the_ban_at_once() {
    let mut service = Service::start(Store::redis().await, 1, Launch::new().admin()).await;
    let (id, players) = service.running(table(GAME, 2)).await;
    service.admin().ban(&players[0].id, None).await.unwrap();
    service.replicas[0].restart().await;
    players[0].on(&service.replicas[0]).get(&id).await.refused(PlayerBanned);
}

#[tokio::test]
async fn another_replica_finishes_a_ban_whose_replica_dies() {
    let mut service = Service::start(Store::redis().await, 2, Launch::new().admin()).await;
    let bob = service.guest("Bob").await.on(&service.replicas[1]);
    let (admin, ann) = (service.admin(), service.guest("Ann").await.on(&service.replicas[1]));
    let ids = join_all((0..30).map(|_| async { seat(table(GAME, 2), &[&ann, &bob]).await })).await;
    let (doomed, other) = (admin.on(&service.replicas[0]), admin.on(&service.replicas[1]));
    let _cut_off = tokio::join!(doomed.ban(&ann.id, None), async {
        while other.inspect_player(&ann.id).await.unwrap().ban.is_none() {}
        service.replicas[0].kill();
    });
    for id in &ids {
        bob.get_when(id, "the seat to be left", |table| holders(table)[0].is_empty()).await;
    }
    eventually("the ban to hold", async || ann.get(&ids[0]).await.err()).await.refused(PlayerBanned);
}
