//! Replicas are replaced one at a time under play, which the chaos run's checks then judge.

use parlor_testbed::Port;
use parlor_tests::chaos::BackgroundPlay;

use crate::prelude::*;

const MOVES_BETWEEN_STEPS: u64 = 400;

async fn roll_forward_and_back(store: Store) {
    // Reserved, so that nothing takes a replica's port while it is replaced.
    let ports = [(); 3].map(|()| Port::reserve());
    let launch = Release.launch().flag("--redis-url", store.url().expect("the store is Redis"));
    let mut replicas = Vec::new();
    for port in &ports {
        replicas.push(launch.clone().flag("--listen", format!("127.0.0.1:{}", port.number())).start().await);
    }

    let play = BackgroundPlay::start(Player::anonymous(replicas.iter().map(Server::channel)), 5);
    play.advance(MOVES_BETWEEN_STEPS).await;
    let mut idle = Vec::new();
    for version in [Main, Release] {
        for (number, replica) in replicas.iter_mut().enumerate() {
            // One of the three dies with its work half done, for the other version to finish.
            match number {
                1 => replica.kill(),
                _ => assert!(replica.stop().await.success(), "a drained replica exits with 0"),
            }
            version.replace(replica).await;
            play.advance(MOVES_BETWEEN_STEPS).await;
            if replica.metric("parlor_calls_total", &[("method", "SubmitMove"), ("code", "OK")]).await == 0.0 {
                idle.push((version, number));
            }
        }
    }

    let report = play.finish().await;
    println!("{report}");
    assert!(report.violations.is_empty(), "{report}");
    assert!(report.rated_matches > 0 && report.automatic_moves > 0 && report.deliveries > report.moves, "{report}");
    assert_eq!(idle, [], "these replicas took no move");
    replicas.iter().for_each(assert_untroubled);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a release: make test-upgrade"]
async fn no_move_is_lost_or_doubled_on_one_redis() {
    roll_forward_and_back(Store::redis().await).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a release: make test-upgrade"]
async fn no_move_is_lost_or_doubled_on_a_cluster() {
    roll_forward_and_back(Store::cluster().await).await;
}
