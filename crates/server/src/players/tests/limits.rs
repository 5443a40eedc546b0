//! The lists in a player's record are bounded.

use futures_util::future::join_all;
use parlor_proto::v1::{ErrorReason, Friendship};

use super::World;
use crate::base::ids::PlayerId;
use crate::players::Skill;
use crate::players::friends::{MAX_FRIENDS, MAX_REQUESTS};
use crate::players::stored::{PlayerRecord, SessionRecord};

fn fill(record: &mut PlayerRecord, friendship: Friendship, count: usize) {
    (0..count).for_each(|_| record.set_link(PlayerId::random(), friendship, false));
}

#[tokio::test]
async fn racing_strangers_fill_the_requests_but_not_the_room_for_friends() {
    for popular in [0, 2, 4] {
        let world = World::new(popular as u64).await;
        let mut strangers = world.guests::<5>().await.to_vec();
        let popular = strangers.remove(popular);
        world.edit(popular, |record| fill(record, Friendship::Received, MAX_REQUESTS - 1)).await;

        let typed = popular.to_string();
        let answers = join_all(strangers.iter().map(|&stranger| world.players.friends.add(stranger, &typed))).await;
        assert_eq!(answers.iter().flatten().count(), 1);
        assert_eq!(world.players.caller(popular).await.unwrap().friends().count(), MAX_REQUESTS);
        for (stranger, answer) in strangers.into_iter().zip(answers) {
            let Err(refusal) = answer else { continue };
            assert_eq!(refusal.reason, ErrorReason::LimitReached);
            assert_eq!(world.players.caller(stranger).await.unwrap().friends().count(), 0);
            world.players.friends.add(popular, &stranger.to_string()).await.unwrap();
            assert_eq!(world.players.friends.add(stranger, &typed).await.unwrap().friendship(), Friendship::Mutual);
        }
    }
}

#[tokio::test]
async fn a_player_with_the_most_friends_must_remove_one_first() {
    let world = World::new(0).await;
    let [id, last, extra] = world.guests().await;
    world.edit(id, |record| fill(record, Friendship::Mutual, MAX_FRIENDS - 1)).await;
    for _retry in 0..2 {
        world.players.friends.add(id, &last.to_string()).await.unwrap();
    }
    assert_eq!(world.players.friends.add(id, &extra.to_string()).await.unwrap_err().reason, ErrorReason::LimitReached);
    world.players.friends.remove(id, &last.to_string()).await.unwrap();
    world.players.friends.add(id, &extra.to_string()).await.unwrap();
}

#[test]
fn the_fifty_first_session_ends_the_one_that_was_used_longest_ago() {
    let session = |number: u8| SessionRecord { token_hash: vec![number].into() };
    let mut record = PlayerRecord::default();
    (0..50).chain([0, 50]).for_each(|number| record.use_session(session(number), 0));
    assert!(record.sessions.iter().map(|session| session.token_hash[0]).eq((2..50).chain([0, 50])));
}

#[tokio::test]
async fn calls_about_one_player_share_their_trips_to_the_store() {
    let world = World::new(0).await;
    let mut fans = world.guests::<401>().await.to_vec();
    let star = fans.remove(200);
    let (players, typed) = (&world.players, star.to_string());
    let duel = [(Skill::START, 1), (Skill::START, 2)];
    let calls = fans.iter().map(async |&fan| {
        players.friends.add(star, &fan.to_string()).await.unwrap();
        assert_eq!(players.friends.add(fan, &typed).await.unwrap().friendship(), Friendship::Mutual);
        players.count_result(star, world.a_match(), "chess", &duel, 0).await.unwrap();
        players.friends.remove(fan, &typed).await.unwrap();
    });
    join_all(calls).await;
    let trips = world.store.take_trips(&star.key());
    assert!(trips < 4 * fans.len(), "{trips} trips are more than one a call, where a call alone takes up to six");
    let star = players.caller(star).await.unwrap();
    assert_eq!((star.record.links.len(), star.record.change_ids.len(), star.public().ratings[0].matches), (0, 0, 400));
    let mut first = star.public();
    first.ratings[0].rank = 1;
    assert_eq!(players.listings.leaders("chess", 0, "", None).await.unwrap().players, [first]);
    assert_eq!(world.store.index_entries(), 801, "two notes for each match, and one place among the leaders");
}

#[tokio::test]
async fn a_call_that_is_dropped_at_any_point_holds_up_no_other() {
    let world = World::new(0).await;
    let [id] = world.guests().await;
    for polls in 0..100 {
        let dropped = async {
            let mut call = Box::pin(world.edit(id, |record| record.display_name = "Dropped".to_owned()));
            for _ in 0..polls {
                if futures_util::poll!(&mut call).is_ready() {
                    break;
                }
                tokio::task::yield_now().await;
            }
        };
        let kept = || world.edit(id, |record| record.deleted_time = polls);
        tokio::join!(kept(), dropped, kept());
        assert_eq!(world.players.records.read(id).await.unwrap().deleted_time, polls);
    }
}

#[tokio::test]
async fn a_request_that_the_job_finds_no_room_for_is_not_answered_as_sent() {
    for seed in 0..200 {
        let world = World::new(seed).await;
        let (other, [one, two, popular]) = (World::on(world.store.clone()).await, world.guests().await);
        world.edit(popular, |record| fill(record, Friendship::Received, MAX_REQUESTS - 1)).await;
        let typed = popular.to_string();
        let requests = join_all([one, two].map(|stranger| world.players.friends.add(stranger, &typed)));
        let jobs = join_all([one, two].map(async |stranger| {
            for _ in 0..5 {
                other.players.friends.copy_pending(stranger).await.unwrap();
            }
        }));
        assert_eq!(tokio::join!(requests, jobs).0.iter().flatten().count(), 1, "seed {seed}");
    }
}
