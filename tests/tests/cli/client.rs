//! The Rust client, while nothing fails.

use std::time::Duration;

use parlor_client::v1::{self, BotLevel, ErrorReason, Friendship, Listing, Session};
use parlor_client::{Client, Code, LiveMatch, Notice};
use parlor_tests::{Launch, Service, eventually, reason_of, table, within};

pub async fn guest(client: Client) -> Client {
    client.create_guest("Ann").await.unwrap();
    client
}

/// Reads on to the event with this number.
pub async fn reach(live: &mut LiveMatch, sequence: u32) {
    while live.current().sequence < sequence {
        within("an event", live.next()).await.unwrap().unwrap();
    }
}

#[tokio::test]
async fn a_followed_match_equals_a_fresh_snapshot_through_all_that_can_happen() {
    let service = Service::embedded().await;
    let ann = guest(Client::new(service.replicas[0].address()).unwrap()).await;
    let (bob, cat) = (guest(ann.anonymous()).await, guest(ann.anonymous()).await);
    let id = ann.create_match(table("battle_sheep", 4)).await.unwrap().id;
    let mut live = ann.follow(&id).await.unwrap();
    let agrees = async |live: &mut LiveMatch| {
        let fresh = ann.snapshot(&id).await.unwrap();
        reach(live, fresh.sequence).await;
        // Entropies are told only once they are final.
        let fairness =
            if fresh.state() == v1::MatchState::Waiting { &live.current().fairness } else { &fresh.fairness };
        assert_eq!(*live.current(), v1::Match { fairness: fairness.clone(), ..fresh.clone() });
    };

    bob.join(&id).await.unwrap();
    cat.join_match(v1::JoinMatchRequest { match_id: id.clone(), seat: Some(3), ..Default::default() }).await.unwrap();
    agrees(&mut live).await;
    ann.start_match(&id).await.unwrap();
    agrees(&mut live).await;
    assert!(live.time_left().is_some_and(|left| left <= Duration::from_secs(301)));
    live.submit(live.legal_moves()[0].clone()).await.unwrap().unwrap();
    assert!(live.legal_moves().is_empty(), "the position that was played is offered again");
    agrees(&mut live).await;
    cat.resign_match(&id).await.unwrap();
    agrees(&mut live).await;
    bob.resign_match(&id).await.unwrap();
    agrees(&mut live).await;
    assert_eq!(live.next().await.unwrap(), None);
    assert!(live.current().fairness.as_ref().unwrap().entropies.iter().all(|entropy| !entropy.is_empty()));

    let after_the_end = Some(live.current().sequence);
    let request = v1::StreamEventsRequest { match_id: id.clone(), after_sequence: after_the_end, ..Default::default() };
    assert_eq!(within("the end", ann.stream_events(request).await.unwrap().next()).await.unwrap(), None);
}

#[tokio::test]
async fn a_refusal_carries_its_reason_and_a_passed_position_is_none() {
    let service = Service::embedded().await;
    let ann = guest(Client::new(service.replicas[0].url()).unwrap()).await;
    let error = ann.create_match(table("chess", 2)).await.unwrap_err();
    assert_eq!((error.code(), error.reason()), (Code::InvalidArgument, Some(ErrorReason::UnknownGame)));
    assert!(error.to_string().contains("pachisi") && !error.may_have_happened());

    let id = ann.create_match(table("battle_sheep", 2)).await.unwrap().id;
    guest(ann.anonymous()).await.join(&id).await.unwrap();
    let (mut phone, mut laptop) = (ann.follow(&id).await.unwrap(), ann.follow(&id).await.unwrap());
    assert_eq!(phone.submit(v1::Move::default()).await.unwrap_err().reason(), Some(ErrorReason::InvalidField));
    phone.submit(phone.legal_moves()[0].clone()).await.unwrap().unwrap();
    assert_eq!(laptop.submit(laptop.legal_moves()[1].clone()).await.unwrap(), None);
}

#[tokio::test]
async fn a_session_renews_itself_and_can_be_restored_until_it_is_signed_out() {
    let server = Launch::new().flag("--access-token-ttl", "2s").start().await;
    let ann = guest(Client::new(server.url()).unwrap()).await;
    let first = ann.session().unwrap();
    let probe = server.anonymous().with_token(&first.access_token);
    eventually("the token to expire", async || {
        (reason_of(&probe.list(Listing::Mine).await.err()?) == Some(ErrorReason::TokenExpired)).then_some(())
    })
    .await;
    let player = ann.get_player(None).await.unwrap();
    assert_ne!(ann.session().unwrap().access_token, first.access_token);
    assert!(!format!("{ann:?}").contains(&first.refresh_token));

    let restore = || {
        let client = Client::new(server.url()).unwrap();
        client.set_session(Session { refresh_token: first.refresh_token.clone(), ..Default::default() });
        client
    };
    assert_eq!(restore().get_player(None).await.unwrap(), player);
    ann.sign_out().await.unwrap();
    assert_eq!(restore().get_player(None).await.unwrap_err().reason(), Some(ErrorReason::TokenInvalid));
}

#[tokio::test]
async fn a_rate_limit_is_waited_out_unless_it_outlasts_patience() {
    let limited = |rate| Launch::new().flag("--rate-limits", "on").flag("--sign-up-rate", rate);
    let (brief, long) = (limited("1/500ms").start().await, limited("1/1h").start().await);
    guest(guest(Client::new(brief.url()).unwrap()).await).await;
    let refusals = brief.metric("parlor_calls_total", &[("code", "RESOURCE_EXHAUSTED")]).await;
    assert!(refusals <= 2.0, "the client asked {refusals} times too early");

    let error = guest(Client::new(long.url()).unwrap()).await.create_guest("Bob").await.unwrap_err();
    assert_eq!(error.reason(), Some(ErrorReason::RateLimited));
}

#[tokio::test]
async fn accounts_friends_invitations_and_the_lobby_are_all_within_reach() {
    let service = Service::embedded().await;
    let ann = guest(Client::new(service.replicas[0].url()).unwrap()).await;
    let bob = guest(ann.anonymous()).await;
    let (username, password) = ("ann", "a long password");
    let request =
        v1::CreateAccountRequest { username: username.into(), password: password.into(), ..Default::default() };
    let account = ann.create_account(request).await.unwrap();
    assert_eq!(ann.sign_in(username, password).await.unwrap(), account);
    ann.refresh_session().await.unwrap();

    let mut notices = bob.stream_notices().await.unwrap();
    assert_eq!(within("a notice", notices.next()).await.unwrap(), Notice::CaughtUp);
    let bob_id = bob.get_player(None).await.unwrap().id;
    assert_eq!(ann.add_friend(&bob_id).await.unwrap().friendship(), Friendship::Sent);
    assert!(matches!(within("a notice", notices.next()).await.unwrap(), Notice::Friend(_)));
    ann.remove_friend(&bob_id).await.unwrap();
    assert_eq!(ann.list_friends(Default::default()).await.unwrap().friends, []);

    let id = ann.create_match(table("pachisi", 3)).await.unwrap().id;
    ann.invite_player(&id, &bob_id).await.unwrap();
    assert_eq!(ann.add_bot(&id, BotLevel::Easy, None).await.unwrap().seats[1].bot(), BotLevel::Easy);
    assert_eq!(bob.list_matches(Default::default()).await.unwrap().matches[0].id, id);

    let quick = v1::QuickMatchRequest { game_id: "pachisi".into(), ..Default::default() };
    let id = ann.quick_match(quick.clone()).await.unwrap().id;
    assert_eq!(bob.quick_match(quick).await.unwrap().id, id);
    bob.resign_match(&id).await.unwrap();
    assert_ne!(ann.rematch(v1::RematchRequest { match_id: id.clone(), ..Default::default() }).await.unwrap().id, id);
    let leaders = ann.list_leaders(v1::ListLeadersRequest { game_id: "pachisi".into(), ..Default::default() }).await;
    assert_eq!(leaders.unwrap().players, []);
    ann.delete_account(password).await.unwrap();
    assert_eq!(ann.session(), None);
}

#[tokio::test]
async fn draws_chat_blocks_and_profiles_are_within_reach_too() {
    let service = Service::embedded().await;
    let ann = guest(Client::new(service.replicas[0].url()).unwrap()).await;
    let bob = guest(ann.anonymous()).await;
    let bob_id = bob.get_player(None).await.unwrap().id;
    let bank = Duration::from_secs(600);
    let settings = Some(v1::TableSettings { time_bank: bank.try_into().ok(), ..Default::default() });
    let id = ann.create_match(v1::CreateMatchRequest { settings, ..table("pachisi", 3) }).await.unwrap().id;
    bob.join(&id).await.unwrap();
    assert!(ann.remove_player(&id, &bob_id).await.unwrap().seats[1].open);
    ann.invite_player(&id, &bob_id).await.unwrap();
    bob.decline_invitation(&id).await.unwrap();
    ann.withdraw_invitation(&id, &bob_id).await.unwrap();
    assert_eq!(bob.join(&id).await.unwrap_err().reason(), Some(ErrorReason::NotAdmitted));

    let id = ann.create_match(v1::CreateMatchRequest { settings, ..table("pachisi", 2) }).await.unwrap().id;
    let seen = bob.join(&id).await.unwrap();
    let mut live = ann.follow(&id).await.unwrap();
    assert_eq!(live.banks().iter().filter(|&&left| left == bank).count(), 1, "one bank runs");
    let said = bob.send_chat(&id, "Shall we?").await.unwrap();
    assert_eq!(ann.list_chat(&id, 0).await.unwrap(), [said]);
    reach(&mut live, bob.offer_draw(&seen).await.unwrap().sequence).await;
    assert_eq!(live.current().draw_offers, [1]);
    let seen = ann.decline_draw(live.current()).await.unwrap();
    assert_eq!(ann.offer_draw(&seen).await.unwrap().draw_offers, [0]);

    ann.block_player(&bob_id).await.unwrap();
    assert_eq!(ann.list_blocked(Default::default()).await.unwrap().players[0].id, bob_id);
    ann.unblock_player(&bob_id).await.unwrap();
    ann.report_player(v1::ReportPlayerRequest { player_id: bob_id, match_id: id, text: "Rude".into() }).await.unwrap();
    let renamed = v1::UpdateProfileRequest { display_name: Some("Anna".into()), ..Default::default() };
    assert_eq!(ann.update_profile(renamed).await.unwrap().display_name, "Anna");
    let (username, password) = ("ann".into(), "a long password".into());
    ann.create_account(v1::CreateAccountRequest { username, password, ..Default::default() }).await.unwrap();
    let old = ann.session();
    ann.change_password("a long password", "a longer password").await.unwrap();
    assert_ne!(ann.session(), old);
    assert_eq!(ann.get_player(None).await.unwrap().display_name, "Anna");
}
