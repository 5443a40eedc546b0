//! A store that is older than its archive.

use super::{redis, traces};
use crate::prelude::*;

#[tokio::test]
async fn a_restored_store_takes_the_archives_word_and_counts_each_result_once() {
    let mut service = Service::archiving(Store::redis().await, 1, Launch::new().admin()).await;
    let (ann, bob) = (service.admin().user("ann").await, service.admin().user("bob").await);
    let players = [ann.clone(), bob.clone()];
    let (early, plain, forked) =
        (beat(&ann, &bob).await, seat(rated(2), &[&ann, &bob]).await, seat(table(GAME, 2), &[&ann, &bob]).await);
    service.put_away(&early).await;
    ann.send_chat(&plain, "before", "").await.unwrap();
    redis(&service).command::<()>(&["SAVE"]).await;

    ann.send_chat(&plain, "after", "").await.unwrap();
    let (later, mut exports) = (seat(table(GAME, 2), &[&ann, &bob]).await, Vec::new());
    for id in [&plain, &forked, &later] {
        RandomPlay::new(id, &players, 1).steps(4).await;
        bob.resign(id).await.unwrap();
        service.put_away(id).await;
        exports.push(ann.export(id).await.unwrap());
    }
    service.put_away_with_chat(&plain, "after").await;
    let rating = ann.rating_after(2).await;

    // With the archive away, one match is even played on from the old state.
    service.replicas[0].kill();
    tokio::join!(service.postgres().kill(), redis(&service).restart());
    service.replicas[0].restart().await;
    let [ann, bob] = players.map(|player| player.on(&service.replicas[0]));
    RandomPlay::new(&forked, &[ann.clone(), bob.clone()], 2).steps(2).await;
    service.postgres().restart().await;

    for (id, export) in [&plain, &forked, &later].into_iter().zip(exports) {
        eventually("the match to leave", async || traces(&service, id).await.is_empty().then_some(())).await;
        assert_eq!(ann.export(id).await.unwrap(), export);
    }
    assert_eq!((ann.rating_after(2).await, ann.chat(&plain).await.unwrap().len()), (rating, 2));
    assert_eq!(bob.list(Listing::History).await.unwrap().len(), 4);
    assert!(service.logs().contains("older than its archive"));
}
