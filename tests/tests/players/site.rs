//! Runs a test on the embedded store, and again with two replicas on Redis Cluster.

use parlor_tests::{Admin, Launch, Service, Store};

/// Makes tests of functions that take a [`Site`]. A cluster is slow to form, so those of one file share one.
macro_rules! on_both_stores {
    ($($test:ident),+ $(,)?) => {
        mod embedded {
            $(
                #[tokio::test]
                pub async fn $test() {
                    super::$test(&mut crate::site::Site::on(parlor_tests::Store::Embedded)).await;
                }
            )+
        }

        #[tokio::test]
        async fn all_on_redis_cluster() {
            let mut site = crate::site::Site::on(parlor_tests::Store::cluster().await);
            $(
                println!("{}", stringify!($test));
                Box::pin($test(&mut site)).await;
            )+
        }
    };
}

/// Like [`parlor_tests::also_archived`], for tests that [`on_both_stores`] makes.
macro_rules! and_in_the_archive {
    ($($test:ident),+ $(,)?) => {
        mod archived {
            $(
                #[test]
                fn $test() {
                    parlor_tests::with_archive(super::embedded::$test);
                }
            )+
        }
    };
}

/// A store on which tests start their services, one after another.
pub struct Site {
    service: Service,
    started: usize,
}

impl Site {
    pub fn on(store: Store) -> Self {
        Self { service: Service::on(store), started: 0 }
    }

    pub async fn start(&mut self) -> &mut Service {
        self.start_with(Launch::new()).await
    }

    /// A service with the admin API, and the holder of its full key.
    pub async fn with_admin(&mut self, launch: Launch) -> (&mut Service, Admin) {
        let service = self.start_with(launch.admin()).await;
        let admin = service.admin();
        (service, admin)
    }

    /// Ends the service before, and starts one that has no data.
    pub async fn start_with(&mut self, launch: Launch) -> &mut Service {
        self.started += 1;
        // Some tests queue dozens of writes or password hashes, which on a busy machine can take long.
        let launch = launch.flag("--call-timeout", "60s");
        let (launch, replicas) = match self.service.store.url() {
            Some(_) => (launch.flag("--redis-key-prefix", format!("t{}", self.started)), 2),
            None => (launch, 1),
        };
        self.service.launch(replicas, launch).await;
        &mut self.service
    }
}
