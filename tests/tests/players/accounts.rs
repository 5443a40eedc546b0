//! Usernames, passwords and signing in.

use std::time::Instant;

use parlor_proto::v1::get_player_request::Who;
use tonic_types::StatusExt;

use crate::prelude::*;

const PASSWORD: &str = Player::PASSWORD;

on_both_stores!(
    a_username_is_one_in_any_case_or_form,
    racing_sign_ups_for_one_name_give_one_account,
    a_guest_who_signs_up_keeps_its_id_name_and_matches,
    bad_names_and_passwords_each_get_their_own_error,
    guessing_in_parallel_is_throttled_alike_for_known_and_unknown_names,
    right_passwords_in_parallel_are_not_throttled,
);

async fn a_username_is_one_in_any_case_or_form(site: &mut Site) {
    let service = site.start().await;
    let nobody = service.anonymous();
    for (name, other_form) in
        [("Zoë", " ZOE\u{308} "), ("Straße", "STRASSE"), ("ｶﾀｶﾅ", "カタカナ"), ("प्रिया", "प्रिया ")]
    {
        let account = nobody.sign_up(name, PASSWORD, "").await.unwrap();
        nobody.sign_up(other_form, PASSWORD, "").await.refused(UsernameTaken);
        assert_eq!(nobody.sign_in(other_form, PASSWORD).await.unwrap().id, account.id);
        let found = account.look_up(Some(Who::Username(other_form.to_owned()))).await.unwrap();
        assert_eq!((found.id, &*found.username, &*found.display_name), (account.id, name, name));
    }
    assert!(!service.logs().contains(PASSWORD));
}

async fn racing_sign_ups_for_one_name_give_one_account(site: &mut Site) {
    let service = site.start().await;
    let mut callers = service.crowd(6).await;
    callers.extend(vec![service.anonymous(); 6]);
    let names = ["ann", "Ann", "ＡＮＮ"].into_iter().cycle();
    let answers = join_all(callers.iter().zip(names).map(|(caller, name)| caller.sign_up(name, PASSWORD, ""))).await;

    let (won, lost): (Vec<_>, Vec<_>) = answers.into_iter().partition(Result::is_ok);
    let [winner] = won.try_into().unwrap();
    for answer in lost {
        answer.refused(UsernameTaken);
    }
    let winner = winner.unwrap().id;
    assert_eq!(service.anonymous().sign_in("ann", PASSWORD).await.unwrap().id, winner);
    let loser = callers.iter().find(|guest| guest.id != winner).unwrap();
    assert_eq!(loser.sign_up("bob", PASSWORD, "").await.unwrap().id, loser.id);
}

async fn a_guest_who_signs_up_keeps_its_id_name_and_matches(site: &mut Site) {
    let service = site.start().await;
    let guest = service.guest("👩\u{200d}🚀 علی").await;
    let id = seat(table(GAME, 2), &[&guest]).await;
    guest.new_account("ali").await;

    let account = service.anonymous().sign_in("ali", PASSWORD).await.unwrap();
    assert_eq!((&account.id, &*account.me().await.unwrap().display_name), (&guest.id, "👩\u{200d}🚀 علی"));
    assert_eq!(account.get(&id).await.unwrap().your_seat, Some(0));
    assert!(account.lists(Listing::Mine, &id).await);
    guest.refresh().await.unwrap().sign_up("another", PASSWORD, "").await.refused(AlreadyAnAccount);
    account.look_up(Some(Who::Username("another".to_owned()))).await.refused(PlayerNotFound);
}

async fn bad_names_and_passwords_each_get_their_own_error(site: &mut Site) {
    let service = site.start().await;
    let nobody = service.anonymous();
    let long = "x".repeat(2000);
    for (username, password, display_name, reason, cause) in [
        ("", PASSWORD, "", InvalidName, "at least one letter"),
        ("ann lee", PASSWORD, "", InvalidName, "U+0020"),
        ("ann\u{202e}", PASSWORD, "", InvalidName, "U+202E"),
        (&long, PASSWORD, "", InvalidName, "at most 32"),
        ("ann", PASSWORD, "A\u{1b}[2J", InvalidName, "U+001B"),
        ("ann", PASSWORD, "A\u{2067}nn", InvalidName, "direction-override"),
        ("ann", PASSWORD, &long, InvalidName, "at most 64"),
        ("ann", "1234567", "", InvalidPassword, "at least 8"),
        ("ann", &long, "", InvalidPassword, "at most 1024"),
    ] {
        let status = nobody.sign_up(username, password, display_name).await.refused(reason);
        assert!(status.message().contains(cause), "{}", status.message());
    }
    nobody
        .players()
        .create_guest(v1::CreateGuestRequest { display_name: "a\nb".to_owned() })
        .await
        .refused(InvalidName);
    nobody.sign_in(&long, &long).await.refused(WrongCredentials);

    let ann = nobody.sign_up("ann", "12345678", "").await.unwrap();
    ann.look_up(Some(Who::PlayerId("no id".to_owned()))).await.refused(PlayerNotFound);
    let typed = Who::PlayerId(format!(" {} ", ann.id.to_uppercase()));
    assert_eq!(ann.look_up(Some(typed)).await.unwrap().id, ann.id);
}

async fn guessing_in_parallel_is_throttled_alike_for_known_and_unknown_names(site: &mut Site) {
    let service = site.start().await;
    let (nobody, ann) = (service.anonymous(), service.account("ann").await);
    let mut sentences = Vec::new();
    for names in [["nobody", "NOBODY"], ["ann", "ANN"]] {
        let began = Instant::now();
        let guesses = join_all((0..24).map(|number| nobody.sign_in(names[number % 2], "a wrong guess"))).await;
        let (wrong, throttled): (Vec<_>, Vec<_>) =
            guesses.into_iter().map(Result::unwrap_err).partition(|status| reason_of(status) == Some(WrongCredentials));
        assert!((10..=10 + began.elapsed().as_secs() / 60).contains(&(wrong.len() as u64)), "{}", wrong.len());
        sentences.push(wrong[0].message().to_owned());
        for status in throttled {
            assert!(status.refused(RateLimited).get_details_retry_info().is_some());
        }
    }
    assert_eq!(sentences[0], sentences[1]);
    let (one, other) = tokio::join!(ann.delete("a wrong guess"), ann.delete("a wrong guess"));
    assert!([one, other].iter().any(|answer| answer.as_ref().is_err_and(|s| reason_of(s) == Some(RateLimited))));
    ann.refresh().await.expect("sessions are not throttled");
}

async fn right_passwords_in_parallel_are_not_throttled(site: &mut Site) {
    let service = site.start().await;
    let ann = service.account("ann").await;
    for session in join_all((0..14).map(|_| ann.sign_in("ann", PASSWORD))).await {
        session.unwrap().refresh().await.unwrap();
    }
}
