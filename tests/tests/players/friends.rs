//! Friendships.

use Friendship::{Mutual, Received, Sent};

use crate::prelude::*;

on_both_stores!(
    a_friendship_is_mutual_once_both_have_added_and_either_can_end_it,
    racing_changes_leave_both_sides_agreed,
    friends_are_paged_and_a_forged_token_is_refused,
);

async fn a_friendship_is_mutual_once_both_have_added_and_either_can_end_it(site: &mut Site) {
    let service = site.start().await;
    let [one, other] = service.guests().await;
    for (ann, bob) in [(&one, &other), (&other, &one)] {
        for _retry in 0..2 {
            assert_eq!(ann.add(&bob.id).await.unwrap(), Sent);
        }
        assert_eq!(ann.friends().await, [(bob.id.clone(), Sent)]);
        assert_eq!(bob.friends().await, [(ann.id.clone(), Received)]);
        assert_eq!(bob.add(&ann.id).await.unwrap(), Mutual);
        assert_eq!(ann.friends().await, [(bob.id.clone(), Mutual)]);
        for _retry in 0..2 {
            ann.remove(&bob.id).await.unwrap();
        }
        assert_eq!((ann.friends().await, bob.friends().await), (vec![], vec![]));
    }
    one.add(&one.id).await.refused(InvalidField);
    one.add("").await.refused(InvalidField);
    one.add("00000000-0000-4000-8000-000000000000").await.refused(PlayerNotFound);
}

async fn racing_changes_leave_both_sides_agreed(site: &mut Site) {
    let service = site.start().await;
    for _round in 0..10 {
        let [ann, bob] = service.guests().await;
        tokio::try_join!(ann.add(&bob.id), bob.add(&ann.id)).unwrap();
        assert_eq!(ann.friends().await, [(bob.id.clone(), Mutual)]);
        assert_eq!(bob.friends().await, [(ann.id.clone(), Mutual)]);

        tokio::try_join!(ann.remove(&bob.id), bob.add(&ann.id)).unwrap();
        let sides: Vec<_> =
            [ann.friends().await, bob.friends().await].concat().into_iter().map(|side| side.1).collect();
        assert!(sides.is_empty() || sides == [Received, Sent], "{sides:?}");
    }
}

async fn friends_are_paged_and_a_forged_token_is_refused(site: &mut Site) {
    let service = site.start().await;
    let (ann, crowd) = (service.guest("Ann").await, service.crowd(6).await);
    for answer in join_all(crowd.iter().map(|fan| fan.add(&ann.id))).await {
        answer.unwrap();
    }
    let first = ann.friends_page(3, "").await.unwrap();
    let second = ann.friends_page(3, &first.next_page_token).await.unwrap();
    assert_eq!((second.friends.len(), &*second.next_page_token), (3, ""));
    assert_eq!([first.friends, second.friends].concat(), ann.friends_page(0, "").await.unwrap().friends);

    crowd[0].friends_page(3, &first.next_page_token).await.refused(BadPageToken);
    ann.friends_page(3, &format!("AAAA{}", first.next_page_token)).await.refused(BadPageToken);
    ann.friends_page(-1, "").await.refused(InvalidField);
}
