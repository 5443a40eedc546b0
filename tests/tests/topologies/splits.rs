//! One replica that is silently cut off from Redis, while another goes on.

use parlor_testbed::{Options, Redis, Traffic};
use parlor_tests::{Launch, RandomPlay, eventually, table};
use tonic::Code;

#[tokio::test]
async fn a_replica_that_is_cut_off_sends_its_clients_away_and_catches_up_afterwards() {
    let redis = Redis::start_with(Options::default().linked().config("user far on >secret ~* &* +@all")).await;
    let launch = |url: String| Launch::new().flag("--redis-url", url).flag("--heartbeat", "200ms");
    let near = launch(redis.url()).start().await;
    let far = launch(redis.url().replace("://", "://far:secret@")).start().await;
    let players = [near.guest("Ann").await, near.guest("Bob").await];
    let id = players[0].create(table("pachisi", 2)).await.unwrap().id;
    let seen = players[1].join(&id).await.unwrap();
    let mut feed = far.anonymous().stream_after(&id, seen.sequence, seen.tag).await.unwrap();

    let split = redis.link().split(Traffic::User("far".to_owned()));
    let moved = RandomPlay::new(&id, &players, 1).step().await.unwrap();
    assert_eq!(feed.try_event().await.unwrap_err().code(), Code::Unavailable);
    assert_eq!(players[0].on(&far).resign(&id).await.unwrap_err().code(), Code::Unavailable);
    eventually("the replica to be unready", async || far.side_page("/readyz").await.err()).await;

    drop(split);
    let resume = async || far.anonymous().stream_after(&id, seen.sequence, seen.tag).await.ok();
    let event = eventually("the stream to resume", resume).await.event().await;
    assert_eq!((event.sequence, event.tag), (moved.sequence, moved.tag));
}
