//! Whatever races and dies, the records agree once the due work is done.

use futures_util::future::{join, join_all};
use parlor_proto::v1::Friendship;
use parlor_store::{Change, Commit, Outcome, Store};
use proptest::prelude::*;

use super::{HERE, World, run, seeded};
use crate::base::ids::{Kind, PlayerId};
use crate::players::friends::reverse;
use crate::players::usernames::USERNAME;
use crate::players::{Skill, spelling};

const DUEL: [(Skill, u32); 2] = [(Skill::START, 1), (Skill::START, 2)];

#[derive(Clone, Debug)]
enum Step {
    Add(usize, usize),
    Remove(usize, usize),
    SignUp(usize, &'static str),
    /// Someone who is not yet a guest signs up.
    Newcomer(&'static str),
    Delete(usize),
    RunJobs,
}

fn friendly_step() -> impl Strategy<Value = Step> {
    prop_oneof![
        12 => (0..3usize, 0..3usize).prop_map(|(a, b)| Step::Add(a, b)),
        8 => (0..3usize, 0..3usize).prop_map(|(a, b)| Step::Remove(a, b)),
        1 => (0..3usize).prop_map(Step::Delete),
        3 => Just(Step::RunJobs),
    ]
}

fn naming_step() -> impl Strategy<Value = Step> {
    let name = || prop::sample::select(&["ali", "ALİ", "alı", "bob"][..]);
    prop_oneof![
        3 => (0..3usize, name()).prop_map(|(who, name)| Step::SignUp(who, name)),
        1 => name().prop_map(Step::Newcomer),
        1 => (0..3usize).prop_map(Step::Delete),
        2 => Just(Step::RunJobs),
    ]
}

/// Up to four callers at once, each with its own steps.
fn scripts(step: impl Strategy<Value = Step>) -> impl Strategy<Value = Vec<Vec<Step>>> {
    prop::collection::vec(prop::collection::vec(step, 1..5), 2..5)
}

impl World {
    async fn race(&self, ids: [PlayerId; 3], scripts: Vec<Vec<Step>>) {
        // Callers on one replica share commits, and those on two conflict.
        let other = World { forgotten: self.forgotten.clone(), ..World::on(self.store.clone()).await };
        self.store.set_faults(true);
        join_all(scripts.into_iter().zip([self, &other].repeat(2)).map(async |(script, replica)| {
            for step in script {
                // A refusal or a death is part of the race.
                let _ = replica.take(ids, step).await;
            }
        }))
        .await;
        self.recover().await;
    }

    async fn take(&self, ids: [PlayerId; 3], step: Step) -> crate::base::refusal::Result<()> {
        match step {
            Step::Add(a, b) => self.players.friends.add(ids[a], &ids[b].to_string()).await.map(drop),
            Step::Remove(a, b) => self.players.friends.remove(ids[a], &ids[b].to_string()).await,
            Step::SignUp(who, name) => self.sign_up(ids[who], true, name).await,
            Step::Newcomer(name) => self.sign_up(PlayerId::random(), false, name).await,
            Step::Delete(who) => self.players.deletions.delete(ids[who], "", HERE, &*self.forgotten).await,
            Step::RunJobs => {
                self.run_jobs().await;
                Ok(())
            }
        }
    }

    async fn friendship(&self, own: PlayerId, other: PlayerId) -> Friendship {
        let profile = self.players.profile(own).await.unwrap();
        let found = profile.and_then(|profile| profile.friends().find(|(id, _)| *id == other));
        found.map_or(Friendship::Unspecified, |(_, friendship)| friendship)
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn both_sides_of_a_friendship_agree(seed: u64, scripts in scripts(friendly_step())) {
        run(async {
            let world = World::new(seed).await;
            let ids = world.guests().await;
            world.race(ids, scripts).await;
            for (a, b) in [(ids[0], ids[1]), (ids[0], ids[2]), (ids[1], ids[2])] {
                assert_eq!(world.friendship(a, b).await, reverse(world.friendship(b, a).await));
            }
            for id in ids {
                let deleted = world.players.profile(id).await.unwrap().is_none();
                assert_eq!(world.forgotten.0.lock().contains(&id), deleted);
            }
        });
    }

    #[test]
    fn two_who_add_each_other_at_once_are_friends(seed: u64) {
        run(async {
            let world = World::new(seed).await;
            let [a, b] = world.guests().await;
            let add =
                async |from, to: PlayerId| world.players.friends.add(from, &to.to_string()).await.unwrap().friendship();
            let answers: [_; 2] = join(add(a, b), add(b, a)).await.into();
            assert!(answers.contains(&Friendship::Mutual), "{answers:?}");
            assert_eq!([world.friendship(a, b).await, world.friendship(b, a).await], [Friendship::Mutual; 2]);
        });
    }

    #[test]
    fn each_claim_has_one_account_and_each_account_its_claim(seed: u64, scripts in scripts(naming_step())) {
        run(async {
            let world = World::new(seed).await;
            world.race(world.guests().await, scripts).await;
            let (mut claims, mut names) = (0, std::collections::HashSet::new());
            for (key, _) in world.store.records(Kind::PLAYER) {
                let id = PlayerId(Kind::of(&key).unwrap().1);
                let record = world.players.records.read(id).await.unwrap();
                assert!(record.sign_up.is_none() && (record.kind != 0 || record.deletion.is_some()));
                if !record.username.is_empty() {
                    assert_eq!(world.players.usernames.look_up(&record.username).await.unwrap().id, id);
                    assert!(names.insert(spelling::plain_id(&record.username)));
 claims += record.claims().count();
                }
            }
            // A plain claim is not reviewed, so one can be left unused.
            let stored = world.store.records(USERNAME);
            let plain = USERNAME.key(spelling::plain_id("ali"));
            let unused = stored.iter().any(|(key, _)| *key == plain) && world.players.usernames.look_up("ali").await.is_err();
            assert_eq!(stored.len(), claims + usize::from(unused));
        });
    }

    #[test]
    fn a_leftover_claim_is_not_cleared_from_under_a_new_sign_up(seed: u64) {
        run(async {
            let world = World::new(seed).await;
            let [id] = world.guests().await;
            assert!(world.players.usernames.claim_all("ann", id).await.unwrap());
            join(world.run_jobs(), world.sign_up(id, true, "ann")).await.1.unwrap();
            assert_eq!(world.players.usernames.look_up("ann").await.unwrap().id, id);
        });
    }

    #[test]
    fn a_result_counts_once_however_often_it_is_tried(seed: u64) {
        run(async {
            let world = World::new(seed).await;
            let [id] = world.guests().await;
            let sources = [world.a_match(), world.a_match()];
            world.store.set_faults(true);
            join_all(sources.repeat(3).into_iter().map(async |source| {
                while world.players.count_result(id, source, "chess", &DUEL, 0).await.is_err() {}
            }))
            .await;
            let leaders = world.players.listings.leaders("chess", 0, "", None).await.unwrap().players;
            let ratings: Vec<_> =
                leaders.iter().flat_map(|player| &player.ratings).map(|r| (r.value, r.matches)).collect();
            assert_eq!(ratings, [(1653, 2)]);

            world.recover().await;
            for source in sources {
                world.players.forget_result(id, source).await.unwrap();
            }
            assert_eq!(world.store.index_entries(), 1, "only the place among the leaders is left");
        });
    }
}

#[tokio::test]
async fn a_slow_run_does_not_count_a_match_again_once_it_has_left_the_store() {
    let world = World::new(1).await;
    let ([id], source) = (world.guests().await, world.a_match());
    let count = || world.players.count_result(id, source, "chess", &DUEL, 0);
    assert_eq!(count().await, Ok(Some(79)));
    let version = world.store.read(&source.key()).await.unwrap().map(|record| record.version);
    assert_eq!(
        world.store.commit(Commit::new(source.key(), version, Change::Delete)).await.unwrap(),
        Outcome::Committed
    );
    world.players.forget_result(id, source).await.unwrap();
    assert_eq!((count().await, world.store.index_entries()), (Ok(None), 1));
}

#[tokio::test]
async fn a_deleted_player_leaves_no_record_and_no_index_entry() {
    let world = World::new(1).await;
    let [id, friend] = world.guests().await;
    world.sign_up(id, true, "ann").await.unwrap();
    world.players.friends.add(friend, &id.to_string()).await.unwrap();
    for _ in 0..501 {
        world.players.count_result(id, world.a_match(), "chess", &DUEL, 0).await.unwrap();
    }
    world.players.deletions.delete(id, "", HERE, &*world.forgotten).await.unwrap();
    assert_eq!((world.store.index_entries(), world.store.records(USERNAME).len()), (0, 0));
    assert_eq!(world.friendship(friend, id).await, Friendship::Unspecified);

    world.edit(id, |tombstone| tombstone.deletion.as_mut().unwrap().purge_time = 0).await;
    world.recover().await;
    assert_eq!(*world.forgotten.0.lock(), [id, id], "matches are swept again before the tombstone goes");
    assert_eq!(world.store.records(Kind::PLAYER).len(), 1);
}

#[tokio::test]
async fn only_a_guest_that_has_not_refreshed_expires() {
    let world = World::new(1).await;
    let [unused, upgraded] = world.guests().await;
    let (used, session) = world.players.sessions.create_guest("Bob").await.unwrap();
    world.sign_up(upgraded, true, "ann").await.unwrap();
    for id in [unused, upgraded, PlayerId::parse(&used.id).unwrap()] {
        world.edit(id, |record| record.active_until = 0).await;
    }
    world.players.sessions.refresh(&session.refresh_token).await.unwrap();
    world.recover().await;
    assert_eq!(*world.forgotten.0.lock(), [unused]);
    assert_eq!(world.store.records(Kind::PLAYER).len(), 2);
}

#[tokio::test]
async fn replicas_agree_on_a_key_again_after_the_store_has_lost_it() {
    let old = World::new(1).await;
    old.store.lose_everything();
    let new = World::on(old.store.clone()).await;
    for (issuer, checker) in [(&new, &old), (&old, &new)] {
        let (player, session) = issuer.players.sessions.create_guest("").await.unwrap();
        assert_eq!(checker.players.authenticate(&session.access_token).await.unwrap().player.to_string(), player.id);
    }
}

#[test]
fn a_sign_up_cut_off_after_its_claim_is_found_by_its_name_at_once() {
    run(async {
        let (world, id) = (World::new(1).await, PlayerId::random());
        let sign_up = super::SignUp { username: "ann".to_owned(), ..Default::default() };
        world.players.usernames.begin_sign_up(id, false, &sign_up).await.unwrap();
        assert!(world.players.usernames.claim_all("ann", id).await.unwrap());
        assert_eq!(world.players.usernames.look_up("Ann").await.unwrap().id, id);
    });
}
