//! Listing matches, a page at a time.

use std::collections::BTreeSet;

use parlor_proto::v1::ListMatchesRequest;

use crate::prelude::*;

also_archived!(a_match_moves_through_the_listings_as_it_lives,);

/// Waits until a listing holds exactly these matches. A player's own lists follow a change by a moment.
async fn lists(viewer: &Player, listing: Listing, expected: &[&String]) {
    let expected: BTreeSet<_> = expected.iter().map(|id| id.as_str()).collect();
    eventually(&format!("{listing:?} to list {expected:?}"), async || {
        let listed = viewer.list(listing).await.expect("the listing can be read");
        (listed.len() == expected.len() && BTreeSet::from_iter(ids(&listed)) == expected).then_some(())
    })
    .await;
}

async fn open_tables(host: &Player, game: &str, count: usize) -> Vec<String> {
    let mut ids = Vec::new();
    for _ in 0..count {
        ids.push(host.create(table(game, 2)).await.expect("a table opens").id);
    }
    ids
}

#[tokio::test]
async fn a_match_moves_through_the_listings_as_it_lives() {
    for service in [Service::embedded().await, Service::redis(2).await] {
        let [ann, bob] = service.guests().await;
        let id = &ann.create(table("battle_sheep", 2)).await.unwrap().id;
        let expect = async |joinable: bool, watchable: bool, bobs: bool| {
            let when = |listed| if listed { vec![id] } else { vec![] };
            lists(&service.anonymous(), Listing::Joinable, &when(joinable)).await;
            lists(&service.anonymous(), Listing::Watchable, &when(watchable)).await;
            lists(&bob, Listing::Mine, &when(bobs)).await;
            lists(&ann, Listing::Mine, &[id]).await;
        };

        expect(true, false, false).await;
        bob.join(id).await.unwrap();
        expect(false, true, true).await;
        bob.leave(id).await.unwrap();
        expect(true, true, false).await;
        bob.join(id).await.unwrap();
        expect(false, true, true).await;
        bob.resign(id).await.unwrap();
        service.put_away(id).await;
        expect(false, false, true).await;
    }
}

#[tokio::test]
async fn listed_matches_carry_no_view_and_no_legal_moves() {
    let service = Service::embedded().await;
    let (id, players) = service.running(table("battle_sheep", 2)).await;
    for listing in [Listing::Watchable, Listing::Mine] {
        lists(&players[0], listing, &[&id]).await;
        let listed = players[0].list(listing).await.unwrap().remove(0);
        assert!(view(&listed.position).is_none() && legal_moves(&listed).is_empty());
        assert_eq!((listed.your_seat, seats_to_move(&listed)), (Some(0), &[0][..]));
    }
}

#[tokio::test]
async fn a_listing_can_be_of_one_game() {
    let service = Service::redis(1).await;
    let ann = service.guest("Ann").await;
    let all = [open_tables(&ann, "pachisi", 3).await, open_tables(&ann, "droid_rps", 2).await].concat();
    for listing in [Listing::Unspecified, Listing::Joinable, Listing::Mine] {
        lists(&ann, listing, &all.iter().collect::<Vec<_>>()).await;
        let request = ListMatchesRequest { listing: listing.into(), game_id: "Droid RPS".into(), ..Default::default() };
        let listed = ann.page(request).await.unwrap().matches;
        assert_eq!(listed.iter().map(|listed| listed.game_id.as_str()).collect::<Vec<_>>(), ["droid_rps"; 2]);
    }
}

#[tokio::test]
async fn pages_give_each_match_once_and_newest_first_while_tables_come_and_go() {
    for service in [Service::embedded().await, Service::cluster(2).await] {
        let [ann, bob] = service.guests().await;
        let tables = open_tables(&ann, "pachisi", 30).await;
        let mut request = ListMatchesRequest { page_size: 7, ..Default::default() };
        let mut listed = Vec::new();
        loop {
            let page = bob.page(request.clone()).await.unwrap();
            assert!(page.matches.len() <= 7);
            listed.extend(page.matches);
            if page.next_page_token.is_empty() {
                break;
            }
            request.page_token = page.next_page_token;
            bob.join(&listed.last().unwrap().id).await.unwrap();
            bob.create(table("pachisi", 2)).await.unwrap();
        }
        listed.retain(|listed| tables.contains(&listed.id));
        assert_eq!((listed.len(), BTreeSet::from_iter(ids(&listed)).len()), (30, 30));
        assert!(listed.iter().rev().is_sorted_by_key(|listed| instant(listed.create_time)));
    }
}

#[tokio::test]
async fn a_page_holds_20_matches_by_default_and_100_at_most() {
    let service = Service::redis(1).await;
    join_all(service.crowd(7).await.iter().map(|host| open_tables(host, "pachisi", 15))).await;
    for (page_size, expected) in [(0, 20), (1, 1), (101, 100), (i32::MAX, 100)] {
        let page = service.anonymous().page(ListMatchesRequest { page_size, ..Default::default() }).await.unwrap();
        assert!(page.matches.len() == expected && !page.next_page_token.is_empty(), "page_size {page_size}");
    }
    service.anonymous().page(ListMatchesRequest { page_size: -1, ..Default::default() }).await.refused(InvalidField);
}

#[tokio::test]
async fn a_page_token_fits_only_its_own_listing() {
    let service = Service::embedded().await;
    let ann = service.guest("Ann").await;
    open_tables(&ann, "pachisi", 3).await;
    let first = ListMatchesRequest { page_size: 1, ..Default::default() };
    let next = ListMatchesRequest { page_token: ann.page(first.clone()).await.unwrap().next_page_token, ..first };
    for request in [
        ListMatchesRequest { page_token: "not a token".into(), ..next.clone() },
        ListMatchesRequest { listing: Listing::Watchable.into(), ..next.clone() },
        ListMatchesRequest { game_id: "pachisi".into(), ..next.clone() },
    ] {
        ann.page(request).await.refused(BadPageToken);
    }
    ann.page(next).await.unwrap();
}
