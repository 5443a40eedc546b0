//! `DeleteAccount`.

use parlor_proto::v1::get_player_request::Who;

use crate::prelude::*;

on_both_stores!(
    an_account_goes_with_its_sessions_friends_and_rating,
    names_are_erased_from_old_matches_and_their_events,
    a_deleted_player_leaves_every_match_that_is_not_over,
);
and_in_the_archive!(names_are_erased_from_old_matches_and_their_events,);

async fn an_account_goes_with_its_sessions_friends_and_rating(site: &mut Site) {
    let service = site.start().await;
    let (ann, bob) = (service.account("ann").await, service.account("bob").await);
    ann.befriend(&bob).await;
    beat(&ann, &bob).await;
    tokio::join!(ann.rating_after(1), bob.rating_after(1));
    ann.delete("").await.refused(WrongCredentials);
    for _retry in 0..2 {
        ann.delete(Player::PASSWORD).await.unwrap();
    }

    ann.me().await.refused(TokenInvalid);
    ann.refresh().await.refused(TokenInvalid);
    ann.create(table(GAME, 2)).await.refused(TokenInvalid);
    ann.add(&bob.id).await.refused(TokenInvalid);
    service.anonymous().sign_in("ann", Player::PASSWORD).await.refused(WrongCredentials);
    bob.look_up(Some(Who::PlayerId(ann.id.clone()))).await.refused(PlayerNotFound);
    assert_eq!(bob.friends().await, []);
    let mut first = bob.me().await.unwrap();
    first.ratings[0].rank = 1;
    assert_eq!(bob.leaders(GAME, 1, "").await.unwrap().players, [first]);
    assert_ne!(service.account("ann").await.id, ann.id);
}

async fn names_are_erased_from_old_matches_and_their_events(site: &mut Site) {
    let service = site.start().await;
    let (leaver, bob, cat) =
        (service.guest("Rumpelstiltskin").await, service.guest("Bob").await, service.guest("Cat").await);
    let played = seat(table(GAME, 2), &[&leaver, &bob]).await;
    let only_visited = seat(table(GAME, 3), &[&bob, &leaver]).await;
    leaver.leave(&only_visited).await.unwrap();
    cat.join(&only_visited).await.unwrap();
    bob.start(&only_visited).await.unwrap();

    let all_about = async |id: &str| {
        format!("{:?}", (bob.export(id).await.unwrap(), bob.history(id).await, bob.list(Listing::Mine).await.unwrap()))
    };
    for id in [&played, &only_visited] {
        bob.resign(id).await.unwrap();
        service.put_away(id).await;
        assert!(all_about(id).await.contains("Rumpelstiltskin"));
    }
    leaver.delete("").await.unwrap();
    for id in [&played, &only_visited] {
        let text = all_about(id).await;
        assert!(!text.contains("Rumpelstiltskin") && text.contains("Bob"), "{text}");
    }
    assert_eq!(bob.get(&played).await.unwrap().outcome.unwrap().places, [1, 2]);
}

async fn a_deleted_player_leaves_every_match_that_is_not_over(site: &mut Site) {
    let service = site.start().await;
    let [ann, bob] = accounts(service).await;
    let alone = seat(table(GAME, 2), &[&ann]).await;
    let waiting = seat(table(GAME, 3), &[&ann, &bob]).await;
    let casual = seat(table(GAME, 2), &[&ann, &bob]).await;
    let for_points = seat(rated(2), &[&ann, &bob]).await;
    ann.delete(Player::PASSWORD).await.unwrap();

    assert_eq!(bob.get(&alone).await.unwrap().state(), MatchState::Aborted);
    let seats = bob.get(&waiting).await.unwrap().seats;
    assert!(seats[0].open && seats[1].host);
    assert!(bob.get(&casual).await.unwrap().seats[0].open);
    assert_eq!(bob.get(&for_points).await.unwrap().outcome.unwrap().places, [2, 1]);
    assert_eq!(bob.rating_after(1).await, 1579);
    ann.join(&casual).await.refused(TokenInvalid);
}

#[tokio::test]
async fn a_deleted_players_token_is_refused_before_the_request_is_looked_at() {
    let server = Launch::new().start().await;
    let ann = server.guest("Ann").await;
    ann.delete("").await.unwrap();
    ann.sign_up("", "", "").await.refused(TokenInvalid);
    ann.look_up(Some(Who::PlayerId(String::new()))).await.refused(TokenInvalid);
    for id in ["", &ann.id] {
        ann.add(id).await.refused(TokenInvalid);
        ann.remove(id).await.refused(TokenInvalid);
    }
    ann.friends_page(-1, "").await.refused(TokenInvalid);
    ann.leaders("", 0, "").await.refused(TokenInvalid);
    ann.delete("").await.expect("a retry is answered");
}
