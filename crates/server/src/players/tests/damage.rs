//! Arbitrary bytes, as tokens and as stored values, panic nothing, let nobody in, and fail no call about another.

use std::sync::atomic::Ordering;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use parlor_proto::v1::ErrorReason;
use proptest::prelude::*;
use proptest::sample::Index;

use super::{HERE, World, run, seeded};
use crate::base::clock;
use crate::base::ids::{Kind, PlayerId};
use crate::players::Skill;
use crate::players::draft::RETRY_NEWER;
use crate::players::{spelling, throttle};

fn bytes() -> impl Strategy<Value = Vec<u8>> {
    prop::collection::vec(any::<u8>(), 0..60)
}

fn token_like() -> impl Strategy<Value = String> {
    let part = || bytes().prop_map(|bytes| URL_SAFE_NO_PAD.encode(bytes));
    let header = "\\{\"alg\":\"(none|HS256|HS512|RS256|EdDSA)\"(,\"kid\":(7|null|\"[a-f]{0,12}\"))?\\}";
    prop_oneof![
        ".{0,200}",
        part().prop_map(|part| format!("parlor_refresh_{part}")),
        (header, part(), part()).prop_map(|(header, a, b)| format!("{}.{a}.{b}", URL_SAFE_NO_PAD.encode(header))),
    ]
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn arbitrary_text_is_no_token(token in token_like()) {
        run(async {
            let world = World::new(0).await;
            assert_eq!(world.players.authenticate(&token).await.unwrap_err().reason, ErrorReason::TokenInvalid);
            assert_eq!(world.players.sessions.refresh(&token).await.unwrap_err().reason, ErrorReason::TokenInvalid);
        });
    }

    #[test]
    fn a_token_with_one_character_changed_is_refused(place: Index, new in "[A-Za-z0-9_.=-]") {
        run(async {
            let world = World::new(0).await;
            let (_, session) = world.players.sessions.create_guest("").await.unwrap();
            world.players.authenticate(&session.access_token).await.unwrap();
            let change = |token: &str| {
                let at = place.index(token.len());
                format!("{}{new}{}", &token[..at], &token[at + 1..])
            };
            let (access, refresh) = (change(&session.access_token), change(&session.refresh_token));
            assert_eq!(world.players.authenticate(&access).await.is_ok(), access == session.access_token);
            assert_eq!(world.players.sessions.refresh(&refresh).await.is_ok(), refresh == session.refresh_token);
        });
    }

    #[test]
    fn a_damaged_record_panics_nothing_and_spares_other_players(
        kind in prop::sample::select(&[Kind::PLAYER, Kind::PLAYER, crate::players::usernames::USERNAME, throttle::THROTTLE][..]),
        place: Index,
        noise in prop_oneof![bytes(), prop::collection::vec(any::<u8>(), 1..2)],
    ) {
        run(async {
            let world = World::new(0).await;
            let (players, [friend, id]) = (&world.players, world.guests().await);
            let (name, duel) = (throttle::Allowance::usual(spelling::plain_id("ann")), [(Skill::START, 1), (Skill::START, 2)]);
            world.sign_up(id, true, "ann").await.unwrap();
            players.friends.add(id, &friend.to_string()).await.unwrap();
            players.count_result(id, world.a_match(), "chess", &duel, 0).await.unwrap();
            throttle::charge(&*world.store, name).await.unwrap();

            let (key, value) = world.store.records(kind).into_iter().find(|(key, _)| *key != friend.key()).unwrap();
            let (mut damaged, at) = (value.to_vec(), place.index(value.len()));
            damaged.splice(at..value.len().min(at + noise.len()), noise);
            world.store.overwrite(key, damaged.into());

            let _ = players.usernames.look_up("ann").await;
            let _ = throttle::charge(&*world.store, name).await;
            let _ = players.listings.friends(id, 0, "").await;
            let _ = players.listings.leaders("chess", 0, "", None).await;
            let _ = players.count_result(id, world.a_match(), "chess", &duel, 1).await;
            let _ = players.run_player_job(id, &*world.forgotten).await;
            world.run_jobs().await;
            let newcomer = PlayerId::parse(&players.sessions.create_guest("").await.unwrap().0.id).unwrap();
            players.friends.add(friend, &newcomer.to_string()).await.unwrap();
        });
    }
}

#[tokio::test]
async fn a_corrupt_friend_can_be_listed_past_and_removed() {
    let world = World::new(0).await;
    let [low, id, high] = world.guests().await;
    for friend in [low, high] {
        world.players.friends.add(id, &friend.to_string()).await.unwrap();
        world.store.overwrite(friend.key(), vec![1, 0xff].into());
        assert_eq!(world.players.profile(friend).await.err().unwrap().reason, ErrorReason::CorruptData);
    }
    assert_eq!(world.players.listings.friends(id, 0, "").await.unwrap().friends, []);
    for friend in [low, high] {
        world.players.friends.remove(id, &friend.to_string()).await.unwrap();
    }
    assert_eq!(world.players.caller(id).await.unwrap().friends().count(), 0);
}

const DAMAGED: &[u8] = &[1, 0xff];
const NEWER: &[u8] = &[2];

fn stored(world: &World, id: PlayerId) -> Option<bytes::Bytes> {
    world.store.records(Kind::PLAYER).into_iter().find(|(key, _)| *key == id.key()).map(|(_, value)| value)
}

#[tokio::test]
async fn pages_are_filled_from_beyond_unreadable_players() {
    let world = World::new(0).await;
    let (players, [id, others @ ..]) = (&world.players, world.guests::<13>().await);
    for (place, other) in others.into_iter().enumerate() {
        players.friends.add(id, &other.to_string()).await.unwrap();
        players.count_result(other, world.a_match(), "chess", &[(Skill::START, 1); 2], 0).await.unwrap();
        if ![4, 7, 8, 9].contains(&place) {
            world.store.overwrite(other.key(), [DAMAGED, NEWER][place % 2].into());
        }
    }
    let (mut friends, mut leaders) = Default::default();
    for places in [[4, 7], [8, 9]] {
        let wanted = places.map(|place| others[place].to_string());
        let page = players.listings.friends(id, 2, String::as_str(&friends)).await.unwrap();
        assert!(page.friends.into_iter().map(|friend| friend.player.unwrap().id).eq(wanted.clone()));
        friends = page.next_page_token;
        let page = players.listings.leaders("chess", 2, String::as_str(&leaders), None).await.unwrap();
        assert!(page.players.into_iter().map(|player| player.id).eq(wanted));
        leaders = page.next_page_token;
    }
    assert_eq!([friends, leaders], ["", ""]);
}

#[tokio::test]
async fn a_deletion_passes_over_what_needs_a_newer_replica_and_tries_again_hourly() {
    let world = World::new(0).await;
    let [id, damaged, newer, friend] = world.guests().await;
    for other in [damaged, newer, friend] {
        world.players.friends.add(id, &other.to_string()).await.unwrap();
    }
    let readable = stored(&world, newer).unwrap();
    world.store.overwrite(damaged.key(), DAMAGED.into());
    world.store.overwrite(newer.key(), NEWER.into());
    world.players.deletions.delete(id, "", HERE, &*world.forgotten).await.unwrap();
    assert_eq!(world.players.caller(friend).await.unwrap().friends().count(), 0);

    world.edit(id, |tombstone| tombstone.deletion.as_mut().unwrap().purge_time = 0).await;
    let stays_an_hour = async || {
        let began = clock::now();
        world.players.run_player_job(id, &*world.forgotten).await.unwrap();
        let is_due = |by| world.store.due(by).contains(&id.key());
        !is_due(began + RETRY_NEWER - 1) && is_due(clock::now() + RETRY_NEWER)
    };
    assert!(stays_an_hour().await, "for the friend");
    world.store.overwrite(newer.key(), readable);
    world.forgotten.1.store(true, Ordering::Relaxed);
    assert!(stays_an_hour().await, "for the match");
    assert_eq!(world.players.caller(newer).await.unwrap().friends().count(), 0);
    world.forgotten.1.store(false, Ordering::Relaxed);
    assert!(!stays_an_hour().await && stored(&world, id).is_none());
}

#[tokio::test]
async fn a_change_that_a_newer_friend_cannot_take_waits_without_keeping_its_player_due() {
    let world = World::new(0).await;
    let [id, newer] = world.guests().await;
    world.players.friends.add(id, &newer.to_string()).await.unwrap();
    world.store.overwrite(newer.key(), NEWER.into());
    let refusal = world.players.friends.remove(id, &newer.to_string()).await.unwrap_err();
    assert_eq!(refusal.reason, ErrorReason::NewerFormat);
    world.recover().await;
    assert_eq!(world.store.due(clock::now() + RETRY_NEWER), [id.key()]);
}

#[tokio::test]
async fn an_unknown_field_outlasts_a_change_but_not_a_deletion() {
    let world = World::new(0).await;
    let [id] = world.guests().await;
    let field = b"\xfa\x07\x06secret";
    world.store.overwrite(id.key(), [&stored(&world, id).unwrap()[..], field].concat().into());
    let is_kept = || stored(&world, id).unwrap().windows(field.len()).any(|window| window == field);
    world.sign_up(id, true, "ann").await.unwrap();
    assert!(is_kept());
    world.players.deletions.delete(id, "", HERE, &*world.forgotten).await.unwrap();
    assert!(!is_kept());
}
