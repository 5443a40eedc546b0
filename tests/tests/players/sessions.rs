//! Access and refresh tokens, unused guests, and turning kinds of player off.

use parlor_proto::v1::get_player_request::Who;

use crate::prelude::*;

on_both_stores!(
    an_expired_token_is_renewed_with_a_refresh_token_that_lasts,
    signing_out_revokes_that_session_alone,
    an_unused_guest_goes_and_one_in_use_stays,
    guests_and_accounts_can_each_be_turned_off,
);

async fn an_expired_token_is_renewed_with_a_refresh_token_that_lasts(site: &mut Site) {
    let service = site.start_with(Launch::new().flag("--access-token-ttl", "1s")).await;
    let ann = service.guest("Ann").await;
    eventually("the token to expire", async || ann.me().await.err()).await.refused(TokenExpired);

    service.replicas[0].restart_with(|launch| launch.without("--access-token-ttl")).await;
    for _again in 0..2 {
        let renewed = ann.on(&service.replicas[0]).refresh().await.unwrap();
        assert_eq!(renewed.session.refresh_token, ann.session.refresh_token);
        for replica in &service.replicas {
            assert_eq!(renewed.on(replica).me().await.unwrap().id, ann.id);
        }
    }
}

async fn signing_out_revokes_that_session_alone(site: &mut Site) {
    let service = site.start().await;
    let phone = service.account("ann").await;
    let laptop = phone.sign_in("ann", Player::PASSWORD).await.unwrap();
    for _retry in 0..2 {
        phone.sign_out().await.unwrap();
        phone.refresh().await.refused(TokenInvalid);
    }
    laptop.refresh().await.unwrap();
    let status = laptop.with_token(&laptop.session.refresh_token).me().await.refused(TokenInvalid);
    assert!(status.message().contains("is a refresh token"));
}

async fn an_unused_guest_goes_and_one_in_use_stays(site: &mut Site) {
    let service = site.start().await;
    let observer = service.account("observer").await;
    let used = service.guest("Used").await;
    // Only the tokens from here on are short.
    for replica in &mut service.replicas {
        replica.restart_with(|launch| launch.flag("--access-token-ttl", "1s").flag("--guest-retention", "1s")).await;
    }
    let [observer, used] = [observer, used].map(|player| player.on(&service.replicas[0]));
    used.refresh().await.unwrap();
    let (account, unused) = (service.account("ann").await, service.guest("Unused").await);

    let find = async |player: &Player| observer.look_up(Some(Who::PlayerId(player.id.clone()))).await;
    eventually("the guest to go", async || find(&unused).await.err()).await.refused(PlayerNotFound);
    unused.refresh().await.refused(TokenInvalid);
    find(&used).await.expect("a guest with a live token stays");
    find(&account).await.expect("an account stays");
}

async fn guests_and_accounts_can_each_be_turned_off(site: &mut Site) {
    let service = site.start().await;
    let (guest, account) = (service.guest("Ann").await, service.account("bob").await);
    let server = &mut service.replicas[0];

    server.restart_with(|launch| launch.flag("--guests", "off")).await;
    server.anonymous().players().create_guest(v1::CreateGuestRequest::default()).await.refused(GuestsDisabled);
    guest.on(server).refresh().await.refused(GuestsDisabled);
    account.on(server).refresh().await.unwrap();

    server.restart_with(|launch| launch.without("--guests").flag("--accounts", "off")).await;
    server.anonymous().sign_up("cat", Player::PASSWORD, "").await.refused(AccountsDisabled);
    server.anonymous().sign_in("bob", Player::PASSWORD).await.refused(AccountsDisabled);
    account.on(server).refresh().await.refused(AccountsDisabled);
    guest.on(server).refresh().await.unwrap();
}

#[tokio::test]
async fn neither_a_refresh_token_nor_a_password_is_stored() {
    let mut service = Service::embedded().await;
    let ann = service.account("a_rare_name").await;
    service.replicas[0].stop().await;
    let files = std::fs::read_dir(service.replicas[0].folder().join("parlor-data")).unwrap();
    let read = |file: std::fs::DirEntry| String::from_utf8_lossy(&std::fs::read(file.path()).unwrap()).into_owned();
    let stored: String = files.flatten().map(read).collect();
    assert!(stored.contains("a_rare_name") && stored.contains("$argon2id$"));
    assert!(!stored.contains(Player::PASSWORD) && !stored.contains(&ann.session.refresh_token));
}
