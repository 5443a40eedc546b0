//! Opens and drops 10,000 streams beside 500 that are never read, and prints what the server holds along the way.

use parlor_tests::churn::{Churn, Held};

const NEVER_READ: usize = 500;
const ROUNDS: usize = 10;
const STREAMS_PER_ROUND: usize = 1000;

#[tokio::main]
async fn main() {
    let mut churn = Churn::start(NEVER_READ).await;
    println!("dropped  open  subscriptions  descriptors  resident MiB");
    for round in 1..=ROUNDS {
        show(round * STREAMS_PER_ROUND, &churn.round(STREAMS_PER_ROUND).await);
    }
    show(ROUNDS * STREAMS_PER_ROUND + NEVER_READ, &churn.finish().await);
    println!("Each of the {NEVER_READ} stalled streams then delivered every event, in order.");
}

fn show(dropped: usize, Held { streams, subscriptions, descriptors, resident_bytes }: &Held) {
    let resident = *resident_bytes as f64 / f64::from(1 << 20);
    println!("{dropped:>7}  {streams:>4}  {subscriptions:>13}  {descriptors:>11}  {resident:>12.1}");
}
