//! A replica whose machine's clock differs from Redis's. `make chaos` also has replicas that differ from each other.

use std::time::{SystemTime, UNIX_EPOCH};

use parlor_testbed::{Options, Redis};
use parlor_tests::{Launch, Player, eventually, table};

/// Whether a new event is dated so many seconds from this machine's time, give or take a round trip to Redis.
async fn dates_by(player: &Player, seconds: f64) -> bool {
    let before = SystemTime::now();
    let id = player.create(table("pachisi", 2)).await.unwrap().id;
    let after = SystemTime::now();
    let time = SystemTime::try_from(player.history(&id).await[0].time.unwrap()).unwrap();
    let [before, time, after] =
        [before, time, after].map(|time| time.duration_since(UNIX_EPOCH).unwrap().as_secs_f64());
    (before - 5.0..after + 5.0).contains(&(time - seconds))
}

#[tokio::test]
async fn a_replica_goes_by_the_clock_of_redis_from_its_start_and_as_it_changes() {
    let redis = Redis::start_with(Options::default().linked()).await;
    redis.link().shift_clock(20);
    let server = Launch::new().flag("--redis-url", redis.url()).start().await;
    let ann = server.guest("Ann").await;
    assert!(dates_by(&ann, 20.0).await);
    server.logged("clock differs from Redis's").await;

    // One that is an hour off is followed only so far.
    redis.link().shift_clock(-3_600);
    let correction = async || server.metric("parlor_clock_correction_seconds", &[]).await;
    eventually("the clock to be set back", async || (correction().await == -30.0).then_some(())).await;
    assert!(dates_by(&ann, -30.0).await);
}
