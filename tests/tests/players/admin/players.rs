//! Making, finding, changing, exporting and erasing players.

use admin_api::{InspectPlayerRequest, PlayerKind};
use jsonwebtoken::Algorithm;
use serde_json::json;
use tempfile::NamedTempFile;

use crate::issuer::{ISSUER, Key, key_set, trusting};
use crate::prelude::*;

on_both_stores!(
    a_backend_signs_its_own_users_in_with_guests_and_accounts_off,
    a_jwt_and_the_backend_mean_the_same_player_and_an_edited_name_wins,
    a_new_password_ends_every_session,
    bad_changes_name_their_field_and_change_nothing,
    a_player_is_exported_without_credentials_and_erased_by_the_backend_alone,
);
and_in_the_archive!(a_player_is_exported_without_credentials_and_erased_by_the_backend_alone,);

async fn a_backend_signs_its_own_users_in_with_guests_and_accounts_off(site: &mut Site) {
    let (_, admin) = site.with_admin(Launch::new().flag("--guests", "off").flag("--accounts", "off")).await;
    let made = join_all((0..8).map(|_| admin.ensure("", "user|7", "Ada"))).await;
    let ada = made[0].clone().unwrap();
    assert!(made.into_iter().all(|player| player.unwrap() == ada));
    assert_eq!(admin.ensure("", "user|7", "").await.unwrap(), ada);
    for (issuer, subject) in [("", "USER|7"), ("shop", "user|7")] {
        assert_ne!(admin.ensure(issuer, subject, "").await.unwrap().id, ada.id);
    }

    let signed_in = admin.sign_in(&ada.id).await.unwrap().refresh().await.unwrap();
    assert_eq!(signed_in.me().await.unwrap(), ada);
    signed_in.create(rated(2)).await.unwrap();
    assert_eq!(admin.ensure("", "user|7", "Ada L.").await.unwrap().display_name, "Ada L.");

    let by_subject = InspectPlayerRequest { subject: "user|7".into(), ..Default::default() };
    let found = answer(admin.api().inspect_player(by_subject)).await.unwrap();
    assert_eq!((found.kind(), found.subject.as_str()), (PlayerKind::External, "user|7"));
    assert_eq!(admin.inspect_player(&ada.id).await.unwrap(), found);
}

async fn a_jwt_and_the_backend_mean_the_same_player_and_an_edited_name_wins(site: &mut Site) {
    let (key, file) = (Key::new(Algorithm::ES256, "a"), NamedTempFile::new().unwrap());
    std::fs::write(&file, key_set(&[&key])).unwrap();
    let (service, admin) = site.with_admin(trusting(file.path().display())).await;
    let holder = |name: &str| service.anonymous().with_token(&key.token(json!({"sub": "ada", "name": name})));
    let id = holder("Rude").me().await.unwrap().id;
    assert_eq!(
        admin.inspect_player(&id).await.map(|found| (found.issuer, found.subject)).unwrap(),
        (ISSUER.into(), "ada".into())
    );
    assert_eq!(admin.ensure(ISSUER, "ada", "").await.unwrap().id, id);

    admin.edit(&id, |edit| edit.display_name = Some("Polite".into())).await.unwrap();
    assert_eq!(holder("Ruder").me().await.unwrap().display_name, "Polite");
    assert_eq!(admin.ensure(ISSUER, "ada", "Rudest").await.unwrap().display_name, "Polite");
    admin.edit(&id, |edit| edit.display_name = Some(String::new())).await.unwrap();
    assert_eq!(holder("Reformed").me().await.unwrap().display_name, "Reformed");
}

async fn a_new_password_ends_every_session(site: &mut Site) {
    let (service, admin) = site.with_admin(Launch::new()).await;
    let ann = service.account("Ann").await;
    let mut streams = join_all(service.replicas.iter().map(async |it| Notices::open(&ann.on(it)).await.0)).await;
    let by_name = InspectPlayerRequest { username: "ANN".into(), ..Default::default() };
    assert_eq!(answer(admin.api().inspect_player(by_name)).await.unwrap().player.unwrap().id, ann.id);

    admin.edit(&ann.id, |edit| edit.password = Some("a password that is new".into())).await.unwrap();
    ann.refresh().await.refused(TokenInvalid);
    for (stream, replica) in streams.iter_mut().zip(&service.replicas) {
        stream.failure().await.refused(TokenInvalid);
        ann.on(replica).me().await.refused(TokenInvalid);
    }
    service.anonymous().sign_in("ann", Player::PASSWORD).await.refused(WrongCredentials);
    let again = service.anonymous().sign_in("ann", "a password that is new").await.unwrap();
    for replica in &service.replicas {
        again.on(replica).me().await.unwrap();
    }
}

async fn bad_changes_name_their_field_and_change_nothing(site: &mut Site) {
    let (service, admin) = site.with_admin(Launch::new()).await;
    let id = service.guest("Ann").await.id;
    let entry = |key: &str, value: &str| (key.to_owned(), value.to_owned());
    admin.edit(&id, |edit| edit.metadata.extend([entry("avatar", "cat"), entry("clan", "red")])).await.unwrap();
    let before = admin.edit(&id, |edit| edit.metadata.extend([entry("clan", "")])).await.unwrap();
    assert_eq!(before.metadata, [entry("avatar", "cat")].into());

    let many = (0..17).map(|number| entry(&number.to_string(), "x")).collect();
    for metadata in [vec![entry("", "x")], vec![entry("a", "\u{202e}")], vec![entry("a", &"x".repeat(9_000))], many] {
        let editing = admin.edit(&id, |edit| {
            (edit.display_name, edit.metadata) = (Some("Eve".into()), metadata.into_iter().collect())
        });
        assert!(editing.await.refused(InvalidField).message().contains("metadata"));
    }
    admin.edit(&id, |edit| edit.display_name = Some("a\nb".into())).await.refused(InvalidName);
    admin.edit(&id, |edit| edit.password = Some("short".into())).await.refused(InvalidPassword);
    admin.edit(&id, |edit| edit.password = Some(Player::PASSWORD.into())).await.refused(InvalidField);
    assert!(admin.ban(&id, Some(Duration::ZERO)).await.refused(InvalidField).message().contains("duration"));
    assert!(admin.ensure("", "", "Ann").await.refused(InvalidField).message().contains("subject"));
    admin.inspect_player("00000000-0000-4000-8000-000000000000").await.refused(PlayerNotFound);
    assert_eq!(admin.inspect_player(&id).await.unwrap().player, Some(before));
    assert_eq!(admin.audit_log().await.len(), 2);
}

async fn a_player_is_exported_without_credentials_and_erased_by_the_backend_alone(site: &mut Site) {
    let (service, admin) = site.with_admin(Launch::new().flag("--self-delete", "off")).await;
    let [ann, bob] = accounts(service).await;
    ann.befriend(&bob).await;
    let (won, left) = (beat(&ann, &bob).await, seat(table(GAME, 3), &[&bob, &ann]).await);
    ann.leave(&left).await.unwrap();
    let invited = bob.create(closed(Access::Invited, 2)).await.unwrap().id;
    bob.invite(&invited, &ann.id).await.unwrap();
    ann.rating_after(1).await;
    service.put_away(&won).await;

    let export = admin.with_key(Admin::STAFF).export(&ann.id).await.unwrap();
    assert_eq!((export.kind(), export.session_count), (PlayerKind::Account, 1));
    assert_eq!(export.player, Some(ann.me().await.unwrap()));
    assert_eq!(export.friends.iter().map(|friend| &friend.player.as_ref().unwrap().id).collect::<Vec<_>>(), [&bob.id]);
    assert_eq!(export.matches.iter().map(|table| &table.id).collect::<Vec<_>>(), [&left, &won]);
    assert_eq!(export.invited_match_ids, [invited]);
    assert!(!format!("{export:?}").contains("argon2"));

    ann.delete(Player::PASSWORD).await.refused(SelfDeleteDisabled);
    for _retry in 0..2 {
        admin.erase(&ann.id).await.unwrap();
    }
    ann.me().await.refused(TokenInvalid);
    admin.export(&ann.id).await.refused(PlayerNotFound);
    assert!(bob.friends().await.is_empty());
    assert!(!format!("{:?}", admin.inspect(&won, true).await.unwrap()).contains("player0"));
}
