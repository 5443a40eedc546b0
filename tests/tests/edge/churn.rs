//! Streams that come and go, or are never read, leave nothing behind. `make churn` runs this at full size.

use parlor_tests::churn::Churn;

#[tokio::test]
async fn descriptors_and_subscriptions_level_off_and_a_stalled_stream_misses_nothing() {
    let mut churn = Churn::start(20).await;
    let first = churn.round(100).await;
    for _ in 0..2 {
        let later = churn.round(100).await;
        // A round has ten connections. The scrape before this one may still hold its own.
        assert!(later.descriptors <= first.descriptors + 2, "{first:?}, then {later:?}");
        assert_eq!((later.streams, later.subscriptions), (20, 1));
    }
    churn.finish().await;
}
